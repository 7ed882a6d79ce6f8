#include "config/import/import.h"
#include "cli/command.h"
#include "exec/cpus.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdio.h>

constexpr guint MAX_LISTED_UNITS = 20;

typedef struct {
    ImportOptions options;
    Workspace *workspace;
    ImportResult *result;
} ImportCall;

static bool call_import(Task *task, void *data, GError **error)
{
    const ImportCall *call = data;
    return import_run(task, &call->options, call->workspace, call->result, error);
}

/* Lists the units with `status` that have a reason or warnings. */
static void report_units(const GPtrArray *units, UnitStatus status, const char *label)
{
    guint count = 0;
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        if (unit->status != status || (!unit->reason && unit->warnings->len == 0) ||
            ++count > MAX_LISTED_UNITS)
            continue;
        if (unit->reason)
            command_print_line(stderr, "%s: %s: %s", label, unit->source, unit->reason);
        for (guint k = 0; !unit->reason && k < unit->warnings->len; k++)
            command_print_line(stderr, "%s: %s: %s", label, unit->source,
                               (char *)unit->warnings->pdata[k]);
    }
    if (count > MAX_LISTED_UNITS)
        fprintf(stderr, "%s: %u more\n", label, count - MAX_LISTED_UNITS);
}

static void report_result(const ImportResult *result, const char *output_directory)
{
    g_autofree char *roots = text_join(result->roots->directories, ", ");
    command_print_line(stdout, "Copied the files that the units read from %s", roots);
    g_autofree char *configs = g_build_filename(output_directory, "configs", nullptr);
    g_autofree char *corpora = g_build_filename(output_directory, "corpora", nullptr);
    for (guint i = 0; i < result->corpora->len; i++) {
        const ImportedCorpus *corpus = result->corpora->pdata[i];
        g_autofree char *programs =
            text_format_count(import_count_units(corpus->units, UNIT_USABLE), "program");
        g_autofree char *compilers = text_join(corpus->compilers, ", ");
        command_print_line(stdout, "%s/%s: %s, for %s", corpora, corpus->name, programs, compilers);
    }
    const guint skipped_count = import_count_units(result->units, UNIT_SKIPPED);
    const guint failed_count = import_count_units(result->units, UNIT_FAILED);
    if (skipped_count + failed_count > 0)
        printf("Entries left out: %u skipped, %u failed\n", skipped_count, failed_count);
    g_autofree char *command = text_quote_argv(
        (const char *const[]){"rcec", "run", "--configs", configs, "--corpora", corpora, nullptr});
    command_print_line(stdout, "To measure them: %s", command);
}

ExitStatus command_import(char **argv, GError **error)
{
    g_autofree char *output_directory = nullptr;
    g_autofree char *name = nullptr;
    g_auto(GStrv) compilers = nullptr;
    g_auto(GStrv) only = nullptr;
    g_auto(GStrv) excluded = nullptr;
    g_auto(GStrv) dropped = nullptr;
    gboolean keeps_going = FALSE;
    int jobs = OPTION_UNSET;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_directory,
         "The directory that gets configs/ and corpora/ (required)", "DIR"},
        {"compiler", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &compilers,
         "Build every unit with this compiler; repeatable (default: each unit's own)", "PROGRAM"},
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &name,
         "The name of the corpus (default: that of the project's directory)", "NAME"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only,
         "Import only the sources whose absolute paths match; repeatable", "GLOB"},
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &excluded,
         "Leave out the sources whose absolute paths match; repeatable", "GLOB"},
        {"drop", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &dropped,
         "Remove the options, launchers and variables that match; repeatable", "GLOB"},
        {"keep-going", 0, 0, G_OPTION_ARG_NONE, &keeps_going, "Import the other units if some fail",
         nullptr},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Preprocessors at once (default: the cores)",
         "N"},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {
        "DATABASE",
        "Make each translation unit of a compile_commands.json a program with its own\n"
        "flags, and write a toolchain file that measures them.",
        "rcec import build --out imported --compiler cc --compiler /opt/new/bin/cc", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    const bool is_valid =
        operands &&
        (g_strv_length(operands) == 1 ||
         fail(error, "import takes one compile_commands.json, or the directory that holds it")) &&
        ((output_directory && *output_directory) || fail(error, "import needs --out DIR")) &&
        command_check_build_options(jobs, OPTION_UNSET, OPTION_UNSET, error);
    if (!is_valid)
        return EXIT_ERROR;

    interrupt_defer();
    g_autoptr(Workspace) workspace = workspace_new(error);
    g_auto(ImportResult) result = {};
    ImportCall call = {{.database_path = operands[0],
                        .output_directory = output_directory,
                        .name = name,
                        .compilers = string_array_borrow((const char *const *)compilers),
                        .filter = {(const char *const *)only, (const char *const *)excluded,
                                   (const char *const *)dropped},
                        .keeps_going = keeps_going},
                       workspace,
                       &result};
    const bool is_imported =
        workspace &&
        scheduler_run(jobs > 0 ? (unsigned)jobs : cpus_get_count(), call_import, &call, error);
    if (!result.units)
        return EXIT_ERROR;
    report_units(result.units, UNIT_SKIPPED, "skipped");
    report_units(result.units, UNIT_FAILED, "failed");
    if (!is_imported)
        return EXIT_ERROR;
    report_units(result.units, UNIT_USABLE, "warning");
    report_result(&result, output_directory);
    return EXIT_OK;
}
