#include "config/import/database.h"

#include "config/import/command_line.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_DATABASE_MIB = 256;
constexpr guint MAX_UNITS = 10'000;

static json_t *load_entries(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, error);
    if (bytes && g_bytes_get_size(bytes) > MAX_DATABASE_MIB * 1024 * 1024) {
        fail(error, "%s is larger than the limit of %zu MiB", path, MAX_DATABASE_MIB);
        return nullptr;
    }
    g_autoptr(json_t) entries = bytes ? json_parse(bytes, path, error) : nullptr;
    if (!entries || !schema_validate("compile_commands", entries, path, error))
        return nullptr;
    size_t i;
    const json_t *entry;
    json_array_foreach (entries, i, entry)
        if (!json_object_get(entry, "arguments") && !json_object_get(entry, "command")) {
            fail(error, "%s: [%zu]: the key \"arguments\" or \"command\" is missing", path, i);
            return nullptr;
        }
    return g_steal_pointer(&entries);
}

static void parse_entry(Unit *unit, const json_t *entry, const DatabaseFilter *filter)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    g_auto(GStrv) argv = arguments ? json_to_strv(arguments)
                                   : command_line_split(unit, json_get_string(entry, "command"));
    if (argv)
        command_line_parse(unit, argv, filter->dropped_options);
    if (!g_file_test(unit->directory, G_FILE_TEST_IS_DIR))
        unit_reject(unit, UNIT_FAILED, "its directory %s does not exist", unit->directory);
}

static bool check_globs(const char *option, const char *const *globs, const GPtrArray *units,
                        GError **error)
{
    for (; globs && *globs; globs++) {
        bool is_matched = false;
        for (guint i = 0; i < units->len && !is_matched; i++)
            is_matched = fnmatch(*globs, ((const Unit *)units->pdata[i])->source, 0) == 0;
        if (!is_matched)
            return fail(error,
                        "%s '%s' matches no source; it is matched against whole paths such as %s",
                        option, *globs, ((const Unit *)units->pdata[0])->source);
    }
    return true;
}

static int compare_units(const void *left, const void *right)
{
    const Unit *a = *(Unit *const *)left;
    const Unit *b = *(Unit *const *)right;
    const char *const fields[][2] = {{a->source, b->source}, {a->directory, b->directory},
                                     {a->output, b->output}, {a->compiler, b->compiler},
                                     {a->reason, b->reason}, {a->stage_option, b->stage_option}};
    int order = 0;
    for (size_t i = 0; order == 0 && i < G_N_ELEMENTS(fields); i++)
        order = g_strcmp0(fields[i][0], fields[i][1]);
    for (guint i = 0; order == 0 && i < MIN(a->arguments->len, b->arguments->len); i++)
        order = strcmp(a->arguments->pdata[i], b->arguments->pdata[i]);
    return order != 0 ? order : (int)a->arguments->len - (int)b->arguments->len;
}

static bool is_selected(const Unit *unit, const DatabaseFilter *filter)
{
    return (!filter->only || text_matches_any(unit->source, filter->only)) &&
           !text_matches_any(unit->source, filter->excluded);
}

GPtrArray *database_read(const char *path, const DatabaseFilter *filter, GError **error)
{
    const bool is_directory = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *file =
        g_build_filename(path, is_directory ? "compile_commands.json" : nullptr, nullptr);
    g_autoptr(json_t) entries = load_entries(file, error);
    if (!entries)
        return nullptr;
    /* Projects symlink the file into their root; a relative "directory" starts at its target. */
    g_autofree char *resolved = realpath(file, nullptr);
    g_autofree char *base = g_path_get_dirname(resolved);
    g_autoptr(GPtrArray) all_units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    guint selected_count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        Unit *unit =
            unit_new(base, json_get_string(entry, "directory"), json_get_string(entry, "file"));
        g_ptr_array_add(all_units, unit);
        selected_count += is_selected(unit, filter);
    }
    if (!check_globs("--only", filter->only, all_units, error) ||
        !check_globs("--exclude", filter->excluded, all_units, error))
        return nullptr;
    if (selected_count > MAX_UNITS) {
        fail(error, "%s has %u entries to import, and the limit is %u; select some with --only",
             file, selected_count, MAX_UNITS);
        return nullptr;
    }
    GPtrArray *units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    while (all_units->len > 0) {
        g_autoptr(Unit) unit = g_ptr_array_steal_index(all_units, all_units->len - 1);
        if (!is_selected(unit, filter))
            continue;
        parse_entry(unit, json_array_get(entries, all_units->len), filter);
        g_ptr_array_add(units, g_steal_pointer(&unit));
    }
    g_ptr_array_sort(units, compare_units);
    for (guint i = units->len; i-- > 1;)
        if (compare_units(&units->pdata[i - 1], &units->pdata[i]) == 0)
            g_ptr_array_remove_index(units, i);
    return units;
}
