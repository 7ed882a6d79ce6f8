/* Properties of this machine that may explain a result, and none that identify it. */
#pragma once

#include "model/common.h"

/* The caller owns the result. */
Machine *machine_describe();
