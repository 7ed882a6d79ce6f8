#include "shape.h"

subroutine kernel(x, y) bind(c)
  implicit none
  real(NUMBER_KIND), intent(in) :: x(OPERANDS, TERMS, RESULTS)
  real(NUMBER_KIND), intent(out) :: y(RESULTS)
  integer :: i
  do i = 1, RESULTS
    y(i) = APPLY(real(x(1, 1, i), WORK_KIND))
  end do
end subroutine
