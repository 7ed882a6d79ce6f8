#include "shape.h"

subroutine kernel(x, y) bind(c)
  implicit none
  real(NUMBER_KIND), intent(in) :: x(OPERANDS, TERMS, RESULTS)
  real(NUMBER_KIND), intent(out) :: y(RESULTS)
  real(WORK_KIND) :: most
  integer :: i, k
  do i = 1, RESULTS
    most = real(x(1, 1, i), WORK_KIND)
    do k = 2, TERMS
      if (real(x(1, k, i), WORK_KIND) > most) most = real(x(1, k, i), WORK_KIND)
    end do
    y(i) = most
  end do
end subroutine
