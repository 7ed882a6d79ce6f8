real function limit()
  implicit none
  limit = 1. / 8
end function
