#include "trace/virtual_clock.h"

#include "util/file.h"

/* More than a tick of the coarse clock, by which a file's timestamp may lag. */
constexpr int64_t TICK_MARGIN_NS = 20'000'000;
/* In CLOCK_MODE_STEPPED, timestamps run this many times slower than real time. Programs read the
 * clock half a second ahead of them, so that no file seems to lie in the future. */
constexpr int64_t TIMESTAMP_SLOWDOWN = 20'000;
constexpr int64_t STEPPED_LEAD_NS = NS_PER_SECOND / 2;
/* The timestamps' nanoseconds depend on the build's speed. Each build starts them at another offset
 * in this range, so that a leak of them always appears as noise, and never as the effect of an
 * input that slows the build. */
constexpr int64_t TIMESTAMP_SPREAD_NS = 99'991;
/* A pinned clock starts at a fraction of a second, below 0.1 s, that changes with its seconds. */
constexpr int64_t FRACTION_UNIT_NS = 99'989;
constexpr int64_t MAX_GAIN_NS = 3600 * NS_PER_SECOND;
/* A sleep to a deadline is measured short by the delay until the tracer sees it. */
constexpr int64_t SLEEP_TOLERANCE_NS = NS_PER_SECOND / 4;

int64_t clock_get_real_time()
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return timespec_to_ns(now);
}

struct timespec clock_to_timespec(int64_t time)
{
    return (struct timespec){time / NS_PER_SECOND, time % NS_PER_SECOND};
}

bool clock_is_pinned(const Tracer *tracer)
{
    return tracer->controls.clock_mode == CLOCK_MODE_STEPPED ||
           tracer->controls.clock_mode == CLOCK_MODE_FROZEN;
}

bool clock_can_jump(const Tracer *tracer)
{
    return clock_is_pinned(tracer) || tracer->controls.clock_mode == CLOCK_MODE_GAINING ||
           tracer->controls.exempts_connections;
}

/* The sum of the clock's advances before `real_time`. */
static int64_t get_total_advance(const Tracer *tracer, int64_t real_time)
{
    const ClockStep *steps = (const ClockStep *)tracer->clock_steps->data;
    size_t low = 0;
    for (size_t high = tracer->clock_steps->len; low < high;) {
        const size_t middle = (low + high) / 2;
        if (steps[middle].real_time < real_time)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? steps[low - 1].total_advance : 0;
}

static bool preserves_timestamp_order(const Tracer *tracer, const Process *process)
{
    return tracer->controls.clock_mode == CLOCK_MODE_STEPPED ||
           (tracer->controls.clock_mode == CLOCK_MODE_FROZEN && process->is_scheduler);
}

ClockShift clock_get_timestamp_shift(const Tracer *tracer)
{
    const int64_t start = tracer->controls.start_time * NS_PER_SECOND;
    if (tracer->controls.clock_mode == CLOCK_MODE_REAL)
        return (ClockShift){-1, 0};
    return clock_is_pinned(tracer)
               ? (ClockShift){0, start + tracer->controls.start_time % 1000 * FRACTION_UNIT_NS}
               : (ClockShift){-1, start + TICK_MARGIN_NS - tracer->clock_origin};
}

ClockShift clock_get_shift(const Tracer *tracer, const Process *process)
{
    if (process->is_verifier ||
        (process->connections && g_hash_table_size(process->connections) > 0))
        return (ClockShift){-1, 0};
    ClockShift shift = clock_get_timestamp_shift(tracer);
    shift.offset += get_total_advance(tracer, INT64_MAX);
    if (clock_is_pinned(tracer))
        shift.offset += STEPPED_LEAD_NS;
    /* The vDSO then reads the coarse clock, which may be behind a file's timestamp. */
    else if (tracer->controls.seeds_counter && tracer->controls.clock_mode == CLOCK_MODE_GAINING)
        shift.offset += TICK_MARGIN_NS;
    return shift;
}

int64_t clock_get_time(const Tracer *tracer, const Process *process)
{
    const ClockShift shift = clock_get_shift(tracer, process);
    return (clock_get_real_time() & shift.mask) + shift.offset;
}

static void advance_clock(Tracer *tracer, int64_t duration)
{
    const ClockStep step = {clock_get_real_time(), get_total_advance(tracer, INT64_MAX) + duration};
    g_array_append_vals(tracer->clock_steps, &step, 1);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tracer->threads);
    for (void *value; g_hash_table_iter_next(&iterator, nullptr, &value);) {
        const Thread *thread = value;
        if (thread->process && thread->process->pid == thread->tid)
            vdso_update_clock(tracer, thread->process);
    }
}

void clock_advance_for_exec(Tracer *tracer)
{
    if (tracer->controls.clock_mode == CLOCK_MODE_GAINING &&
        get_total_advance(tracer, INT64_MAX) < MAX_GAIN_NS)
        advance_clock(tracer, NS_PER_SECOND);
}

void clock_add_sleep(Tracer *tracer, int64_t duration)
{
    if (!clock_is_pinned(tracer))
        return;
    tracer->total_sleep_ns += duration;
    const int64_t seconds = (tracer->total_sleep_ns + SLEEP_TOLERANCE_NS) / NS_PER_SECOND;
    const int64_t advance = seconds * NS_PER_SECOND - get_total_advance(tracer, INT64_MAX);
    if (advance == 0)
        return;
    advance_clock(tracer, advance);
    tracer->trace->slept_seconds = seconds;
}

struct timespec clock_convert_timestamp(const Tracer *tracer, const Process *process,
                                        struct timespec timestamp)
{
    const int64_t real_time = timespec_to_ns(timestamp);
    if (real_time < tracer->options.start_ns)
        return timestamp;
    const ClockShift shift = clock_get_timestamp_shift(tracer);
    const int64_t ordering_offset =
        preserves_timestamp_order(tracer, process)
            ? 1 + tracer->clock_origin % TIMESTAMP_SPREAD_NS +
                  (real_time - tracer->options.start_ns) / TIMESTAMP_SLOWDOWN
            : 0;
    return clock_to_timespec((real_time & shift.mask) + shift.offset + ordering_offset +
                             get_total_advance(tracer, real_time));
}

bool clock_is_mtime_from_write(const Tracer *tracer, const struct stat *status)
{
    if (status->st_mtime > status->st_ctime || status->st_mtime < 0)
        return false;
    const int64_t mtime = timespec_to_ns(status->st_mtim);
    return mtime >= tracer->options.start_ns && mtime <= timespec_to_ns(status->st_ctim) &&
           !g_hash_table_contains(tracer->explicit_timestamps, GSIZE_TO_POINTER(mtime));
}

/* The stat trampoline in injected.S does the same for a file that the build has not written. */
static struct timespec convert_unwritten_timestamp(const Tracer *tracer, struct timespec timestamp)
{
    const ClockShift shift = clock_get_timestamp_shift(tracer);
    const int64_t real_time = timespec_to_ns(timestamp);
    return real_time < tracer->options.start_ns
               ? timestamp
               : clock_to_timespec((real_time & shift.mask) + shift.offset);
}

void clock_convert_timestamps(const Tracer *tracer, const Process *process, struct stat *status)
{
    if (clock_is_mtime_from_write(tracer, status)) {
        status->st_atim = clock_convert_timestamp(tracer, process, status->st_atim);
        status->st_mtim = clock_convert_timestamp(tracer, process, status->st_mtim);
        status->st_ctim = clock_convert_timestamp(tracer, process, status->st_ctim);
        return;
    }
    if (status->st_atime != status->st_mtime)
        status->st_atim = convert_unwritten_timestamp(tracer, status->st_atim);
    status->st_ctim = convert_unwritten_timestamp(tracer, status->st_ctim);
}
