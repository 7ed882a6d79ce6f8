integer function total()
  implicit none
  total = 'three'
end function
