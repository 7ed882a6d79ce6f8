/* rcec bootstrap: tests whether a self-hosting compiler reaches a fixpoint, and the same fixpoint
 * from independent parents. */
#pragma once

#include "bootstrap/recipe.h"
#include "model/check.h"

/* Runs the builds and returns the record, which the caller owns. Unless `output_directory` is
 * nullptr, writes each stage's log there, and with `keeps_outputs` also its outputs. */
BootstrapRecord *bootstrap_run(const BootstrapRecipe *recipe, unsigned jobs,
                               const char *output_directory, bool keeps_outputs, GError **error);
