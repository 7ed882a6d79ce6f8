#include "bootstrap/bootstrap.h"

#include "bootstrap/compilers.h"
#include "bootstrap/files.h"
#include "bootstrap/verdict.h"
#include "check/artifact_export.h"
#include "check/project.h"
#include "model/record.h"
#include "util/file.h"

#include <string.h>

typedef struct {
    const BootstrapRecipe *recipe;
    GPtrArray *sources;
    Workspace *workspace;
    const Redactor *redactor;
    RunStatistics *statistics;
    const char *output_directory;
    bool keeps_outputs;
    BootstrapRecord *record;
} Bootstrap;

static bool write_log(const Chain *chain, unsigned stage_number, const char *output_directory,
                      GError **error)
{
    g_autofree char *name = verdict_format_log_path(chain, stage_number);
    g_autofree char *path = g_build_filename(output_directory, name, nullptr);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *text =
        log_get_text(&chain_get_run(chain, stage_number)->result.log, chain->runner->redactor);
    return directory_create(directory, error) && file_write(path, text, strlen(text), error);
}

static bool export_stage(const Chain *chain, unsigned stage_number, const char *output_directory,
                         GError **error)
{
    g_autofree char *export_directory = artifact_export_create_directory(output_directory, error);
    g_autofree char *name = g_strdup_printf("%s-%u", chain->parent->name, stage_number);
    g_autoptr(GPtrArray) files = sources_new();
    files_add_outputs(files, name, chain_get_successful_run(chain, stage_number)->outputs.artifacts,
                      chain->runner);
    return export_directory &&
           sources_copy(files, export_directory,
                        (CheckoutOptions){.mtime = BUILD_EPOCH, .umask = 022}, error);
}

static bool write_chain_files(const Bootstrap *bootstrap, const Chain *chain, GError **error)
{
    for (unsigned stage_number = 1;
         stage_number <= LAST_STAGE && chain_get_run(chain, stage_number); stage_number++)
        if (!write_log(chain, stage_number, bootstrap->output_directory, error) ||
            (bootstrap->keeps_outputs && chain_get_successful_run(chain, stage_number) &&
             !export_stage(chain, stage_number, bootstrap->output_directory, error)))
            return false;
    return true;
}

static bool run_bootstrap_task(Task *task, void *data, GError **error)
{
    const Bootstrap *bootstrap = data;
    const BootstrapRecipe *recipe = bootstrap->recipe;
    g_autoptr(HostCapabilities) host = host_capabilities_new(
        task, bootstrap->workspace, &(HostOptions){.seed = g_random_int()}, error);
    if (!host)
        return false;
    project_link_home(host);
    g_autoptr(GPtrArray) chains =
        chains_new(recipe, bootstrap->sources, host, bootstrap->redactor, bootstrap->statistics);
    const bool has_shipped = *recipe->shipped_names != nullptr;
    g_auto(OutputSet) shipped_outputs = {};
    if ((has_shipped && !files_load_shipped(recipe, ((Chain *)chains->pdata[0])->runner,
                                            &shipped_outputs, error)) ||
        !chains_build(task, chains, error) ||
        (verdict_has_difference(chains) && !chains_repeat_stage2(task, chains, error)))
        return false;
    for (guint i = 0; i < chains->len; i++)
        compilers_identify_parent(chains->pdata[i]);
    verdict_describe(bootstrap->record, chains,
                     has_shipped ? &(BuildRun){.outputs = shipped_outputs} : nullptr);
    for (guint i = 0; bootstrap->output_directory && i < chains->len; i++)
        if (!write_chain_files(bootstrap, chains->pdata[i], error))
            return false;
    return true;
}

BootstrapRecord *bootstrap_run(const BootstrapRecipe *recipe, unsigned jobs,
                               const char *output_directory, bool keeps_outputs, GError **error)
{
    g_autoptr(RunStatistics) statistics = run_statistics_new();
    g_autoptr(Workspace) workspace = workspace_new(error);
    RecordedRecipe *recorded_recipe = MODEL_NEW(RecordedRecipe, .sha256 = recipe->hash.hex);
    g_autoptr(BootstrapRecord) record =
        MODEL_NEW(BootstrapRecord, RECORD_HEADER(RECORD_BOOTSTRAP), .recipe = recorded_recipe);
    g_autoptr(GPtrArray) sources =
        workspace ? files_load_source(recipe, workspace, recorded_recipe, error) : nullptr;
    if (!sources)
        return nullptr;
    g_autofree char *directory = bootstrap_recipe_resolve_path(recipe, ".");
    g_autofree char *name = g_path_get_basename(recipe->path);
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_add_rule(redactor, workspace_get_path(workspace), "$WORK");
    redactor_add_word(redactor, directory, "$RECIPE");
    string_array_redact(&recorded_recipe->compiled_left_out, redactor);
    string_array_redact(&recorded_recipe->links_left_out, redactor);
    MODEL_TAKE(recorded_recipe, name, redact_text(redactor, name));
    Bootstrap bootstrap = {recipe,     sources,          workspace,     redactor,
                           statistics, output_directory, keeps_outputs, record};
    if (!scheduler_run(jobs, run_bootstrap_task, &bootstrap, error))
        return nullptr;
    record->times = run_statistics_get_times(statistics);
    record->machines = run_statistics_list_machines(jobs);
    return g_steal_pointer(&record);
}
