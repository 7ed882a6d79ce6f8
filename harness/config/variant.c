#include "config/variant.h"

#include "config/version.h"
#include "util/error.h"
#include "util/json.h"
#include "util/template.h"

#include <limits.h>
#include <string.h>

static size_t get_max_suffix_length(const json_t *variants)
{
    size_t length = 0;
    for (size_t i = 0; i < json_array_size(variants); i++)
        length = MAX(length, 1 + strlen(json_get_string(json_array_get(variants, i), "name")));
    return length;
}

bool variant_check_limits(const json_t *configuration, GError **error)
{
    const json_t *compilers = json_object_get(configuration, "compilers");
    const json_t *flag_sets = json_object_get(configuration, "flag_sets");
    const size_t row_count =
        MAX(json_array_size(compilers), 1) * MAX(json_array_size(flag_sets), 1);
    if (row_count > MAX_VARIANT_ROWS)
        return fail(error, "\"compilers\" and \"flag_sets\" give %zu rows; the limit is %zu",
                    row_count, MAX_VARIANT_ROWS);
    /* The logs of a row are in a directory of its name. */
    const size_t length = strlen(json_get_string(configuration, "name")) +
                          get_max_suffix_length(compilers) + get_max_suffix_length(flag_sets);
    return length <= NAME_MAX ||
           fail(error, "a row's name would have %zu characters; the limit is %d", length, NAME_MAX);
}

bool variant_check_flags(const json_t *configuration, GError **error)
{
    if (!json_object_get(configuration, "flag_sets") ||
        template_uses(json_object_get(configuration, "before"), "FLAGS"))
        return true;
    if (!template_uses(json_object_get(configuration, "command"), "FLAGS"))
        return fail(error, "\"flag_sets\" needs $FLAGS in \"command\" or \"before\"; put it among "
                           "the compiler's arguments");
    size_t i;
    const json_t *remedy;
    json_array_foreach (json_object_get(configuration, "remedies"), i, remedy) {
        const json_t *command = json_object_get(remedy, "command");
        if (command && !template_uses(command, "FLAGS"))
            return fail(error, "\"flag_sets\" needs $FLAGS in remedies[%zu].command", i);
    }
    return true;
}

static void append_name(json_t *row, const json_t *variant)
{
    json_object_set_new(
        row, "name",
        json_sprintf("%s-%s", json_get_string(row, "name"), json_get_string(variant, "name")));
}

/* Replaces the tool's name in each string below `value`, and returns whether any had it. */
static bool replace_tool(json_t *value, const char *tool, const char *program)
{
    bool is_replaced = false;
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        is_replaced |= replace_tool(member, tool, program);
    for (size_t i = 0; i < json_array_size(value); i++)
        is_replaced |= replace_tool(json_array_get(value, i), tool, program);
    if (!json_is_string(value))
        return is_replaced;
    g_autoptr(json_t) command = json_pack("[O]", value);
    g_autoptr(json_t) replaced = version_replace_tool(command, tool, program);
    if (replaced)
        json_string_set(value, json_string_value(json_array_get(replaced, 0)));
    return replaced != nullptr;
}

/* A version command that does not name the tool would describe another compiler. */
static void replace_in_version(json_t *object, const char *tool, const char *program)
{
    if (!replace_tool(json_object_get(object, "version"), tool, program))
        json_object_del(object, "version");
}

/* Returns whether the builds name the tool. */
static bool replace_in_commands(json_t *toolchain, json_t *row, const char *tool,
                                const char *program)
{
    bool is_named = replace_tool(json_object_get(toolchain, "environment"), tool, program);
    for (const char *const *key =
             (const char *const[]){"command", "before", "environment", nullptr};
         *key; key++)
        is_named |= replace_tool(json_object_get(row, *key), tool, program);
    replace_tool(json_object_get(row, "probe"), tool, program);
    replace_tool(json_object_get(row, "run"), tool, program);
    size_t i;
    json_t *remedy;
    json_array_foreach (json_object_get(row, "remedies"), i, remedy) {
        replace_tool(json_object_get(remedy, "command"), tool, program);
        replace_tool(json_object_get(remedy, "environment"), tool, program);
    }
    return is_named;
}

/* Fails if the row's command names `tool` with a directory, a target prefix or a version suffix,
 * which `program` has not replaced. */
static bool check_replacement(const json_t *row, const char *tool, const char *program,
                              GError **error)
{
    g_auto(GStrv) argv = json_to_strv(json_object_get(row, "command"));
    g_autoptr(GPtrArray) names = version_find_tool_names((const char *const *)argv, tool);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        /* Any other name that is not installed may be that of a directory or an output. */
        const bool is_relative_path = strchr(name, '/') && !g_path_is_absolute(name);
        g_autofree char *path = is_relative_path ? nullptr : g_find_program_in_path(name);
        if (!g_str_equal(name, program) && (path || g_str_equal(name, argv[0])))
            return fail(error,
                        "\"command\" names \"%s\", which \"%s\" does not replace; write the tool "
                        "as \"%s\"",
                        name, program, tool);
    }
    return true;
}

static bool switch_tool(json_t *toolchain, json_t *row, const char *tool, const char *other_tool,
                        GError **error)
{
    /* A build's PATH starts with the directory of its tool, so the last component finds it, also
     * from a shell command. */
    g_autofree char *program = g_path_get_basename(other_tool);
    const bool is_named = replace_in_commands(toolchain, row, tool, other_tool);
    if (!is_named)
        return fail(error,
                    "no command or variable names the tool \"%s\", so the builds would not run "
                    "\"%s\"; name it, as in CC=%s",
                    tool, other_tool, tool);
    replace_in_commands(toolchain, row, other_tool, program);
    if (!check_replacement(row, tool, program, error))
        return false;
    replace_in_version(toolchain, tool, other_tool);
    replace_in_version(row, tool, program);
    json_object_set_new(toolchain, "tool", json_string(other_tool));
    json_object_del(toolchain, "install");
    return true;
}

json_t *variant_apply_compiler(const json_t *toolchain, const json_t *configuration,
                               const json_t *compiler, GError **error)
{
    g_autoptr(json_t) shared = json_copy((json_t *)toolchain);
    json_object_set_new(shared, "configurations", json_array());
    g_autoptr(json_t) variant = json_deep_copy(shared);
    json_t *row = json_deep_copy(configuration);
    json_array_append_new(json_object_get(variant, "configurations"), row);
    json_object_del(row, "compilers");
    append_name(row, compiler);

    const char *tool = json_get_string(toolchain, "tool");
    const char *other_tool = json_get_string(compiler, "tool");
    if (other_tool && !g_str_equal(other_tool, tool) &&
        !switch_tool(variant, row, tool, other_tool, error))
        return nullptr;
    json_t *environment = json_object_get(compiler, "environment");
    if (environment) {
        json_object_update(json_ensure_object(variant, "environment"), environment);
        json_object_update_existing(json_object_get(row, "environment"), environment);
    }
    return g_steal_pointer(&variant);
}

void variant_append_rows(json_t *rows, json_t *configuration)
{
    json_t *flag_sets = json_object_get(configuration, "flag_sets");
    if (!flag_sets)
        json_array_append(rows, configuration);
    size_t i;
    json_t *flag_set;
    json_array_foreach (flag_sets, i, flag_set) {
        json_t *row = json_copy(configuration);
        json_object_del(row, "flag_sets");
        json_object_update(row, flag_set);
        json_object_set(row, "name", json_object_get(configuration, "name"));
        append_name(row, flag_set);
        json_array_append_new(rows, row);
    }
}
