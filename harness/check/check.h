/* rcec check: tests whether the project in the current directory is reproducible, and finds the
 * causes if it is not. */
#pragma once

#include "check/request.h"
#include "model/check.h"

/* Runs the builds and returns the record, which the caller owns. After an interrupt, the record
 * holds the results so far. */
CheckRecord *check_run(const CheckRequest *request, GError **error);
