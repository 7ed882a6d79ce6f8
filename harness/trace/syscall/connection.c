/* IP connections. With a clock far in the future every server certificate has expired, so
 * exempts_connections gives a process the real clock while it has a connection open. */
#include "trace/tracee.h"

#include <sys/socket.h>

static SyscallAction enter_connect(Tracer *tracer, Thread *thread)
{
    Process *process = thread->process;
    sa_family_t family;
    if (!tracee_read(thread, thread->arguments[1], &family, sizeof family) ||
        (family != AF_INET && family != AF_INET6))
        return SYSCALL_CONTINUE;
    process->has_connected = true;
    if (!tracer->controls.exempts_connections)
        return SYSCALL_CONTINUE;
    if (!process->connections)
        process->connections = g_hash_table_new(nullptr, nullptr);
    g_hash_table_add(process->connections, GINT_TO_POINTER((int)thread->arguments[0]));
    vdso_update_clock(tracer, process);
    return SYSCALL_CONTINUE;
}

static SyscallAction enter_close(Tracer *tracer, Thread *thread)
{
    const Process *process = thread->process;
    if (process->connections &&
        g_hash_table_remove(process->connections, GINT_TO_POINTER((int)thread->arguments[0])))
        vdso_update_clock(tracer, process);
    return SYSCALL_CONTINUE;
}

const Hook connect_hooks[] = {
    {SCMP_SYS(connect), .enter = enter_connect},
    {},
};

const Hook close_hooks[] = {
    {SCMP_SYS(close), .enter = enter_close},
    {},
};
