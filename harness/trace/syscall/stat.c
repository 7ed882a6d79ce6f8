/* Hooks for the stat family. Files that the build wrote show the virtual clock, since archivers and
 * compressors store their timestamps. */
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

typedef struct {
    int directory_fd;
    uint64_t path; /* 0 where the call takes only a descriptor */
    bool follows_link;
    uint64_t buffer;
} StatRequest;

static StatRequest decode_request(const Thread *thread)
{
    const uint64_t *arguments = thread->arguments;
    if (thread->number == SCMP_SYS(fstat))
        return (StatRequest){(int)arguments[0], 0, true, arguments[1]};
    if (thread->number == SCMP_SYS(newfstatat))
        return (StatRequest){(int)arguments[0], arguments[1], !(arguments[3] & AT_SYMLINK_NOFOLLOW),
                             arguments[2]};
    if (thread->number == SCMP_SYS(statx))
        return (StatRequest){(int)arguments[0], arguments[1], !(arguments[2] & AT_SYMLINK_NOFOLLOW),
                             arguments[4]};
    return (StatRequest){AT_FDCWD, arguments[0], thread->number == SCMP_SYS(stat), arguments[1]};
}

static bool mark_seen(Tracer *tracer, const struct stat *status)
{
    const uint64_t file_key = random_mix(status->st_dev, status->st_ino);
    return g_hash_table_add(
        tracer->seen_keys,
        GSIZE_TO_POINTER(random_mix(file_key, (uint64_t)timespec_to_ns(status->st_ctim))));
}

/* The link of a descriptor has the mode with which the file was opened. */
static bool is_open_for_writing(const char *fd_link)
{
    struct stat link_status;
    return lstat(fd_link, &link_status) == 0 && (link_status.st_mode & S_IWUSR);
}

static void record_stat(Tracer *tracer, const Process *process, const char *path,
                        bool is_descriptor, const struct stat *status)
{
    /* These include the system directories, whose files a trampoline does not report. */
    static const char *const system_globs[] = {"/usr/*", "/lib*/*", "/bin/*", "/sbin/*",
                                               "/etc/*", "/sys/*",  "/dev/*", nullptr};
    const bool is_written = clock_is_mtime_from_write(tracer, status);
    const bool is_copied =
        !is_written && timespec_to_ns(status->st_ctim) >= tracer->options.start_ns;
    if (!S_ISREG(status->st_mode) || is_copied ||
        (is_written && (!is_descriptor || is_open_for_writing(path))) || !mark_seen(tracer, status))
        return;
    char target[PATH_MAX] = "";
    const char *real_path =
        is_descriptor && readlink(path, target, PATH_MAX - 1) > 0 ? target : path;
    const bool is_system_file = text_matches_any(real_path, system_globs);
    if (is_written)
        tracer_record_file(tracer, process, TRACE_READ_BACK, path);
    else if (!is_system_file && !(is_descriptor && is_open_for_writing(path)))
        tracer_record_file(tracer, process, TRACE_STATTED, path);
}

/* Since Linux 6.13, statx omits the mtime and ctime unless one of them is requested. They are
 * needed to identify the files of the build. */
static void request_timestamps(const Thread *thread)
{
    if (thread->number == SCMP_SYS(statx) && !(thread->arguments[3] & (STATX_MTIME | STATX_CTIME)))
        tracee_set_argument(thread, 3, thread->arguments[3] | STATX_CTIME | STATX_MTIME, false);
}

/* Tracing the exit costs a second stop, so this first checks whether the file can be new. */
static SyscallAction enter_stat(Tracer *tracer, Thread *thread)
{
    const StatRequest request = decode_request(thread);
    char path[PATH_MAX] = "";
    if (request.path && !tracee_read_path(thread, request.path, path))
        return SYSCALL_CONTINUE;
    /* Paths under these two resolve differently in each process. */
    if (g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/dev/"))
        return SYSCALL_TRACE_EXIT;
    g_autofree char *resolved_path = tracee_resolve_path(thread, request.directory_fd, path);
    struct stat status;
    if ((request.follows_link || !*path ? stat : lstat)(resolved_path, &status) < 0)
        return errno == ENOENT || errno == ENOTDIR ? SYSCALL_CONTINUE : SYSCALL_TRACE_EXIT;
    if (tracer->controls.traces_stats && !thread->process->is_scheduler)
        record_stat(tracer, thread->process, resolved_path, !*path, &status);
    if (timespec_to_ns(status.st_ctim) < tracer->options.start_ns)
        return SYSCALL_CONTINUE;
    request_timestamps(thread);
    return SYSCALL_TRACE_EXIT;
}

/* Some programs reject a /dev/urandom that is not a device. */
static bool is_random_file(uint64_t link_count, uint64_t size)
{
    return link_count == 0 && size == RANDOM_FILE_SIZE;
}

static void rewrite_status(Tracer *tracer, const Thread *thread, struct stat *status)
{
    const StatRequest request = decode_request(thread);
    char path[PATH_MAX] = "";
    if (tracer->controls.renumbers_inodes && request.path)
        tracee_read_path(thread, request.path, path);
    g_autofree char *resolved = tracer->controls.renumbers_inodes
                                    ? tracee_resolve_path(thread, request.directory_fd, path)
                                    : nullptr;
    file_identity_rewrite_stat(tracer, resolved, request.follows_link || !*path, status);
    clock_convert_timestamps(tracer, thread->process, status);
}

static void leave_stat(Tracer *tracer, Thread *thread)
{
    const uint64_t buffer = decode_request(thread).buffer;
    struct stat status;
    if (thread->result != 0 || !tracee_read(thread, buffer, &status, sizeof status))
        return;
    if (is_random_file(status.st_nlink, (uint64_t)status.st_size))
        stat("/dev/urandom", &status);
    rewrite_status(tracer, thread, &status);
    tracee_write(thread, buffer, &status, sizeof status);
}

static struct timespec convert_from_statx_time(struct statx_timestamp timestamp)
{
    return (struct timespec){timestamp.tv_sec, timestamp.tv_nsec};
}

static struct statx_timestamp convert_to_statx_time(struct timespec timestamp)
{
    return (struct statx_timestamp){.tv_sec = timestamp.tv_sec,
                                    .tv_nsec = (uint32_t)timestamp.tv_nsec};
}

static void leave_statx(Tracer *tracer, Thread *thread)
{
    const uint64_t buffer = decode_request(thread).buffer;
    if (!(thread->arguments[3] & (STATX_MTIME | STATX_CTIME)))
        tracee_set_argument(thread, 3, thread->arguments[3], true);
    struct statx extended;
    if (thread->result != 0 || !tracee_read(thread, buffer, &extended, sizeof extended))
        return;
    if (is_random_file(extended.stx_nlink, extended.stx_size))
        statx(AT_FDCWD, "/dev/urandom", 0, extended.stx_mask, &extended);
    struct stat status = {.st_dev = makedev(extended.stx_dev_major, extended.stx_dev_minor),
                          .st_ino = extended.stx_ino,
                          .st_nlink = extended.stx_nlink,
                          .st_mode = extended.stx_mode,
                          .st_size = (off_t)extended.stx_size,
                          .st_blksize = (blksize_t)extended.stx_blksize,
                          .st_blocks = (blkcnt_t)extended.stx_blocks,
                          .st_atim = convert_from_statx_time(extended.stx_atime),
                          .st_mtim = convert_from_statx_time(extended.stx_mtime),
                          .st_ctim = convert_from_statx_time(extended.stx_ctime)};
    rewrite_status(tracer, thread, &status);
    extended.stx_dev_major = major(status.st_dev);
    extended.stx_dev_minor = minor(status.st_dev);
    extended.stx_ino = status.st_ino;
    extended.stx_nlink = (uint32_t)status.st_nlink;
    extended.stx_size = (uint64_t)status.st_size;
    extended.stx_blksize = (uint32_t)status.st_blksize;
    extended.stx_blocks = (uint64_t)status.st_blocks;
    extended.stx_atime = convert_to_statx_time(status.st_atim);
    extended.stx_mtime = convert_to_statx_time(status.st_mtim);
    extended.stx_ctime = convert_to_statx_time(status.st_ctim);
    extended.stx_btime = convert_to_statx_time(clock_convert_timestamp(
        tracer, thread->process, convert_from_statx_time(extended.stx_btime)));
    tracee_write(thread, buffer, &extended, sizeof extended);
}

const Hook stat_hooks[] = {
    {SCMP_SYS(newfstatat), enter_stat, leave_stat, .has_trampoline = true},
    {SCMP_SYS(statx), enter_stat, .leave = leave_statx},
    {SCMP_SYS(fstat), enter_stat, leave_stat, .has_trampoline = true},
    {SCMP_SYS(stat), enter_stat, leave_stat, .has_trampoline = true},
    {SCMP_SYS(lstat), enter_stat, .leave = leave_stat},
    {},
};
