/* The kernel's release and version, as uname reports them. */
#include "trace/tracee.h"

#include <stddef.h>
#include <sys/utsname.h>

static void leave_uname(Tracer *, Thread *thread)
{
    const struct utsname names = {.release = OLD_KERNEL_RELEASE, .version = OLD_KERNEL_VERSION};
    constexpr size_t OFFSET = offsetof(struct utsname, release);
    if (thread->result == 0)
        tracee_write(thread, thread->arguments[0] + OFFSET, (const char *)&names + OFFSET,
                     sizeof names.release + sizeof names.version);
}

const Hook uname_hooks[] = {
    {SCMP_SYS(uname), hook_trace_exit, .leave = leave_uname},
    {},
};
