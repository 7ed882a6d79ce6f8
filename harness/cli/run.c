#include "cli/command.h"
#include "cli/record_output.h"
#include "experiment/experiment.h"
#include "experiment/runner.h"
#include "experiment/shard.h"
#include "store/expectations.h"
#include "store/stored_run.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
    GStrv only;
    GStrv configs;
    GStrv corpora;
    char *output_directory;
    char *label;
    char *expectations_path;
    char *shard;
    int jobs;
    int repeat;
    double timeout;
    gboolean no_trace;
    gboolean no_fingerprint;
    gboolean keep_outputs;
    gboolean resume;
    gboolean as_json;
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    g_strfreev(arguments->only);
    g_strfreev(arguments->configs);
    g_strfreev(arguments->corpora);
    g_free(arguments->output_directory);
    g_free(arguments->label);
    g_free(arguments->expectations_path);
    g_free(arguments->shard);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static GStrv parse_arguments(Arguments *arguments, char **argv, GError **error)
{
    const GOptionEntry options[] = {
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->only,
         "Measure only the configurations whose names match; repeatable", "GLOB"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &arguments->output_directory,
         "The run's directory (default: " RUN_DEFAULT_PARENT "/EXPERIMENT-DATE-TIME)", "DIR"},
        {"expect", 0, 0, G_OPTION_ARG_FILENAME, &arguments->expectations_path,
         "Exit 1 if a verdict departs from this file, or from this earlier run", "FILE"},
        {"resume", 0, 0, G_OPTION_ARG_NONE, &arguments->resume,
         "Finish the run in --out, or the latest unfinished one", nullptr},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &arguments->jobs, "Builds at once (default: the cores)",
         "N"},
        {"repeat", 0, 0, G_OPTION_ARG_INT, &arguments->repeat,
         "Make each pair's second build up to N times (default: by its cost, up to 19)", "N"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &arguments->timeout,
         "The limit for one build (default: the configuration's, or 600)", "SECONDS"},
        {"no-trace", 0, 0, G_OPTION_ARG_NONE, &arguments->no_trace,
         "Do not look for the causes of differences", nullptr},
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &arguments->shard,
         "Measure the Ith of N parts of equal cost, from 1; 'rcec merge' joins them", "I/N"},
        {"no-fingerprint", 0, 0, G_OPTION_ARG_NONE, &arguments->no_fingerprint,
         "Do not record which toolchain files the builds use", nullptr},
        {"keep-outputs", 0, 0, G_OPTION_ARG_NONE, &arguments->keep_outputs,
         "Keep the built files, so that 'rcec compare' can show their bytes", nullptr},
        {"label", 0, 0, G_OPTION_ARG_FILENAME, &arguments->label, "A name for this run in reports",
         "NAME"},
        {"configs", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->configs,
         "The toolchain files; repeatable", "DIR"},
        {"corpora", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->corpora,
         "The corpora; repeatable", "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &arguments->as_json,
         "Print the record instead of the matrix", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    g_autofree char *names = experiment_describe_all();
    g_autofree char *summary = g_strdup_printf(
        "Run an experiment, and write its record and report. The experiments are\n%s.", names);
    const Usage usage = {"[EXPERIMENT]", summary, "rcec run --only '*-O2-g' --no-trace", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    const bool is_valid =
        operands &&
        (g_strv_length(operands) <= 1 || fail(error,
                                              "run takes one experiment, not also '%s'; "
                                              "quote each --only pattern",
                                              operands[1])) &&
        (!arguments->shard || shard_parse(arguments->shard, &(Shard){}, error)) &&
        command_check_build_options(arguments->jobs, arguments->repeat, arguments->timeout, error);
    return is_valid ? g_steal_pointer(&operands) : nullptr;
}

static void append_escaped(StringArray *array, const char *text)
{
    g_autofree char *escaped = text_escape_string(text);
    ARRAY_APPEND(array, escaped);
}

static void append_directories(StringArray *array, char **directories)
{
    for (; directories && *directories; directories++) {
        g_autofree char *absolute_path = g_canonicalize_filename(*directories, nullptr);
        append_escaped(array, absolute_path);
    }
}

/* Contains only the options that were given, so that a resumed run supplies the others. */
static RunRequest *create_request(const Arguments *arguments, const Experiment *experiment)
{
    RunRequest *request = MODEL_NEW(
        RunRequest, .experiment = experiment ? experiment->name : nullptr,
        .shard = arguments->shard,
        .repeat = arguments->repeat != OPTION_UNSET ? arguments->repeat : 0,
        .trace = arguments->no_trace ? ANSWER_NO : ANSWER_UNKNOWN,
        .timeout = arguments->timeout != OPTION_UNSET ? arguments->timeout : 0,
        .keep_outputs = arguments->keep_outputs, .no_fingerprint = arguments->no_fingerprint);
    append_directories(&request->configs, arguments->configs);
    append_directories(&request->corpora, arguments->corpora);
    for (char **glob = arguments->only; glob && *glob; glob++)
        append_escaped(&request->only, *glob);
    MODEL_TAKE(request, label, text_escape_string(arguments->label));
    return request;
}

static char *choose_run_directory(const Arguments *arguments, const char *experiment,
                                  GError **error)
{
    if (arguments->output_directory)
        return g_strdup(arguments->output_directory);
    if (!arguments->resume)
        return run_directory_create_unique(RUN_DEFAULT_PARENT, experiment, error);
    char *latest = run_directory_find_unfinished(RUN_DEFAULT_PARENT, experiment);
    if (!latest)
        fail(error,
             RUN_DEFAULT_PARENT "/ holds no unfinished run of %s; name its directory with --out",
             experiment);
    return latest;
}

static RunRecord *print_finished_record(const char *path, bool as_json, GError **error)
{
    g_autoptr(StoredRun) run =
        run_directory_remove_stale_journal(path, error) ? stored_run_open(path, error) : nullptr;
    if (!run)
        return nullptr;
    fputs("This run was already finished, so nothing was built. Its record follows.\n", stderr);
    const RecordOutput output = {.as_json = as_json};
    return record_output_emit(&(Record){RECORD_RUN, .run = run->record}, &output, error)
               ? MODEL_REF(run->record)
               : nullptr;
}

/* Returns the record, after writing and printing it. */
static RunRecord *execute_run(const Arguments *arguments, const RunRequest *request,
                              const char *path, GError **error)
{
    if (arguments->resume && run_directory_is_finished(path))
        return print_finished_record(path, arguments->as_json, error);
    g_autoptr(RunDirectory) run_directory = run_directory_open(path, arguments->resume, error);
    if (!run_directory)
        return nullptr;
    g_autoptr(GError) run_error = nullptr;
    g_autoptr(RunRecord) record =
        experiment_run(request, (unsigned)MAX(arguments->jobs, 0), run_directory, &run_error);
    const RecordOutput output = {.as_json = arguments->as_json, .run_directory = run_directory};
    if (record && record_output_emit(&(Record){RECORD_RUN, .run = record}, &output, &run_error))
        return g_steal_pointer(&record);
    g_autofree char *resume_command =
        text_quote_argv((const char *const[]){"rcec", "run", "--resume", "--out", path, nullptr});
    if (run_directory_get_request(run_directory) && !run_directory_is_finished(path))
        fail(error, "%s\nThe finished cells are kept. To go on: %s", run_error->message,
             resume_command);
    else
        g_propagate_error(error, g_steal_pointer(&run_error));
    return nullptr;
}

static void print_lines(const char *prefix, const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        command_print_line(stderr, "%s: %s", prefix, (char *)lines->pdata[i]);
}

ExitStatus command_get_run_status(const RunRecord *record)
{
    const Experiment *experiment = experiment_find(record->experiment, nullptr);
    const bool is_empty_shard = record->shard && record->configurations.count == 0;
    if (!experiment || !experiment->is_suite || is_empty_shard ||
        record->hypothesis == HYPOTHESIS_HOLDS)
        return EXIT_OK;
    return record->hypothesis == HYPOTHESIS_REFUTED ? EXIT_DIFFERENT : EXIT_ERROR;
}

/* Whether a rule has no case, which fails the run regardless of --expect. */
static bool has_rule_without_case(const RunRecord *record)
{
    FOR_EACH (configuration, record->configurations)
        if (OR_EMPTY(configuration->summary)->rules_without_case.count > 0)
            return true;
    return false;
}

static ExitStatus check_expectations(GHashTable *expected, const RunRecord *record)
{
    g_auto(ExpectationResult) result = expectations_evaluate(expected, record);
    fflush(stdout);
    print_lines("no expectation", result.unlisted_configurations);
    print_lines("not judged", result.unmeasured);
    print_lines("moved", result.mismatches);
    g_autofree char *match_count_text = text_format_count(result.match_count, "verdict");
    fprintf(stderr, "%s as expected, %u moved\n", match_count_text, result.mismatches->len);
    if (result.mismatches->len > 0 || has_rule_without_case(record))
        return EXIT_DIFFERENT;
    return result.unmeasured->len > 0 ? EXIT_ERROR : EXIT_OK;
}

static bool has_failed_build(const RunRecord *record)
{
    FOR_EACH (cell, record->cells)
        if (cell->failure)
            return true;
    return false;
}

/* Terminal output has no title, so a shard's totals could be mistaken for the whole run's. */
static void print_shard_notice(const RecordedShard *shard)
{
    if (!shard || shard->count <= 1)
        return;
    fflush(stdout);
    fprintf(stderr, "\nThis is only shard %d of %d; 'rcec merge' joins them.\n", (int)shard->index,
            (int)shard->count);
}

ExitStatus command_run(char **argv, GError **error)
{
    g_auto(Arguments) arguments = {
        .jobs = OPTION_UNSET, .repeat = OPTION_UNSET, .timeout = OPTION_UNSET};
    g_auto(GStrv) operands = parse_arguments(&arguments, argv, error);
    const Experiment *experiment = operands ? experiment_find(*operands, error) : nullptr;
    if (!experiment)
        return EXIT_ERROR;
    g_autoptr(GHashTable) expected = arguments.expectations_path
                                         ? expectations_load(arguments.expectations_path, error)
                                         : nullptr;
    if (arguments.expectations_path && !expected)
        return EXIT_ERROR;

    interrupt_defer();
    g_autoptr(RunRequest) request = create_request(&arguments, *operands ? experiment : nullptr);
    g_autofree char *path = choose_run_directory(&arguments, experiment->name, error);
    g_autoptr(RunRecord) record = path ? execute_run(&arguments, request, path, error) : nullptr;
    if (!record) {
        if (path && !arguments.output_directory && rmdir(path) == 0)
            rmdir(RUN_DEFAULT_PARENT);
        return EXIT_ERROR;
    }
    print_shard_notice(record->shard);
    record_output_print_location(path);
    const ExitStatus status =
        expected ? check_expectations(expected, record) : command_get_run_status(record);
    return has_failed_build(record) ? EXIT_BUILD_FAILED : status;
}
