real function limit()
  implicit none
  limit = 1. / 0
end function
