#include "config/import/roots.h"

#include "config/import/rules.h"
#include "util/json.h"
#include "util/text.h"

#include <string.h>

static char *get_common_ancestor(const char *a, const char *b)
{
    char *ancestor = g_strdup(a);
    while (!text_path_is_within(b, ancestor)) {
        g_autofree char *child = ancestor;
        ancestor = g_path_get_dirname(child);
    }
    return ancestor;
}

/* Merges `directory` with each root that it contains, or with which it has a common ancestor other
 * than a shared directory or the home directory. */
static void add_directory(ProjectRoots *roots, const char *directory)
{
    if (text_path_is_within_any(directory, roots->directories) || g_str_equal(directory, "/"))
        return;
    char *root = g_strdup(directory);
    for (guint i = roots->directories->len; i-- > 0;) {
        g_autofree char *ancestor = get_common_ancestor(root, roots->directories->pdata[i]);
        if (!g_str_equal(ancestor, root) && (rules_match("shared_directories", ancestor) ||
                                             g_str_equal(ancestor, g_get_home_dir())))
            continue;
        g_ptr_array_remove_index(roots->directories, i);
        g_free(root);
        root = g_steal_pointer(&ancestor);
    }
    g_ptr_array_add(roots->directories, root);
}

/* Adds the directory that `path` names, or that of the file which it names. */
static void add_path(ProjectRoots *roots, const Unit *unit, const char *path)
{
    g_autofree char *canonical = g_canonicalize_filename(path, unit->directory);
    if (text_path_is_within_any(canonical, roots->directories))
        return;
    g_autofree char *joined = unit_join_path(unit, path);
    g_autofree char *parent = g_path_get_dirname(canonical);
    if (g_file_test(joined, G_FILE_TEST_EXISTS))
        add_directory(roots, g_file_test(joined, G_FILE_TEST_IS_DIR) ? canonical : parent);
}

bool project_roots_is_system_path(const char *path)
{
    const json_t *directories = rules_get("system_directories");
    for (size_t i = 0; i < json_array_size(directories); i++)
        if (text_path_is_within(path, json_string_value(json_array_get(directories, i))))
            return true;
    return false;
}

static bool is_user_include(const Unit *unit, guint index)
{
    const char *previous = index > 0 ? unit->arguments->pdata[index - 1] : "";
    return rules_skip_prefix("user_include_options", unit->arguments->pdata[index]) ||
           json_array_contains_string(rules_get("user_include_options"), previous);
}

/* Whether the path starts in the project, so that a build resolves it from its own directory. */
static bool starts_in_project(const ProjectRoots *roots, const char *path)
{
    return !g_path_is_absolute(path) || text_path_is_within_any(path, roots->directories);
}

static void add_arguments(ProjectRoots *roots, const Unit *unit)
{
    add_directory(roots, unit->directory);
    add_path(roots, unit, unit->source);
    for (guint i = 0; i < unit->arguments->len; i++) {
        const char *path = unit_get_path_argument(unit, i);
        if (path && (starts_in_project(roots, path) ||
                     (is_user_include(unit, i) && !project_roots_is_system_path(path))))
            add_path(roots, unit, path);
    }
}

/* An include with ".." can leave the trees that the arguments name. */
static void add_dependencies(ProjectRoots *roots, const Unit *unit, const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        if (starts_in_project(roots, paths->pdata[i]))
            add_path(roots, unit, paths->pdata[i]);
}

ProjectRoots *project_roots_new(const GPtrArray *units)
{
    ProjectRoots *roots = g_new(ProjectRoots, 1);
    *roots = (ProjectRoots){.directories = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        if (unit->status != UNIT_USABLE)
            continue;
        add_arguments(roots, unit);
        add_dependencies(roots, unit, unit->dependencies);
        add_dependencies(roots, unit, unit->other_dependencies);
    }
    g_ptr_array_sort(roots->directories, text_compare_elements);
    const GPtrArray *sorted = roots->directories;
    roots->base = g_strdup(sorted->len > 0 ? sorted->pdata[0] : "/");
    for (guint i = 1; i < sorted->len; i++) {
        g_autofree char *previous_base = roots->base;
        roots->base = get_common_ancestor(previous_base, sorted->pdata[i]);
    }
    return roots;
}

void project_roots_free(ProjectRoots *roots)
{
    g_ptr_array_unref(roots->directories);
    g_free(roots->base);
    g_free(roots);
}

const char *project_roots_relativize(const ProjectRoots *roots, const char *path)
{
    if (!text_path_is_within(path, roots->base))
        return nullptr;
    const char *rest = path + strlen(roots->base);
    return rest + (*rest == '/');
}
