/* Operations on single files, directories and file descriptors. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

constexpr int64_t NS_PER_SECOND = 1'000'000'000;

/* A file descriptor that g_auto(Fd) closes. */
typedef int Fd;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Fd, close, -1)

/* Maps a regular file read-only. Any other file type is an error, so a FIFO never blocks. */
GBytes *file_map(const char *path, GError **error);

/* Replaces the file atomically: a reader, also after a crash, sees the old or the new contents. */
bool file_write(const char *path, const void *data, size_t size, GError **error);

/* Whether both paths exist and resolve to one inode. */
bool file_is_same(const char *a, const char *b);

/* Writes all of the data, or returns false with errno set. */
bool fd_write_all(int fd, const void *data, size_t size);

/* Converts `timestamp` to nanoseconds, clamped so that a difference of two fits in int64_t. */
int64_t timespec_to_ns(struct timespec timestamp);
/* Returns the current time of the coarse clock that the kernel uses for file timestamps. */
int64_t file_get_clock_ns();

/* Creates the directory and any missing parents. */
bool directory_create(const char *path, GError **error);
/* The same for the directory that contains `path`. */
bool directory_create_parent(const char *path, GError **error);

/* Returns the entry names of a directory, sorted bytewise. The array owns them. */
GPtrArray *directory_list(const char *path, GError **error);
