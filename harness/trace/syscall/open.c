/* Hooks for open and execve: replaces the random devices with seeded files, and records other
 * paths. */
#include "trace/tracee.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

constexpr uint64_t NON_READ_FLAGS = O_ACCMODE | O_DIRECTORY | O_PATH;

static size_t get_path_argument_index(const Thread *thread)
{
    return thread->number == SCMP_SYS(open) || thread->number == SCMP_SYS(execve) ? 0 : 1;
}

static SyscallAction redirect_open_to_fd(Thread *thread, int fd)
{
    thread->tracer_fd = fd;
    g_autofree char *replacement_path =
        g_strdup_printf("/proc/%d/fd/%d", getpid(), thread->tracer_fd);
    if (thread->tracer_fd >= 0)
        tracee_replace_argument(thread, get_path_argument_index(thread), replacement_path,
                                strlen(replacement_path) + 1);
    return SYSCALL_TRACE_EXIT;
}

static bool is_read_only_open(const Thread *thread)
{
    uint64_t flags = thread->arguments[get_path_argument_index(thread) + 1];
    /* The flags are the first field of struct open_how. */
    if (thread->number == SCMP_SYS(openat2) && !tracee_read(thread, flags, &flags, sizeof flags))
        return false;
    return (flags & NON_READ_FLAGS) == 0;
}

static void record_host_file(Tracer *tracer, const Thread *thread, const char *path)
{
    static const char *const directories[] = {"/proc/*", "/sys/*", "/etc/*", nullptr};
    if (*path != '/' || !text_matches_any(path, directories) ||
        (g_str_has_prefix(path, "/proc/") && g_ascii_isdigit(path[strlen("/proc/")])))
        return;
    if (!trace_find_path(tracer->trace, TRACE_HOST_FILE, path) &&
        g_file_test(path, G_FILE_TEST_IS_REGULAR))
        tracer_record_host_file(tracer, thread->process, path);
}

static SyscallAction enter_open_or_exec(Tracer *tracer, Thread *thread)
{
    const size_t index = get_path_argument_index(thread);
    const bool is_exec = thread->number == SCMP_SYS(execve);
    char path[PATH_MAX];
    if ((!is_exec && !is_read_only_open(thread)) ||
        !tracee_read_path(thread, thread->arguments[index], path))
        return SYSCALL_CONTINUE;
    if (tracer->controls.is_seeded &&
        (!strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random")))
        return redirect_open_to_fd(thread, random_create_file(thread->process));
    if (tracer->controls.is_seeded && !strcmp(path, "/proc/sys/kernel/random/uuid"))
        return redirect_open_to_fd(thread, random_create_uuid_file(thread->process));
    if (tracer->controls.traces_stats)
        record_host_file(tracer, thread, path);
    if ((is_exec || tracer->controls.traces_opens) && !g_str_has_prefix(path, "/proc/")) {
        g_autofree char *resolved_path =
            tracee_resolve_path(thread, index == 0 ? AT_FDCWD : (int)thread->arguments[0], path);
        if (forbidden_tool_check(tracer, thread->process, resolved_path, path, is_exec)) {
            thread->result = -EACCES;
            return SYSCALL_EMULATED;
        }
        if (is_exec)
            process_tree_prepare_exec(tracer, thread->process, resolved_path);
        tracer_record_file(tracer, thread->process, is_exec ? TRACE_EXECUTED : TRACE_OPENED,
                           resolved_path);
    }
    return SYSCALL_CONTINUE;
}

#define IS_READ_ONLY(argument) .condition = {{argument, SCMP_CMP_MASKED_EQ, NON_READ_FLAGS, 0}}

const Hook open_hooks[] = {
    {SCMP_SYS(openat), enter_open_or_exec, IS_READ_ONLY(2), .has_trampoline = true},
    {SCMP_SYS(open), enter_open_or_exec, IS_READ_ONLY(1)},
    {SCMP_SYS(openat2), .enter = enter_open_or_exec},
    {},
};

/* If added before open_hooks, this keeps openat from getting a trampoline. */
const Hook every_openat_hooks[] = {
    {SCMP_SYS(openat), enter_open_or_exec, IS_READ_ONLY(2)},
    {},
};

const Hook exec_hooks[] = {
    {SCMP_SYS(execve), .enter = enter_open_or_exec},
    {},
};
