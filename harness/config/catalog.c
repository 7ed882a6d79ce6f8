#include "config/catalog.h"

#include "config/variant.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/template.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TOOLCHAIN_SUFFIX ".json"

static void toolchain_free(void *data)
{
    Toolchain *toolchain = data;
    g_free(toolchain->name);
    g_free(toolchain->path);
    json_decref(toolchain->json);
    json_decref(toolchain->rows);
    g_free(toolchain);
}

static void configuration_free(void *configuration)
{
    model_unref(((Configuration *)configuration)->declared);
    g_free(configuration);
}

void catalog_free(Catalog *catalog)
{
    g_ptr_array_unref(catalog->configurations);
    g_ptr_array_unref(catalog->toolchains);
    g_free(catalog);
}

static bool check_configuration(const json_t *toolchain, size_t index, ConfigurationCheck *check,
                                GError **error)
{
    const json_t *json = json_array_get(json_object_get(toolchain, "configurations"), index);
    g_autofree char *key = g_strdup_printf("configurations[%zu]", index);
    g_autofree char *compilers_key = g_strconcat(key, ".compilers", nullptr);
    g_autoptr(json_t) values = json_pack("{s:s, s:s}", "BUILD", "", "SCRATCH", "");
    if (!template_check(json_object_get(toolchain, "version"), "version", values, error) ||
        !template_check(json_object_get(toolchain, "environment"), "environment", values, error) ||
        !template_check(json_object_get(json, "compilers"), compilers_key, values, error))
        return false;
    json_object_update_new(values, json_pack("{s:s, s:[], s:[], s:[], s:s, s:s}", "PROGRAM", "",
                                             "FLAGS", "SOURCES", "ARGUMENTS", "FIRST_BUILD", "",
                                             "SECOND_BUILD", ""));
    json_object_update_missing(values, json_object_get(json, "choices"));
    if (!template_check(json, key, values, error))
        return false;
    if (variant_check_limits(json, error))
        return check(json, key, error);
    g_prefix_error(error, "%s: ", key);
    return false;
}

static void add_configurations(Catalog *catalog, const Toolchain *toolchain)
{
    size_t i;
    json_t *json;
    json_array_foreach (json_object_get(toolchain->json, "configurations"), i, json)
        if (!json_object_get(json, "compilers"))
            variant_append_rows(toolchain->rows, json);
    json_array_foreach (toolchain->rows, i, json) {
        const json_t *seconds = json_object_get(json, "seconds");
        const char *experiment = json_get_string(json, "experiment");
        const Configuration configuration = {
            .name = json_get_string(json, "name"),
            .corpus = json_get_string(json, "corpus"),
            .experiment = experiment ? experiment : "e1",
            .estimated_seconds = seconds ? json_number_value(seconds) : 1,
            .flaky = json_get_string(json, "flaky"),
            .undeclared = json_get_string(json, "undeclared"),
            .main_case = json_get_string(json, "main_case"),
            .declared = MODEL_DECODE(Definition, json),
            .toolchain = toolchain,
            .json = json,
        };
        g_ptr_array_add(catalog->configurations, g_memdup2(&configuration, sizeof configuration));
    }
}

static void add_toolchain(Catalog *catalog, const char *path, json_t *json, bool is_variant)
{
    g_autofree char *filename = g_path_get_basename(path);
    Toolchain *toolchain = g_new(Toolchain, 1);
    *toolchain =
        (Toolchain){.name = g_strndup(filename, strlen(filename) - strlen(TOOLCHAIN_SUFFIX)),
                    .path = g_strdup(path),
                    .json = json_incref(json),
                    .rows = json_array(),
                    .is_variant = is_variant};
    g_ptr_array_add(catalog->toolchains, toolchain);
    add_configurations(catalog, toolchain);
}

/* Adds a toolchain for each of the "compilers" of the configuration at `index`. */
static bool add_compilers(Catalog *catalog, const char *path, const json_t *json, size_t index,
                          GError **error)
{
    const json_t *configuration = json_array_get(json_object_get(json, "configurations"), index);
    size_t i;
    const json_t *compiler;
    json_array_foreach (json_object_get(configuration, "compilers"), i, compiler) {
        g_autoptr(json_t) variant = variant_apply_compiler(json, configuration, compiler, error);
        if (!variant) {
            g_prefix_error(error, "configurations[%zu].compilers[%zu]: ", index, i);
            return false;
        }
        add_toolchain(catalog, path, variant, true);
    }
    return true;
}

static bool add_file(Catalog *catalog, const char *path, ConfigurationCheck *check, GError **error)
{
    g_autoptr(json_t) json = schema_read("toolchain", path, error);
    if (!json)
        return false;
    for (size_t i = 0; i < json_array_size(json_object_get(json, "configurations")); i++) {
        if (!check_configuration(json, i, check, error) ||
            !add_compilers(catalog, path, json, i, error)) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
    }
    add_toolchain(catalog, path, json, false);
    return true;
}

static bool add_directory(Catalog *catalog, const char *directory, ConfigurationCheck *check,
                          GError **error)
{
    g_autoptr(GPtrArray) files = directory_list(directory, error);
    const guint earlier_count = catalog->toolchains->len;
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *lowercase_name = g_ascii_strdown(files->pdata[i], -1);
        g_autofree char *path = g_build_filename(directory, files->pdata[i], nullptr);
        if (*lowercase_name != '.' && g_str_has_suffix(lowercase_name, TOOLCHAIN_SUFFIX) &&
            !add_file(catalog, path, check, error))
            return false;
    }
    return files &&
           (catalog->toolchains->len > earlier_count ||
            fail(error, "%s holds no toolchain; each is a file NAME" TOOLCHAIN_SUFFIX, directory));
}

static int compare_by_name(const void *a, const void *b)
{
    const Configuration *first = *(Configuration *const *)a;
    const Configuration *second = *(Configuration *const *)b;
    const int order = strcmp(first->name, second->name);
    return order != 0 ? order : strcmp(first->experiment, second->experiment);
}

static bool check_unique_names(const GPtrArray *sorted, GError **error)
{
    for (guint i = 1; i < sorted->len; i++) {
        const Configuration *first = sorted->pdata[i - 1];
        const Configuration *second = sorted->pdata[i];
        if (compare_by_name(&first, &second) == 0)
            return fail(error, "%s: the configuration \"%s\" is already in %s; rename one",
                        second->toolchain->path, second->name, first->toolchain->path);
    }
    return true;
}

GStrv catalog_get_distinct_directories(const char *const *directories)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GStrvBuilder) distinct = g_strv_builder_new();
    for (; *directories; directories++) {
        char *resolved = realpath(*directories, nullptr);
        if (!resolved || g_hash_table_add(seen, resolved))
            g_strv_builder_add(distinct, *directories);
    }
    return g_strv_builder_end(distinct);
}

Catalog *catalog_load(const char *const *directories, ConfigurationCheck *check, GError **error)
{
    g_autoptr(Catalog) catalog = g_new(Catalog, 1);
    catalog->toolchains = g_ptr_array_new_with_free_func(toolchain_free);
    catalog->configurations = g_ptr_array_new_with_free_func(configuration_free);
    g_auto(GStrv) distinct = catalog_get_distinct_directories(directories);
    for (char **directory = distinct; *directory; directory++)
        if (!add_directory(catalog, *directory, check, error))
            return nullptr;
    g_ptr_array_sort(catalog->configurations, compare_by_name);
    return check_unique_names(catalog->configurations, error) ? g_steal_pointer(&catalog) : nullptr;
}

GPtrArray *catalog_select(const Catalog *catalog, const char *experiment, const char *const *globs,
                          GError **error)
{
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < catalog->configurations->len; i++) {
        Configuration *configuration = catalog->configurations->pdata[i];
        if (strcmp(configuration->experiment, experiment) != 0)
            continue;
        g_ptr_array_add(names, (char *)configuration->name);
        if (!globs || text_matches_any(configuration->name, globs))
            g_ptr_array_add(selected, configuration);
    }
    if (names->len == 0) {
        fail(error, "no configuration has \"experiment\": \"%s\"", experiment);
        return nullptr;
    }
    for (; globs && *globs; globs++) {
        bool is_matched = false;
        for (guint i = 0; i < names->len && !is_matched; i++)
            is_matched = fnmatch(*globs, names->pdata[i], 0) == 0;
        if (!is_matched) {
            g_autofree char *name_list = text_join(names, ", ");
            fail(error, "--only '%s' matches no configuration; there are: %s", *globs, name_list);
            return nullptr;
        }
    }
    return g_steal_pointer(&selected);
}

char *catalog_get_data_path(const char *name)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *installed = g_build_filename(executable, "../../share/rcec", name, nullptr);
    g_autofree char *checkout_path = g_build_filename(executable, "../..", name, nullptr);
    g_autofree char *installed_path = g_canonicalize_filename(installed, nullptr);
    return g_file_test(installed_path, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&installed_path)
               : g_canonicalize_filename(checkout_path, nullptr);
}
