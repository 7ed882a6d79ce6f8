/* Finds candidate causes by bisection over the inputs. */
#pragma once

#include "search/state.h"

/* The target, with the reference's level for each input that is a cause or breaks the build. */
InputAssignment bisection_get_remainder(const CauseSearch *search, const InputAssignment *target);

/* Appends an unconfirmed cause for each input by which `target` departs from the reference. `next`
 * is the target that will be explained after this one, or nullptr. */
StepStatus bisection_explain(CauseSearch *search, InputAssignment target,
                             const InputAssignment *next);
