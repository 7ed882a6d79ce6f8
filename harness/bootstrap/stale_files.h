/* Detects generated files in the source that make considers up to date, so that a stage does not
 * rebuild them. A chain's builds get the sources in two opposite mtime orders, so any file
 * generated from another source is out of date in one of them. This module compares those
 * builds. */
#pragma once

#include "bootstrap/chain.h"

/* Returns why the stages of `chain` may have used such a file; or nullptr. The caller frees it. */
char *stale_files_find_reason(const Chain *chain, const GPtrArray *chains);
