/* The two verdicts on H1. docs/e1.md states the rules. */
#pragma once

#include "model/run.h"

/* Adds `h1` to each configuration of an E1 record. */
void h1_add_verdicts(RunRecord *record);
