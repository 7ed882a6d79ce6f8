#include "store/merge.h"
#include "cli/command.h"
#include "cli/record_output.h"
#include "util/error.h"
#include "util/text.h"

ExitStatus command_merge(char **argv, GError **error)
{
    g_autofree char *output_directory = nullptr;
    g_autofree char *label = nullptr;
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_directory,
         "The joined run's directory (default: " RUN_DEFAULT_PARENT "/EXPERIMENT-DATE-TIME)",
         "DIR"},
        {"label", 0, 0, G_OPTION_ARG_FILENAME, &label, "A name for the joined run in reports",
         "NAME"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the record instead of the matrix",
         nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"RUN...", "Join the shards of one run, or runs of disjoint --only.",
                         "rcec merge shard-1 shard-2 shard-3.tar.zst --out whole", options};
    g_auto(GStrv) paths = command_parse(&usage, argv, error);
    if (!paths || (!*paths && !fail(error, "merge takes runs; see 'rcec merge --help'")))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) runs = stored_runs_open((const char *const *)paths, error);
    g_autoptr(RunRecord) record = runs ? merge_records(runs, error) : nullptr;
    if (!record)
        return EXIT_ERROR;
    if (label)
        MODEL_TAKE(record, label, text_escape_string(label));

    /* The name comes from a record, and must not escape the parent directory. */
    g_autofree char *name = g_strdelimit(g_strdup(record->experiment), "/", '-');
    g_autofree char *path = output_directory
                                ? g_strdup(output_directory)
                                : run_directory_create_unique(RUN_DEFAULT_PARENT, name, error);
    g_autoptr(RunDirectory) run_directory = path ? run_directory_open(path, false, error) : nullptr;
    const RecordOutput output = {.as_json = as_json, .run_directory = run_directory};
    if (!run_directory || !merge_files(runs, run_directory, error) ||
        !record_output_emit(&(Record){RECORD_RUN, .run = record}, &output, error))
        return EXIT_ERROR;
    record_output_print_location(path);
    return command_get_run_status(record);
}
