#include "trace/state.h"

#include <stdlib.h>
#include <unistd.h>

void process_clear_program(Process *process)
{
    g_clear_pointer(&process->directory_entries, g_hash_table_unref);
    g_clear_pointer(&process->connections, g_hash_table_unref);
    process->replaced_vdso = 0;
    if (process->memory_fd >= 0)
        close(g_steal_fd(&process->memory_fd));
}

SyscallAction hook_trace_exit(Tracer *, Thread *)
{
    return SYSCALL_TRACE_EXIT;
}

SyscallAction hook_continue(Tracer *, Thread *)
{
    return SYSCALL_CONTINUE;
}

void tracer_record_file(Tracer *tracer, const Process *process, TraceEventKind kind,
                        const char *path)
{
    g_autofree char *resolved =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, nullptr) : nullptr;
    if (resolved)
        trace_add_path(tracer->trace, kind, process->number, resolved);
}

void tracer_record_host_file(Tracer *tracer, const Process *process, const char *path)
{
    trace_add_path(tracer->trace, TRACE_HOST_FILE, process->number, path);
    TraceEvent *event = trace_find_path(tracer->trace, TRACE_HOST_FILE, path);
    g_free(event->name);
    event->name = g_strdup(process->name);
    event->process = process->number;
}
