/* Loads trace/programs.json, which is compiled into the program. */
#pragma once

#include "trace/options.h"

/* The result is valid until the process exits. */
const ProgramRules *program_rules_get();
