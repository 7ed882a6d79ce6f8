#include "config/tool_lookup.h"

#include "config/recipe.h"
#include "config/version.h"
#include "exec/build.h"
#include "util/json.h"

#include <string.h>

/* The lookup for one toolchain, whose configurations share the result of its version command. */
typedef struct {
    const Toolchain *toolchain;
    GPtrArray *installations;
    Workspace *workspace;
} ToolLookup;

static void installation_free(void *data)
{
    Installation *installation = data;
    g_free(installation->tool);
    g_free(installation->version);
    g_free(installation->compiler);
    json_decref(installation->choices);
    g_free(installation->unavailable_reason);
    g_free(installation);
}

static char *get_user_tool_directory(const Toolchain *toolchain)
{
    const char *configured_root = g_getenv("RCEC_TOOLCHAINS");
    g_autofree char *default_root =
        g_build_filename(g_get_user_data_dir(), "rcec", "toolchains", nullptr);
    return g_build_filename(configured_root && *configured_root ? configured_root : default_root,
                            toolchain->name, "bin", nullptr);
}

static void add_if_executable(GPtrArray *tools, const char *directory, const char *tool)
{
    g_autofree char *base = g_canonicalize_filename(directory, nullptr);
    g_autofree char *path = g_canonicalize_filename(tool, base);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR) &&
        !g_ptr_array_find_with_equal_func(tools, path, g_str_equal, nullptr))
        g_ptr_array_add(tools, g_steal_pointer(&path));
}

static GPtrArray *list_candidate_tools(const Toolchain *toolchain)
{
    GPtrArray *tools = g_ptr_array_new_with_free_func(g_free);
    const char *tool = json_get_string(toolchain->json, "tool");
    if (strchr(tool, '/')) {
        g_autofree char *toolchain_directory = g_path_get_dirname(toolchain->path);
        add_if_executable(tools, toolchain_directory, tool);
        return tools;
    }
    g_auto(GStrv) directories = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **directory = directories; *directory; directory++)
        add_if_executable(tools, *directory, tool);
    g_autofree char *user_directory = get_user_tool_directory(toolchain);
    add_if_executable(tools, user_directory, tool);
    return tools;
}

static bool run_query(const ToolLookup *lookup, const Installation *installation,
                      const json_t *command, bool uses_configuration_environment,
                      BuildResult *result, GError **error)
{
    g_autofree char *work_directory = workspace_reserve_path(lookup->workspace);
    g_autoptr(BuildPlan) plan = recipe_create_query_plan(
        installation, command, uses_configuration_environment, work_directory);
    return build_run(plan, result, error) && build_clean(plan, error);
}

static void record_query_failure(Installation *installation, const char *query_name,
                                 const BuildResult *result)
{
    g_autofree char *first_line = version_get_first_line(result->log.head->str);
    if (!installation->unavailable_reason)
        installation->unavailable_reason =
            g_strdup_printf("%s fails its %s: %s",
                            installation->compiler ? installation->compiler : installation->tool,
                            query_name, *first_line ? first_line : result->failure);
}

/* Tries each combination of values for the choices from `iterator` on, until the probe passes. */
static bool resolve_choices(const ToolLookup *lookup, Installation *installation, void *iterator,
                            bool *has_passed, GError **error)
{
    const json_t *json = installation->configuration->json;
    if (!iterator) {
        g_auto(BuildResult) result = {};
        const json_t *probe = json_object_get(json, "probe");
        if (probe && !run_query(lookup, installation, probe, false, &result, error))
            return false;
        *has_passed = !result.failure;
        if (result.failure)
            record_query_failure(installation, "probe", &result);
        return true;
    }
    const json_t *values = json_object_iter_value(iterator);
    for (size_t i = 0; i < json_array_size(values) && !*has_passed; i++) {
        json_object_set(installation->choices, json_object_iter_key(iterator),
                        json_array_get(values, i));
        void *next_iterator = json_object_iter_next(json_object_get(json, "choices"), iterator);
        if (!resolve_choices(lookup, installation, next_iterator, has_passed, error))
            return false;
    }
    return true;
}

/* Queries the version of the compiler that the configuration runs. `shared_result` is from the
 * toolchain's version command, and is used if the configuration does not change the tool. */
static bool identify_compiler(const ToolLookup *lookup, Installation *installation,
                              const BuildResult *shared_result, bool *has_passed, GError **error)
{
    const json_t *json = installation->configuration->json;
    const char *tool = json_get_string(lookup->toolchain->json, "tool");
    json_t *toolchain_command = json_object_get(lookup->toolchain->json, "version");
    json_t *configuration_command = json_object_get(json, "version");
    bool is_in_command = false;
    g_autofree char *compiler = recipe_find_compiler(installation, &is_in_command);
    installation->version_is_assumed =
        lookup->toolchain->is_variant
            ? !is_in_command && (configuration_command || toolchain_command)
            : !compiler && !configuration_command && toolchain_command;
    if (compiler && !g_str_equal(compiler, tool))
        installation->compiler = g_steal_pointer(&compiler);

    const bool has_own_query = configuration_command || installation->compiler;
    g_autoptr(json_t) command =
        configuration_command ? json_incref(configuration_command)
        : installation->compiler
            ? version_replace_tool(toolchain_command, tool, installation->compiler)
            : json_incref(toolchain_command);
    if (json_array_size(command) == 0)
        return true;
    g_auto(BuildResult) result = {};
    if ((has_own_query || json_object_get(json, "environment")) &&
        !run_query(lookup, installation, command, true, &result, error))
        return false;
    if (has_own_query && result.failure) {
        record_query_failure(installation, "version command", &result);
        *has_passed = false;
        return true;
    }
    /* The configuration's variables may name files that only its builds have. */
    installation->version_is_assumed |= result.failure != nullptr;
    installation->version = version_parse(
        (result.log.head && !result.failure ? &result : shared_result)->log.head->str);
    return true;
}

static void reject_tool(Installation *installation)
{
    g_clear_pointer(&installation->tool, g_free);
    g_clear_pointer(&installation->compiler, g_free);
    installation->version_is_assumed = false;
    json_object_clear(installation->choices);
}

static bool try_tool(const ToolLookup *lookup, const char *tool, GError **error)
{
    const json_t *command = json_object_get(lookup->toolchain->json, "version");
    g_auto(BuildResult) version_result = {};
    for (guint i = 0; i < lookup->installations->len; i++) {
        Installation *installation = lookup->installations->pdata[i];
        if (installation->tool)
            continue;
        installation->tool = g_strdup(tool);
        void *choices =
            json_object_iter(json_object_get(installation->configuration->json, "choices"));
        bool has_passed = false;
        if (command && !version_result.log.head &&
            !run_query(lookup, installation, command, false, &version_result, error))
            return false;
        if (version_result.failure)
            record_query_failure(installation, "version command", &version_result);
        else if (!resolve_choices(lookup, installation, choices, &has_passed, error))
            return false;
        if (has_passed &&
            !identify_compiler(lookup, installation, &version_result, &has_passed, error))
            return false;
        if (has_passed)
            g_clear_pointer(&installation->unavailable_reason, g_free);
        else
            reject_tool(installation);
    }
    return true;
}

static bool look_up_toolchain(Task *, void *data, GError **error)
{
    const ToolLookup *lookup = data;
    g_autoptr(GPtrArray) tools = list_candidate_tools(lookup->toolchain);
    for (guint i = 0; i < tools->len; i++)
        if (!try_tool(lookup, tools->pdata[i], error))
            return false;
    const char *tool = json_get_string(lookup->toolchain->json, "tool");
    for (guint i = 0; tools->len == 0 && i < lookup->installations->len; i++) {
        Installation *installation = lookup->installations->pdata[i];
        installation->unavailable_reason = g_strdup_printf(
            strchr(tool, '/') ? "%s is missing or not executable" : "%s was not found", tool);
    }
    return true;
}

static void tool_lookup_free(void *data)
{
    ToolLookup *lookup = data;
    g_ptr_array_unref(lookup->installations);
    g_free(lookup);
}

GPtrArray *installations_find(Task *task, const GPtrArray *configurations, Workspace *workspace,
                              GError **error)
{
    g_autoptr(GPtrArray) installations = g_ptr_array_new_with_free_func(installation_free);
    g_autoptr(GHashTable) lookups =
        g_hash_table_new_full(nullptr, nullptr, nullptr, tool_lookup_free);
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    for (guint i = 0; i < configurations->len; i++) {
        const Configuration *configuration = configurations->pdata[i];
        ToolLookup *lookup = g_hash_table_lookup(lookups, configuration->toolchain);
        if (!lookup) {
            lookup = g_new(ToolLookup, 1);
            *lookup = (ToolLookup){configuration->toolchain, g_ptr_array_new(), workspace};
            g_hash_table_insert(lookups, (void *)configuration->toolchain, lookup);
            const Job job = {look_up_toolchain, lookup, 0};
            g_array_append_vals(jobs, &job, 1);
        }
        Installation *installation = g_new(Installation, 1);
        *installation = (Installation){.configuration = configuration, .choices = json_object()};
        g_ptr_array_add(installations, installation);
        g_ptr_array_add(lookup->installations, installation);
    }
    return task_run_parallel(task, (const Job *)jobs->data, jobs->len, error)
               ? g_steal_pointer(&installations)
               : nullptr;
}
