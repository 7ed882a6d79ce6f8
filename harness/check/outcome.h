/* The record of rcec check, and the rules of its verdict. */
#pragma once

#include "build/runner.h"
#include "check/project.h"
#include "model/check.h"
#include "search/result.h"

/* Returns a new record with what is known before any build. */
CheckRecord *outcome_create_record(const CheckRequest *request, const Redactor *redactor);

/* Adds the results of the reference build. */
void outcome_add_reference(CheckRecord *record, const Project *project, const BuildRunner *runner);

/* Each of these three sets the verdict. A pass is provisional until outcome_finalize_verdict. */
void outcome_set_failure(CheckRecord *record, const Project *project, const BuildRunner *runner,
                         const BuildRun *failed_run);
void outcome_set_replay(CheckRecord *record, const BuildRunner *runner);
void outcome_set_search_result(CheckRecord *record, const Project *project,
                               const SearchResult *result, const BuildRunner *runner,
                               bool is_complete);

/* Adds to the record's "failure" the inputs that must be free for the build to succeed. */
void outcome_add_free_inputs(CheckRecord *record, const bool free_inputs[INPUT_COUNT]);

/* Adds a doubt if stale outputs may have been reused. `rewritten` lists the files that
 * a build was observed to write, and `suspected` the others. */
void outcome_add_reused(CheckRecord *record, const GPtrArray *rewritten, const GPtrArray *suspected,
                        const Redactor *redactor);

/* An attempt to use a forbidden tool, in any build, fails the check regardless of other results. A
 * forbidden tool that could not be monitored adds a doubt. */
void outcome_add_forbidden(CheckRecord *record, const Project *project, const BuildRunner *runner);

/* Makes a pass inconclusive if anything prevents it. An interrupt does, and may also have left the
 * record without a verdict. Call it last. */
void outcome_finalize_verdict(CheckRecord *record, bool is_interrupted);

/* Whether there are causes, and the project file accepts all of them. */
bool outcome_is_accepted(const CheckRecord *record);

/* Whether anything other than the causes prevents a pass. */
bool outcome_has_inconclusive_reasons(const CheckRecord *record);
