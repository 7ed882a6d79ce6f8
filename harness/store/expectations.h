/* Checks a run against expected verdicts. */
#pragma once

#include "model/run.h"

/* Loads `path`: a file of expected verdicts, or an earlier run. The caller owns the table, which
 * only expectations_evaluate reads. */
GHashTable *expectations_load(const char *path, GError **error);

typedef struct {
    size_t match_count;
    GPtrArray *mismatches;              /* a message for each verdict that differs */
    GPtrArray *unmeasured;              /* a message for each unmeasured expectation */
    GPtrArray *unlisted_configurations; /* measured, but without an expectation */
} ExpectationResult;

void expectation_result_clear(ExpectationResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExpectationResult, expectation_result_clear)

/* Compares `record` with `expected`. If the run selected a subset of the configurations, a missing
 * one is not reported. The caller clears the result. */
ExpectationResult expectations_evaluate(GHashTable *expected, const RunRecord *record);
