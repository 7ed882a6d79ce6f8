/* The system calls that read the wall clock or set a file's timestamps. The monotonic clocks stay
 * real: programs measure their timeouts with them. */
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"

#include <errno.h>
#include <sys/time.h>
#include <sys/timex.h>

static struct timespec get_time(const Tracer *tracer, const Thread *thread)
{
    return clock_to_timespec(clock_get_time(tracer, thread->process));
}

static SyscallAction emulate_result(Thread *thread, uint64_t address, const void *value,
                                    size_t size, int64_t result)
{
    thread->result = !address || tracee_write(thread, address, value, size) ? result : -EFAULT;
    return SYSCALL_EMULATED;
}

static SyscallAction enter_clock_gettime(Tracer *tracer, Thread *thread)
{
    const struct timespec now = get_time(tracer, thread);
    /* The replaced vDSO converts the result itself. */
    return vdso_is_syscall_source(thread)
               ? SYSCALL_CONTINUE
               : emulate_result(thread, thread->arguments[1], &now, sizeof now, 0);
}

static SyscallAction enter_gettimeofday(Tracer *tracer, Thread *thread)
{
    const struct timespec now = get_time(tracer, thread);
    const struct timeval value = {now.tv_sec, now.tv_nsec / 1000};
    const struct timezone utc_zone = {};
    if (thread->arguments[1])
        tracee_write(thread, thread->arguments[1], &utc_zone, sizeof utc_zone);
    return emulate_result(thread, thread->arguments[0], &value, sizeof value, 0);
}

static SyscallAction enter_time(Tracer *tracer, Thread *thread)
{
    const time_t now = get_time(tracer, thread).tv_sec;
    return emulate_result(thread, thread->arguments[0], &now, sizeof now, now);
}

static void leave_adjtimex(Tracer *tracer, Thread *thread)
{
    const uint64_t address = thread->arguments[thread->number == SCMP_SYS(clock_adjtime)];
    const struct timespec now = get_time(tracer, thread);
    struct timex state;
    if (thread->result < 0 || !tracee_read(thread, address, &state, sizeof state))
        return;
    state.time = (struct timeval){now.tv_sec, now.tv_nsec / (state.status & STA_NANO ? 1 : 1000)};
    tracee_write(thread, address, &state, sizeof state);
}

/* An explicit mtime is already in virtual time, so stat must not convert it. */
static SyscallAction enter_set_times(Tracer *tracer, Thread *thread)
{
    const bool has_directory =
        thread->number == SCMP_SYS(utimensat) || thread->number == SCMP_SYS(futimesat);
    const uint64_t address = thread->arguments[has_directory ? 2 : 1];
    struct timespec mtime = {};
    const bool is_read =
        thread->number == SCMP_SYS(utime)
            ? tracee_read(thread, address + sizeof(time_t), &mtime.tv_sec, sizeof(time_t))
            : tracee_read(thread, address + sizeof mtime, &mtime, sizeof mtime);
    if (!is_read || mtime.tv_sec < tracer->options.start_ns / NS_PER_SECOND ||
        mtime.tv_sec > UINT32_MAX || mtime.tv_nsec < 0 || mtime.tv_nsec >= NS_PER_SECOND)
        return SYSCALL_CONTINUE;
    mtime.tv_nsec *= thread->number == SCMP_SYS(utimensat) ? 1 : 1000;
    g_hash_table_add(tracer->explicit_timestamps, GSIZE_TO_POINTER(timespec_to_ns(mtime)));
    return SYSCALL_CONTINUE;
}

const Hook clock_hooks[] = {
    {SCMP_SYS(clock_gettime), enter_clock_gettime, .condition = {INT_EQUALS(0, CLOCK_REALTIME)}},
    {SCMP_SYS(clock_gettime), enter_clock_gettime,
     .condition = {INT_EQUALS(0, CLOCK_REALTIME_COARSE)}},
    {SCMP_SYS(clock_gettime), enter_clock_gettime,
     .condition = {INT_EQUALS(0, CLOCK_REALTIME_ALARM)}},
    {SCMP_SYS(clock_gettime), enter_clock_gettime, .condition = {INT_EQUALS(0, CLOCK_TAI)}},
    {SCMP_SYS(gettimeofday), .enter = enter_gettimeofday},
    {SCMP_SYS(time), .enter = enter_time},
    {SCMP_SYS(adjtimex), hook_trace_exit, .leave = leave_adjtimex},
    {SCMP_SYS(clock_adjtime), hook_trace_exit, leave_adjtimex,
     .condition = {INT_EQUALS(0, CLOCK_REALTIME)}},
    {SCMP_SYS(utimensat), enter_set_times, .condition = {IS_NONZERO(2)}},
    {SCMP_SYS(futimesat), .enter = enter_set_times},
    {SCMP_SYS(utimes), .enter = enter_set_times},
    {SCMP_SYS(utime), .enter = enter_set_times},
    {},
};
