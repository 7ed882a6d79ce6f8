/* The architecture-independent part of the system call trampolines. See
 * arch/x86_64/syscall_trampoline.c. */
#include "trace/tracee.h"
#include "util/file.h"

#include <fcntl.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>

static SyscallAction enter_seccomp(Tracer *, Thread *thread)
{
    Process *process = thread->process;
    const int64_t is_disabled = true;
    g_auto(Fd) memory_fd = process->trampolines ? tracee_open_memory(thread) : -1;
    const off_t address = (off_t)(process->trampolines + offsetof(TrampolineValues, is_disabled));
    if (pwrite(memory_fd, &is_disabled, sizeof is_disabled, address) > 0)
        process->trampolines = 0;
    process->has_own_filter = true;
    return SYSCALL_CONTINUE;
}

const Hook seccomp_hooks[] = {
    {SCMP_SYS(seccomp), .enter = enter_seccomp},
    {SCMP_SYS(prctl), enter_seccomp, .condition = {INT_EQUALS(0, PR_SET_SECCOMP)}},
    {},
};

uint64_t trampoline_get_mount_id(const char *directory)
{
    struct statx status;
    const bool is_mount = statx(AT_FDCWD, directory, 0, STATX_MNT_ID, &status) == 0 &&
                          (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
    return is_mount ? status.stx_mnt_id : UINT64_MAX;
}
