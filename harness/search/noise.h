/* Further builds that reproduce noise, and tell its kind. */
#pragma once

#include "search/state.h"

/* If a difference is unexplained, builds the reference again until two of its builds differ, up to
 * a limit. */
StepStatus noise_reproduce(CauseSearch *search);

/* Drops the noise and the unexplained difference, if the clock is a cause in those artifacts and no
 * two builds with equal assignments and equal sleeps differ. */
void noise_discount_sleeps(CauseSearch *search);

/* Sets the result's noise_kind, by builds in which one thread runs at a time. It removes a cause
 * that only stops the noise in that way. */
StepStatus noise_examine(CauseSearch *search);
