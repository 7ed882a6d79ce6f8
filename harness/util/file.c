#include "util/file.h"

#include "util/error.h"
#include "util/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

GBytes *file_map(const char *path, GError **error)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0) {
        fail_errno(error, "cannot read %s", path);
        return nullptr;
    }
    if (!S_ISREG(status.st_mode)) {
        fail(error, "cannot read %s: it is not a regular file", path);
        return nullptr;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fd, FALSE, error);
    if (!mapped) {
        g_prefix_error(error, "cannot read %s: ", path);
        return nullptr;
    }
    return g_mapped_file_get_bytes(mapped);
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
    return g_file_set_contents(path, data, (gssize)size, error);
}

bool file_is_same(const char *a, const char *b)
{
    struct stat a_status;
    struct stat b_status;
    return stat(a, &a_status) == 0 && stat(b, &b_status) == 0 &&
           a_status.st_dev == b_status.st_dev && a_status.st_ino == b_status.st_ino;
}

bool fd_write_all(int fd, const void *data, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        const ssize_t written_size = write(fd, (const char *)data + offset, size - offset);
        if (written_size < 0 && errno != EINTR)
            return false;
        offset += (size_t)MAX(written_size, 0);
    }
    return true;
}

int64_t timespec_to_ns(struct timespec timestamp)
{
    const int64_t max_seconds = INT64_MAX / NS_PER_SECOND / 2;
    return CLAMP(timestamp.tv_sec, -max_seconds, max_seconds) * NS_PER_SECOND + timestamp.tv_nsec;
}

int64_t file_get_clock_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return timespec_to_ns(now);
}

bool directory_create(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail_errno(error, "cannot make the directory %s", path);
}

bool directory_create_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return directory_create(parent, error);
}

GPtrArray *directory_list(const char *path, GError **error)
{
    DIR *directory = opendir(path);
    if (!directory) {
        fail_errno(error, "cannot list %s", path);
        return nullptr;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(directory)))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_ptr_array_add(names, g_strdup(entry->d_name));
    if (errno != 0) {
        fail_errno(error, "cannot list %s", path);
        g_clear_pointer(&names, g_ptr_array_unref);
    } else {
        g_ptr_array_sort(names, text_compare_elements);
    }
    closedir(directory);
    return names;
}
