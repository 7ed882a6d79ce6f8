/* Decides which causes chance cannot explain. */
#pragma once

#include "search/state.h"

/* Makes the further builds that each cause needs, and sets whether it is confirmed. A cause whose
 * difference does not recur is removed. */
StepStatus confirmation_test_causes(CauseSearch *search);

/* Confirms only the causes whose value is in the bytes, for a search that ended early. */
void confirmation_test_without_builds(CauseSearch *search);

/* Gives each confirmed cause the advice that a partial variation of its input leads to. */
StepStatus confirmation_test_partial_variations(CauseSearch *search);
