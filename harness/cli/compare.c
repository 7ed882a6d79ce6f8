#include "store/compare.h"
#include "cli/command.h"
#include "cli/record_output.h"
#include "diff/diff.h"
#include "locate/published_roots.h"
#include "util/error.h"

#include <string.h>

/* The run's label, else the basename of its path, since a full path may contain a user name. */
static char *get_run_name(const StoredRun *run, const Redactor *redactor)
{
    if (run->record->label)
        return g_strdup(run->record->label);
    g_autofree char *name = g_path_get_basename(run->canonical_path);
    return redact_bytes(redactor, name, strlen(name));
}

static StringArray create_unique_names(const GPtrArray *runs, const Redactor *redactor)
{
    g_auto(IntegerMap) use_counts = {};
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *name = get_run_name(runs->pdata[i], redactor);
        *MAP_ENSURE(&use_counts, name) += 1;
    }
    StringArray names = {};
    for (guint i = 0; i < runs->len; i++) {
        g_autofree char *name = get_run_name(runs->pdata[i], redactor);
        g_autofree char *numbered_name = g_strdup_printf("%s (%u)", name, i + 1);
        ARRAY_APPEND(&names, MAP_GET(use_counts, name) == 1 ? name : numbered_name);
    }
    return names;
}

/* Outputs are not redacted, and may contain another run's workspace path, for which the redactor
 * has no rule. */
static void redact_workspace_paths(RootArray roots)
{
    g_autoptr(GRegex) regex = g_regex_new("/\\S*?rcec-[A-Za-z0-9]{6}(?=/|$)", 0, 0, nullptr);
    FOR_EACH (root, roots) {
        if (root->a)
            MODEL_TAKE(root, a,
                       g_regex_replace_literal(regex, root->a, -1, 0, "$WORK", 0, nullptr));
        if (root->b)
            MODEL_TAKE(root, b,
                       g_regex_replace_literal(regex, root->b, -1, 0, "$OTHER_WORK", 0, nullptr));
    }
}

static bool add_output_diff(ComparedOutput *output, IntegerArray run_indices, const GPtrArray *runs,
                            const Redactor *redactor, GError **error)
{
    const FileDigest *const sides[] = {output->a, output->b};
    GBytes *files[G_N_ELEMENTS(sides)] = {nullptr};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        StoredRun *run = runs->pdata[run_indices.items[i]];
        if (sides[i] && !stored_run_get_output(run, sides[i]->sha256, &files[i], error))
            return false;
        if (!files[i])
            return true;
    }
    g_autoptr(DiffRecord) diff = diff_bytes(files[0], files[1], nullptr);
    redact_workspace_paths(diff->roots);
    g_auto(RootArray) roots = roots_publish(diff->roots, redactor, &output->roots_left_out);
    g_auto(SectionRowArray) layout = layout_publish(diff, redactor);
    MODEL_SET(output, differing_bytes, diff->differing_bytes);
    MODEL_SET(output, layout, layout);
    MODEL_SET(output, roots, roots);
    return true;
}

static CompareRecord *compare_paths(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) runs = stored_runs_open(paths, error);
    if (!runs)
        return nullptr;
    g_autoptr(Redactor) redactor = redactor_new();
    g_auto(StringArray) names = create_unique_names(runs, redactor);
    g_autoptr(CompareRecord) record = compare_runs(runs, names);
    FOR_EACH (row, record->rows)
        FOR_EACH (difference, row->differences)
            FOR_EACH (output, difference->outputs)
                if (!add_output_diff(output, difference->runs, runs, redactor, error))
                    return nullptr;
    return g_steal_pointer(&record);
}

ExitStatus command_compare(char **argv, GError **error)
{
    g_autofree char *output_directory = nullptr;
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &output_directory,
         "Write compare.json and the full report into this directory", "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the record instead of the summary",
         nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"RUN RUN...", "Set runs from different machines or nights side by side.",
                         "rcec compare results/reference/e1 laptop.tar.zst", options};
    g_auto(GStrv) paths = command_parse(&usage, argv, error);
    if (!paths || (g_strv_length(paths) < 2 && !fail(error, "compare takes two runs or more")))
        return EXIT_ERROR;
    /* A new directory is created only once there is a record to write. */
    const bool has_output_directory =
        output_directory && g_file_test(output_directory, G_FILE_TEST_EXISTS);
    if (has_output_directory &&
        !record_output_prepare_directory(output_directory, RECORD_COMPARE, error))
        return EXIT_ERROR;
    g_autoptr(CompareRecord) record = compare_paths((const char *const *)paths, error);
    if (!record || (!has_output_directory &&
                    !record_output_prepare_directory(output_directory, RECORD_COMPARE, error)))
        return EXIT_ERROR;
    const RecordOutput output = {.as_json = as_json, .directory = output_directory};
    if (!record_output_emit(&(Record){RECORD_COMPARE, .compare = record}, &output, error))
        return EXIT_ERROR;
    if (record->verdict == COMPARE_NOT_COMPARABLE) {
        fail(error, "nothing is comparable: no row has the same sources, flags, version and "
                    "target in two of the runs");
        return EXIT_ERROR;
    }
    return record->verdict == COMPARE_IDENTICAL ? EXIT_OK : EXIT_DIFFERENT;
}
