#include "check/epoch.h"

constexpr size_t FIX_BUILD_COUNT = 1 + ROUND_COUNT;
constexpr int64_t MAX_EPOCH = INT32_MAX;

void epoch_set_times(const Project *project, HostOptions *options)
{
    const char *text = g_environ_getenv(project->environment, EPOCH_VARIABLE);
    gint64 epoch = 0;
    if (!text || !g_ascii_string_to_signed(text, 10, 0, MAX_EPOCH, &epoch, nullptr))
        epoch = project->changelog_time;
    const int64_t min_mtime = MIN(MAX(epoch, project->commit_time), MAX_EPOCH);
    struct stat status = {};
    stat(project->root, &status);
    /* Reserve one second for the mtime of a fresh checkout. */
    options->start_time = MAX(g_get_real_time() / G_USEC_PER_SEC, min_mtime) + 2;
    options->min_mtime = min_mtime;
    options->root_mtime = status.st_mtime;
    options->archive_mtime = project->has_repository ? 0 : epoch;
}

/* Returns the commit time, as is conventional; outside git, the oldest source mtime. */
static int64_t choose_epoch(const Project *project)
{
    if (project->commit_time > 0)
        return project->commit_time;
    int64_t epoch = g_get_real_time() / G_USEC_PER_SEC;
    for (guint i = 0; i < project->sources->len; i++) {
        const Source *source = project->sources->pdata[i];
        epoch = source->origin ? MIN(epoch, source->status.st_mtime) : epoch;
    }
    return epoch;
}

/* Whether all `runs` succeeded and agree in the artifacts that `cause` changes. */
static bool is_cause_removed(const Cause *cause, const GPtrArray *runs)
{
    const BuildRun *first_run = runs->pdata[0];
    for (guint i = 0; i < runs->len; i++) {
        const BuildRun *run = runs->pdata[i];
        if (run->result.failure)
            return false;
        g_autoptr(GPtrArray) names =
            output_files_list_differing(first_run->outputs.artifacts, run->outputs.artifacts);
        for (guint k = 0; k < names->len; k++)
            if (g_ptr_array_find_with_equal_func(cause->artifacts, names->pdata[k], g_str_equal,
                                                 nullptr))
                return false;
    }
    return true;
}

static bool test_fix_on_cause(Task *task, const SearchResult *result, const BuildRunner *runner,
                              const Project *project, const Cause *cause, RecordedCause *recorded,
                              GError **error)
{
    g_autofree char *epoch = g_strdup_printf("%" G_GINT64_FORMAT, choose_epoch(project));
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv(project->environment), EPOCH_VARIABLE, epoch, TRUE);
    Project epoch_project = *project;
    epoch_project.environment = environment;
    BuildTarget build_target = runner->target;
    build_target.data = &epoch_project;
    g_autoptr(BuildRunner) epoch_runner =
        build_runner_new(runner->host, &build_target, runner->redactor);
    InputAssignment assignments[FIX_BUILD_COUNT] = {cause->held};
    for (unsigned round = 1; round <= ROUND_COUNT; round++) {
        assignments[round] = cause->held;
        assignments[round].levels[cause->input] = input_get_round_level(cause->input, round);
        assignments[round] = search_result_make_buildable(result, &assignments[round]);
    }
    if (!build_runner_run(task, epoch_runner, assignments, FIX_BUILD_COUNT, error))
        return false;
    g_autoptr(Remedy) remedy = MODEL_NEW(
        Remedy, .name = EPOCH_VARIABLE,
        .outcome = is_cause_removed(cause, epoch_runner->runs) ? REMEDY_WORKS : REMEDY_FAILS);
    MAP_PUT(&remedy->environment, EPOCH_VARIABLE, epoch);
    /* A cause that was merged into its mediator has no entry. */
    if (recorded)
        ARRAY_APPEND(&recorded->remedies, MODEL_REF(remedy));
    return true;
}

bool epoch_test_fix(Task *task, const SearchResult *result, const BuildRunner *runner,
                    const Project *project, RecordedCauseArray causes, GError **error)
{
    if (g_environ_getenv(project->environment, EPOCH_VARIABLE))
        return true;
    size_t build_count = runner->runs->len;
    for (guint i = 0; i < result->causes->len; i++) {
        const Cause *cause = search_result_get_cause(result, i);
        if (!cause->is_confirmed || !inputs[cause->input]->is_overridden_by_epoch)
            continue;
        build_count += FIX_BUILD_COUNT;
        if (build_count <= result->build_limit &&
            !test_fix_on_cause(task, result, runner, project, cause,
                               ARRAY_FIND(causes, input, inputs[cause->input]->name), error))
            return false;
    }
    return true;
}
