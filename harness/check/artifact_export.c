#include "check/artifact_export.h"

#include "util/file.h"
#include "util/tree.h"

#include <string.h>

static bool is_cited(const Sides *settings, const char *assignment_text)
{
    return settings &&
           (g_str_equal(settings->a, assignment_text) || g_str_equal(settings->b, assignment_text));
}

static bool export_run(const BuildRunner *runner, const BuildRun *run, const char *directory,
                       GError **error)
{
    for (guint i = 0; i < run->outputs.artifacts->len; i++) {
        const OutputFile *output = run->outputs.artifacts->pdata[i];
        g_autofree char *origin = output_file_get_store_path(output, runner->store);
        g_autofree char *name = g_canonicalize_filename(output->name, "/");
        g_autofree char *path = g_build_filename(directory, name, nullptr);
        g_autofree char *parent = g_path_get_dirname(path);
        g_autoptr(GBytes) bytes = file_map(origin, error);
        if (!bytes || !directory_create(parent, error) ||
            !file_write(path, g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, nullptr) : "",
                        g_bytes_get_size(bytes), error))
            return false;
    }
    return true;
}

#define EXPORT_DIRECTORY "not-for-shipping"
#define README_PREFIX "These builds had seeded randomness"
#define README_TEXT README_PREFIX ", so any key in them can be guessed. Do not ship them.\n"

bool artifact_export_remove_stale(const char *output_directory, GError **error)
{
    g_autofree char *directory = g_build_filename(output_directory, EXPORT_DIRECTORY, nullptr);
    g_autofree char *readme_path = g_build_filename(directory, "README", nullptr);
    g_autofree char *readme = nullptr;
    const bool is_stale = g_file_test(readme_path, G_FILE_TEST_IS_REGULAR) &&
                          g_file_get_contents(readme_path, &readme, nullptr, nullptr) &&
                          g_str_has_prefix(readme, README_PREFIX);
    return !is_stale || tree_remove(directory, error);
}

char *artifact_export_create_directory(const char *output_directory, GError **error)
{
    g_autofree char *export_directory =
        g_build_filename(output_directory, EXPORT_DIRECTORY, nullptr);
    g_autofree char *readme = g_build_filename(export_directory, "README", nullptr);
    return directory_create(export_directory, error) &&
                   file_write(readme, README_TEXT, strlen(README_TEXT), error)
               ? g_steal_pointer(&export_directory)
               : nullptr;
}

bool artifact_export_copy_cited(const CheckRecord *record, const BuildRunner *runner,
                                const char *output_directory, GError **error)
{
    g_autofree char *export_directory = artifact_export_create_directory(output_directory, error);
    if (!export_directory)
        return false;
    for (guint i = 0; i < runner->runs->len; i++) {
        const BuildRun *run = runner->runs->pdata[i];
        g_autofree char *assignment_text = assignment_format(&run->assignment);
        bool is_exported =
            i == 0 || is_cited(OR_EMPTY(record->replayed)->settings, assignment_text);
        FOR_EACH (cause, record->causes)
            is_exported |= is_cited(cause->settings, assignment_text);
        g_autofree char *directory =
            g_strdup_printf("%s/%u-%.200s", export_directory, i + 1, assignment_text);
        /* A repeated build of an assignment is exported only if it differs from the first. */
        g_autoptr(GPtrArray) same_assignment_runs =
            build_runs_select(runner->runs, &run->assignment, false);
        is_exported &= same_assignment_runs->len == 0 || same_assignment_runs->pdata[0] == run ||
                       build_runs_differ(same_assignment_runs->pdata[0], run);
        if (is_exported && !export_run(runner, run, directory, error))
            return false;
    }
    return true;
}
