/* The environment and the command of each build. */
#include "check/project.h"
#include "exec/forbidden_tools.h"
#include "util/embedded.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#include <string.h>

GStrv project_get_caller_list(const char *key)
{
    g_autoptr(json_t) config = embedded_load_json("caller");
    return json_to_strv(json_object_get(config, key));
}

GStrv project_inherit_environment()
{
    g_autoptr(json_t) config = embedded_load_json("caller");
    g_auto(GStrv) unset_globs = json_to_strv(json_object_get(config, "unset"));
    g_auto(GStrv) names = g_listenv();
    GStrv environment = g_get_environ();
    for (char **name = names; *name; name++)
        if (text_matches_any(*name, (const char *const *)unset_globs))
            environment = g_environ_unsetenv(environment, *name);
    const char *name;
    const json_t *value;
    json_object_foreach (json_object_get(config, "set"), name, value)
        environment = g_environ_setenv(environment, name, json_string_value(value), TRUE);
    return g_environ_setenv(environment, "PATH", plan_get_caller_path(), FALSE);
}

void project_link_home(HostCapabilities *host)
{
    g_auto(GStrv) names = project_get_caller_list("home_links");
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(g_get_home_dir(), *name, nullptr);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            g_ptr_array_add(host->home_links, g_strdup(*name));
    }
    g_autoptr(GPtrArray) entries = directory_list(g_get_home_dir(), nullptr);
    for (guint i = 0; entries && i < entries->len; i++) {
        g_autofree char *path = g_build_filename(g_get_home_dir(), entries->pdata[i], nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !g_strv_contains((const char *const *)names, entries->pdata[i]))
            g_ptr_array_add(host->home_files, g_strdup(entries->pdata[i]));
    }
}

static bool starts_with_tool_directory(const Project *project, const char *text)
{
    for (guint i = 0; i < project->tool_directories->len; i++)
        if (text_starts_with_path(text, project->tool_directories->pdata[i]))
            return true;
    return false;
}

/* Replaces the project root by `copy_root` in `text`: an argument as in `make -C $PWD`, or a
 * variable such as GITHUB_WORKSPACE, must refer to the copy. */
static char *relocate_paths(const Project *project, const char *text, const char *copy_root)
{
    const char *root = project->root;
    GString *relocated = g_string_new(nullptr);
    const char *token = text;
    for (const char *cursor = text; *cursor;) {
        if (cursor > text && strchr(" \t\n'\"=:,;(", cursor[-1]))
            token = cursor;
        /* Match only at the start of a path, which may follow a short option. */
        const bool is_path_start =
            token == cursor || (*token == '-' && !memchr(token, '/', (size_t)(cursor - token)));
        if (is_path_start && text_starts_with_path(cursor, root) &&
            !starts_with_tool_directory(project, cursor)) {
            g_string_append(relocated, copy_root);
            cursor += strlen(root);
        } else {
            g_string_append_c(relocated, *cursor++);
        }
    }
    return g_string_free(relocated, FALSE);
}

static GStrv relocate_paths_in_strv(const Project *project, GStrv strings, const char *copy_root)
{
    GStrv relocated = g_new0(char *, g_strv_length(strings) + 1);
    for (size_t i = 0; strings[i]; i++)
        relocated[i] = relocate_paths(project, strings[i], copy_root);
    return relocated;
}

static void set_write_access(const Project *project, Sandbox *sandbox)
{
    for (guint i = 0; i < project->read_only_paths->len; i++)
        g_ptr_array_add(sandbox->read_only, g_strdup(project->read_only_paths->pdata[i]));
    for (char **path = project->request->writable; sandbox->confines_writes && *path; path++)
        g_ptr_array_add(sandbox->writable, g_strdup(*path));
    if (project->overlays_host)
        g_ptr_array_add(sandbox->layered, g_strdup("/"));
    else if (project->request->is_free[INPUT_HOME])
        g_ptr_array_add(sandbox->layered, g_strdup(g_get_home_dir()));
}

void project_init_plan(const void *data, BuildPlan *plan)
{
    const Project *project = data;
    g_auto(GStrv) protocol_environment = g_steal_pointer(&plan->environment);
    plan->environment = relocate_paths_in_strv(project, project->environment, plan->directory);
    plan_set_variable(plan, "TMPDIR", g_environ_getenv(protocol_environment, "TMPDIR"));
    g_autofree char *working_directory =
        g_build_filename(plan->directory, project->subdirectory, nullptr);
    plan_set_variable(plan, "PWD", working_directory);

    g_free(plan->subdirectory);
    plan->subdirectory = g_strdup(project->subdirectory);
    g_ptr_array_unref(plan->sources);
    plan->sources = g_ptr_array_ref(project->sources);
    plan->checkout.max_kept_mtime = INT64_MAX;
    plan->checkout.keeps_hard_links = true;
    plan->origin = project->root;
    plan->compares_modes = project->request->compares_modes;
    set_write_access(project, &plan->sandbox);
    plan->controls.traces_stats = true;
    plan->controls.traces_lookups = project->watches_lookups;
    plan_forbid_tools(plan, project->request->forbidden);

    g_ptr_array_add(plan->steps,
                    relocate_paths_in_strv(project, project->request->command, plan->directory));
}
