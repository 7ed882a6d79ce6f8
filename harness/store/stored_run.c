#include "store/stored_run.h"

#include "store/bundle.h"
#include "store/run_directory.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/text.h"
#include "util/tree.h"

static char *resolve_record_path(const char *path)
{
    static const RecordKind kinds[] = {RECORD_RUN,   RECORD_CHECK,   RECORD_DIFF,
                                       RECORD_BENCH, RECORD_COMPARE, RECORD_BOOTSTRAP};
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(path);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *record_path = record_get_path(kinds[i], path);
        if (g_file_test(record_path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&record_path);
    }
    return record_get_path(RECORD_RUN, path);
}

void stored_run_free(StoredRun *run)
{
    g_free(run->path);
    g_free(run->directory);
    g_free(run->canonical_path);
    model_unref(run->record);
    g_clear_pointer(&run->files, g_hash_table_unref);
    g_free(run);
}

static GHashTable *read_record_file(const char *record_path, GError **error)
{
    GBytes *bytes = file_map(record_path, error);
    GHashTable *files = bytes ? bundle_files_new() : nullptr;
    if (files)
        g_hash_table_insert(files, g_strdup(RUN_RECORD), bytes);
    return files;
}

/* Decodes into `record`, and returns the run without it. */
static StoredRun *open_record(const char *path, Record *record, GError **error)
{
    g_autoptr(StoredRun) run = g_new0(StoredRun, 1);
    const bool is_bundle = bundle_detect_file(path);
    g_autofree char *record_path =
        is_bundle ? g_strconcat(path, ": " RUN_RECORD, nullptr) : resolve_record_path(path);
    g_autofree char *name = g_path_get_basename(record_path);
    run->path = g_strdup(path);
    run->directory =
        !is_bundle && g_str_equal(name, RUN_RECORD) ? g_path_get_dirname(record_path) : nullptr;
    run->canonical_path = g_canonicalize_filename(run->directory ? run->directory : path, nullptr);
    run->files = is_bundle ? bundle_read(path, error) : read_record_file(record_path, error);
    if (!run->files)
        return nullptr;
    GBytes *bytes = g_hash_table_lookup(run->files, RUN_RECORD);
    if (!bytes) {
        fail(error, "%s contains no " RUN_RECORD "; make a bundle with 'rcec bundle'", path);
        return nullptr;
    }
    g_autoptr(json_t) json = json_parse(bytes, record_path, error);
    return json && record_decode(json, record_path, record, error) ? g_steal_pointer(&run)
                                                                   : nullptr;
}

bool record_load(const char *path, Record *record, GError **error)
{
    g_autoptr(StoredRun) run = open_record(path, record, error);
    return run != nullptr;
}

static bool validate_references(const RunRecord *record, const char *path, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < record->configurations.count; i++) {
        const RecordedConfiguration *configuration = record->configurations.items[i];
        if (!g_hash_table_add(names, (char *)configuration->name))
            return fail(error, "%s: configurations[%zu]: duplicate name %s", path, i,
                        configuration->name);
        if ((size_t)configuration->machine >= record->machines.count)
            return fail(error, "%s: configurations[%zu].machine: there is no such machine", path,
                        i);
    }
    for (size_t i = 0; i < record->cells.count; i++) {
        const Cell *cell = record->cells.items[i];
        if (!g_hash_table_contains(names, cell->configuration))
            return fail(error, "%s: cells[%zu].configuration: it is not among the configurations",
                        path, i);
        const StringMap directories = OR_EMPTY(cell->fingerprint)->folders;
        FOR_EACH (directory, directories)
            if (!MAP_FIND(record->toolchain_files, directory.value))
                return fail(error, "%s: cells[%zu].fingerprint: toolchain_files lacks %s", path, i,
                            directory.key);
    }
    return true;
}

StoredRun *stored_run_open(const char *path, GError **error)
{
    g_auto(Record) record = {};
    g_autoptr(StoredRun) run = open_record(path, &record, error);
    if (!run)
        return nullptr;
    if (record.kind != RECORD_RUN) {
        fail(error, "%s is a record of 'rcec %s'; give one of 'rcec run'", path,
             ENUM_NAME(record.kind));
        return nullptr;
    }
    run->record = MODEL_REF(record.run);
    return validate_references(run->record, path, error) ? g_steal_pointer(&run) : nullptr;
}

GPtrArray *stored_runs_open(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)stored_run_free);
    for (; *paths; paths++) {
        StoredRun *run = stored_run_open(*paths, error);
        if (!run)
            return nullptr;
        g_ptr_array_add(runs, run);
    }
    return g_steal_pointer(&runs);
}

static bool is_run_file(const char *path, const struct stat *, void *)
{
    return text_matches_any(path, (const char *const[]){REPORT_MARKDOWN_FILE, REPORT_HTML_FILE,
                                                        RUN_LOGS, RUN_LOGS "/*", RUN_OUTPUTS,
                                                        RUN_OUTPUTS "/*", nullptr});
}

GHashTable *stored_run_get_files(StoredRun *run, GError **error)
{
    if (!run->directory)
        return run->files;
    g_autoptr(GPtrArray) entries = tree_list(run->directory, is_run_file, nullptr, error);
    if (!entries)
        return nullptr;
    for (guint i = 0; i < entries->len; i++) {
        const TreeEntry *entry = entries->pdata[i];
        if (S_ISDIR(entry->status.st_mode))
            continue;
        g_autofree char *path = g_build_filename(run->directory, entry->path, nullptr);
        if (!S_ISREG(entry->status.st_mode)) {
            fail(error, "%s is not a regular file; remove it from the run", path);
            return nullptr;
        }
        GBytes *bytes = file_map(path, error);
        if (!bytes)
            return nullptr;
        g_hash_table_insert(run->files, g_strdup(entry->path), bytes);
    }
    g_clear_pointer(&run->directory, g_free);
    return run->files;
}

bool stored_run_get_output(StoredRun *run, const char *sha256, GBytes **output, GError **error)
{
    GHashTable *files = stored_run_get_files(run, error);
    if (!files)
        return false;
    g_autofree char *name = g_strconcat(RUN_OUTPUTS "/", sha256, nullptr);
    *output = g_hash_table_lookup(files, name);
    return !*output ||
           g_str_equal(
               sha256_hash_bytes(g_bytes_get_data(*output, nullptr), g_bytes_get_size(*output)).hex,
               sha256) ||
           fail(error, "%s: %s is not the file that was built; remove it", run->path, name);
}
