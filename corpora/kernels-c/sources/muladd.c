#include "shape.h"

NUMBER formula(NUMBER x0, NUMBER x1, NUMBER x2)
{
    return (WORK)x0 * (WORK)x1 + (WORK)x2;
}
