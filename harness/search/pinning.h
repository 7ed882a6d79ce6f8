/* When the search pins its builds.
 *
 * The builds that give a verdict have a running clock and real inode numbers, as plain builds do.
 * If one of those reaches the output, no two builds agree, and no other cause can be found. The
 * search then restarts with pinned builds, and goes back if they explain nothing. */
#pragma once

#include "search/ranking.h"

/* Makes sure that the reference is built at the present pinning. */
StepStatus pinning_build_reference(CauseSearch *search);

/* Returns STEP_RESTART if the candidates cannot be told apart at the present pinning. */
StepStatus pinning_check_bisection(CauseSearch *search, const CandidateRanking *ranking);

/* Chooses the pinning for the next pass, after one that ended in STEP_DONE or STEP_RESTART. Returns
 * STEP_RESTART if it changed, and as a rule `pass_status` if not. */
StepStatus pinning_adjust(CauseSearch *search, StepStatus pass_status);

/* Goes back to the pinning with which the search began. */
void pinning_reset(CauseSearch *search);
