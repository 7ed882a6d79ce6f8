#include "exec/mounts.h"

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

/* A tmpfs in the build's own /tmp. It is detached before the build starts. */
#define STORAGE_DIRECTORY "/tmp/rcec.mounts"

typedef struct {
    GPtrArray *mount_points;
    unsigned entry_count; /* in STORAGE_DIRECTORY */
} MountState;

static char *reserve_entry(MountState *state)
{
    return g_strdup_printf(STORAGE_DIRECTORY "/%u", state->entry_count++);
}

static GPtrArray *list_mount_points()
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    FILE *table = setmntent("/proc/self/mounts", "re");
    for (const struct mntent *entry; table && (entry = getmntent(table));)
        g_ptr_array_add(paths, g_strdup(entry->mnt_dir));
    if (table)
        endmntent(table);
    return paths;
}

static bool has_mount_below(const MountState *state, const char *directory)
{
    for (guint i = 0; i < state->mount_points->len; i++) {
        const char *path = state->mount_points->pdata[i];
        if (g_str_equal(directory, "/") ||
            (text_path_is_within(path, directory) && !g_str_equal(path, directory)))
            return true;
    }
    return false;
}

static void mount_layer(MountState *state, const char *directory, mode_t mode)
{
    g_autofree char *upper = reserve_entry(state);
    g_autofree char *work = reserve_entry(state);
    /* Pass a descriptor, since the option string cannot represent every path. */
    g_auto(Fd) lower = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    g_autofree char *options = g_strdup_printf(
        "lowerdir=/proc/self/fd/%d,upperdir=%s,workdir=%s,userxattr", lower, upper, work);
    if (mkdir(upper, 0700) == 0 && chmod(upper, mode & 07777) == 0 && mkdir(work, 0700) == 0)
        mount("overlay", directory, "overlay", MS_NOSUID | MS_NODEV, options);
}

/* A layer would hide any mounts below `directory`. If there are some, recurses into each
 * subdirectory instead. */
static void add_layers(MountState *state, const char *directory)
{
    /* Devices and sockets do not work through an overlay. */
    static const char *const excluded[] = {"/dev", "/proc", "/run", "/sys", nullptr};
    struct stat status;
    struct statvfs file_system;
    if (g_strv_contains(excluded, directory) || lstat(directory, &status) < 0 ||
        !S_ISDIR(status.st_mode))
        return;
    if (has_mount_below(state, directory)) {
        g_autoptr(GPtrArray) names = directory_list(directory, nullptr);
        for (guint i = 0; names && i < names->len; i++) {
            g_autofree char *child = g_build_filename(directory, names->pdata[i], nullptr);
            add_layers(state, child);
        }
    } else if (statvfs(directory, &file_system) == 0 && (file_system.f_flag & ST_RDONLY)) {
        mount_layer(state, directory, status.st_mode);
    }
}

/* Unlike mount(), this follows no symbolic link at either path. Sets errno. */
static bool bind_entry(int source_directory, const char *source, const char *target)
{
    g_auto(Fd) tree =
        open_tree(source_directory, source,
                  OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_SYMLINK_NOFOLLOW | AT_RECURSIVE);
    return tree >= 0 && move_mount(tree, "", AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}

static void set_read_only(const char *path)
{
    struct mount_attr attributes = {.attr_set = MOUNT_ATTR_RDONLY};
    mount_setattr(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, &attributes, sizeof attributes);
}

/* A mount needs an existing entry. This mounts a tmpfs over the parent of `path`, with an empty
 * file at `path` and a bind of each original entry. Sets errno. */
static bool create_mount_point(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GPtrArray) names = directory_list(parent, nullptr);
    g_auto(Fd) original = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (!names || original < 0 ||
        mount("tmpfs", parent, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0)
        return false;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *target = g_build_filename(parent, names->pdata[i], nullptr);
        struct stat status;
        if (fstatat(original, names->pdata[i], &status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if ((S_ISDIR(status.st_mode) ? mkdir(target, 0755) : mknod(target, S_IFREG, 0)) < 0 ||
            !bind_entry(original, names->pdata[i], target))
            return false;
    }
    return mknod(path, S_IFREG, 0) == 0;
}

static bool replace_file(MountState *state, const Source *replacement, GError **error)
{
    const char *path = replacement->path;
    g_autoptr(GString) contents = text_unescape(replacement->text);
    g_autofree char *source = reserve_entry(state);
    const bool is_created =
        S_ISLNK(replacement->status.st_mode)
            ? symlink(contents->str, source) == 0
            : g_file_set_contents_full(source, contents->str, (gssize)contents->len,
                                       G_FILE_SET_CONTENTS_NONE, 0444, nullptr) &&
                  chmod(source, 0444) == 0;
    if (!is_created ||
        !(bind_entry(AT_FDCWD, source, path) ||
          (errno == ENOENT && create_mount_point(path) && bind_entry(AT_FDCWD, source, path))))
        return fail_errno(error, "cannot mount a replacement for %s", path);
    /* Otherwise a sandbox inside the build would try to remount it, which fails for a link. */
    set_read_only(path);
    return true;
}

static bool drop_capabilities(GError **error)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct no_capabilities[_LINUX_CAPABILITY_U32S_3] = {};
    /* Builds open the supervisor's descriptors under /proc, which needs it to be dumpable. */
    return (syscall(SYS_capset, &header, no_capabilities) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0) ||
           fail_errno(error, "cannot drop the capabilities of the supervisor");
}

static bool add_mounts(const Sandbox *sandbox, GError **error)
{
    g_autoptr(GPtrArray) mount_points =
        sandbox->layered->len > 0 ? list_mount_points() : g_ptr_array_new();
    MountState state = {mount_points, 0};
    if (mkdir(STORAGE_DIRECTORY, 0700) < 0 ||
        mount("tmpfs", STORAGE_DIRECTORY, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700") < 0)
        return fail_errno(error, "cannot mount a tmpfs at " STORAGE_DIRECTORY);
    for (guint i = 0; i < sandbox->layered->len; i++)
        add_layers(&state, sandbox->layered->pdata[i]);
    /* Of several replacements for one path, only the last is mounted. */
    g_autoptr(GTree) replacements = g_tree_new((GCompareFunc)g_strcmp0);
    for (guint i = 0; i < sandbox->replaced_files->len; i++) {
        Source *replacement = sandbox->replaced_files->pdata[i];
        g_tree_insert(replacements, replacement->path, replacement);
    }
    for (GTreeNode *node = g_tree_node_first(replacements); node; node = g_tree_node_next(node))
        if (!replace_file(&state, g_tree_node_value(node), error))
            return false;
    return (umount2(STORAGE_DIRECTORY, MNT_DETACH) == 0 && rmdir(STORAGE_DIRECTORY) == 0) ||
           fail_errno(error, "cannot unmount " STORAGE_DIRECTORY);
}

bool mounts_apply(const Sandbox *sandbox, GError **error)
{
    /* bubblewrap's read-only binds also disable devices. */
    if (sandbox->confines_writes)
        set_read_only("/dev");
    return (sandbox->layered->len + sandbox->replaced_files->len == 0 ||
            add_mounts(sandbox, error)) &&
           (geteuid() == 0 || drop_capabilities(error));
}
