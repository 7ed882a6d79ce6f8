/* The wall clock that a build sees, as a function of the real one. All times are nanoseconds. */
#pragma once

#include "trace/state.h"

/* Whether the clock moves only by sleeps. */
bool clock_is_pinned(const Tracer *tracer);

/* Whether a process's view of the clock can change after its program has started. */
bool clock_can_jump(const Tracer *tracer);

/* The mapping from the real time to the time that `process` reads. */
ClockShift clock_get_shift(const Tracer *tracer, const Process *process);
int64_t clock_get_time(const Tracer *tracer, const Process *process);

/* The same for the ctime and atime of a file that the build has not written. */
ClockShift clock_get_timestamp_shift(const Tracer *tracer);

/* Adds a completed sleep of `duration` to the build's total. A pinned clock advances by that total
 * in whole seconds, for every process and every later write; the trace has it as
 * "slept_seconds". */
void clock_add_sleep(Tracer *tracer, int64_t duration);

/* In CLOCK_MODE_GAINING, advances the clock for a program that starts. */
void clock_advance_for_exec(Tracer *tracer);

/* Whether a write of the build set the file's mtime. */
bool clock_is_mtime_from_write(const Tracer *tracer, const struct stat *status);

/* The timestamp that the process sees for one that the kernel set. */
struct timespec clock_convert_timestamp(const Tracer *tracer, const Process *process,
                                        struct timespec timestamp);

/* Converts the three timestamps of a file. One that a program set is left as it is. */
void clock_convert_timestamps(const Tracer *tracer, const Process *process, struct stat *status);

struct timespec clock_to_timespec(int64_t time);
int64_t clock_get_real_time();
