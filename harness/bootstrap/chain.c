#include "bootstrap/chain.h"

#include "bootstrap/files.h"
#include "exec/forbidden_tools.h"
#include "exec/usage.h"

#include <stdio.h>
#include <string.h>

/* Relative to the scratch directory. */
#define STAGE_DIRECTORY "stage"

const BuildRun *chain_get_run(const Chain *chain, unsigned stage_number)
{
    return stage_number <= chain->runner->runs->len ? chain->runner->runs->pdata[stage_number - 1]
                                                    : nullptr;
}

const BuildRun *chain_get_successful_run(const Chain *chain, unsigned stage_number)
{
    const BuildRun *run = chain_get_run(chain, stage_number);
    return run && !run->result.failure ? run : nullptr;
}

const BuildRun *chain_get_repeat_run(const Chain *chain)
{
    return chain_get_run(chain, LAST_STAGE + 1);
}

bool chain_has_traced_path(const BuildRun *run, TraceEventKind kind, const char *directory,
                           const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    return trace_find_path(&run->result.trace, kind, path) != nullptr;
}

static MtimeOrder get_mtime_order(const Chain *chain)
{
    return chain->uses_equal_mtimes    ? MTIME_ORDER_EQUAL
           : chain->current_stage == 1 ? chain->stage1_mtime_order
           : chain->current_stage == 2 ? MTIME_ORDER_ASCENDING
                                       : MTIME_ORDER_DESCENDING;
}

/* Registers the hashes of the parents and of the executables of `previous`, which may be nullptr,
 * so that the tracer recognizes them. */
static void register_compilers(BuildPlan *plan, const BootstrapRecipe *recipe,
                               const BuildRun *previous)
{
    for (guint i = 0; i < recipe->parents->len; i++) {
        const ParentCompiler *parent = recipe->parents->pdata[i];
        plan_track_executable(plan, &parent->hash, parent->size);
    }
    for (guint i = 0; previous && i < previous->outputs.artifacts->len; i++) {
        const OutputFile *output = previous->outputs.artifacts->pdata[i];
        if (S_ISREG(output->mode) && (output->mode & S_IXUSR))
            plan_track_executable(plan, &output->hash, output->size);
    }
}

static void init_stage_plan(const void *data, BuildPlan *plan)
{
    const Chain *chain = data;
    const BootstrapRecipe *recipe = chain->recipe;
    const bool is_first_stage = chain->current_stage == 1;
    for (char **variable = recipe->environment; *variable; variable++) {
        g_auto(GStrv) name_and_value = g_strsplit(*variable, "=", 2);
        plan_set_variable(plan, name_and_value[0], name_and_value[1]);
    }
    g_ptr_array_unref(plan->sources);
    plan->sources = g_ptr_array_ref(chain->sources);
    const BuildRun *previous =
        is_first_stage ? nullptr : chain_get_successful_run(chain, chain->current_stage - 1);
    if (previous)
        files_add_outputs(plan->scratch_sources, STAGE_DIRECTORY, previous->outputs.artifacts,
                          chain->runner);
    g_autofree char *stage_directory =
        g_build_filename(plan->scratch_directory, STAGE_DIRECTORY, nullptr);
    bootstrap_recipe_add_steps(plan,
                               is_first_stage ? chain->parent->first_steps : recipe->next_steps,
                               chain->parent, stage_directory);
    plan->checkout.mtime_order = get_mtime_order(chain);
    plan_trace_usage(plan, chain->workspace_root);
    g_autofree char *root = g_path_get_dirname(plan->scratch_directory);
    plan_trace_process_tree(plan, root, previous ? stage_directory : nullptr);
    register_compilers(plan, recipe, previous);
    plan_forbid_tools(plan, recipe->forbidden);
    plan_forbid_tools(plan, is_first_stage ? nullptr : recipe->forbidden_next);
}

static void report_build(const BuildRun *run, void *data)
{
    const Chain *chain = data;
    run_statistics_count_build(chain->statistics, &run->result);
    fprintf(stderr, "%s: stage %u%s (%.1f s)%s\n", chain->parent->name, chain->current_stage,
            chain_get_repeat_run(chain) ? " again"
            : chain->uses_equal_mtimes  ? ", with sources of one age"
                                        : "",
            run->result.seconds, run->result.failure ? ": failed" : "");
}

static void chain_free(void *data)
{
    Chain *chain = data;
    build_runner_free(chain->runner);
    g_ptr_array_unref(chain->discarded_runs);
    model_clear_FileDigestArray(&chain->compilers);
    g_free(chain->root);
    g_free(chain->build_directory);
    g_free(chain->stage_directory);
    g_free(chain);
}

GPtrArray *chains_new(const BootstrapRecipe *recipe, GPtrArray *sources,
                      const HostCapabilities *host, const Redactor *redactor,
                      RunStatistics *statistics)
{
    InputAssignment assignment = host_get_reference_assignment(host);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        assignment.levels[id] = recipe->is_free[id] ? LEVEL_FREE : assignment.levels[id];
    GPtrArray *chains = g_ptr_array_new_with_free_func(chain_free);
    for (guint i = 0; i < recipe->parents->len; i++) {
        Chain *chain = g_new(Chain, 1);
        *chain = (Chain){.recipe = recipe,
                         .parent = recipe->parents->pdata[i],
                         .sources = sources,
                         .statistics = statistics,
                         .workspace_root = workspace_get_path(host->workspace),
                         .assignment = assignment,
                         .current_stage = 1,
                         .stage1_mtime_order =
                             i % 2 == 0 ? MTIME_ORDER_ASCENDING : MTIME_ORDER_DESCENDING};
        const BuildTarget build_target = {
            init_stage_plan, chain, (const char *const *)recipe->outputs, true, recipe->timeout,
            report_build,    chain};
        chain->runner =
            i == 0 ? build_runner_new(host, &build_target, redactor)
                   : build_runner_new_sibling(((Chain *)chains->pdata[0])->runner, &build_target);
        g_autoptr(BuildPlan) plan = host_create_plan(
            host, &assignment, chain->runner->fixed_directory, init_stage_plan, chain, nullptr);
        /* An empty array with the same element destructor as the runner's. */
        chain->discarded_runs = g_ptr_array_copy(chain->runner->runs, nullptr, nullptr);
        chain->root = g_path_get_dirname(plan->scratch_directory);
        chain->build_directory = g_strdup(plan->directory);
        chain->stage_directory =
            g_build_filename(plan->scratch_directory, STAGE_DIRECTORY, nullptr);
        redactor_add_rule(chain->runner->redactor, chain->stage_directory, "$STAGE");
        g_ptr_array_add(chains, chain);
    }
    return chains;
}

static bool build_stage(Task *task, Chain *chain, unsigned stage_number, GError **error)
{
    chain->current_stage = stage_number;
    return build_runner_run(task, chain->runner, &chain->assignment, 1, error);
}

static bool build_remaining_stages(Task *task, Chain *chain, GError **error)
{
    for (unsigned stage_number = chain->runner->runs->len + 1; stage_number <= LAST_STAGE;
         stage_number++) {
        if (!build_stage(task, chain, stage_number, error))
            return false;
        if (!chain_get_successful_run(chain, stage_number))
            break;
    }
    return true;
}

/* Whether the order of the source mtimes may be why `chain` failed or has no fixpoint. */
static bool may_depend_on_mtimes(const Chain *chain)
{
    const BuildRun *last_run = chain_get_run(chain, chain->runner->runs->len);
    return last_run->result.failure
               ? !last_run->result.timed_out
               : build_runs_differ(chain_get_successful_run(chain, 2), last_run);
}

/* rcec imposes the mtime order, so a failure or difference under it is not reported: the stages are
 * rebuilt with equal mtimes. */
static bool build_chain(Task *task, void *data, GError **error)
{
    Chain *chain = data;
    GPtrArray *runs = chain->runner->runs;
    if (!build_remaining_stages(task, chain, error))
        return false;
    chain->uses_equal_mtimes = may_depend_on_mtimes(chain);
    g_assert(runs->len <= LAST_STAGE);
    const guint kept_count = chain_get_successful_run(chain, 1) ? 1 : 0;
    for (guint stage_number = runs->len; chain->uses_equal_mtimes && stage_number > kept_count;
         stage_number--) {
        chain->ordered_mtime_runs[stage_number] = g_ptr_array_steal_index(runs, stage_number - 1);
        g_ptr_array_add(chain->discarded_runs, chain->ordered_mtime_runs[stage_number]);
    }
    return !chain->uses_equal_mtimes || build_remaining_stages(task, chain, error);
}

static bool repeat_stage2(Task *task, void *chain, GError **error)
{
    return !chain_get_successful_run(chain, LAST_STAGE) || build_stage(task, chain, 2, error);
}

static bool run_for_each_chain(Task *task, const GPtrArray *chains, TaskFunction *function,
                               GError **error)
{
    g_autofree Job *jobs = g_new(Job, chains->len);
    for (guint i = 0; i < chains->len; i++)
        jobs[i] = (Job){function, chains->pdata[i], 0};
    const BuildRunner *runner = ((const Chain *)chains->pdata[0])->runner;
    return task_run_jobs(task, jobs, chains->len, build_runner_get_concurrency(task, runner) == 1,
                         error);
}

bool chains_build(Task *task, const GPtrArray *chains, GError **error)
{
    return run_for_each_chain(task, chains, build_chain, error);
}

bool chains_repeat_stage2(Task *task, const GPtrArray *chains, GError **error)
{
    return run_for_each_chain(task, chains, repeat_stage2, error);
}
