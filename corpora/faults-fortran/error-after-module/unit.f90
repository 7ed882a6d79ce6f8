module units
  implicit none
  integer, parameter :: dozen = 12
end module

integer function total()
  use units
  implicit none
  total = 'three'
end function
