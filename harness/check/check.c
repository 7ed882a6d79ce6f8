#include "check/check.h"

#include "check/acceptance.h"
#include "check/artifact_export.h"
#include "check/debian.h"
#include "check/epoch.h"
#include "check/outcome.h"
#include "check/reference.h"
#include "check/reuse.h"
#include "check/rounds.h"
#include "check/secrets.h"
#include "experiment/run_statistics.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

constexpr int REFERENCE_TIMEOUT = 2 * 60 * 60;
/* The timeout of later builds is the reference's duration times the factor, plus the margin. */
constexpr int TIMEOUT_FACTOR = 20;
constexpr int TIMEOUT_MARGIN = 30;
/* After this many builds, a successful build shorter than 1 s is not printed. */
constexpr size_t MAX_LISTED_BUILDS = 10;

typedef struct {
    const CheckRequest *request;
    Project *project;
    Workspace *workspace;
    const Redactor *redactor;
    RunStatistics *statistics;
    CheckRecord *record;
    const BuildRun *reference; /* nullptr until the search starts */
    atomic_flag has_printed_difference;
} Check;

/* Prints the first difference immediately, since the search may need many more builds. */
static void print_difference(Check *check, const BuildRun *run)
{
    const BuildRun *reference = check->reference;
    if (!reference || run->result.failure || run->store != reference->store)
        return;
    g_autoptr(GPtrArray) names =
        output_files_list_differing(reference->outputs.artifacts, run->outputs.artifacts);
    if (names->len == 0 || atomic_flag_test_and_set(&check->has_printed_difference))
        return;
    g_autofree char *first_name = text_make_printable(names->pdata[0]);
    g_autofree char *other_count_text = text_format_count(names->len - 1, "more artifact");
    fprintf(stderr, "differs: %s%s%s\n", first_name, names->len > 1 ? " and " : "",
            names->len > 1 ? other_count_text : "");
}

static void report_build(const BuildRun *run, void *data)
{
    Check *check = data;
    const size_t build_number = run_statistics_count_build(check->statistics, &run->result);
    unsigned varied_count = 0;
    unsigned free_count = 0;
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        varied_count += run->assignment.levels[id] > LEVEL_HELD;
        free_count += run->assignment.levels[id] == LEVEL_FREE;
    }
    g_autofree char *names = varied_count > 3 ? text_format_count(varied_count, "input")
                                              : assignment_format(&run->assignment);
    g_autofree char *free_text = text_format_count(free_count, "input");
    g_autofree char *summary =
        varied_count > 0 ? g_strconcat("varying ", names, nullptr)
        : free_count > 0 ? g_strconcat(free_text, " not held", nullptr)
                         : g_strdup(run->assignment.pinning ? "every input held and pinned"
                                                            : "every input held");
    if (build_number <= MAX_LISTED_BUILDS || run->result.seconds >= 1 || run->result.failure)
        fprintf(stderr, "build %zu: %s (%.1f s)%s\n", build_number, summary, run->result.seconds,
                run->result.failure ? ": failed" : "");
    print_difference(check, run);
}

static bool is_pattern_matched(const BuildRunner *runner, size_t pattern_index)
{
    for (guint i = 0; i < runner->runs->len; i++)
        if (((const BuildRun *)runner->runs->pdata[i])->outputs.is_matched[pattern_index])
            return true;
    return false;
}

/* Fails if an artifact pattern matches no file. It first runs the varied builds, since an artifact
 * that only a variation writes is a difference and not an error. */
static bool check_patterns(Task *task, BuildRunner *runner, const CheckRequest *request,
                           GError **error)
{
    const InputAssignment targets[ROUND_COUNT] = {rounds_get_target(runner->host, request, 1),
                                                  rounds_get_target(runner->host, request, 2)};
    const char *const *patterns = runner->target.artifacts;
    for (size_t i = 0; patterns[i]; i++) {
        if (!is_pattern_matched(runner, i) && runner->runs->len == 1 &&
            !build_runner_run(task, runner, targets, ROUND_COUNT, error))
            return false;
        if (is_pattern_matched(runner, i))
            continue;
        const GPtrArray *intermediates =
            ((const BuildRun *)runner->runs->pdata[0])->outputs.intermediates;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint k = 0; k < MIN(intermediates->len, 8); k++)
            g_ptr_array_add(names, ((OutputFile *)intermediates->pdata[k])->name);
        g_autofree char *name_list = text_join(names, ", ");
        return fail(error, "the artifact '%s' matches no file after the build, which wrote %s%s",
                    patterns[i], intermediates->len ? name_list : "nothing else",
                    intermediates->len > 8 ? ", ..." : "");
    }
    return true;
}

static bool find_reused_outputs(Task *task, const Check *check, const BuildRunner *runner,
                                GError **error)
{
    if (check->record->verdict == CHECK_UNREPRODUCIBLE && !outcome_is_accepted(check->record))
        return true;
    g_autoptr(GPtrArray) rewritten = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) suspected = g_ptr_array_new_with_free_func(g_free);
    reuse_find_external(runner, check->project, suspected);
    if (suspected->len == 0 &&
        !reuse_find_in_tree(task, runner, check->project, rewritten, suspected, error))
        return false;
    outcome_add_reused(check->record, rewritten, suspected, runner->redactor);
    return true;
}

static SearchOptions choose_search_options(const Check *check, const HostCapabilities *host)
{
    const CheckRequest *request = check->request;
    const InputAssignment *reference = &check->reference->assignment;
    const bool may_pin =
        host->can_trace && (!request->skips_search || reference->pinning != PINNING_NONE);
    g_autoptr(Times) times = run_statistics_get_times(check->statistics);
    return (SearchOptions){
        .reference = *reference,
        .fills_idle_slots = true,
        .max_pinning = may_pin ? PINNING_FULL : PINNING_NONE,
        .examines_noise = !request->skips_search && !request->is_excluded[INPUT_THREADS],
        .stops_at_difference = request->skips_search,
        /* The builds before the final reference also count. */
        .max_builds =
            request->max_builds > 0
                ? request->max_builds - (guint)MIN(times->builds - 1, request->max_builds - 1)
                : 0,
    };
}

static bool search_causes(Task *task, const Check *check, BuildRunner *runner, GError **error)
{
    const CheckRequest *request = check->request;
    const BuildOracle oracle = build_runner_get_oracle(task, runner);
    const SearchOptions options = choose_search_options(check, runner->host);
    g_autoptr(CauseSearch) search = cause_search_new(oracle, &options);
    const SearchResult *result = cause_search_get_result(search);
    /* The mtime of a fresh checkout must not be in the future of a free clock. */
    if (check->reference->assignment.levels[INPUT_CLOCK] == LEVEL_FREE)
        task_sleep_until(task, g_get_monotonic_time() +
                                   CLAMP((runner->host->options.start_time - 1) * G_USEC_PER_SEC -
                                             g_get_real_time() + 20'000,
                                         0, 2 * G_USEC_PER_SEC));
    if (!check_patterns(task, runner, request, error))
        return false;
    const bool is_complete = rounds_run_search(search, &oracle, &options, request, error);
    secrets_add_artifact_names(runner);
    outcome_set_search_result(check->record, check->project, result, runner, is_complete);
    return is_complete &&
           epoch_test_fix(task, result, runner, check->project, check->record->causes, error) &&
           (request->skips_search ||
            acceptance_mark_causes(task, result, runner, request, check->record, error)) &&
           find_reused_outputs(task, check, runner, error);
}

static bool parse_replay(const Check *check, const HostCapabilities *host, InputAssignment pair[2],
                         GError **error)
{
    g_auto(GStrv) texts = g_strsplit(check->request->replay, "/", -1);
    if (g_strv_length(texts) != 2)
        return fail(error, "--replay takes two settings, such as held/clock=1");
    for (size_t i = 0; i < 2; i++) {
        pair[i] = rounds_get_reference(host, check->request);
        if (!assignment_parse(&pair[i], texts[i], error))
            return false;
        for (InputId id = 0; id < INPUT_COUNT; id++)
            if (pair[i].levels[id] > LEVEL_HELD && host->unsupported_reason[id])
                return fail(error, "cannot vary %s here: %s", inputs[id]->name,
                            host->unsupported_reason[id]);
    }
    return true;
}

static HostCapabilities *detect_host_capabilities(Task *task, const Check *check, GError **error)
{
    HostOptions options = {.seed = check->request->seed,
                           .prepares_locale = true,
                           .has_repository = check->project->has_repository,
                           .confines_writes =
                               !g_strv_contains((const char *const *)check->request->writable, "/"),
                           .keeps_clock = check->request->is_excluded[INPUT_CLOCK] ||
                                          check->request->is_free[INPUT_CLOCK],
                           .keeps_inodes = check->request->is_excluded[INPUT_INODE],
                           .needs_ascii_path = debian_is_package_build(check->request->command),
                           .parent_count = check->project->parent_count};
    epoch_set_times(check->project, &options);
    HostCapabilities *host = host_capabilities_new(task, check->workspace, &options, error);
    if (host)
        project_link_home(host);
    return host;
}

static bool determine_verdict(Task *task, Check *check, BuildRunner *runner,
                              const InputAssignment *replay_assignment, GError **error)
{
    const CheckRequest *request = check->request;
    const BuildRun *reference = runner->runs->pdata[0];
    secrets_add_artifact_names(runner);
    outcome_add_reference(check->record, check->project, runner);
    if (request->timeout <= 0)
        runner->target.timeout = (int)(reference->result.seconds * TIMEOUT_FACTOR) + TIMEOUT_MARGIN;
    if (!reference->result.failure && !request->replay) {
        check->reference = reference;
        return search_causes(task, check, runner, error);
    }
    if (!reference->result.failure && !build_runner_run(task, runner, replay_assignment, 1, error))
        return false;
    const BuildRun *last_run = runner->runs->pdata[runner->runs->len - 1];
    if (last_run->result.failure)
        outcome_set_failure(check->record, check->project, runner, last_run);
    else
        outcome_set_replay(check->record, runner);
    return true;
}

static bool run_check_task(Task *task, void *data, GError **error)
{
    Check *check = data;
    const CheckRequest *request = check->request;
    g_autoptr(HostCapabilities) host = detect_host_capabilities(task, check, error);
    if (!host)
        return false;
    InputAssignment assignments[2] = {rounds_get_reference(host, request)};
    if (request->replay && !parse_replay(check, host, assignments, error))
        return false;
    const BuildTarget build_target = {project_init_plan,
                                      check->project,
                                      (const char *const *)request->artifacts,
                                      false,
                                      request->timeout > 0 ? request->timeout : REFERENCE_TIMEOUT,
                                      report_build,
                                      check};
    bool free_inputs[INPUT_COUNT] = {};
    g_autoptr(BuildRunner) runner =
        reference_build(task, host, &build_target, check->project, &assignments[0], check->redactor,
                        free_inputs, error);
    if (!runner)
        return false;
    const bool is_complete = determine_verdict(task, check, runner, &assignments[1], error);
    outcome_add_free_inputs(check->record, free_inputs);
    outcome_add_forbidden(check->record, check->project, runner);
    return is_complete &&
           (!request->keeps_artifacts ||
            artifact_export_copy_cited(check->record, runner, request->output_directory, error));
}

CheckRecord *check_run(const CheckRequest *request, GError **error)
{
    g_autoptr(RunStatistics) statistics = run_statistics_new();
    g_autoptr(Workspace) workspace = workspace_new(error);
    g_autoptr(Project) project = workspace ? project_load(request, workspace, error) : nullptr;
    if (!project)
        return nullptr;
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_add_rule(redactor, workspace_get_path(workspace), "$WORK");
    redactor_add_word(redactor, project->root, *project->subdirectory ? "$PROJECT" : "$PWD");
    secrets_add_project(redactor, project);
    g_autoptr(CheckRecord) record = outcome_create_record(request, redactor);
    Check check = {.request = request,
                   .project = project,
                   .workspace = workspace,
                   .redactor = redactor,
                   .statistics = statistics,
                   .record = record,
                   .has_printed_difference = ATOMIC_FLAG_INIT};
    const bool is_complete = scheduler_run(request->jobs, run_check_task, &check, error);
    const bool is_interrupted = !interrupt_check(nullptr);
    if (is_interrupted)
        g_clear_error(error);
    else if (!is_complete)
        return nullptr;
    outcome_finalize_verdict(record, is_interrupted);
    record->times = run_statistics_get_times(statistics);
    record->machines = run_statistics_list_machines(request->jobs);
    record->builds = record->times->builds;
    return g_steal_pointer(&record);
}
