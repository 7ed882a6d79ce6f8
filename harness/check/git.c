#include "check/git.h"

#include "exec/plan.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* Returns git's standard output, which may contain NULs; nullptr if git fails or is missing. */
static GBytes *run_git(const char *directory, const char *const *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c",
                            "core.fsmonitor=", nullptr);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_get_environ();
    environment = g_environ_unsetenv(environment, "GIT_DIR");
    environment = g_environ_unsetenv(environment, "GIT_WORK_TREE");
    environment = g_environ_unsetenv(environment, "GIT_INDEX_FILE");

    g_auto(Fd) output_fd = memfd_create("git", MFD_CLOEXEC);
    GPid pid;
    int status = -1;
    if (g_spawn_async_with_fds(directory, argv, environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                   G_SPAWN_STDERR_TO_DEV_NULL,
                               nullptr, nullptr, &pid, -1, output_fd, -1, nullptr))
        waitpid(pid, &status, 0);
    if (status != 0) {
        fail(error, "'git %s' failed in %s", arguments[0], directory);
        return nullptr;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", output_fd);
    return file_map(path, error);
}

/* The one path that `git rev-parse` prints for an option. */
static char *query_git_path(const char *directory, const char *option, GError **error)
{
    g_autoptr(GBytes) output =
        run_git(directory, (const char *const[]){"rev-parse", option, nullptr}, error);
    if (output && g_bytes_get_size(output) == 0)
        fail(error, "'git rev-parse %s' printed no path in %s", option, directory);
    if (!output || g_bytes_get_size(output) == 0)
        return nullptr;
    g_autofree char *path =
        g_strndup(g_bytes_get_data(output, nullptr), g_bytes_get_size(output) - 1);
    return g_canonicalize_filename(path, directory);
}

char *git_find_root(const char *directory)
{
    g_autofree char *root = query_git_path(directory, "--show-toplevel", nullptr);
    if (!root || strcmp(root, directory) == 0)
        return g_steal_pointer(&root);
    g_autoptr(GBytes) tracked_paths =
        run_git(directory, (const char *const[]){"ls-files", "-z", nullptr}, nullptr);
    return tracked_paths && g_bytes_get_size(tracked_paths) > 0 ? g_steal_pointer(&root) : nullptr;
}

int64_t git_get_commit_time(const char *directory)
{
    g_autoptr(GBytes) output =
        run_git(directory,
                (const char *const[]){"log", "-1", "--no-show-signature", "--format=%ct", nullptr},
                nullptr);
    g_autofree char *text =
        output ? g_strndup(g_bytes_get_data(output, nullptr), g_bytes_get_size(output)) : nullptr;
    return text ? g_ascii_strtoll(text, nullptr, 10) : 0;
}

bool git_list_paths(GHashTable *paths, const char *root, const char *subdirectory, GitPathKind kind,
                    GError **error)
{
    static const char *const commands[][7] = {
        [GIT_TRACKED] = {"ls-files", "-z"},
        [GIT_IGNORED] = {"ls-files", "-z", "--others", "--ignored", "--exclude-standard",
                         "--directory"},
    };
    g_autofree char *directory = g_build_filename(root, subdirectory, nullptr);
    g_autoptr(GBytes) output = run_git(directory, commands[kind], error);
    if (!output)
        return false;
    size_t size;
    const char *const text = g_bytes_get_data(output, &size);
    for (size_t offset = 0; offset < size; offset += strnlen(text + offset, size - offset) + 1) {
        const size_t length = strnlen(text + offset, size - offset);
        g_autofree char *name =
            g_strndup(text + offset, length - (length && text[offset + length - 1] == '/'));
        g_hash_table_add(paths, g_build_filename(subdirectory, name, nullptr));
    }
    return true;
}

/* Excludes entries that are large, belong to another work tree, or are written by take_snapshot. */
static bool is_snapshot_entry(const char *path, const struct stat *status, void *)
{
    static const char *const excluded[] = {"objects", "modules", "worktrees", "lfs",
                                           "logs",    "annex",   "HEAD",      "index",
                                           "config",  "*.lock",  nullptr};
    return (strchr(path, '/') || !text_matches_any(path, excluded)) &&
           (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode));
}

static void add_file(GPtrArray *files, const char *directory, const char *name)
{
    g_autofree char *origin = g_build_filename(directory, name, nullptr);
    struct stat status;
    if (stat(origin, &status) == 0)
        sources_add(files, name, origin, &status);
}

static bool take_snapshot(const char *git_directory, const char *common_directory,
                          const char *snapshot_directory, GError **error)
{
    g_autoptr(GPtrArray) entries = tree_list(common_directory, is_snapshot_entry, nullptr, error);
    g_autofree char *config_path = g_build_filename(common_directory, "config", nullptr);
    g_autofree char *config = nullptr;
    if (!entries || !g_file_get_contents(config_path, &config, nullptr, error))
        return false;
    /* The copies have new inodes and ctimes, which must not make them look modified. */
    g_autofree char *new_config = g_strconcat(
        config,
        "\n[core]\n\tbare = false\n\tworktree = ..\n\tcheckStat = minimal\n\ttrustCtime = false\n",
        nullptr);
    g_autofree char *alternates = g_strconcat(common_directory, "/objects\n", nullptr);
    g_autoptr(GPtrArray) files = sources_new();
    sources_add_tree(files, "", common_directory, entries);
    add_file(files, git_directory, "HEAD");
    add_file(files, git_directory, "index");
    sources_add_text(files, "config", new_config);
    sources_add_directory(files, "objects");
    sources_add_directory(files, "objects/info");
    sources_add_text(files, "objects/info/alternates", alternates);
    return sources_copy(
        files, snapshot_directory,
        (CheckoutOptions){.mtime = BUILD_EPOCH, .umask = 022, .max_kept_mtime = INT64_MAX}, error);
}

bool git_add_repository(GPtrArray *sources, GPtrArray *shared_directories, const char *root,
                        const char *subdirectory, const char *snapshot_directory, GError **error)
{
    g_autofree char *directory = g_build_filename(root, subdirectory, nullptr);
    g_autofree char *git_directory = query_git_path(directory, "--git-dir", error);
    g_autofree char *common_directory =
        git_directory ? query_git_path(directory, "--git-common-dir", error) : nullptr;
    if (!common_directory ||
        !take_snapshot(git_directory, common_directory, snapshot_directory, error))
        return false;
    g_autoptr(GPtrArray) entries = tree_list(snapshot_directory, nullptr, nullptr, error);
    if (!entries)
        return false;
    g_autofree char *git_path = g_build_filename(subdirectory, ".git", nullptr);
    sources_add_directory(sources, git_path);
    sources_add_tree(sources, git_path, snapshot_directory, entries);
    g_ptr_array_add(shared_directories, g_steal_pointer(&common_directory));
    return true;
}
