real function steps()
  implicit none
  real :: i
  steps = 0
  do i = 1, 3
    steps = steps + i
  end do
end function
