/* Selects the source files that each build receives. */
#include "check/project.h"

#include "build/output_set.h"
#include "check/debian.h"
#include "check/git.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/tree.h"

#include <stdlib.h>
#include <string.h>

/* Each path costs one mount in every build. */
constexpr size_t MAX_READ_ONLY_PATHS = 200;
constexpr unsigned MAX_PARENT_COUNT = 1;

typedef struct {
    Project *project;
    Workspace *workspace;
    GPtrArray *checkouts;   /* the directories that contain a valid .git */
    char *output_directory; /* the new, empty directory for the reports; or nullptr */
    GError *error;
} ProjectScan;

void project_free(Project *project)
{
    g_free(project->root);
    g_free(project->subdirectory);
    g_ptr_array_unref(project->sources);
    g_hash_table_unref(project->tracked_paths);
    g_hash_table_unref(project->ignored_paths);
    g_ptr_array_unref(project->supplied_paths);
    g_ptr_array_unref(project->read_only_paths);
    g_ptr_array_unref(project->tool_directories);
    g_strfreev(project->environment);
    g_free(project);
}

/* Submodules, and other checkouts inside the project, each have their own ignored files. */
static void register_checkout(ProjectScan *scan, const char *subdirectory)
{
    const char *root = scan->project->root;
    g_autofree char *directory = g_build_filename(root, subdirectory, nullptr);
    g_autofree char *git_path = g_build_filename(directory, ".git", nullptr);
    g_autofree char *git_root =
        g_file_test(git_path, G_FILE_TEST_EXISTS) ? git_find_root(directory) : nullptr;
    if (g_strcmp0(git_root, directory) == 0 && !scan->error &&
        git_list_paths(scan->project->ignored_paths, root, subdirectory, GIT_IGNORED,
                       &scan->error) &&
        git_list_paths(scan->project->tracked_paths, root, subdirectory, GIT_TRACKED, &scan->error))
        g_ptr_array_add(scan->checkouts, g_strdup(subdirectory));
}

bool project_is_artifact(const Project *project, const char *path)
{
    g_autofree char *name = output_file_get_name(project->subdirectory, path);
    return patterns_cover(project->request->artifacts, name);
}

/* Whether the command or an entry of PATH is in `directory`. A virtual environment, for example, is
 * not a source, but the build needs it. */
static bool contains_tools(const Project *project, const char *directory)
{
    g_autofree char *paths = g_strconcat(":", project->request->command[0], ":",
                                         g_environ_getenv(project->environment, "PATH"), nullptr);
    g_autofree char *prefix = g_strconcat(":", directory, "/", nullptr);
    return strstr(paths, prefix) != nullptr;
}

static bool is_source_entry(const char *path, const struct stat *status, void *data)
{
    ProjectScan *scan = data;
    Project *project = scan->project;
    g_autofree char *absolute_path = g_build_filename(project->root, path, nullptr);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent =
        g_strndup(path, strlen(path) - strlen(name) - (strchr(path, '/') != nullptr));
    if (strcmp(name, ".git") == 0)
        return !g_ptr_array_find_with_equal_func(scan->checkouts, parent, g_str_equal, nullptr);
    if (g_strcmp0(absolute_path, scan->output_directory) == 0 ||
        strcmp(absolute_path, workspace_get_path(scan->workspace)) == 0)
        return false;
    if (g_hash_table_contains(scan->project->ignored_paths, path)) {
        project->ignored_count++;
        if (contains_tools(project, absolute_path))
            g_ptr_array_add(project->tool_directories, g_steal_pointer(&absolute_path));
        return false;
    }
    if (S_ISDIR(status->st_mode)) {
        register_checkout(scan, path);
        return true;
    }
    const bool is_artifact = project_is_artifact(project, path);
    project->removed_artifact_count += is_artifact;
    if (is_artifact)
        project->max_artifact_mtime =
            MAX(project->max_artifact_mtime, timespec_to_ns(status->st_mtim));
    return !is_artifact &&
           (S_ISREG(status->st_mode) || S_ISLNK(status->st_mode) || S_ISFIFO(status->st_mode));
}

static bool is_system_path(const char *path)
{
    static const char *const system_directories[] = {"/dev", "/proc", "/sys", "/usr"};
    for (size_t i = 0; i < G_N_ELEMENTS(system_directories); i++)
        if (text_path_is_within(path, system_directories[i]))
            return true;
    return false;
}

/* Rewrites `link` so that, in the copy, an internal target resolves into the copy and an external
 * target to the same file. */
static void retarget_link(const Project *project, Source *link)
{
    g_autofree char *parent = g_path_get_dirname(link->path);
    g_autofree char *directory = g_canonicalize_filename(parent, project->root);
    g_autofree char *target = g_canonicalize_filename(link->text, directory);
    const bool is_internal = text_path_is_within(target, project->root);
    /* An external target counts as part of the project, so it is read-only too. */
    g_autofree char *resolved_target = is_internal ? nullptr : realpath(target, nullptr);
    if (resolved_target && !is_system_path(resolved_target) &&
        project->read_only_paths->len < MAX_READ_ONLY_PATHS &&
        !g_ptr_array_find_with_equal_func(project->read_only_paths, resolved_target, g_str_equal,
                                          nullptr))
        g_ptr_array_add(project->read_only_paths, g_steal_pointer(&resolved_target));
    if (is_internal == g_path_is_absolute(link->text)) {
        g_free(link->text);
        link->text = is_internal ? output_file_get_name(directory + 1, target + 1)
                                 : g_steal_pointer(&target);
    }
}

static void retarget_links(const Project *project, guint first_index)
{
    for (guint i = first_index; i < project->sources->len; i++)
        if (((Source *)project->sources->pdata[i])->text)
            retarget_link(project, project->sources->pdata[i]);
}

typedef struct {
    const Project *project;
    const char *directory;
} SuppliedTree;

static bool is_supplied_entry(const char *path, const struct stat *status, void *data)
{
    const SuppliedTree *tree = data;
    g_autofree char *project_path = g_build_filename(tree->directory, path, nullptr);
    return S_ISDIR(status->st_mode) || ((S_ISREG(status->st_mode) || S_ISLNK(status->st_mode)) &&
                                        !project_is_artifact(tree->project, project_path));
}

bool project_load_supplied(Project *project, GError **error)
{
    g_ptr_array_set_size(project->sources, (gint)project->base_source_count);
    for (guint i = 0; i < project->supplied_paths->len; i++) {
        const char *path = project->supplied_paths->pdata[i];
        g_autofree char *origin = g_build_filename(project->root, path, nullptr);
        struct stat status;
        if (lstat(origin, &status) < 0)
            return fail_errno(error, "cannot read %s", origin);
        sources_add(project->sources, path, origin, &status);
        if (!S_ISDIR(status.st_mode))
            continue;
        g_autoptr(GPtrArray) entries =
            tree_list(origin, is_supplied_entry, &(SuppliedTree){project, path}, error);
        if (!entries)
            return false;
        sources_add_tree(project->sources, path, origin, entries);
    }
    retarget_links(project, project->base_source_count);
    sources_add_missing_directories(project->sources);
    return true;
}

static bool list_sources(ProjectScan *scan, GError **error)
{
    Project *project = scan->project;
    register_checkout(scan, "");
    g_autoptr(GPtrArray) entries = tree_list(project->root, is_source_entry, scan, error);
    g_autoptr(GError) scan_error = scan->error;
    if (!entries || (scan_error && !fail(error, "%s", scan_error->message)))
        return false;
    sources_add_tree(project->sources, "", project->root, entries);
    retarget_links(project, 0);
    for (guint i = 0; i < scan->checkouts->len; i++) {
        g_autofree char *snapshot_directory = workspace_reserve_path(scan->workspace);
        if (!git_add_repository(project->sources, project->read_only_paths, project->root,
                                scan->checkouts->pdata[i], snapshot_directory, error))
            return false;
    }
    project->has_repository =
        g_ptr_array_find_with_equal_func(scan->checkouts, "", g_str_equal, nullptr);
    project->commit_time = project->has_repository ? git_get_commit_time(project->root) : 0;
    project->changelog_time = debian_get_changelog_time(project->root);
    if (project->parent_count > 0)
        debian_add_upstream_tarballs(project->sources, project->root);
    project->base_source_count = project->sources->len;
    return true;
}

/* Sets project->parent_count from the artifact patterns. Fails if one reaches too far above the
 * project. */
static bool check_patterns(Project *project, GError **error)
{
    g_auto(GStrv) components = g_strsplit(project->subdirectory, "/", -1);
    const unsigned depth = g_strv_length(components);
    for (char **pattern = project->request->artifacts; *pattern; pattern++) {
        unsigned parent_count = 0;
        for (const char *suffix = *pattern; g_str_has_prefix(suffix, "../");
             suffix += strlen("../"))
            parent_count++;
        const bool is_whole_parent = g_str_equal(*pattern + parent_count * strlen("../"), "..");
        if (parent_count + is_whole_parent > depth + MAX_PARENT_COUNT ||
            (is_whole_parent && parent_count >= depth))
            return fail(error,
                        "the artifact %s is outside the project, and builds run in copies of "
                        "the project; have the build write it inside, or beside the project",
                        *pattern);
        project->parent_count = MAX(project->parent_count, parent_count - MIN(parent_count, depth));
    }
    return true;
}

Project *project_load(const CheckRequest *request, Workspace *workspace, GError **error)
{
    g_autofree char *current_directory = realpath(".", nullptr);
    if (!current_directory) {
        fail_errno(error, "cannot find the current directory");
        return nullptr;
    }
    g_autofree char *checkout = git_find_root(current_directory);
    const char *root =
        checkout && text_path_is_within(current_directory, checkout) ? checkout : current_directory;
    g_autoptr(Project) project = g_new(Project, 1);
    *project = (Project){
        .request = request,
        .root = g_strdup(root),
        .subdirectory =
            g_strdup(current_directory + strlen(root) + (current_directory[strlen(root)] == '/')),
        .sources = sources_new(),
        .tracked_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .ignored_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .supplied_paths = g_ptr_array_new_with_free_func(g_free),
        .read_only_paths = g_ptr_array_new_with_free_func(g_free),
        .tool_directories = g_ptr_array_new_with_free_func(g_free),
        .environment = project_inherit_environment(),
    };
    g_ptr_array_add(project->read_only_paths, g_strdup(root));
    g_autoptr(GPtrArray) checkouts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) output_entries =
        request->output_directory ? directory_list(request->output_directory, nullptr) : nullptr;
    g_autofree char *output_directory = output_entries && output_entries->len == 0
                                            ? realpath(request->output_directory, nullptr)
                                            : nullptr;
    ProjectScan scan = {project, workspace, checkouts, output_directory, nullptr};
    return check_patterns(project, error) && list_sources(&scan, error) ? g_steal_pointer(&project)
                                                                        : nullptr;
}
