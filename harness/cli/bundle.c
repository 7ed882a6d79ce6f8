#include "store/bundle.h"
#include "cli/command.h"
#include "store/run_directory.h"
#include "store/stored_run.h"
#include "util/error.h"
#include "util/file.h"

#include <stdio.h>

static char *choose_bundle_path(const StoredRun *run, const char *output_path)
{
    const char *run_path = run->canonical_path;
    g_autofree char *default_path = g_strconcat(
        run_path, g_str_has_suffix(run_path, BUNDLE_SUFFIX) ? "" : BUNDLE_SUFFIX, nullptr);
    g_autofree char *name = g_path_get_basename(default_path);
    if (!output_path)
        return g_steal_pointer(&default_path);
    const bool is_directory =
        g_str_has_suffix(output_path, "/") || g_file_test(output_path, G_FILE_TEST_IS_DIR);
    return is_directory ? g_build_filename(output_path, name, nullptr) : g_strdup(output_path);
}

static gboolean is_output(void *name, void *, void *)
{
    return g_str_has_prefix(name, RUN_OUTPUTS "/");
}

static bool write_bundle(StoredRun *run, const char *path, bool includes_outputs, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s already exists; choose another file with --out", path);
    GHashTable *files = stored_run_get_files(run, error);
    if (!files)
        return false;
    if (!includes_outputs)
        g_hash_table_foreach_remove(files, is_output, nullptr);
    else if (!g_hash_table_find(files, is_output, nullptr))
        return fail(error, "%s holds no outputs; measure it with 'rcec run --keep-outputs'",
                    run->path);
    return directory_create_parent(path, error) && bundle_write(path, files, error);
}

ExitStatus command_bundle(char **argv, GError **error)
{
    g_autofree char *output_path = nullptr;
    gboolean includes_outputs = FALSE;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_path,
         "The bundle, or a directory for it (default: RUN" BUNDLE_SUFFIX ")", "FILE"},
        {"outputs", 0, 0, G_OPTION_ARG_NONE, &includes_outputs,
         "Include the built files, which are not redacted", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"RUN", "Pack a run into one reproducible file, and print its path.",
                         "rcec bundle results/reference/e1 --out e1.tar.zst", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    if (!operands || (g_strv_length(operands) != 1 && !fail(error, "bundle takes one run")))
        return EXIT_ERROR;
    g_autoptr(StoredRun) run = stored_run_open(operands[0], error);
    g_autofree char *path = run ? choose_bundle_path(run, output_path) : nullptr;
    if (!run || !write_bundle(run, path, includes_outputs, error))
        return EXIT_ERROR;
    command_print_line(stdout, "%s", path);
    return EXIT_OK;
}
