/* Recognises a remapped pair whose outputs differ only by recording the remapping flags. */
#pragma once

#include "config/recipe.h"
#include "experiment/e1/output_comparison.h"

/* Sets *is_only_difference to whether the declared files of both sides are equal, once each
 * remapping flag that contains the first build's directory is treated as equal to the corresponding
 * flag of the second build. */
bool recorded_flags_compare(const Recipe *recipe, const OutputComparison *comparison,
                            bool *is_only_difference, GError **error);
