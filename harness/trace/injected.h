/* The code of injected.S, which runs inside the build's programs and never in rcec. Each routine
 * reads its parameters from just before its code. Only x86-64 has the system call trampolines. */
#pragma once

/* The filter does not stop openat, newfstatat and statx if this tag is in the upper 32 bits of
 * their first argument, which the kernel ignores. A signal handler cannot inherit it, since that
 * register receives the signal number. */
#define TRAMPOLINE_BYPASS_TAG 0x7263656300000000

#ifdef __ASSEMBLER__

/* clang-format off */
#define EXPORT(name) .globl name; .hidden name; name:
/* clang-format on */

/* From the kernel's interface. */
#define CLOCK_REALTIME 0
#define CLOCK_REALTIME_COARSE 5
#define CLOCK_TAI 11

#else

#include "trace/controls.h"

/* The byte count from label `start` to label `end`, which are separate arrays to C. */
static inline size_t injected_get_distance(const unsigned char *start, const unsigned char *end)
{
    return (uintptr_t)end - (uintptr_t)start;
}

/* The virtual time is (real time & mask) + offset, in nanoseconds. */
typedef struct {
    int64_t mask;
    int64_t offset;
} ClockShift;

typedef struct {
    ClockShift shift;
    uint64_t kernel_clock_gettime; /* its address */
    uint64_t avoids_counter;  /* the kernel's code must not read the counter, which would trap */
    uint64_t fixes_monotonic; /* with avoids_counter, the other clocks return 1 s */
} ClockValues;

extern const unsigned char injected_clock[], injected_clock_end[];

typedef struct {
    ClockShift shift;
    int64_t start_time; /* in nanoseconds; an earlier timestamp is not converted */
    int64_t watches_stats;
    int64_t is_disabled;                                 /* every call goes to the tracer */
    uint64_t system_mount_ids[SYSTEM_MOUNT_POINT_COUNT]; /* files on these mounts are not watched */
    int64_t watches_lookups; /* a call that fails with ENOENT is stopped */
    int64_t stops_new_files; /* only the tracer can number the inodes */
    uint64_t build_device;
    StatOffsets stat_offsets;
} TrampolineValues;

extern const unsigned char injected_trampolines[], injected_trampolines_end[];
extern const unsigned char trampoline_openat[], trampoline_stat[], trampoline_fstat[],
    trampoline_newfstatat[];

#endif
