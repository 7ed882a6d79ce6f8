#include "check/outcome.h"

#include "check/coverage.h"
#include "check/epoch.h"
#include "exec/forbidden_tools.h"
#include "experiment/statement.h"
#include "locate/evidence.h"
#include "model/record.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

constexpr size_t MAX_LISTED_MEDIATED_CAUSES = 2;

static InputReason *add_not_varied(CheckRecord *record, InputId id, const char *reason,
                                   bool is_user_choice)
{
    InputReason *entry = MODEL_NEW(InputReason, .input = inputs[id]->name, .reason = reason);
    MODEL_SET(entry, chosen, is_user_choice);
    ARRAY_INSERT_SORTED(&record->not_varied, input, entry);
    return entry;
}

CheckRecord *outcome_create_record(const CheckRequest *request, const Redactor *redactor)
{
    const char *epoch = g_getenv(EPOCH_VARIABLE);
    g_autofree char *escaped_epoch = epoch ? text_escape_string(epoch) : nullptr;
    g_auto(GStrv) command = redact_argv(redactor, (const char *const *)request->command);
    CheckRecord *record =
        MODEL_NEW(CheckRecord, RECORD_HEADER(RECORD_CHECK),
                  .command = string_array_borrow((const char *const *)command),
                  .source_date_epoch = escaped_epoch, .modes = request->compares_modes);
    MODEL_SET(record, seed, (int64_t)request->seed);
    for (char **pattern = request->artifacts; *pattern; pattern++)
        string_array_take(&record->patterns, redact_text(redactor, *pattern));
    for (char **path = request->writable; *path; path++)
        string_array_take(&record->writable, redact_text(redactor, *path));
    return record;
}

void outcome_add_reference(CheckRecord *record, const Project *project, const BuildRunner *runner)
{
    const CheckRequest *request = project->request;
    const BuildRun *reference = runner->runs->pdata[0];
    if (!reference->result.failure)
        record->artifacts =
            statement_list_artifacts(reference->outputs.artifacts, runner->redactor);
    for (guint i = 0; i < project->supplied_paths->len; i++) {
        g_autofree char *name =
            output_file_get_name(project->subdirectory, project->supplied_paths->pdata[i]);
        string_array_take(&record->supplied, redact_text(runner->redactor, name));
    }
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        if (runner->host->is_inapplicable[id] || inputs[id]->denoising_level)
            continue;
        if (request->is_free[id])
            add_not_varied(record, id, "left free with --free", true);
        else if (request->is_excluded[id])
            add_not_varied(record, id, "left out with --vary", true);
        else if (runner->host->unsupported_reason[id])
            add_not_varied(record, id, runner->host->unsupported_reason[id], false);
    }
}

void outcome_add_free_inputs(CheckRecord *record, const bool free_inputs[INPUT_COUNT])
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (free_inputs[id] && record->failure)
            ARRAY_APPEND(&record->failure->works_if_free, inputs[id]->name);
}

void outcome_set_failure(CheckRecord *record, const Project *project, const BuildRunner *runner,
                         const BuildRun *failed_run)
{
    record->verdict = CHECK_BUILD_FAILED;
    Failure *failure = build_describe_failure(&failed_run->result, runner->redactor);
    MODEL_SET(failure, timed_out, failed_run->result.timed_out);
    MODEL_SET(failure, ignored_files, (int64_t)project->ignored_count);
    MODEL_SET(failure, removed_artifacts, (int64_t)project->removed_artifact_count);
    failure->denies_outside_writes =
        runner->host->isolation == ISOLATION_NONE && runner->host->options.confines_writes;
    MODEL_SET(record, failure, failure);
}

/* Adds nothing if `files` is empty. */
static void add_inconclusive_reason_with_files(CheckRecord *record, const char *kind,
                                               const char *text, const GPtrArray *files,
                                               const Redactor *redactor)
{
    for (guint i = 0; i < files->len; i++)
        string_array_take(&inconclusive_reasons_add(&record->doubts, kind, text)->files,
                          redact_text(redactor, files->pdata[i]));
}

void outcome_add_reused(CheckRecord *record, const GPtrArray *rewritten, const GPtrArray *suspected,
                        const Redactor *redactor)
{
    add_inconclusive_reason_with_files(
        record, "reused",
        "Old outputs may have been reused: a build without these files writes them. Remove "
        "them, or have git ignore them; if they are sources, say so with --source.",
        rewritten, redactor);
    add_inconclusive_reason_with_files(
        record, "reused",
        "These files may hold outputs of an earlier build, which the builds then reused. "
        "Switch off the cache that they belong to; if they are sources, say so with --source.",
        suspected, redactor);
}

void outcome_add_forbidden(CheckRecord *record, const Project *project, const BuildRunner *runner)
{
    const GPtrArray *tools = project->request->forbidden;
    g_auto(StringArray) names = forbidden_tools_list_names(tools, runner->redactor);
    MODEL_SET(record, forbidden, names);
    for (guint i = runner->runs->len; i-- > 0;) {
        const BuildRun *run = runner->runs->pdata[i];
        forbidden_tools_record_attempts(&record->forbidden_used, &run->result.trace,
                                        runner->redactor);
        if (trace_has_event(&run->result.trace, TRACE_FORBIDDEN))
            outcome_set_failure(record, project, runner, run);
    }
    if (record->forbidden_used.count == 0)
        forbidden_tools_add_inconclusive_reason(&record->doubts, tools, runner->host->can_trace,
                                                runner->redactor);
}

void outcome_set_replay(CheckRecord *record, const BuildRunner *runner)
{
    const BuildRun *a = runner->runs->pdata[0];
    const BuildRun *b = runner->runs->pdata[1];
    record->verdict = build_runs_differ(a, b) ? CHECK_UNREPRODUCIBLE : CHECK_INCONCLUSIVE;
    record->replayed = evidence_describe_difference(runner, a, b);
    if (record->verdict == CHECK_INCONCLUSIVE)
        inconclusive_reasons_add(&record->doubts, "replay",
                                 "The two builds are identical. A replay tries no other input.");
}

static char *format_replay_command(const BuildRunner *runner, const CheckRequest *request,
                                   const Sides *settings)
{
    g_autofree char *pair = g_strconcat(settings->a, "/", settings->b, nullptr);
    g_autofree char *seed = g_strdup_printf("%" PRIu64, request->seed);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "rcec", "check", "--replay", pair, "--seed", seed, nullptr);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (request->is_free[id])
            g_strv_builder_add_many(builder, "--free", inputs[id]->name, nullptr);
    for (char **path = request->writable; *path; path++)
        g_strv_builder_add_many(builder, "--writable", *path, nullptr);
    if (request->compares_modes)
        g_strv_builder_add(builder, "--modes");
    for (char **pattern = request->artifacts; *pattern; pattern++)
        g_strv_builder_add_many(builder, "--artifacts", *pattern, nullptr);
    g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)request->command);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return redact_command(runner->redactor, (const char *const *)argv);
}

bool outcome_is_accepted(const CheckRecord *record)
{
    FOR_EACH (cause, record->causes)
        if (!cause->accepted)
            return false;
    return record->causes.count > 0;
}

bool outcome_has_inconclusive_reasons(const CheckRecord *record)
{
    FOR_EACH (entry, record->not_varied)
        if (!entry->chosen)
            return true;
    return record->doubts.count > 0;
}

void outcome_finalize_verdict(CheckRecord *record, bool is_interrupted)
{
    if (is_interrupted)
        inconclusive_reasons_add(&record->doubts, "interrupted",
                                 "The check was interrupted, so this is what was known by then.");
    if (record->verdict == CHECK_NONE ||
        (record->verdict == CHECK_REPRODUCIBLE && outcome_has_inconclusive_reasons(record)))
        record->verdict = CHECK_INCONCLUSIVE;
}

static void add_search_limitations(CheckRecord *record, const Project *project,
                                   const SearchResult *result, const BuildRunner *runner)
{
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        const BuildRun *failed_run = result->broken_by[id];
        if (!failed_run)
            continue;
        g_autofree char *value = redact_text(runner->redactor, failed_run->values[id]);
        g_autofree char *reason = g_strdup_printf("the build fails with %s", value);
        InputReason *entry = add_not_varied(record, id, reason, false);
        entry->failure = build_describe_failure(&failed_run->result, runner->redactor);
    }
    if (result->flaky) {
        InconclusiveReason *doubt = inconclusive_reasons_add(
            &record->doubts, "flaky", "A build failed in a setting in which it also succeeded.");
        doubt->failure = build_describe_failure(&result->flaky->result, runner->redactor);
    }
    if (result->is_exhausted)
        inconclusive_reasons_add(
            &record->doubts, "limit",
            "The search reached its limit of builds, so there may be further causes.");
    if (project->ignored_count > 0 && !runner->host->can_trace)
        inconclusive_reasons_add(
            &record->doubts, "ignored",
            "The files that git ignores were left out, and without the tracer it is "
            "not known whether the build looks for one.");
    const BuildRun *reference = runner->runs->pdata[0];
    const char *untraced_program = reference->result.trace.escaped_program;
    if (untraced_program) {
        g_autofree char *program = redact_text(runner->redactor, untraced_program);
        g_autofree char *text =
            g_strdup_printf("The clock, randomness and file order did not reach %s, "
                            "which is a program for another architecture or cannot be read.",
                            program);
        inconclusive_reasons_add(&record->doubts, "escaped", text);
    }
    add_inconclusive_reason_with_files(
        record, "link",
        "These artifacts are links to something outside the build directory, into .git, or to "
        "nothing, so only their text was compared. Name the files themselves.",
        reference->outputs.external_links, runner->redactor);
}

static size_t count_seeds(const BuildRunner *runner)
{
    g_autoptr(GHashTable) seeds = g_hash_table_new(nullptr, nullptr);
    size_t unseeded_count = 0;
    for (guint i = 0; i < runner->runs->len; i++) {
        const BuildRun *run = runner->runs->pdata[i];
        const InputLevel level = run->assignment.levels[INPUT_RANDOM];
        unseeded_count += !run->result.failure && level == LEVEL_FREE;
        if (!run->result.failure && level != LEVEL_FREE)
            g_hash_table_add(seeds, GINT_TO_POINTER(level));
    }
    return unseeded_count + g_hash_table_size(seeds);
}

/* If more than MAX_LISTED_MEDIATED_CAUSES causes may only act through a mediator, moves them from
 * `causes` to the mediator's "disturbed_by". */
static void merge_mediated_causes(RecordedCauseArray *causes)
{
    size_t mediated_count = 0;
    FOR_EACH (cause, *causes)
        mediated_count += cause->through != nullptr;
    for (size_t i = 0; i < causes->count && mediated_count > MAX_LISTED_MEDIATED_CAUSES;) {
        RecordedCause *mediator = ARRAY_FIND(*causes, input, causes->items[i]->through);
        if (!mediator) {
            i++;
            continue;
        }
        ARRAY_APPEND(&mediator->disturbed_by, causes->items[i]->input);
        ARRAY_REMOVE(causes, i);
    }
}

void outcome_set_search_result(CheckRecord *record, const Project *project,
                               const SearchResult *result, const BuildRunner *runner,
                               bool is_complete)
{
    const CheckRequest *request = project->request;
    const bool was_searched = !request->skips_search && is_complete && !result->is_exhausted;
    const RunPair pair = result->noise.a ? result->noise : result->unexplained;
    if (was_searched || result->causes->len > 0)
        record->causes = evidence_list_causes(result, runner);
    else if (pair.a)
        record->untraced = evidence_describe_difference(runner, pair.a, pair.b);
    merge_mediated_causes(&record->causes);
    FOR_EACH (cause, record->causes)
        MODEL_TAKE(cause, replay, format_replay_command(runner, request, cause->settings));
    MODEL_SET(record, seeds, (int64_t)count_seeds(runner));
    for (guint i = 0; i < runner->runs->len; i++)
        record->compared_builds += !((const BuildRun *)runner->runs->pdata[i])->result.failure;
    add_search_limitations(record, project, result, runner);
    record->verdict =
        record->causes.count > 0 || record->untraced ? CHECK_UNREPRODUCIBLE : CHECK_REPRODUCIBLE;
    coverage_describe(record, result, runner);
}
