#include "shape.h"

function formula(x0, x1, x2) bind(c)
  implicit none
  real(NUMBER_KIND), value :: x0, x1, x2
  real(NUMBER_KIND) :: formula
  formula = real(x0, WORK_KIND) * real(x1, WORK_KIND) + real(x2, WORK_KIND)
end function
