/* The size of RAM, as sysinfo reports it. */
#include "trace/tracee.h"

#include <sys/sysinfo.h>

static void leave_sysinfo(Tracer *tracer, Thread *thread)
{
    struct sysinfo info;
    if (thread->result != 0 || !tracee_read(thread, thread->arguments[0], &info, sizeof info))
        return;
    info.totalram = info.totalram / 8 * tracer->controls.memory_eighths;
    info.freeram = info.totalram / 2;
    tracee_write(thread, thread->arguments[0], &info, sizeof info);
}

const Hook sysinfo_hooks[] = {
    {SCMP_SYS(sysinfo), hook_trace_exit, .leave = leave_sysinfo},
    {},
};
