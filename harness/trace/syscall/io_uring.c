/* Operations submitted through io_uring bypass the hooks. So io_uring_setup fails with ENOSYS, as
 * in most containers, and programs fall back to ordinary system calls. */
#include "trace/state.h"

#include <errno.h>

static SyscallAction enter_io_uring_setup(Tracer *, Thread *thread)
{
    thread->result = -ENOSYS;
    return SYSCALL_EMULATED;
}

const Hook io_uring_hooks[] = {
    {SCMP_SYS(io_uring_setup), .enter = enter_io_uring_setup},
    {},
};
