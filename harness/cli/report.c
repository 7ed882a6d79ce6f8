#include "report-gen/view/report.h"
#include "cli/command.h"
#include "cli/record_output.h"
#include "report-gen/render/output_format.h"
#include "store/stored_run.h"
#include "util/error.h"

#include <stdio.h>

static bool load_runs(char **run_paths, RunRecordArray *runs, GError **error)
{
    for (char **path = run_paths; *path; path++) {
        g_auto(Record) record = {};
        if (!record_load(*path, &record, error))
            return false;
        if (record.kind != RECORD_RUN)
            return fail(error, "%s is not a record of 'rcec run', so report on it alone", *path);
        ARRAY_APPEND(runs, MODEL_REF(record.run));
    }
    return true;
}

ExitStatus command_report(char **argv, GError **error)
{
    g_autofree char *output_directory = nullptr;
    g_autofree char *format = nullptr;
    g_autofree char *table = nullptr;
    gboolean only_findings = FALSE;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_directory,
         "Write report.md, report.html, junit.xml and tables/ into this directory", "DIR"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format,
         "Print markdown (the default), html, junit, csv or latex", "FORMAT"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &table,
         "Print this table alone; csv and latex print the first one otherwise", "ID"},
        {"findings", 0, 0, G_OPTION_ARG_NONE, &only_findings, "Print the generated sentences alone",
         nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"RUN...",
                         "Write the report of a stored record. Several runs of one experiment are "
                         "set side by side, and runs of several experiments give a scorecard.",
                         "rcec report results/reference/e1 --format latex --table matrix", options};
    g_auto(GStrv) run_paths = command_parse(&usage, argv, error);
    const bool is_valid =
        run_paths &&
        (*run_paths || fail(error, "report takes one run or more; see 'rcec report --help'")) &&
        (!output_directory || !(format || table || only_findings) ||
         fail(error, "--out writes every format; to print one, omit --out")) &&
        (!(table && only_findings) || fail(error, "give either --table or --findings"));
    if (!is_valid)
        return EXIT_ERROR;
    g_auto(Record) record = {};
    g_auto(RunRecordArray) runs = {};
    if (!(run_paths[1] ? load_runs(run_paths, &runs, error)
                       : record_load(*run_paths, &record, error)))
        return EXIT_ERROR;
    g_autoptr(Document) document =
        run_paths[1] ? report_build_runs(runs) : report_build(record, DETAIL_FULL);
    if (output_directory)
        return record_output_write_all_formats(output_directory, document, error) ? EXIT_OK
                                                                                  : EXIT_ERROR;
    if (only_findings)
        document_filter_blocks(document, nullptr);
    g_autofree char *text =
        output_format_render(document, format ? format : "markdown", table, error);
    if (!text)
        return EXIT_ERROR;
    fputs(text, stdout);
    return EXIT_OK;
}
