#include "shape.h"

subroutine kernel(x, y) bind(c)
  implicit none
  real(NUMBER_KIND), intent(in) :: x(OPERANDS, TERMS, RESULTS)
  real(NUMBER_KIND), intent(out) :: y(RESULTS)
  real(WORK_KIND) :: total
  integer :: i, k
  do i = 1, RESULTS
    total = 0
    do k = 1, TERMS
      total = total + real(x(1, k, i), WORK_KIND) * real(x(2, k, i), WORK_KIND)
    end do
    y(i) = total
  end do
end subroutine
