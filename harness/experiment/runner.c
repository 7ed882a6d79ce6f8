#include "experiment/runner.h"

#include "exec/cpus.h"
#include "experiment/selection.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    Selection *selection;
    Session session;
    RunRecord *record;
} ExperimentRun;

/* A new request with the options of `given`, and the others from the journal. */
static RunRequest *merge_resumed_request(const RunRequest *given, const RunDirectory *directory)
{
    static const char *const directory_keys[] = {"configs", "corpora"};
    g_autoptr(json_t) json = model_encode(given);
    json_object_update_missing(json, (json_t *)run_directory_get_request(directory));
    /* In the journal of a run that 0.1.0 started, each is a string, not an array. */
    for (size_t i = 0; i < G_N_ELEMENTS(directory_keys); i++) {
        const char *path = json_get_string(json, directory_keys[i]);
        if (path)
            json_object_set_new(json, directory_keys[i], json_pack("[s]", path));
    }
    return MODEL_DECODE(RunRequest, json);
}

static void add_default_directory(StringArray *directories, const char *name)
{
    g_autofree char *path = catalog_get_data_path(name);
    g_autofree char *escaped_path = text_escape_string(path);
    if (directories->count == 0)
        ARRAY_APPEND(directories, escaped_path);
}

/* Fails if `request` has an option that `experiment` does not take. */
static bool fill_request_defaults(RunRequest *request, const Experiment *experiment, GError **error)
{
    MODEL_SET(request, experiment, experiment->name);
    add_default_directory(&request->configs, "configs");
    add_default_directory(&request->corpora, "corpora");
    request->repeats_by_cost =
        experiment->max_builds > 0 && (request->repeats_by_cost || request->repeat == 0);
    request->repeat = MAX(request->repeat, 1);
    request->trace =
        experiment->compares_builds && request->trace != ANSWER_NO ? ANSWER_YES : ANSWER_NO;
    return experiment->compares_builds || (request->repeat == 1 && !request->keep_outputs) ||
           fail(error, "%s builds no pairs; leave out --repeat and --keep-outputs",
                experiment->name);
}

static bool measure_rows(Task *task, void *data, GError **error)
{
    ExperimentRun *run = data;
    Session *session = &run->session;
    const Experiment *experiment = session->experiment;
    if (!selection_find_tools(run->selection, task, session->workspace, error))
        return false;
    run->record = selection_describe(run->selection, session);

    g_autoptr(GArray) rows = selection_list_rows(run->selection, session, run->record);
    g_autofree Job *jobs = g_new(Job, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        Row *row = &g_array_index(rows, Row, i);
        if (!experiment->prepare_row(row, error))
            return false;
        /* The slowest rows start first, so that fast ones fill the idle slots. */
        jobs[i] = (Job){experiment->measure_row, row, row->configuration->estimated_seconds};
    }
    const bool needs_host = session_finds_causes(session) || experiment->varies_all_inputs;
    const HostOptions options = {.seed = g_random_int(),
                                 .prepares_locale = experiment->varies_all_inputs};
    g_autoptr(HostCapabilities) host =
        needs_host ? host_capabilities_new(task, session->workspace, &options, error) : nullptr;
    if (needs_host && !host)
        return false;
    session->host = host;
    g_autoptr(json_t) request = model_encode(session->request);
    return run_directory_start_journal(session->directory, request, run->record, error) &&
           task_run_parallel(task, jobs, rows->len, error);
}

RunRecord *experiment_run(const RunRequest *given_request, unsigned job_count,
                          RunDirectory *directory, GError **error)
{
    g_autoptr(RunStatistics) statistics = run_statistics_new();
    const bool is_resumed = run_directory_get_request(directory) != nullptr;
    g_autoptr(RunRequest) request = merge_resumed_request(given_request, directory);
    const Experiment *experiment = experiment_find(request->experiment, error);
    if (!experiment || !fill_request_defaults(request, experiment, error))
        return nullptr;
    g_autoptr(Workspace) workspace = workspace_new(error);
    g_autoptr(Selection) selection =
        workspace ? selection_load(request, experiment->matrix, workspace, error) : nullptr;
    if (!selection)
        return nullptr;
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_add_rule(redactor, workspace_get_path(workspace), "$WORK");
    g_autoptr(Fingerprinter) fingerprinter =
        request->no_fingerprint ? nullptr
                                : fingerprinter_new(workspace_get_path(workspace), redactor);
    g_autoptr(Progress) progress = progress_new();
    g_autoptr(Memo) memo = memo_new();

    ExperimentRun run = {.selection = selection,
                         .session = {
                             .experiment = experiment,
                             .request = request,
                             .directory = directory,
                             .workspace = workspace,
                             .progress = progress,
                             .statistics = statistics,
                             .memo = memo,
                             .redactor = redactor,
                             .fingerprinter = fingerprinter,
                         }};
    job_count = job_count ? job_count : cpus_get_count();
    const bool is_measured = scheduler_run(job_count, measure_rows, &run, error);
    g_autoptr(RunRecord) record = run.record;
    if (!is_measured)
        return nullptr;
    record->times = run_statistics_get_times(statistics);
    MODEL_SET(record->times, resumed, is_resumed);
    record->machines = run_statistics_list_machines(job_count);
    record->cells = run_directory_list_cells(directory);
    if (experiment->finalize_record)
        experiment->finalize_record(record);
    fingerprint_deduplicate_file_lists(record);
    return g_steal_pointer(&record);
}
