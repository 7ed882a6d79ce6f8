#include "build/runner.h"

#include "diff/diff.h"
#include "input/assignment.h"
#include "util/file.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>

constexpr guint MAX_DIFFED_FILES = 3;

typedef struct {
    BuildRunner *runner;
    BuildRun *run;
    bool has_ended;
} BuildJob;

static void build_run_free(void *run)
{
    build_run_clear(run);
    g_free(run);
}

static void add_redaction_rules(BuildRunner *runner)
{
    static const char *const placeholders[] = {"$BUILD", "$OTHER_BUILD"};
    InputAssignment assignment = host_get_reference_assignment(runner->host);
    for (InputLevel level = LEVEL_HELD; level <= inputs[INPUT_BUILD_PATH]->max_level; level++) {
        assignment.levels[INPUT_BUILD_PATH] = level;
        assignment.levels[INPUT_EXEC_PATH] = level == 1;
        g_autoptr(BuildPlan) plan =
            host_create_plan(runner->host, &assignment, runner->fixed_directory,
                             runner->target.initialize_plan, runner->target.data, nullptr);
        if (level < (InputLevel)G_N_ELEMENTS(runner->build_directories))
            runner->build_directories[level] = g_strdup(plan->directory);
        redactor_add_rule(runner->redactor, plan->scratch_directory, "$SCRATCH");
        redactor_add_rule(runner->redactor, plan->directory, placeholders[level != LEVEL_HELD]);
        /* The entries of a reordered PATH are still the caller's directories. */
        if (level == 1)
            redactor_add_rule(runner->redactor, g_environ_getenv(plan->environment, "PATH"),
                              "$OTHER_PATH");
    }
}

/* The caller sets `store` and `fixed_directory`. */
static BuildRunner *create_runner(const HostCapabilities *host, const BuildTarget *target,
                                  const Redactor *redactor)
{
    BuildRunner *runner = g_new(BuildRunner, 1);
    *runner = (BuildRunner){
        .host = host,
        .target = *target,
        .redactor = redactor_new_child(redactor),
        .runs = g_ptr_array_new_with_free_func(build_run_free),
        .diffs =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)model_unref),
    };
    runner->target.artifacts = (const char *const *)g_strdupv((GStrv)target->artifacts);
    return runner;
}

BuildRunner *build_runner_new(const HostCapabilities *host, const BuildTarget *target,
                              const Redactor *redactor)
{
    BuildRunner *runner = create_runner(host, target, redactor);
    runner->store = workspace_reserve_path(host->workspace);
    runner->fixed_directory = workspace_reserve_path(host->workspace);
    add_redaction_rules(runner);
    return runner;
}

BuildRunner *build_runner_new_sibling(const BuildRunner *original, const BuildTarget *target)
{
    BuildRunner *runner = create_runner(original->host, target, original->redactor);
    runner->store = g_strdup(original->store);
    runner->fixed_directory = g_strdup(original->fixed_directory);
    runner->needs_written_files = original->needs_written_files;
    return runner;
}

void build_runner_free(BuildRunner *runner)
{
    tree_remove(runner->store, nullptr);
    g_ptr_array_unref(runner->runs);
    g_hash_table_unref(runner->diffs);
    redactor_free(runner->redactor);
    g_strfreev((GStrv)runner->target.artifacts);
    g_free(runner->build_directories[0]);
    g_free(runner->build_directories[1]);
    g_free(runner->store);
    g_free(runner->fixed_directory);
    g_free(runner);
}

static bool run_build_job(Task *, void *data, GError **error)
{
    BuildJob *job = data;
    const BuildRunner *runner = job->runner;
    BuildRun *run = job->run;
    const BuildTarget *target = &runner->target;
    Workspace *workspace = runner->host->workspace;
    g_autofree char *directory = runner->host->isolation == ISOLATION_NONE
                                     ? g_strdup(runner->fixed_directory)
                                     : workspace_reserve_path(workspace);
    g_autoptr(BuildPlan) plan =
        host_create_plan(runner->host, &run->assignment, directory, target->initialize_plan,
                         target->data, run->values);
    plan->timeout = target->timeout;
    const OutputRules rules = {.patterns = target->artifacts,
                               .store = runner->store,
                               .needs_all_patterns = target->needs_all_artifacts,
                               .needs_written_files = runner->needs_written_files};
    if (!build_execute(run, plan, &rules, workspace, error))
        return false;
    job->has_ended = true;
    target->report(run, target->listener);
    return tree_remove(directory, error);
}

unsigned build_runner_get_concurrency(const Task *task, const BuildRunner *runner)
{
    /* Without a sandbox, builds that must see the same path run sequentially in it. */
    return runner->host->isolation == ISOLATION_NONE ? 1 : task_get_slot_count(task);
}

bool build_runner_run(Task *task, BuildRunner *runner, const InputAssignment *assignments,
                      size_t count, GError **error)
{
    g_autofree BuildJob *build_jobs = g_new(BuildJob, count);
    g_autofree Job *jobs = g_new(Job, count);
    for (size_t i = 0; i < count; i++) {
        BuildRun *run = g_new0(BuildRun, 1);
        run->assignment = assignments[i];
        run->host = runner->host;
        g_ptr_array_add(runner->runs, run);
        build_jobs[i] = (BuildJob){runner, run, false};
        jobs[i] = (Job){run_build_job, &build_jobs[i], 0};
    }
    if (directory_create(runner->store, error) &&
        task_run_jobs(task, jobs, count, build_runner_get_concurrency(task, runner) == 1, error))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!build_jobs[i].has_ended)
            g_ptr_array_remove(runner->runs, build_jobs[i].run);
    return false;
}

const BuildRun *build_runner_get_or_build(Task *task, BuildRunner *runner,
                                          const InputAssignment *assignment, GError **error)
{
    const GPtrArray *runs = runner->runs;
    for (guint i = 0; i < runs->len; i++)
        if (assignment_equal(&((const BuildRun *)runs->pdata[i])->assignment, assignment))
            return runs->pdata[i];
    return build_runner_run(task, runner, assignment, 1, error) ? runs->pdata[runs->len - 1]
                                                                : nullptr;
}

const DiffRecord *build_runner_diff_files(const BuildRunner *runner, const OutputFile *a,
                                          const OutputFile *b)
{
    if (!a || !b)
        return nullptr;
    g_autofree char *key = g_strconcat(a->hash.hex, b->hash.hex, nullptr);
    DiffRecord *diff = g_hash_table_lookup(runner->diffs, key);
    if (diff)
        return diff;
    g_autofree char *a_path = output_file_get_store_path(a, runner->store);
    g_autofree char *b_path = output_file_get_store_path(b, runner->store);
    diff = diff_paths(a_path, b_path, nullptr, nullptr);
    g_hash_table_insert(runner->diffs, g_steal_pointer(&key), diff);
    return diff;
}

static bool build_for_oracle(Task *task, void *runner, const InputAssignment *assignments,
                             size_t count, GError **error)
{
    return build_runner_run(task, runner, assignments, count, error);
}

static RootArray list_roots(void *runner, const GPtrArray *a, const GPtrArray *b)
{
    RootArray roots = {};
    g_autoptr(GPtrArray) names = output_files_list_differing(a, b);
    for (guint i = 0; i < MIN(names->len, MAX_DIFFED_FILES); i++) {
        const OutputFile *a_file = output_files_find(a, names->pdata[i]);
        const OutputFile *b_file = output_files_find(b, names->pdata[i]);
        const DiffRecord *diff = build_runner_diff_files(runner, a_file, b_file);
        if (!diff) {
            g_autofree char *name = text_escape(names->pdata[i], strlen(names->pdata[i]));
            ARRAY_APPEND(&roots, MODEL_NEW(Root, .kind = KIND_ADDED, .a = "", .b = name));
            continue;
        }
        if (a_file->compared_mode != b_file->compared_mode)
            ARRAY_APPEND(&roots, MODEL_NEW(Root, .kind = KIND_MODE, .a = "", .b = ""));
        FOR_EACH (root, diff->roots)
            ARRAY_APPEND(&roots, MODEL_REF(root));
    }
    return roots;
}

BuildOracle build_runner_get_oracle(Task *task, BuildRunner *runner)
{
    return (BuildOracle){.host = runner->host,
                         .runs = runner->runs,
                         .concurrency = build_runner_get_concurrency(task, runner),
                         .build = build_for_oracle,
                         .list_roots = list_roots,
                         .task = task,
                         .context = runner};
}
