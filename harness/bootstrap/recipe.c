#include "bootstrap/recipe.h"

#include "build/output_set.h"
#include "exec/forbidden_tools.h"
#include "util/error.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/template.h"
#include "util/text.h"

#include <string.h>

constexpr int DEFAULT_TIMEOUT = 2 * 60 * 60;

static void parent_free(void *data)
{
    ParentCompiler *parent = data;
    g_free(parent->name);
    model_clear_StringArray(&parent->command);
    json_decref(parent->first_steps);
    g_free(parent);
}

void bootstrap_recipe_free(BootstrapRecipe *recipe)
{
    g_free(recipe->path);
    g_free(recipe->source);
    g_free(recipe->pinned_hash);
    g_free(recipe->fetch_command);
    g_ptr_array_unref(recipe->parents);
    g_strfreev(recipe->trusted_parents);
    json_decref(recipe->next_steps);
    g_strfreev(recipe->outputs);
    g_strfreev(recipe->prebuilt);
    g_strfreev(recipe->shipped_names);
    g_strfreev(recipe->shipped_paths);
    g_strfreev(recipe->environment);
    g_clear_pointer(&recipe->forbidden, g_ptr_array_unref);
    g_clear_pointer(&recipe->forbidden_next, g_ptr_array_unref);
    g_free(recipe);
}

char *bootstrap_recipe_resolve_path(const BootstrapRecipe *recipe, const char *path)
{
    g_autofree char *absolute_path = g_canonicalize_filename(recipe->path, nullptr);
    g_autofree char *directory = g_path_get_dirname(absolute_path);
    return g_canonicalize_filename(path, directory);
}

void bootstrap_recipe_add_steps(BuildPlan *plan, const json_t *templates,
                                const ParentCompiler *parent, const char *stage_directory)
{
    g_autoptr(json_t) values = json_pack(
        "{s:o, s:s}", "PARENT", MODEL_ENCODE_VALUE(parent->command), "STAGE", stage_directory);
    size_t i;
    json_t *step;
    json_array_foreach (templates, i, step) {
        g_autoptr(json_t) argv =
            json_is_string(step) ? json_pack("[s, s, O]", "sh", "-ec", step) : json_incref(step);
        g_ptr_array_add(plan->steps, template_expand_argv(argv, values, nullptr));
    }
}

/* Converts "./out/" to "out"; nullptr if `text` is not inside the build directory. */
static char *normalize_output(const char *text)
{
    static const char root[] = "/build folder/";
    g_autofree char *absolute_path = g_canonicalize_filename(text, root);
    return g_str_has_prefix(absolute_path, root) ? g_strdup(absolute_path + strlen(root)) : nullptr;
}

/* Steps that do not use `compiler_variable` would build the same output from every parent, and
 * pass. */
static bool check_steps(const json_t *steps, const char *key, const char *compiler_variable,
                        GError **error)
{
    g_autoptr(json_t) values = json_pack("{s:s}", compiler_variable, "");
    return template_check(steps, key, values, error) &&
           (template_uses(steps, compiler_variable) ||
            fail(error, "%s: no step uses $%s, the compiler that must build this stage", key,
                 compiler_variable));
}

/* Environment values are not expanded, so a reference to one of these variables is a mistake. */
static bool read_environment(BootstrapRecipe *recipe, const json_t *json, GError **error)
{
    static const char *const unexpanded_names[] = {"PARENT", "STAGE", "PATH", "HOME", "PWD"};
    recipe->environment = g_environ_setenv(nullptr, "PATH", plan_get_caller_path(), TRUE);
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(json, "environment"), name, value) {
        for (size_t i = 0; i < G_N_ELEMENTS(unexpanded_names); i++)
            if (template_uses(value, unexpanded_names[i]))
                return fail(error, "environment.%s: $%s is not expanded here; set %s in the steps",
                            name, unexpanded_names[i], name);
        recipe->environment =
            g_environ_setenv(recipe->environment, name, json_string_value(value), TRUE);
    }
    return true;
}

/* NAME=COMMAND adds a parent to the recipe, or replaces the command of an existing one. */
static bool define_parent(json_t *parents, const char *name, const char *command, GError **error)
{
    g_auto(GStrv) argv = nullptr;
    if (!g_utf8_validate(name, -1, nullptr) || !g_utf8_validate(command, -1, nullptr) ||
        !g_shell_parse_argv(command, nullptr, &argv, nullptr))
        return fail(error, "--parent %s: '%s' is not a command", name, command);
    if (strchr(argv[0], '/')) {
        g_autofree char *original = argv[0];
        argv[0] = g_canonicalize_filename(original, nullptr);
    }
    json_object_set_new(json_ensure_object(parents, name), "command",
                        json_from_strv((const char *const *)argv));
    return true;
}

/* Returns the `requested` parents, or else the default ones, keyed by name and in order. */
static json_t *choose_parents(const json_t *json, GStrv requested, GError **error)
{
    json_t *all_parents = json_object_get(json, "parents");
    g_autoptr(json_t) chosen = json_object();
    const char *name;
    json_t *parent;
    json_object_foreach (all_parents, name, parent)
        if (!requested && !json_is_false(json_object_get(parent, "default")))
            json_object_set(chosen, name, parent);
    for (; requested && *requested; requested++) {
        const char *equals = strchr(*requested, '=');
        g_autofree char *requested_name = g_strndup(*requested, strcspn(*requested, "="));
        if (equals && !(define_parent(all_parents, requested_name, equals + 1, error) &&
                        schema_validate("recipe", json, "--parent", error)))
            return nullptr;
        if (json_object_get(chosen, requested_name)) {
            fail(error, "--parent %s is given twice", requested_name);
            return nullptr;
        }
        if (json_object_set(chosen, requested_name, json_object_get(all_parents, requested_name)) <
            0) {
            g_autoptr(GPtrArray) names = json_get_sorted_keys(all_parents);
            g_autofree char *name_list = text_join(names, ", ");
            fail(error, "there is no parent '%s'; choose from %s, or give NAME=COMMAND",
                 requested_name, name_list);
            return nullptr;
        }
    }
    return json_object_size(chosen) > 0 ||
                   fail(error, "parents: none is a default, so choose some with --parent")
               ? g_steal_pointer(&chosen)
               : nullptr;
}

static bool add_parent(BootstrapRecipe *recipe, const char *name, const json_t *definition,
                       json_t *default_steps, GError **error)
{
    json_t *parent_steps = json_object_get(definition, "first");
    ParentCompiler *parent = g_new(ParentCompiler, 1);
    *parent =
        (ParentCompiler){.name = g_strdup(name),
                         .first_steps = json_incref(parent_steps ? parent_steps : default_steps)};
    g_ptr_array_add(recipe->parents, parent);
    g_autofree char *key = g_strdup_printf("parents.%s.first", name);
    if (parent_steps && !check_steps(parent_steps, key, "PARENT", error))
        return false;

    g_auto(GStrv) argv = json_to_strv(json_object_get(definition, "command"));
    g_autofree char *program_name =
        strchr(argv[0], '/') ? bootstrap_recipe_resolve_path(recipe, argv[0]) : g_strdup(argv[0]);
    g_autofree char *program = g_find_program_in_path(program_name);
    struct stat status;
    if (!program || stat(program, &status) < 0)
        return fail(error,
                    "parents.%s: there is no program '%s'; install it, or choose others with "
                    "--parent",
                    name, program_name);
    string_array_take(&parent->command, text_escape_string(program));
    for (char **argument = argv + 1; *argument; argument++)
        ARRAY_APPEND(&parent->command, *argument);
    parent->size = status.st_size;
    return sha256_hash_file(program, &parent->hash, error);
}

static bool read_parents(BootstrapRecipe *recipe, const json_t *json, GStrv requested,
                         GError **error)
{
    g_autoptr(json_t) chosen = choose_parents(json, requested, error);
    const char *name;
    const json_t *value;
    json_object_foreach (chosen, name, value)
        if (!add_parent(recipe, name, value, json_object_get(json, "first"), error))
            return false;
    return chosen != nullptr;
}

static bool read_patterns(const json_t *json, const char *key, GStrv *patterns, GError **error)
{
    *patterns = json_to_strv(json_object_get(json, key));
    for (char **output = *patterns; *output; output++) {
        char *normalized = normalize_output(*output);
        if (!normalized)
            return fail(error, "%s: '%s' must be a path inside the build directory", key, *output);
        g_free(*output);
        *output = normalized;
    }
    return true;
}

static bool read_shipped(BootstrapRecipe *recipe, const json_t *json, GError **error)
{
    json_t *shipped = json_object_get(json, "shipped");
    recipe->shipped_names = g_new0(char *, json_object_size(shipped) + 1);
    recipe->shipped_paths = g_new0(char *, json_object_size(shipped) + 1);
    size_t count = 0;
    const char *key;
    const json_t *value;
    json_object_foreach (shipped, key, value) {
        g_autofree char *name = normalize_output(key);
        if (!name || !patterns_cover(recipe->outputs, name))
            return fail(error, "shipped: '%s' is not among the outputs", key);
        recipe->shipped_names[count] = g_steal_pointer(&name);
        recipe->shipped_paths[count++] =
            bootstrap_recipe_resolve_path(recipe, json_string_value(value));
    }
    return true;
}

static bool read_free_inputs(BootstrapRecipe *recipe, const json_t *json, GError **error)
{
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(json, "free"), i, name) {
        InputId id;
        if (!input_find(json_string_value(name), &id, error)) {
            g_prefix_error(error, "free[%zu]: ", i);
            return false;
        }
        recipe->is_free[id] = true;
    }
    return true;
}

/* Returns the tools in the recipe's list `names`, together with `option_tools`. */
static GPtrArray *read_forbidden(const BootstrapRecipe *recipe, const json_t *names,
                                 GStrv option_tools, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) recipe_tools = json_to_strv(names);
    for (char **tool = recipe_tools; *tool; tool++) {
        g_autofree char *path =
            strchr(*tool, '/') ? bootstrap_recipe_resolve_path(recipe, *tool) : nullptr;
        g_strv_builder_add(builder, path ? path : *tool);
    }
    if (option_tools)
        g_strv_builder_addv(builder, (const char **)option_tools);
    g_auto(GStrv) tools = g_strv_builder_end(builder);
    return forbidden_tools_resolve((const char *const *)tools,
                                   g_environ_getenv(recipe->environment, "PATH"), error);
}

static bool read_fields(BootstrapRecipe *recipe, const json_t *json,
                        const BootstrapOptions *options, GError **error)
{
    const json_t *source = json_object_get(json, "source");
    const double recipe_timeout = json_number_value(json_object_get(json, "timeout"));
    recipe->timeout = options->timeout > 0 ? options->timeout
                      : recipe_timeout > 0 ? recipe_timeout
                                           : DEFAULT_TIMEOUT;
    recipe->source = options->source
                         ? g_strdup(options->source)
                         : bootstrap_recipe_resolve_path(recipe, json_get_string(source, "path"));
    recipe->pinned_hash = g_strdup(json_get_string(source, "sha256"));
    recipe->fetch_command = g_strdup(json_get_string(source, "fetch"));
    recipe->trusted_parents = json_to_strv(json_object_get(json, "trusts"));
    recipe->next_steps = json_incref(json_object_get(json, "next"));
    if (!check_steps(json_object_get(json, "first"), "first", "PARENT", error) ||
        !check_steps(recipe->next_steps, "next", "STAGE", error) ||
        !read_environment(recipe, json, error) ||
        !read_patterns(json, "outputs", &recipe->outputs, error) ||
        !read_patterns(json, "prebuilt", &recipe->prebuilt, error) ||
        !read_free_inputs(recipe, json, error) ||
        !read_parents(recipe, json, options->parents, error))
        return false;
    recipe->forbidden =
        read_forbidden(recipe, json_object_get(json, "forbid"), options->forbid, error);
    if (recipe->forbidden)
        recipe->forbidden_next = read_forbidden(recipe, json_object_get(json, "forbid_next"),
                                                options->forbid_next, error);
    return recipe->forbidden_next && read_shipped(recipe, json, error);
}

BootstrapRecipe *bootstrap_recipe_load(const char *path, const BootstrapOptions *options,
                                       GError **error)
{
    g_autoptr(BootstrapRecipe) recipe = g_new(BootstrapRecipe, 1);
    *recipe = (BootstrapRecipe){.path = g_strdup(path),
                                .parents = g_ptr_array_new_with_free_func(parent_free)};
    g_autoptr(json_t) json = schema_read("recipe", path, error);
    if (!json || !sha256_hash_file(path, &recipe->hash, error))
        return nullptr;
    if (read_fields(recipe, json, options, error))
        return g_steal_pointer(&recipe);
    g_prefix_error(error, "%s: ", path);
    return nullptr;
}
