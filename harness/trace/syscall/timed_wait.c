/* Timed waits. A deadline in virtual time is converted to real time, and a sleep advances a pinned
 * clock, so that a wait for a later time ends. */
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

/* The arguments do not identify a timer's clock. No monotonic clock reaches this many seconds. */
constexpr int64_t MIN_WALL_SECONDS = 1'000'000'000;

static bool read_timespec(const Thread *thread, uint64_t address, struct timespec *time)
{
    return tracee_read(thread, address, time, sizeof *time) && time->tv_sec >= 0 &&
           time->tv_sec <= UINT32_MAX && time->tv_nsec >= 0 && time->tv_nsec < NS_PER_SECOND;
}

/* Runtimes poll in background threads, a different number of times in each run. */
static SyscallAction trace_sleep(const Tracer *tracer, Thread *thread, int64_t duration)
{
    thread->sleep_ns = duration;
    return clock_is_pinned(tracer) && thread->tid == thread->process->pid && thread->sleep_ns > 0
               ? SYSCALL_TRACE_EXIT
               : SYSCALL_CONTINUE;
}

/* The argument at `index` points to `count` timespecs, of which the last is the deadline. Threads
 * may share those, so the kernel gets a copy. */
static SyscallAction convert_deadline(const Tracer *tracer, Thread *thread, size_t index,
                                      size_t count)
{
    struct timespec times[2];
    struct timespec *deadline = &times[count - 1];
    const uint64_t address = thread->arguments[index];
    if (!tracee_read(thread, address, times, sizeof *times) ||
        !read_timespec(thread, address + (count - 1) * sizeof *times, deadline) ||
        deadline->tv_sec < MIN_WALL_SECONDS)
        return SYSCALL_CONTINUE;
    thread->sleep_ns = MAX(timespec_to_ns(*deadline) - clock_get_time(tracer, thread->process), 0);
    *deadline = clock_to_timespec(clock_get_real_time() + thread->sleep_ns);
    return tracee_replace_argument(thread, index, times, count * sizeof *times) ? SYSCALL_TRACE_EXIT
                                                                                : SYSCALL_CONTINUE;
}

static SyscallAction enter_deadline(Tracer *tracer, Thread *thread)
{
    const bool is_message_queue =
        thread->number == SCMP_SYS(mq_timedsend) || thread->number == SCMP_SYS(mq_timedreceive);
    return convert_deadline(tracer, thread, is_message_queue ? 4 : 3, 1);
}

static SyscallAction enter_set_timer(Tracer *tracer, Thread *thread)
{
    return convert_deadline(tracer, thread, 2, 2);
}

static SyscallAction enter_clock_nanosleep(Tracer *tracer, Thread *thread)
{
    struct timespec time;
    struct timespec now = {};
    if (!read_timespec(thread, thread->arguments[2], &time))
        return SYSCALL_CONTINUE;
    if (thread->arguments[1] & TIMER_ABSTIME) {
        if (time.tv_sec >= MIN_WALL_SECONDS)
            return convert_deadline(tracer, thread, 2, 1);
        clock_gettime((clockid_t)thread->arguments[0], &now);
    }
    return trace_sleep(tracer, thread, timespec_to_ns(time) - timespec_to_ns(now));
}

/* nanosleep, and select or poll without descriptors. */
static SyscallAction enter_sleep(Tracer *tracer, Thread *thread)
{
    if (thread->number == SCMP_SYS(poll))
        return trace_sleep(tracer, thread, (int)thread->arguments[2] * INT64_C(1'000'000));
    const size_t index = thread->number == SCMP_SYS(nanosleep) ? 0
                         : thread->number == SCMP_SYS(ppoll)   ? 2
                                                               : 4;
    struct timespec time;
    if (!read_timespec(thread, thread->arguments[index], &time))
        return SYSCALL_CONTINUE;
    time.tv_nsec *= thread->number == SCMP_SYS(select) ? 1000 : 1;
    return trace_sleep(tracer, thread, timespec_to_ns(time));
}

static void leave_sleep(Tracer *tracer, Thread *thread)
{
    if (thread->result == 0)
        clock_add_sleep(tracer, thread->sleep_ns);
}

static void leave_deadline(Tracer *tracer, Thread *thread)
{
    if (thread->result == -ETIMEDOUT)
        clock_add_sleep(tracer, thread->sleep_ns);
}

#define HAS_FLAG(argument, flag) {argument, SCMP_CMP_MASKED_EQ, flag, flag}

const Hook deadline_hooks[] = {
    {SCMP_SYS(clock_nanosleep), enter_clock_nanosleep, leave_sleep,
     .condition = {HAS_FLAG(1, TIMER_ABSTIME)}},
    {SCMP_SYS(futex), enter_deadline, leave_deadline,
     .condition = {HAS_FLAG(1, FUTEX_CLOCK_REALTIME), IS_NONZERO(3)}},
    {SCMP_SYS(futex), enter_deadline, leave_deadline,
     .condition = {{1, SCMP_CMP_MASKED_EQ, 0x7f, FUTEX_LOCK_PI}, IS_NONZERO(3)}},
    {SYS_futex_waitv, enter_deadline, leave_deadline, .condition = {IS_NONZERO(3)}},
    {SCMP_SYS(mq_timedsend), enter_deadline, leave_deadline, .condition = {IS_NONZERO(4)}},
    {SCMP_SYS(mq_timedreceive), enter_deadline, leave_deadline, .condition = {IS_NONZERO(4)}},
    {SCMP_SYS(timerfd_settime), enter_set_timer, .condition = {HAS_FLAG(1, TIMER_ABSTIME)}},
    {SCMP_SYS(timer_settime), enter_set_timer, .condition = {HAS_FLAG(1, TIMER_ABSTIME)}},
    {},
};

const Hook sleep_hooks[] = {
    {SCMP_SYS(clock_nanosleep), enter_clock_nanosleep, .leave = leave_sleep},
    {SCMP_SYS(nanosleep), enter_sleep, .leave = leave_sleep},
    {SCMP_SYS(select), enter_sleep, leave_sleep, .condition = {INT_EQUALS(0, 0)}},
    {SCMP_SYS(pselect6), enter_sleep, leave_sleep, .condition = {INT_EQUALS(0, 0)}},
    {SCMP_SYS(poll), enter_sleep, leave_sleep, .condition = {INT_EQUALS(1, 0)}},
    {SCMP_SYS(ppoll), enter_sleep, leave_sleep, .condition = {INT_EQUALS(1, 0)}},
    {},
};
