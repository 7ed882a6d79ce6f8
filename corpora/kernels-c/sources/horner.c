#include "shape.h"

NUMBER formula(NUMBER x0, NUMBER x1, NUMBER x2)
{
    const WORK x = (WORK)x0;
    return 1 + x * (0.75f + x * (0.3125f + x * (0.15625f + x * 0.046875f)));
}
