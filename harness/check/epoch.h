/* SOURCE_DATE_EPOCH in rcec check. Builds get the caller's value, or none. */
#pragma once

#include "build/runner.h"
#include "check/project.h"
#include "model/cause.h"
#include "search/result.h"

#define EPOCH_VARIABLE "SOURCE_DATE_EPOCH"

/* Sets the times in `options` from the current time, SOURCE_DATE_EPOCH and the project. */
void epoch_set_times(const Project *project, HostOptions *options);

/* If the caller has not set SOURCE_DATE_EPOCH, rebuilds with it for each confirmed cause that it
 * could remove, and sets "remedies" in that element of `causes`. Respects the build limit of
 * `result`. */
bool epoch_test_fix(Task *task, const SearchResult *result, const BuildRunner *runner,
                    const Project *project, RecordedCauseArray causes, GError **error);
