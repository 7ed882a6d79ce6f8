real function steps()
  implicit none
  integer :: i
  steps = 0
  do i = 1, 3
    steps = steps + i
  end do
end function
