#include "build/run.h"

#include "util/file.h"

void build_run_clear(BuildRun *run)
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        g_free(run->values[id]);
    build_result_clear(&run->result);
    output_set_clear(&run->outputs);
    *run = (BuildRun){};
}

bool build_execute(BuildRun *run, const BuildPlan *plan, const OutputRules *rules,
                   const Workspace *workspace, GError **error)
{
    BuildResult *result = &run->result;
    if (!build_run(plan, result, error) ||
        !workspace_check_disk_space(workspace, result->failure ? &result->log : nullptr, error))
        return false;
    if (!rules)
        return true;
    run->store = rules->store;
    if (!output_set_collect(&run->outputs, plan, result, rules, error))
        return false;
    for (size_t i = 0; rules->needs_all_patterns && rules->patterns[i] && !result->failure; i++) {
        run->lacks_output = !run->outputs.is_matched[i];
        if (run->lacks_output)
            result->failure =
                g_strdup_printf("the build did not write the file %s", rules->patterns[i]);
    }
    return true;
}

Failure *build_describe_failure(const BuildResult *result, const Redactor *redactor)
{
    g_autofree char *reason = redact_text(redactor, result->failure);
    g_autofree char *tail = log_get_tail(&result->log, redactor);
    return MODEL_NEW(Failure, .reason = reason, .log_tail = tail);
}

GBytes *build_run_map_output(const BuildRun *run, const OutputFile *file, GError **error)
{
    g_autofree char *path = output_file_get_store_path(file, run->store);
    return file_map(path, error);
}

bool build_run_has_failed_step(const BuildRun *run)
{
    return run->result.failure && !run->lacks_output;
}

bool build_runs_differ(const BuildRun *a, const BuildRun *b)
{
    g_autoptr(GPtrArray) names =
        output_files_list_differing(a->outputs.artifacts, b->outputs.artifacts);
    return names->len > 0;
}

bool build_runs_have_unequal_sleeps(const BuildRun *a, const BuildRun *b)
{
    return a->result.trace.slept_seconds != b->result.trace.slept_seconds;
}

GPtrArray *build_runs_select(const GPtrArray *runs, const InputAssignment *assignment,
                             bool has_failed)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        BuildRun *run = runs->pdata[i];
        if ((run->result.failure != nullptr) == has_failed &&
            assignment_equal(&run->assignment, assignment))
            g_ptr_array_add(selected, run);
    }
    return selected;
}

guint build_runs_count_largest_group(const GPtrArray *runs)
{
    guint max_count = 0;
    for (guint i = 0; i + max_count < runs->len; i++) {
        guint count = 0;
        for (guint k = i; k < runs->len; k++)
            count += !build_runs_differ(runs->pdata[i], runs->pdata[k]);
        max_count = MAX(max_count, count);
    }
    return max_count;
}
