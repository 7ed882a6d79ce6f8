#include "shape.h"

subroutine kernel(x, y) bind(c)
  implicit none
  integer(NUMBER_KIND), intent(in) :: x(OPERANDS, TERMS, RESULTS)
  integer(NUMBER_KIND), intent(out) :: y(RESULTS)
  integer :: i
  do i = 1, RESULTS
    y(i) = (x(1, 1, i) * x(2, 1, i) + x(3, 1, i)) / 7 - x(1, 1, i) * 3
  end do
end subroutine
