#include "cli/record_output.h"

#include "check/artifact_export.h"
#include "cli/command.h"
#include "experiment/statement.h"
#include "report-gen/render/output_format.h"
#include "report-gen/render/renderers.h"
#include "report-gen/view/report.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

static bool write_to_run_directory(void *directory, const char *filename, const char *text,
                                   GError **error)
{
    return run_directory_write_file(directory, filename, text, strlen(text), error);
}

static bool write_to_directory(void *directory, const char *filename, const char *text,
                               GError **error)
{
    g_autofree char *path = g_build_filename(directory, filename, nullptr);
    return directory_create_parent(path, error) && file_write(path, text, strlen(text), error);
}

static bool write_reports(const Record *record, FileWriter *write, void *target, GError **error)
{
    g_autoptr(Document) document = report_build(*record, DETAIL_FULL);
    return output_format_write_files(document, false, write, target, error);
}

static void print_report(const Record *record)
{
    g_autoptr(Document) document = report_build(*record, DETAIL_BRIEF);
    g_autofree char *text = terminal_render(document, command_uses_colour());
    fputs(text, stdout);
}

static bool write_statement(const Record *record, const char *directory, GError **error)
{
    g_autoptr(json_t) statement = statement_create(record);
    g_autofree char *path = g_build_filename(directory, STATEMENT_FILE, nullptr);
    return !statement || json_write(path, statement, error);
}

bool record_output_emit(const Record *record, const RecordOutput *output, GError **error)
{
    const char *directory = output->directory;
    RunDirectory *run_directory = output->run_directory;
    const bool is_written = directory || run_directory;
    if (!is_written && !output->as_json && output->omits_report)
        return true;
    g_autoptr(json_t) json = model_encode(record->object);
    g_autofree char *text = json_format(json);
    g_autoptr(GError) schema_error = nullptr;
    const bool is_valid =
        schema_validate(ENUM_NAME(record->kind), json, "the record", &schema_error);
    /* run.json marks a run as finished, so it is written after the reports. */
    if (run_directory &&
        !((!is_valid || write_reports(record, write_to_run_directory, run_directory, error)) &&
          run_directory_finish(run_directory, text, error)))
        return false;
    if (output->as_json || (!is_valid && !is_written))
        fputs(text, stdout);
    else if (is_valid && !output->omits_report)
        print_report(record);
    g_autofree char *path = directory ? record_get_path(record->kind, directory) : nullptr;
    if (path &&
        !(directory_create(directory, error) && file_write(path, text, strlen(text), error)))
        return false;
    if (!is_valid)
        return fail(error,
                    "%s\nThe record was %s, but does not pass its schema. Please report this as a "
                    "bug of rcec.",
                    schema_error->message, is_written ? "written" : "printed");
    if (!directory)
        return true;
    if (!write_reports(record, write_to_directory, (char *)directory, error))
        return false;
    record_output_print_location(directory);
    return !output->writes_statement || write_statement(record, directory, error);
}

/* Creates `output_directory`, and locks it until the process exits: the fd is never closed. The
 * lock is on the directory itself, as a run's is, so it adds no file and is released if the process
 * is killed. */
static bool lock_output_directory(const char *output_directory, GError **error)
{
    if (!directory_create(output_directory, error))
        return false;
    const int fd = open(output_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || access(output_directory, W_OK) < 0)
        return fail_errno(error, "cannot write to %s", output_directory);
    /* A file system that cannot lock a directory, such as NFS, is used without the lock. */
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           fail(error, "another rcec is writing to %s; choose another directory with --out",
                output_directory);
}

static bool check_absent(const char *path, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail(error, "%s already exists; choose another directory with --out", path);
}

bool record_output_prepare_directory(const char *output_directory, RecordKind kind, GError **error)
{
    if (!output_directory)
        return true;
    if (!lock_output_directory(output_directory, error))
        return false;
    const RecordKind kinds[] = {kind, RECORD_RUN, RECORD_CHECK, RECORD_BOOTSTRAP};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *path = record_get_path(kinds[i], output_directory);
        if (!check_absent(path, error))
            return false;
    }
    const char *const filenames[] = {STATEMENT_FILE, REPORT_MARKDOWN_FILE, REPORT_HTML_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(filenames); i++) {
        g_autofree char *path = g_build_filename(output_directory, filenames[i], nullptr);
        if (!check_absent(path, error))
            return false;
    }
    return artifact_export_remove_stale(output_directory, error);
}

bool record_output_write_all_formats(const char *output_directory, const Document *document,
                                     GError **error)
{
    if (!lock_output_directory(output_directory, error) ||
        !output_format_write_files(document, true, write_to_directory, (char *)output_directory,
                                   error))
        return false;
    record_output_print_location(output_directory);
    return true;
}

void record_output_print_location(const char *directory)
{
    g_autofree char *report = g_build_filename(directory, REPORT_HTML_FILE, nullptr);
    g_autofree char *printable = text_make_printable(report);
    fflush(stdout);
    fprintf(stderr, "\nReport: %s\n", printable);
}
