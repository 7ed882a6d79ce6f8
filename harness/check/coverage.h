/* The coverage of a check: the inputs that it varied, and the host files that no input covers. */
#pragma once

#include "build/runner.h"
#include "model/check.h"
#include "search/result.h"

/* Sets "varied", "milder", "host_facts" and "rate_ruled_out" in `record`, which must already have
 * its verdict. */
void coverage_describe(CheckRecord *record, const SearchResult *result, const BuildRunner *runner);
