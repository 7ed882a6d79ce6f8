#include "util/tree.h"

#include "util/error.h"
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

typedef struct {
    const char *root;
    TreeFilter *filter;
    void *user_data;
    GPtrArray *entries;
} Listing;

void tree_entry_free(void *data)
{
    TreeEntry *entry = data;
    g_free(entry->path);
    g_free(entry);
}

static bool list_recursively(const Listing *listing, const char *relative_directory, GError **error)
{
    g_autofree char *directory = g_build_filename(listing->root, relative_directory, nullptr);
    g_autoptr(GPtrArray) names = directory_list(directory, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(relative_directory, names->pdata[i], nullptr);
        g_autofree char *full_path = g_build_filename(listing->root, path, nullptr);
        struct stat status;
        if (lstat(full_path, &status) < 0)
            return fail_errno(error, "cannot read %s", full_path);
        if (listing->filter && !listing->filter(path, &status, listing->user_data))
            continue;
        const TreeEntry entry = {g_strdup(path), status};
        g_ptr_array_add(listing->entries, g_memdup2(&entry, sizeof entry));
        if (S_ISDIR(status.st_mode) && !list_recursively(listing, path, error))
            return false;
    }
    return names != nullptr;
}

GPtrArray *tree_list(const char *root, TreeFilter *filter, void *user_data, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(tree_entry_free);
    const Listing listing = {root, filter, user_data, entries};
    return list_recursively(&listing, "", error) ? g_steal_pointer(&entries) : nullptr;
}

static bool remove_recursively(int parent_fd, const char *name, dev_t device);

static bool remove_directory_contents(int fd, dev_t device)
{
    DIR *directory = fd < 0 ? nullptr : fdopendir(fd);
    if (!directory)
        return false;
    int saved_errno = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            !remove_recursively(fd, entry->d_name, device))
            saved_errno = errno;
    closedir(directory);
    errno = saved_errno;
    return saved_errno == 0;
}

static bool remove_recursively(int parent_fd, const char *name, dev_t device)
{
    if (unlinkat(parent_fd, name, 0) == 0 || errno == ENOENT)
        return true;
    struct stat status;
    if (errno != EISDIR || fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    if (status.st_dev != device) {
        errno = EXDEV;
        return false;
    }
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        fchmodat(parent_fd, name, S_IRWXU, 0);
    const int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return remove_directory_contents(fd, device) && unlinkat(parent_fd, name, AT_REMOVEDIR) == 0;
}

bool tree_remove(const char *path, GError **error)
{
    struct stat status;
    const bool is_removed = lstat(path, &status) < 0
                                ? errno == ENOENT
                                : remove_recursively(AT_FDCWD, path, status.st_dev);
    return is_removed || fail_errno(error, "cannot remove %s", path);
}
