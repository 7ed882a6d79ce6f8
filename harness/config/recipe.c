#include "config/recipe.h"

#include "config/version.h"
#include "util/error.h"
#include "util/json.h"
#include "util/template.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>

constexpr int QUERY_TIMEOUT = 120;

/* catalog_load has validated every placeholder, so no expansion in this file can fail. */

static json_t *list_source_paths(const Configuration *configuration, const Program *program)
{
    const char *const *globs = configuration->declared->sources.items;
    json_t *names = json_array();
    for (guint i = 0; program && i < program->entries->len; i++) {
        const TreeEntry *entry = program->entries->pdata[i];
        if (S_ISREG(entry->status.st_mode) && (!globs || text_matches_any(entry->path, globs)))
            json_array_append_new(names, json_string_nocheck(entry->path));
    }
    return names;
}

static void append_expanded(json_t *array, const json_t *templates, const json_t *values)
{
    g_auto(GStrv) argv = template_expand_argv(templates, values, nullptr);
    for (char **argument = argv; *argument; argument++)
        json_array_append_new(array, json_string_nocheck(*argument));
}

static json_t *create_placeholder_values(const Installation *installation, const Program *program,
                                         const BuildPlan *plan)
{
    json_t *values = json_deep_copy(installation->choices);
    json_object_set_new(values, "BUILD", json_string_nocheck(plan ? plan->directory : ""));
    json_object_set_new(values, "SCRATCH",
                        json_string_nocheck(plan ? plan->scratch_directory : ""));
    json_object_set_new(values, "PROGRAM", json_string(program ? program->name : ""));
    json_object_set(values, "FIRST_BUILD", json_object_get(values, "BUILD"));
    json_object_set(values, "SECOND_BUILD", json_object_get(values, "BUILD"));
    json_object_set_new(values, "FLAGS", json_array());
    json_object_set_new(values, "SOURCES", list_source_paths(installation->configuration, program));
    g_autoptr(json_t) arguments =
        program && program->settings ? MODEL_ENCODE_VALUE(program->settings->arguments) : nullptr;
    json_t *expanded = json_array();
    append_expanded(expanded, arguments, values);
    json_object_update_missing_new(values, json_pack("{s:o}", "ARGUMENTS", expanded));
    return values;
}

static void set_variables(BuildPlan *plan, const json_t *object, const json_t *values)
{
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(object, "environment"), name, value) {
        g_autofree char *expanded = template_expand(json_string_value(value), values, nullptr);
        plan_set_variable(plan, name, expanded);
    }
}

/* The tool's directory comes first, so that another toolchain's helpers cannot shadow its own. */
static char *format_search_path(const char *tool)
{
    static const char *const system_directories[] = {"/usr/local/bin", "/usr/bin", "/bin"};
    g_autofree char *tool_directory = g_path_get_dirname(tool);
    GString *path = g_string_new(tool_directory);
    for (size_t i = 0; i < G_N_ELEMENTS(system_directories); i++)
        if (strcmp(system_directories[i], tool_directory) != 0)
            g_string_append_printf(path, ":%s", system_directories[i]);
    return g_string_free(path, FALSE);
}

static void set_toolchain_environment(BuildPlan *plan, const Installation *installation,
                                      const json_t *values)
{
    const json_t *toolchain = installation->configuration->toolchain->json;
    g_autofree char *path = format_search_path(installation->tool);
    plan_set_variable(plan, "PATH", path);
    const char *name;
    const json_t *fallback;
    json_object_foreach (json_object_get(toolchain, "inherit"), name, fallback) {
        g_autofree char *value =
            installation_get_inherited_value(name, json_string_value(fallback));
        plan_set_variable(plan, name, value);
    }
    set_variables(plan, toolchain, values);
}

static void add_step(BuildPlan *plan, const Installation *installation, const json_t *command,
                     const json_t *values)
{
    const char *tool = json_get_string(installation->configuration->toolchain->json, "tool");
    g_auto(GStrv) argv = template_expand_argv(command, values, nullptr);
    if (strchr(tool, '/') && g_strcmp0(argv[0], tool) == 0) {
        g_free(argv[0]);
        argv[0] = g_strdup(installation->tool);
    }
    plan_add_step(plan, (const char *const *)argv);
}

static void apply_change(BuildPlan *plan, const json_t *change, json_t *values)
{
    append_expanded(json_object_get(values, "FLAGS"), json_object_get(change, "flags"), values);
    set_variables(plan, change, values);
}

/* The member `key` of recipe->change if it has one, else of the configuration. */
static const json_t *get_effective_member(const Recipe *recipe, const char *key)
{
    const json_t *override = json_object_get(recipe->change, key);
    return override ? override : json_object_get(recipe->installation->configuration->json, key);
}

static char *get_source_directory(const Recipe *recipe)
{
    const char *directory = json_string_value(get_effective_member(recipe, "source_folder"));
    g_autoptr(json_t) values =
        create_placeholder_values(recipe->installation, recipe->program, nullptr);
    g_autofree char *expanded = template_expand(directory ? directory : "", values, nullptr);
    g_autofree char *rooted_path = g_canonicalize_filename(expanded, "/");
    return g_strdup(rooted_path + 1);
}

static void add_sources(BuildPlan *plan, const Recipe *recipe)
{
    g_autofree char *source_directory = get_source_directory(recipe);
    if (*source_directory)
        sources_add_directory(plan->sources, source_directory);
    sources_add_missing_directories(plan->sources);
    const guint first = plan->sources->len;
    sources_add_tree(plan->sources, source_directory, recipe->program->directory,
                     recipe->program->entries);
    /* The manifest declares only contents, so the umask of a checkout must not affect a build. */
    for (guint i = first; i < plan->sources->len; i++) {
        mode_t *mode = &((Source *)plan->sources->pdata[i])->status.st_mode;
        *mode = (*mode & S_IFMT) | (*mode & S_IXUSR ? 0755 : 0644);
    }
}

/* Relative to the build directory; "" for that directory itself. */
static const char *get_working_directory(const Program *program)
{
    const char *directory = OR_EMPTY(program->settings)->directory;
    return directory ? directory : "";
}

/* Sets the plan's working directory, and adds each directory that the settings name and the files
 * do not imply. `plan` must already have the program's files. */
static void add_directories(BuildPlan *plan, const Program *program)
{
    if (!program->settings)
        return;
    g_auto(StringArray) missing = {};
    FOR_EACH (directory, program->settings->directories)
        ARRAY_APPEND(&missing, directory);
    g_free(plan->subdirectory);
    plan->subdirectory = g_strdup(get_working_directory(program));
    if (*plan->subdirectory)
        ARRAY_APPEND(&missing, plan->subdirectory);
    string_array_sort(&missing);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < plan->sources->len; i++)
        g_hash_table_add(paths, ((const Source *)plan->sources->pdata[i])->path);
    FOR_EACH (directory, missing)
        if (g_hash_table_add(paths, (char *)directory))
            sources_add_directory(plan->sources, directory);
    sources_add_missing_directories(plan->sources);
}

void recipe_initialize_plan(const void *data, BuildPlan *plan)
{
    const Recipe *recipe = data;
    const json_t *json = recipe->installation->configuration->json;
    g_autoptr(json_t) values =
        create_placeholder_values(recipe->installation, recipe->program, plan);
    if (recipe->first_directory) {
        json_object_set_new(values, "FIRST_BUILD", json_string_nocheck(recipe->first_directory));
        json_object_set_new(values, "SECOND_BUILD", json_string_nocheck(recipe->second_directory));
    }
    add_sources(plan, recipe);
    add_directories(plan, recipe->program);
    set_toolchain_environment(plan, recipe->installation, values);
    set_variables(plan, json, values);
    if (!recipe->omits_flags)
        append_expanded(json_object_get(values, "FLAGS"), json_object_get(json, "flags"), values);
    if (recipe->is_remapped && !json_get_boolean(recipe->change, "replaces_remap"))
        apply_change(plan, json_object_get(json, "remap"), values);
    if (recipe->is_clock_free)
        plan_unset_variable(plan, "SOURCE_DATE_EPOCH");
    apply_change(plan, recipe->change, values);

    const json_t *before = json_object_get(json, "before");
    g_autoptr(json_t) command = json_deep_copy(get_effective_member(recipe, "command"));
    if (!template_uses(command, "FLAGS") && !template_uses(before, "FLAGS"))
        json_array_append_new(command, json_string("$FLAGS"));
    for (size_t i = 0; i < json_array_size(before); i++)
        add_step(plan, recipe->installation, json_array_get(before, i), values);
    add_step(plan, recipe->installation, command, values);
}

BuildPlan *recipe_create_followup_plan(const Recipe *recipe, const BuildPlan *build_plan,
                                       const json_t *command, const char *work_directory,
                                       double timeout)
{
    g_autofree char *directory = g_build_filename(work_directory, "sequel", nullptr);
    g_autofree char *scratch = g_build_filename(work_directory, "sequel-scratch", nullptr);
    BuildPlan *plan = plan_new(directory, scratch, timeout);
    plan_link_working_directory(plan, "built", build_plan->directory);
    g_strfreev(plan->environment);
    plan->environment = g_strdupv(build_plan->environment);
    g_autoptr(json_t) values =
        create_placeholder_values(recipe->installation, recipe->program, build_plan);
    add_step(plan, recipe->installation, command, values);
    return plan;
}

static GStrv expand_patterns(const Recipe *recipe, const char *key, const char *directory)
{
    const json_t *json = recipe->installation->configuration->json;
    g_autoptr(json_t) values =
        create_placeholder_values(recipe->installation, recipe->program, nullptr);
    GStrv patterns = template_expand_argv(json_object_get(json, key), values, nullptr);
    for (char **pattern = patterns; *pattern; pattern++) {
        g_autofree char *expanded = *pattern;
        g_autofree char *joined = g_build_filename(directory, expanded, nullptr);
        g_autofree char *rooted_path = g_canonicalize_filename(joined, "/");
        *pattern = g_strdup(rooted_path[1] ? rooted_path + 1 : ".");
    }
    return patterns;
}

GStrv recipe_get_outputs(const Recipe *recipe)
{
    return expand_patterns(recipe, "outputs", get_working_directory(recipe->program));
}

GStrv recipe_get_relative_outputs(const Recipe *recipe)
{
    return expand_patterns(recipe, "outputs", "");
}

GStrv recipe_get_ignored(const Recipe *recipe)
{
    return expand_patterns(recipe, "ignore", get_working_directory(recipe->program));
}

GStrv recipe_get_remap_flags(const Recipe *recipe, const char *directory, const char *scratch)
{
    const json_t *remap = json_object_get(recipe->installation->configuration->json, "remap");
    g_autoptr(BuildPlan) plan = plan_new(directory, scratch, 0);
    g_autoptr(json_t) values =
        create_placeholder_values(recipe->installation, recipe->program, plan);
    return template_expand_argv(json_object_get(remap, "flags"), values, nullptr);
}

/* Fails if the configuration would not apply the program's settings. */
static bool check_settings(const Configuration *configuration, const Program *program,
                           GError **error)
{
    const json_t *json = configuration->json;
    if (!program->settings)
        return true;
    if (!template_uses(json_object_get(json, "command"), "ARGUMENTS") &&
        !template_uses(json_object_get(json, "before"), "ARGUMENTS"))
        return fail(error,
                    "%s: %s: no command uses $ARGUMENTS, so %s/" PROGRAM_SETTINGS
                    " would have no effect",
                    configuration->toolchain->path, configuration->name, program->directory);
    bool moves_sources = configuration->declared->source_folder != nullptr;
    size_t i;
    const json_t *remedy;
    json_array_foreach (json_object_get(json, "remedies"), i, remedy)
        moves_sources |= json_object_get(remedy, "source_folder") != nullptr;
    return !moves_sources ||
           fail(error,
                "%s: %s: \"source_folder\" would invalidate the paths in %s/" PROGRAM_SETTINGS,
                configuration->toolchain->path, configuration->name, program->directory);
}

bool recipe_check(const Installation *installation, const Program *program, GError **error)
{
    if (!check_settings(installation->configuration, program, error))
        return false;
    if (!installation->tool)
        return true;
    const Recipe recipe = {.installation = installation, .program = program};
    const Configuration *configuration = installation->configuration;
    g_autoptr(json_t) values = create_placeholder_values(installation, program, nullptr);
    g_auto(GStrv) outputs =
        template_expand_argv(json_object_get(configuration->json, "outputs"), values, nullptr);
    g_autofree char *source_directory = get_source_directory(&recipe);
    for (char **output = outputs; *output; output++) {
        g_autofree char *joined =
            g_build_filename(get_working_directory(program), *output, nullptr);
        g_autofree char *rooted_path = g_canonicalize_filename(joined, "/");
        for (guint i = 0; i < program->entries->len; i++) {
            const TreeEntry *entry = program->entries->pdata[i];
            g_autofree char *source = g_build_filename("/", source_directory, entry->path, nullptr);
            if (S_ISREG(entry->status.st_mode) && strcmp(source, rooted_path) == 0)
                return fail(error, "%s: %s: the output %s is already a source in %s; remove it",
                            configuration->toolchain->path, configuration->name, *output,
                            program->directory);
        }
    }
    return true;
}

BuildPlan *recipe_create_query_plan(const Installation *installation, const json_t *command,
                                    bool uses_configuration_environment, const char *work_directory)
{
    BuildPlan *plan = plan_new_in_directory(work_directory, QUERY_TIMEOUT);
    g_autoptr(json_t) values = create_placeholder_values(installation, nullptr, plan);
    set_toolchain_environment(plan, installation, values);
    if (uses_configuration_environment)
        set_variables(plan, installation->configuration->json, values);
    add_step(plan, installation, command, values);
    return plan;
}

/* Whether `name` is an executable that exists before the build runs. */
static bool is_installed_program(const BuildPlan *plan, const char *name)
{
    if (strchr(name, '/') && !g_path_is_absolute(name))
        return false;
    g_auto(GStrv) directories = g_strsplit(
        g_path_is_absolute(name) ? "/" : g_environ_getenv(plan->environment, "PATH"), ":", -1);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *path = g_build_filename(*directory, name, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return false;
}

static char *find_compiler_in_argv(const Installation *installation, const BuildPlan *plan,
                                   const char *const *argv, bool is_step)
{
    const char *tool = json_get_string(installation->configuration->toolchain->json, "tool");
    if (is_step && (g_strcmp0(argv[0], installation->tool) == 0))
        return g_strdup(tool);
    g_autoptr(GPtrArray) names = version_find_tool_names(argv, tool);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        /* A name that is not installed may be a data file's, unless the step executes it. */
        const bool is_executed = is_step && g_str_equal(name, argv[0]) && !strchr(name, '/');
        if (is_executed || is_installed_program(plan, name))
            return g_strdup(name);
    }
    return nullptr;
}

char *recipe_find_compiler(const Installation *installation, bool *is_in_command)
{
    const json_t *json = installation->configuration->json;
    /* Directories in which no program exists. */
    g_autoptr(BuildPlan) plan = plan_new("/dev/null/build", "/dev/null/scratch", 0);
    g_autoptr(json_t) values = create_placeholder_values(installation, nullptr, plan);
    set_toolchain_environment(plan, installation, values);
    set_variables(plan, json, values);
    add_step(plan, installation, json_object_get(json, "command"), values);
    const json_t *before = json_object_get(json, "before");
    for (size_t i = 0; i < json_array_size(before); i++)
        add_step(plan, installation, json_array_get(before, i), values);
    for (guint i = 0; i < plan->steps->len; i++) {
        char *compiler = find_compiler_in_argv(installation, plan, plan->steps->pdata[i], true);
        *is_in_command = compiler && i == 0;
        if (compiler)
            return compiler;
    }
    return find_compiler_in_argv(installation, plan, (const char *const *)plan->environment, false);
}
