#include "shape.h"

function formula(x0, x1, x2) bind(c)
  implicit none
  real(NUMBER_KIND), value :: x0, x1, x2
  real(NUMBER_KIND) :: formula
  real(WORK_KIND) :: x
  x = real(x0, WORK_KIND)
  formula = 1 + x * (0.75 + x * (0.3125 + x * (0.15625 + x * 0.046875)))
end function
