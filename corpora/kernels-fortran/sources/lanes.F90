#include "shape.h"

subroutine kernel(x, y) bind(c)
  implicit none
  real(NUMBER_KIND), intent(in) :: x(OPERANDS, TERMS, RESULTS)
  real(NUMBER_KIND), intent(out) :: y(RESULTS)
  real(WORK_KIND) :: sums(4)
  integer :: i, k
  do i = 1, RESULTS
    sums = 0
    do k = 1, TERMS, 4
      sums = sums + real(x(1, k:k + 3, i), WORK_KIND)
    end do
    y(i) = sums(1) + sums(2) + sums(3) + sums(4)
  end do
end subroutine
