#include "diff/diff.h"

#include "cli/command.h"
#include "cli/diff_print.h"
#include "cli/record_output.h"
#include "util/error.h"

ExitStatus command_diff(char **argv, GError **error)
{
    gboolean is_json = FALSE;
    gboolean is_verbose = FALSE;
    g_auto(GStrv) exclude_globs = nullptr;
    g_autofree char *output_directory = nullptr;
    const GOptionEntry options[] = {
        {"exclude", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &exclude_globs,
         "Leave out files, members and sections that match (repeatable)", "GLOB"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &is_verbose,
         "Show every root and place, whole values, and the bytes in each section", nullptr},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_directory,
         "Write the record and its reports into this directory", "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &is_json, "Print the record as JSON", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {
        "A B",
        "Show how two files or directories differ: the root differences first, then "
        "what follows from them.\nExit 0 if they are identical, 1 if they differ, "
        "and 2 on trouble.",
        "rcec diff first/app.deb second/app.deb", options};
    g_auto(GStrv) paths = command_parse(&usage, argv, error);
    if (!paths)
        return EXIT_ERROR;
    if (g_strv_length(paths) != 2) {
        fail(error, "diff takes two files or two directories; see 'rcec diff --help'");
        return EXIT_ERROR;
    }
    const DiffOptions diff_options = {.exclude_globs = (const char *const *)exclude_globs,
                                      .is_verbose = is_verbose};
    /* A new directory is created only after the comparison, since it may lie inside an operand. */
    const bool has_output_directory =
        output_directory && g_file_test(output_directory, G_FILE_TEST_EXISTS);
    if (has_output_directory &&
        !record_output_prepare_directory(output_directory, RECORD_DIFF, error))
        return EXIT_ERROR;
    g_autoptr(DiffRecord) record = diff_paths(paths[0], paths[1], &diff_options, error);
    if (!record || (!has_output_directory &&
                    !record_output_prepare_directory(output_directory, RECORD_DIFF, error)))
        return EXIT_ERROR;
    if (!is_json)
        diff_print_record(record, paths[0], paths[1],
                          (DiffStyle){is_verbose, command_uses_colour()});
    const RecordOutput output = {
        .as_json = is_json, .omits_report = true, .directory = output_directory};
    if (!record_output_emit(&(Record){RECORD_DIFF, .diff = record}, &output, error))
        return EXIT_ERROR;
    return record->identical ? EXIT_OK : EXIT_DIFFERENT;
}
