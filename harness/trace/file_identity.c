/* The inode numbers, device numbers and allocation sizes of the files in the build's directories.
 * The stat trampoline in injected.S applies the same offsets. */
#include "trace/tracee.h"
#include "util/file.h"

#include <fcntl.h>

constexpr uint64_t MIN_INODE_NUMBER = 1 << 20;
constexpr uint64_t INODE_NUMBER_COUNT = 1 << 29;

/* The number derives from the path at which the file is first seen, so that the order of parallel
 * jobs does not matter. The birth time distinguishes it from an earlier file with the same
 * inode. */
static uint64_t get_inode_number(Tracer *tracer, const char *path, bool follows_link,
                                 uint64_t real_number)
{
    g_auto(Fd) fd = open(path, O_PATH | O_CLOEXEC | (follows_link ? 0 : O_NOFOLLOW));
    struct statx status = {};
    statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &status);
    void *const key = GSIZE_TO_POINTER(random_mix(
        real_number, random_mix((uint64_t)status.stx_btime.tv_sec, status.stx_btime.tv_nsec)));
    uint64_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(tracer->inode_numbers, key));
    if (number != 0)
        return number;
    g_autofree char *fd_link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *target = g_file_read_link(fd_link, nullptr);
    const char *name = target ? target : "";
    name += g_str_has_prefix(name, tracer->options.build_directory)
                ? strlen(tracer->options.build_directory)
                : 0;
    for (uint64_t attempt = 0;
         number == 0 || !g_hash_table_add(tracer->used_inode_numbers, GSIZE_TO_POINTER(number));
         attempt++)
        number = MIN_INODE_NUMBER + random_mix(g_str_hash(name), attempt) % INODE_NUMBER_COUNT;
    g_hash_table_insert(tracer->inode_numbers, key, GSIZE_TO_POINTER(number));
    return number;
}

void file_identity_rewrite_stat(Tracer *tracer, const char *path, bool follows_link,
                                struct stat *status)
{
    const StatOffsets *offsets = &tracer->controls.stat_offsets;
    if (status->st_dev != tracer->build_device ||
        timespec_to_ns(status->st_ctim) < tracer->options.start_ns)
        return;
    if (tracer->controls.renumbers_inodes)
        status->st_ino = get_inode_number(tracer, path, follows_link, status->st_ino);
    status->st_ino ^= offsets->inode_mask;
    status->st_dev += offsets->device;
    status->st_blocks += (blkcnt_t)offsets->blocks;
    status->st_blksize += (blksize_t)offsets->block_size;
    if (S_ISDIR(status->st_mode) && offsets->directory_size > 0) {
        status->st_size += (off_t)offsets->directory_size;
        status->st_nlink = 1;
    }
}
