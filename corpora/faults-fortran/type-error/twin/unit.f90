integer function total()
  implicit none
  total = 3
end function
