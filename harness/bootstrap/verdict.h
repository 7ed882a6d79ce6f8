/* The record of rcec bootstrap, and the rules of its verdicts. */
#pragma once

#include "bootstrap/chain.h"
#include "model/check.h"

/* Whether any two stages that should be identical differ. */
bool verdict_has_difference(const GPtrArray *chains);

/* Adds the stages, differences, inconclusive reasons and verdicts to `record`. `shipped` may be
 * nullptr. */
void verdict_describe(BootstrapRecord *record, const GPtrArray *chains, const BuildRun *shipped);

/* Returns the path of a stage's log, relative to --out. The caller frees it. */
char *verdict_format_log_path(const Chain *chain, unsigned stage_number);
