/* The ptrace loop: handles each stop of the build's threads, calls the hooks and resumes the
 * thread. */
#include "trace/tracer.h"

#include "trace/cpuid.h"
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/error.h"
#include "util/file.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int SYSCALL_STOP = SIGTRAP | 0x80;

static void process_clear(void *process)
{
    process_clear_program(process);
}

static void thread_free(void *data)
{
    Thread *thread = data;
    if (thread->process)
        g_rc_box_release_full(thread->process, process_clear);
    if (thread->tracer_fd >= 0)
        close(thread->tracer_fd);
    g_free(thread);
}

static void add_hooks(Tracer *tracer, bool is_enabled, const Hook *hooks)
{
    for (; is_enabled && hooks->enter; hooks++)
        if (hooks->number >= 0)
            g_array_append_vals(tracer->hooks, hooks, 1);
}

static void select_hooks(Tracer *tracer)
{
    const ProcessControls *controls = &tracer->controls;
    const bool has_virtual_clock = controls->clock_mode != CLOCK_MODE_REAL;
    add_hooks(tracer, true, seccomp_hooks);
    add_hooks(tracer, true, io_uring_hooks);
    add_hooks(tracer, has_virtual_clock, clock_hooks);
    add_hooks(tracer, has_virtual_clock, deadline_hooks);
    add_hooks(tracer, has_virtual_clock, connect_hooks);
    add_hooks(tracer, clock_is_pinned(tracer), sleep_hooks);
    add_hooks(tracer, controls->exempts_connections, close_hooks);
    add_hooks(tracer, controls_intercept_stats(controls), stat_hooks);
    add_hooks(tracer, controls->is_seeded, random_hooks);
    add_hooks(tracer, controls->file_order != ORDER_NATIVE, getdents_hooks);
    add_hooks(tracer, controls->fakes_kernel_release, uname_hooks);
    add_hooks(tracer, controls->memory_eighths, sysinfo_hooks);
    add_hooks(tracer, controls->stat_offsets.block_size, statfs_hooks);
    add_hooks(tracer, controls->address_mask, interface_hooks);
    add_hooks(tracer, geteuid() == 0, chown_hooks);
    add_hooks(tracer, controls->traces_opens, every_openat_hooks);
    add_hooks(tracer, controls->is_seeded || controls->traces_opens || controls->traces_stats,
              open_hooks);
    add_hooks(tracer, controls->traces_opens || controls->traces_usage, exec_hooks);
    if (controls->traces_lookups)
        lookup_add_hooks(tracer->hooks);
}

Tracer *tracer_new(const ProcessControls *controls, const TraceOptions *options, BuildTrace *trace)
{
    Tracer *tracer = g_new(Tracer, 1);
    *tracer = (Tracer){.controls = *controls,
                       .options = *options,
                       .trace = trace,
                       .threads = g_hash_table_new_full(nullptr, nullptr, nullptr, thread_free),
                       .hooks = g_array_new(FALSE, FALSE, sizeof(Hook)),
                       .seen_keys = g_hash_table_new(nullptr, nullptr),
                       .clock_origin = clock_get_real_time(),
                       .clock_steps = g_array_new(FALSE, FALSE, sizeof(ClockStep)),
                       .explicit_timestamps = g_hash_table_new(nullptr, nullptr),
                       .inode_numbers = g_hash_table_new(nullptr, nullptr),
                       .used_inode_numbers = g_hash_table_new(nullptr, nullptr),
                       .hashes_by_version =
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    struct stat status = {};
    stat(options->build_directory, &status);
    tracer->build_device = status.st_dev;
    g_hash_table_add(tracer->explicit_timestamps,
                     GSIZE_TO_POINTER(controls->source_mtime * NS_PER_SECOND));
    for (size_t i = 0; i < SYSTEM_MOUNT_POINT_COUNT; i++)
        tracer->system_mount_ids[i] = trampoline_get_mount_id(system_mount_points[i]);
    select_hooks(tracer);
    return tracer;
}

void tracer_free(Tracer *tracer)
{
    g_hash_table_unref(tracer->threads);
    g_array_unref(tracer->hooks);
    g_hash_table_unref(tracer->seen_keys);
    g_array_unref(tracer->clock_steps);
    g_hash_table_unref(tracer->explicit_timestamps);
    g_hash_table_unref(tracer->inode_numbers);
    g_hash_table_unref(tracer->used_inode_numbers);
    g_clear_pointer(&tracer->suspended_creators, g_array_unref);
    g_hash_table_unref(tracer->hashes_by_version);
    g_free(tracer);
}

static int add_rule(scmp_filter_ctx filter, const Hook *hook)
{
    struct scmp_arg_cmp conditions[G_N_ELEMENTS(hook->condition) + 1];
    unsigned count = 0;
    for (; count < G_N_ELEMENTS(hook->condition) && hook->condition[count].op; count++)
        conditions[count] = hook->condition[count];
    if (hook->number != SCMP_SYS(openat) && hook->number != SCMP_SYS(newfstatat) &&
        hook->number != SCMP_SYS(statx))
        return seccomp_rule_add_array(filter, SCMP_ACT_TRACE(0), hook->number, count, conditions);
    const struct scmp_arg_cmp untagged_conditions[] = {
        {0, SCMP_CMP_LT, TRAMPOLINE_BYPASS_TAG, 0},
        {0, SCMP_CMP_GT, TRAMPOLINE_BYPASS_TAG | UINT32_MAX, 0}};
    int result = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(untagged_conditions) && result == 0; i++) {
        conditions[count] = untagged_conditions[i];
        result =
            seccomp_rule_add_array(filter, SCMP_ACT_TRACE(0), hook->number, count + 1, conditions);
    }
    return result;
}

bool tracer_prepare_child(const Tracer *tracer)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int result =
        filter ? seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) : -ENOMEM;
    /* Before Linux 5.16, a filter would otherwise slow the build by limiting speculation. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    for (guint i = 0; i < tracer->hooks->len && result == 0; i++)
        result = add_rule(filter, &g_array_index(tracer->hooks, Hook, i));
    kill(getpid(), SIGSTOP);
    errno = -(result < 0 ? result : seccomp_load(filter));
    return errno == 0;
}

static Thread *get_or_add_thread(Tracer *tracer, pid_t tid)
{
    Thread *thread = g_hash_table_lookup(tracer->threads, GINT_TO_POINTER(tid));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){.tid = tid, .tracer_fd = -1};
        g_hash_table_insert(tracer->threads, GINT_TO_POINTER(tid), thread);
    }
    return thread;
}

static Process *process_new(Tracer *tracer, pid_t pid, uint64_t key, const Process *parent)
{
    Process *process = g_rc_box_new(Process);
    *process = (Process){.pid = pid,
                         .random_key = key,
                         .is_scheduler = parent && parent->is_scheduler,
                         .parent_pid = parent ? parent->pid : 0,
                         .replaced_vdso = parent ? parent->replaced_vdso : 0,
                         .memory_fd = -1,
                         .number = parent ? parent->number : 0,
                         .has_own_filter = parent && parent->has_own_filter,
                         .trampolines = parent ? parent->trampolines : 0};
    if (parent)
        memcpy(process->name, parent->name, sizeof process->name);
    if (process->replaced_vdso && clock_can_jump(tracer)) {
        process->memory_fd = tracee_open_memory(&(Thread){.tid = pid});
        vdso_update_clock(tracer, process);
    }
    tracer->trace->pid_digest += random_mix((uint64_t)pid, 0);
    return process;
}

static void assign_process(Thread *thread, Process *process)
{
    thread->process = process;
    if (thread->is_awaiting_parent)
        ptrace(PTRACE_CONT, thread->tid, 0, 0);
    thread->is_awaiting_parent = false;
}

static pid_t get_event_tid(const Thread *thread)
{
    unsigned long tid = 0;
    ptrace(PTRACE_GETEVENTMSG, thread->tid, 0, &tid);
    return (pid_t)tid;
}

static void handle_clone(Tracer *tracer, const Thread *parent, int event)
{
    const pid_t tid = get_event_tid(parent);
    Process *process = parent->process;
    if (event == PTRACE_EVENT_CLONE)
        process->trampoline_vdso = 0;
    Thread *child = tid > 0 ? get_or_add_thread(tracer, tid) : nullptr;
    if (!child || child->process)
        return;
    const bool is_thread = tgkill(process->pid, tid, 0) == 0;
    if (process->is_seeding)
        vdso_end_seeding(parent);
    tracer->trace->has_threads |= is_thread;
    if (is_thread || ++process->live_child_count > 1)
        tracer->trace->has_concurrency = true;
    assign_process(child, is_thread
                              ? g_rc_box_acquire(process)
                              : process_new(tracer, tid,
                                            random_mix(process->random_key, ++process->child_count),
                                            process));
}

static void handle_exit(Tracer *tracer, pid_t tid, int status)
{
    const Thread *thread = g_hash_table_lookup(tracer->threads, GINT_TO_POINTER(tid));
    const Thread *parent =
        thread && thread->process && thread->process->pid == tid
            ? g_hash_table_lookup(tracer->threads, GINT_TO_POINTER(thread->process->parent_pid))
            : nullptr;
    if (thread && thread->process && thread->process->has_connected && WIFEXITED(status) &&
        WEXITSTATUS(status) != 0)
        tracer->trace->has_failed_client = true;
    if (parent && parent->process && parent->process->live_child_count > 0)
        parent->process->live_child_count--;
    g_hash_table_remove(tracer->threads, GINT_TO_POINTER(tid));
}

/* A parent that is killed just as it forks never reports its child. */
static void resume_if_orphaned(void *, void *data, void *tracer)
{
    Thread *thread = data;
    if (thread->is_awaiting_parent)
        assign_process(
            thread, process_new(tracer, thread->tid, ((Tracer *)tracer)->controls.seed, nullptr));
}

static void handle_exec(Tracer *tracer, Thread *thread)
{
    const pid_t former_tid = get_event_tid(thread);
    if (former_tid != thread->tid)
        g_hash_table_remove(tracer->threads, GINT_TO_POINTER(former_tid));
    thread->exit_hook = nullptr;
    thread->saved_memory.size = 0;
    program_prepare(tracer, thread);
}

static void handle_syscall_entry(Tracer *tracer, Thread *thread)
{
    if (!tracee_load_syscall(thread))
        return;
    if (tracer->controls.traces_lookups)
        lookup_record_syscall(tracer, thread);
    for (guint i = 0; i < tracer->hooks->len; i++) {
        const Hook *hook = &g_array_index(tracer->hooks, Hook, i);
        if (hook->number != thread->number)
            continue;
        if (hook->has_trampoline)
            trampoline_patch_call_site(tracer, thread);
        const SyscallAction action = hook->enter(tracer, thread);
        if (action == SYSCALL_EMULATED)
            tracee_skip_syscall(thread);
        thread->exit_hook = action == SYSCALL_TRACE_EXIT ? hook : nullptr;
        return;
    }
}

static void handle_syscall_exit(Tracer *tracer, Thread *thread)
{
    const Hook *hook = g_steal_pointer(&thread->exit_hook);
    if (hook && hook->leave && tracee_load_syscall(thread))
        hook->leave(tracer, thread);
    tracee_restore_argument(thread);
    if (thread->tracer_fd >= 0)
        close(g_steal_fd(&thread->tracer_fd));
}

static void handle_stop(Tracer *tracer, Thread *thread, int status)
{
    const int event = status >> 16;
    const int stop_signal = WSTOPSIG(status);
    if (!thread->process) {
        thread->is_awaiting_parent = true;
        return;
    }
    if (event == PTRACE_EVENT_STOP && stop_signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, thread->tid, 0, 0);
        return;
    }
    if (event == PTRACE_EVENT_SECCOMP)
        handle_syscall_entry(tracer, thread);
    else if (stop_signal == SYSCALL_STOP)
        handle_syscall_exit(tracer, thread);
    else if (event == PTRACE_EVENT_EXEC)
        handle_exec(tracer, thread);
    else if (event != 0 && event != PTRACE_EVENT_STOP)
        handle_clone(tracer, thread, event);
    if (event == PTRACE_EVENT_CLONE && tracer->controls.is_serial) {
        serializer_suspend_creator(tracer, thread->tid, get_event_tid(thread));
        return;
    }
    const bool is_emulated =
        event == 0 && ((stop_signal == SIGSEGV && tracer->controls.seeds_counter &&
                        counter_emulate_read(thread)) ||
                       cpuid_handle_signal(tracer, thread, stop_signal));
    const long signal_to_deliver =
        event == 0 && stop_signal != SYSCALL_STOP && !is_emulated ? stop_signal : 0;
    ptrace(thread->exit_hook ? PTRACE_SYSCALL : PTRACE_CONT, thread->tid, 0, signal_to_deliver);
}

static bool seize_child(Tracer *tracer, pid_t child, GError **error)
{
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC |
                         PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                         PTRACE_O_EXITKILL;
    if (ptrace(PTRACE_SEIZE, child, 0, options) < 0) {
        fail_errno(error, "cannot trace the build");
        kill(child, SIGKILL);
        return false;
    }
    const uint64_t key = random_mix(tracer->controls.seed, ++tracer->step_count);
    assign_process(get_or_add_thread(tracer, child), process_new(tracer, child, key, nullptr));
    kill(child, SIGCONT);
    return true;
}

bool tracer_trace_child(Tracer *tracer, pid_t child, int *status, GError **error)
{
    if (waitpid(child, status, WUNTRACED) < 0 || !WIFSTOPPED(*status))
        return true;
    if (!seize_child(tracer, child, error))
        return false;
    for (pid_t tid; (tid = serializer_wait_for_thread(tracer, status)) > 0;) {
        if (WIFSTOPPED(*status)) {
            handle_stop(tracer, get_or_add_thread(tracer, tid), *status);
            continue;
        }
        handle_exit(tracer, tid, *status);
        if (WIFSIGNALED(*status))
            g_hash_table_foreach(tracer->threads, resume_if_orphaned, tracer);
        if (tid == child)
            return true;
    }
    return fail_errno(error, "tracer: waitpid() failed before pid %d exited", child);
}
