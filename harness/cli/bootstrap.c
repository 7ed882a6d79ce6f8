#include "bootstrap/bootstrap.h"
#include "cli/command.h"
#include "cli/record_output.h"
#include "exec/cpus.h"
#include "util/error.h"
#include "util/interrupt.h"

typedef struct {
    BootstrapOptions options;
    char *output_directory;
    int jobs;
    gboolean keeps_outputs;
    gboolean as_json;
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    g_strfreev(arguments->options.parents);
    g_strfreev(arguments->options.forbid);
    g_strfreev(arguments->options.forbid_next);
    g_free(arguments->options.source);
    g_free(arguments->output_directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static BootstrapRecipe *parse_arguments(Arguments *arguments, char **argv, GError **error)
{
    double timeout = OPTION_UNSET;
    const GOptionEntry options[] = {
        {"parent", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->options.parents,
         "Use these parents alone: one of the recipe's, or a new one; repeatable",
         "NAME[=COMMAND]"},
        {"forbid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->options.forbid,
         "Fail if any stage uses this tool; repeatable", "TOOL"},
        {"forbid-next", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->options.forbid_next,
         "The same for the stages after the first", "TOOL"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME, &arguments->options.source,
         "Where the pinned source is, if not where the recipe says", "PATH"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout, "The limit for one stage", "SECONDS"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &arguments->jobs, "Stages at once (default: the cores)",
         "N"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &arguments->output_directory,
         "Write bootstrap.json, the reports, the logs and the in-toto Statement there", "DIR"},
        {"keep", 0, 0, G_OPTION_ARG_NONE, &arguments->keeps_outputs,
         "Keep each stage's outputs in --out", nullptr},
        {"json", 0, 0, G_OPTION_ARG_NONE, &arguments->as_json,
         "Print the record instead of the report", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {
        "RECIPE", "Check a self-hosting compiler for a fixpoint, and by diverse double-compiling.",
        "rcec bootstrap configs/bootstrap/tiny.json", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    const bool is_valid =
        operands && command_check_build_options(arguments->jobs, OPTION_UNSET, timeout, error) &&
        (g_strv_length(operands) == 1 ||
         fail(error, "bootstrap takes one recipe; see 'rcec bootstrap --help'")) &&
        (!arguments->keeps_outputs || arguments->output_directory ||
         fail(error, "--keep needs --out"));
    arguments->options.timeout = MAX(timeout, 0);
    return is_valid ? bootstrap_recipe_load(operands[0], &arguments->options, error) : nullptr;
}

static ExitStatus get_exit_status(const BootstrapRecord *record)
{
    return record->verdict == BOOTSTRAP_PASSED         ? EXIT_OK
           : record->verdict == BOOTSTRAP_BUILD_FAILED ? EXIT_BUILD_FAILED
           : record->verdict == BOOTSTRAP_INCONCLUSIVE ? EXIT_ERROR
                                                       : EXIT_DIFFERENT;
}

ExitStatus command_bootstrap(char **argv, GError **error)
{
    g_auto(Arguments) arguments = {.jobs = (int)cpus_get_count()};
    g_autoptr(BootstrapRecipe) recipe = parse_arguments(&arguments, argv, error);
    if (!recipe ||
        !record_output_prepare_directory(arguments.output_directory, RECORD_BOOTSTRAP, error))
        return EXIT_ERROR;
    interrupt_defer();
    g_autoptr(BootstrapRecord) record =
        bootstrap_run(recipe, (unsigned)arguments.jobs, arguments.output_directory,
                      arguments.keeps_outputs, error);
    if (!record)
        return EXIT_ERROR;
    const ExitStatus status = get_exit_status(record);
    const RecordOutput output = {.as_json = arguments.as_json,
                                 .directory = arguments.output_directory,
                                 .writes_statement = status == EXIT_OK};
    return record_output_emit(&(Record){RECORD_BOOTSTRAP, .bootstrap = record}, &output, error)
               ? status
               : EXIT_ERROR;
}
