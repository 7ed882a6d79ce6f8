#include "experiment/audit/case.h"

#include "util/error.h"

#include <string.h>

Program *case_get_sources(const Program *program)
{
    return program_exclude_entries(
        program, (const char *const[]){CASE_FILE, CASE_TWIN, CASE_TWIN "/*", nullptr});
}

/* Returns the set of the source paths of all cases and twins in `corpus`. */
static void *collect_source_paths(const void *corpus, GError **)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    FOR_EACH (program, ((const Corpus *)corpus)->hashes) {
        FOR_EACH (file, program.value) {
            const size_t prefix_length =
                g_str_has_prefix(file.key, CASE_TWIN "/") ? strlen(CASE_TWIN "/") : 0;
            g_hash_table_add(paths, g_strdup(file.key + prefix_length));
        }
    }
    return paths;
}

bool case_check_sources(const Row *row, GError **error)
{
    const Definition *declared = row->configuration->declared;
    g_autofree char *key = g_strconcat("paths of cases\n", row->corpus->directory, nullptr);
    GHashTable *paths =
        (GHashTable *)memo_get_or_create(row->session->memo, key, collect_source_paths, row->corpus,
                                         (GDestroyNotify)g_hash_table_unref, error);
    if (!paths)
        return false;
    const StringMap case_hashes = MAP_GET(row->corpus->hashes, row->program->name);
    FOR_EACH (argument, declared->command) {
        const char *path = argument + (g_str_has_prefix(argument, "./") ? strlen("./") : 0);
        if (g_hash_table_contains(paths, path) && !MAP_FIND(case_hashes, path) &&
            !string_array_contains(declared->outputs, path))
            return fail(
                error,
                "%s has no file %s, which the command of %s names; give its source that name",
                row->program->directory, path, row->configuration->name);
    }
    return true;
}
