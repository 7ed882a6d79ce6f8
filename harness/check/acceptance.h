/* The causes that the project file accepts. */
#pragma once

#include "build/runner.h"
#include "check/request.h"
#include "model/check.h"
#include "search/result.h"

/* Marks each cause in `record` that `request` accepts, and lists the accepted causes that no longer
 * occur. A cause accepted for only some artifacts costs one more build, at its input's second
 * level. */
bool acceptance_mark_causes(Task *task, const SearchResult *result, BuildRunner *runner,
                            const CheckRequest *request, CheckRecord *record, GError **error);
