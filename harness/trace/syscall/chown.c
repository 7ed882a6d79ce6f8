/* Root is the only user mapped in the sandbox, so chown to any other fails with EINVAL. That is
 * turned into success: tar and cp restore owners as root, and would fail only in the sandbox. */
#include "trace/tracee.h"

#include <errno.h>

static void leave_chown(Tracer *, Thread *thread)
{
    if (thread->result != -EINVAL)
        return;
    thread->result = 0;
    tracee_skip_syscall(thread);
}

const Hook chown_hooks[] = {
    {SCMP_SYS(chown), hook_trace_exit, .leave = leave_chown},
    {SCMP_SYS(lchown), hook_trace_exit, .leave = leave_chown},
    {SCMP_SYS(fchown), hook_trace_exit, .leave = leave_chown},
    {SCMP_SYS(fchownat), hook_trace_exit, .leave = leave_chown},
    {},
};
