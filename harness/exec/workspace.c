#include "exec/workspace.h"

#include "util/error.h"
#include "util/file.h"
#include "util/tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>

#define DIRECTORY_PREFIX "rcec-"
/* Locked while the workspace is in use. It also identifies a directory as a workspace. */
#define LOCK_FILE_NAME "rcec-workspace"

constexpr size_t MIN_FREE_BYTES = 256 * 1024;

struct Workspace {
    char *path;
    int lock_fd;
    gint reserved_count;
    gint next_index;
};

static bool is_inside_checkout(const char *directory)
{
    g_autofree char *git_path = g_build_filename(directory, ".git", nullptr);
    g_autofree char *parent = g_path_get_dirname(directory);
    return g_file_test(git_path, G_FILE_TEST_EXISTS) ||
           (strcmp(parent, directory) != 0 && is_inside_checkout(parent));
}

/* Some compilers embed the state of an enclosing checkout in their output, and several pass their
 * paths to a shell or split them at ':' or '='. Either effect would be attributed to the
 * compiler. */
static bool is_usable_parent(const char *directory)
{
    static const char safe_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-";
    return directory[strspn(directory, safe_characters)] == '\0' && !is_inside_checkout(directory);
}

static char *choose_parent(GError **error)
{
    const char *const candidates[] = {g_get_tmp_dir(), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        g_autofree char *directory = realpath(candidates[i], nullptr);
        if (!directory && i == 0) {
            fail_errno(error, "cannot use TMPDIR %s", candidates[i]);
            return nullptr;
        }
        if (directory && is_usable_parent(directory))
            return g_steal_pointer(&directory);
    }
    fail(error,
         "no temporary directory has a plain path outside a git checkout; set TMPDIR to one");
    return nullptr;
}

static void remove_if_stale(const char *path)
{
    g_autofree char *lock_path = g_build_filename(path, LOCK_FILE_NAME, nullptr);
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return;
    g_auto(Fd) fd = open(lock_path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        tree_remove(path, nullptr);
}

static void remove_stale_workspaces(const char *parent)
{
    g_autoptr(GPtrArray) names = directory_list(parent, nullptr);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(parent, names->pdata[i], nullptr);
        if (g_str_has_prefix(names->pdata[i], DIRECTORY_PREFIX))
            remove_if_stale(path);
    }
}

/* The file is renamed only after it is locked; otherwise remove_stale_workspaces in another process
 * could delete a new workspace. */
static int create_lock_file(const char *path)
{
    g_autofree char *temporary_path = g_build_filename(path, "new", nullptr);
    g_autofree char *lock_path = g_build_filename(path, LOCK_FILE_NAME, nullptr);
    g_auto(Fd) fd = open(temporary_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && flock(fd, LOCK_EX) == 0 && rename(temporary_path, lock_path) == 0
               ? g_steal_fd(&fd)
               : -1;
}

Workspace *workspace_new(GError **error)
{
    g_autofree char *parent = choose_parent(error);
    if (!parent)
        return nullptr;
    remove_stale_workspaces(parent);
    g_autofree char *path = g_build_filename(parent, DIRECTORY_PREFIX "XXXXXX", nullptr);
    const bool is_created = g_mkdtemp(path) != nullptr;
    const int lock_fd = is_created ? create_lock_file(path) : -1;
    if (lock_fd < 0) {
        fail_errno(error, "cannot make a work directory in %s", parent);
        if (is_created)
            tree_remove(path, nullptr);
        return nullptr;
    }
    Workspace *workspace = g_new(Workspace, 1);
    *workspace = (Workspace){g_steal_pointer(&path), lock_fd, 0, 0};
    return workspace;
}

void workspace_free(Workspace *workspace)
{
    g_autoptr(GError) error = nullptr;
    if (!tree_remove(workspace->path, &error))
        fprintf(stderr, "rcec: %s\n", error->message);
    close(workspace->lock_fd);
    g_free(workspace->path);
    g_free(workspace);
}

const char *workspace_get_path(const Workspace *workspace)
{
    return workspace->path;
}

char *workspace_reserve_path(Workspace *workspace)
{
    return g_strdup_printf("%s/%06d", workspace->path,
                           g_atomic_int_add(&workspace->reserved_count, 1));
}

unsigned workspace_get_next_index(Workspace *workspace)
{
    return (unsigned)g_atomic_int_add(&workspace->next_index, 1);
}

static bool is_disk_full(const char *path)
{
    struct statvfs file_system;
    return statvfs(path, &file_system) == 0 && file_system.f_blocks > 0 &&
           (file_system.f_bavail * file_system.f_frsize < MIN_FREE_BYTES ||
            (file_system.f_files > 0 && file_system.f_favail == 0));
}

bool workspace_check_disk_space(const Workspace *workspace, const BuildLog *failure_log,
                                GError **error)
{
    /* A compiler that gets ENOSPC deletes its output, so the disk may have free space again. */
    const bool was_full = failure_log && (log_contains(failure_log, "o space left on device") ||
                                          log_contains(failure_log, "isk quota exceeded"));
    g_autofree char *parent = g_path_get_dirname(workspace->path);
    return !(was_full || is_disk_full(workspace->path)) ||
           fail(error, "the disk of %s is full; free some space or set TMPDIR", parent);
}
