/* The result of a search as the "causes" of a record. */
#pragma once

#include "build/runner.h"
#include "model/cause.h"
#include "search/result.h"

/* The causes, sorted by input, and redacted. `runner` made the search's builds. The caller clears
 * the array. */
RecordedCauseArray evidence_list_causes(const SearchResult *result, const BuildRunner *runner);

/* Inserts `cause` into `causes`, which is sorted by input. Steals the reference. */
void evidence_insert_cause(RecordedCauseArray *causes, RecordedCause *cause);

/* Describes all that differs between two builds, redacted. The caller owns the result. */
Difference *evidence_describe_difference(const BuildRunner *runner, const BuildRun *a,
                                         const BuildRun *b);
