#include "check/reference.h"

#include "check/ignored_files.h"
#include "util/text.h"

#include <stdio.h>

/* Limits the retries of a build that fails for another reason: it has looked up many of its own
 * outputs. */
constexpr unsigned MAX_FAILED_ATTEMPTS = 6;
constexpr unsigned MAX_ATTEMPTS = 16;
constexpr guint MAX_VERIFIED_PATHS = 8;

typedef struct {
    Task *task;
    const HostCapabilities *host;
    const BuildTarget *build_target;
    Project *project;
    const Redactor *redactor;
    InputAssignment assignment;
    BuildRunner *runner; /* holds the current reference build */
} ReferenceSearch;

static const BuildRun *get_first_run(const BuildRunner *runner)
{
    return runner->runs->pdata[0];
}

static bool has_failed(const BuildRunner *runner)
{
    return get_first_run(runner)->result.failure != nullptr;
}

static BuildRunner *build_once(const ReferenceSearch *search, const InputAssignment *assignment,
                               GError **error)
{
    if (!project_load_supplied(search->project, error))
        return nullptr;
    g_autoptr(BuildRunner) runner =
        build_runner_new(search->host, search->build_target, search->redactor);
    return build_runner_run(search->task, runner, assignment, 1, error) ? g_steal_pointer(&runner)
                                                                        : nullptr;
}

static bool rebuild_reference(ReferenceSearch *search, GError **error)
{
    g_clear_pointer(&search->runner, build_runner_free);
    search->runner = build_once(search, &search->assignment, error);
    return search->runner != nullptr;
}

/* A timeout is too slow to repeat, and a forbidden tool stays forbidden. */
static bool can_be_retried(const BuildRunner *runner)
{
    const BuildResult *result = &get_first_run(runner)->result;
    return !result->timed_out && !trace_has_event(&result->trace, TRACE_FORBIDDEN);
}

static bool needs_host_overlay(const ReferenceSearch *search)
{
    const BuildLog *log = &get_first_run(search->runner)->result.log;
    return has_failed(search->runner) && !search->project->overlays_host &&
           search->host->isolation != ISOLATION_NONE &&
           (log_contains(log, "ead-only file system") || log_contains(log, "EROFS"));
}

/* Builds with every input free, and with the host overlay. */
static BuildRunner *build_with_all_free(const ReferenceSearch *search, Pinning pinning,
                                        GError **error)
{
    InputAssignment assignment = {.pinning = pinning};
    for (InputId id = 0; id < INPUT_COUNT; id++)
        assignment.levels[id] = LEVEL_FREE;
    const bool had_host_overlay = search->project->overlays_host;
    search->project->overlays_host = true;
    BuildRunner *runner = build_once(search, &assignment, error);
    search->project->overlays_host = had_host_overlay;
    return runner;
}

/* Sets *is_output by a build with every input free. A held input may have broken the step that
 * writes `path`, and supplying a stale copy would hide that step. */
static bool test_if_output(ReferenceSearch *search, const char *path, bool *is_output,
                           GError **error)
{
    g_autoptr(BuildRunner) runner = build_with_all_free(search, PINNING_NONE, error);
    *is_output = runner && (!has_failed(runner) ||
                            ignored_files_is_written(search->project, get_first_run(runner), path));
    return runner != nullptr;
}

/* After a failure, supplies only the last required path: the earlier ones may be outputs that the
 * build had not yet written. */
static bool supply_ignored_paths(ReferenceSearch *search, bool *is_supplied, GError **error)
{
    g_autoptr(GPtrArray) required_paths =
        ignored_files_find_required(search->project, get_first_run(search->runner));
    const guint first_index = has_failed(search->runner) ? MAX(required_paths->len, 1) - 1 : 0;
    bool is_output = false;
    if (has_failed(search->runner) && required_paths->len > 0 &&
        !test_if_output(search, required_paths->pdata[first_index], &is_output, error))
        return false;
    *is_supplied = required_paths->len > 0 && !is_output;
    for (guint i = first_index; *is_supplied && i < required_paths->len; i++) {
        g_autofree char *printable = text_make_printable(required_paths->pdata[i]);
        fprintf(stderr, "supplying %s, which git ignores and the build looks for\n", printable);
        g_ptr_array_add(search->project->supplied_paths, g_strdup(required_paths->pdata[i]));
    }
    return true;
}

/* With one path supplied, the build may write another supplied path itself. That one is a stale
 * output, and is removed. */
static bool remove_supplied_outputs(ReferenceSearch *search, GError **error)
{
    GPtrArray *supplied_paths = search->project->supplied_paths;
    for (guint i = MIN(supplied_paths->len, MAX_VERIFIED_PATHS);
         i-- > 0 && supplied_paths->len > 1;) {
        char *path = g_ptr_array_steal_index(supplied_paths, i);
        g_autoptr(BuildRunner) runner = build_once(search, &search->assignment, error);
        if (runner && !has_failed(runner) &&
            ignored_files_is_written(search->project, get_first_run(runner), path)) {
            g_free(path);
            build_runner_free(search->runner);
            search->runner = g_steal_pointer(&runner);
            continue;
        }
        g_ptr_array_insert(supplied_paths, (gint)i, path);
        if (!runner)
            return false;
    }
    return project_load_supplied(search->project, error);
}

static bool build_with_retries(ReferenceSearch *search, GError **error)
{
    for (unsigned attempt = 0, failure_count = 0; attempt < MAX_ATTEMPTS; attempt++) {
        if (!rebuild_reference(search, error))
            return false;
        failure_count += has_failed(search->runner);
        if (!can_be_retried(search->runner) || failure_count == MAX_FAILED_ATTEMPTS ||
            attempt + 1 == MAX_ATTEMPTS)
            break;
        if (needs_host_overlay(search)) {
            fputs("the build writes outside its copy; building again with a layer that discards "
                  "that\n",
                  stderr);
            search->project->overlays_host = true;
            continue;
        }
        bool is_supplied;
        if (!supply_ignored_paths(search, &is_supplied, error))
            return false;
        if (!is_supplied)
            break;
    }
    return has_failed(search->runner) || remove_supplied_outputs(search, error);
}

/* Builds with the `required` inputs and the first `prefix_count` inputs free. */
static bool build_with_free_inputs(const ReferenceSearch *search, const bool required[INPUT_COUNT],
                                   InputId prefix_count, bool *has_succeeded, GError **error)
{
    InputAssignment assignment = search->assignment;
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (required[id] || id < prefix_count)
            assignment.levels[id] = LEVEL_FREE;
    g_autoptr(BuildRunner) runner = build_once(search, &assignment, error);
    *has_succeeded = runner && !has_failed(runner);
    return runner != nullptr;
}

/* Given that the build succeeds with every input free, bisects for each input that must be free,
 * from the highest ID down. */
static bool find_free_inputs(const ReferenceSearch *search, bool required[INPUT_COUNT],
                             GError **error)
{
    bool has_succeeded = false;
    for (InputId high = INPUT_COUNT; !has_succeeded && high > 0;) {
        for (InputId low = 0; high - low > 1;) {
            const InputId middle = (low + high) / 2;
            if (!build_with_free_inputs(search, required, middle, &has_succeeded, error))
                return false;
            *(has_succeeded ? &high : &low) = middle;
        }
        required[--high] = true;
        if (!build_with_free_inputs(search, required, 0, &has_succeeded, error))
            return false;
    }
    for (InputId id = 0; id < INPUT_COUNT; id++)
        required[id] &= has_succeeded;
    return true;
}

static bool diagnose_failure(ReferenceSearch *search, bool free_inputs[INPUT_COUNT], GError **error)
{
    const bool had_host_overlay =
        search->project->overlays_host || search->host->isolation == ISOLATION_NONE;
    search->project->overlays_host = true;
    g_autoptr(BuildRunner) runner = build_with_all_free(search, search->assignment.pinning, error);
    const bool has_succeeded = runner && !has_failed(runner);
    if (!runner || (has_succeeded && !had_host_overlay && !build_with_retries(search, error)))
        return false;
    return !has_succeeded || !has_failed(search->runner) ||
           find_free_inputs(search, free_inputs, error);
}

BuildRunner *reference_build(Task *task, const HostCapabilities *host,
                             const BuildTarget *build_target, Project *project,
                             const InputAssignment *assignment, const Redactor *redactor,
                             bool free_inputs[INPUT_COUNT], GError **error)
{
    ReferenceSearch search = {task, host, build_target, project, redactor, *assignment, nullptr};
    project->watches_lookups = project->ignored_count > 0;
    const bool is_done = build_with_retries(&search, error) &&
                         (!has_failed(search.runner) || !can_be_retried(search.runner) ||
                          diagnose_failure(&search, free_inputs, error));
    project->watches_lookups = false;
    g_autoptr(BuildRunner) runner = search.runner;
    return is_done ? g_steal_pointer(&runner) : nullptr;
}
