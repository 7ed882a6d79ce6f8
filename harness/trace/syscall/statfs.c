/* The type and size of the build's file system, as statfs reports them. */
#include "trace/tracee.h"

#include <fcntl.h>
#include <sys/vfs.h>

constexpr long ZFS_MAGIC = 0x2fc12fc1;

static SyscallAction enter_statfs(Tracer *tracer, Thread *thread)
{
    char path[PATH_MAX] = "";
    const bool has_path = thread->number == SCMP_SYS(statfs);
    if (has_path && !tracee_read_path(thread, thread->arguments[0], path))
        return SYSCALL_CONTINUE;
    g_autofree char *resolved =
        tracee_resolve_path(thread, has_path ? AT_FDCWD : (int)thread->arguments[0], path);
    struct stat status;
    return stat(resolved, &status) == 0 && status.st_dev == tracer->build_device
               ? SYSCALL_TRACE_EXIT
               : SYSCALL_CONTINUE;
}

static void leave_statfs(Tracer *tracer, Thread *thread)
{
    struct statfs status;
    if (thread->result != 0 || !tracee_read(thread, thread->arguments[1], &status, sizeof status))
        return;
    status.f_type = status.f_type == ZFS_MAGIC ? ZFS_MAGIC + 1 : ZFS_MAGIC;
    status.f_bsize += (long)tracer->controls.stat_offsets.block_size;
    status.f_blocks *= 2;
    status.f_files *= 2;
    tracee_write(thread, thread->arguments[1], &status, sizeof status);
}

const Hook statfs_hooks[] = {
    {SCMP_SYS(statfs), enter_statfs, .leave = leave_statfs},
    {SCMP_SYS(fstatfs), enter_statfs, .leave = leave_statfs},
    {},
};
