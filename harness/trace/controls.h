/* The settings by which the supervisor and the tracer control the processes of a build. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    ORDER_NATIVE,
    ORDER_ASCENDING,
    ORDER_DESCENDING,
    ORDER_SHUFFLED,
} FileOrder;

/* The result of uname with `fakes_kernel_release`. A static glibc rejects a release before 3.2. */
#define OLD_KERNEL_RELEASE "3.10.93"
#define OLD_KERNEL_VERSION "#26 SMP dingo-build"

/* How the wall clock advances from `start_time`. File timestamps follow it. */
typedef enum {
    CLOCK_MODE_REAL,    /* the host's clock */
    CLOCK_MODE_RUNNING, /* at the real rate */
    CLOCK_MODE_GAINING, /* at the real rate, and one second more for each exec */
    CLOCK_MODE_STEPPED, /* only by sleeps; file timestamps keep their order in the nanoseconds */
    CLOCK_MODE_FROZEN,  /* only by sleeps; only make and ninja see that order */
} ClockMode;

/* Offsets for the stat results of the build's own files. injected.S reads this layout. */
typedef struct {
    uint64_t inode_mask; /* applied with XOR */
    uint64_t device;
    uint64_t blocks;
    uint64_t block_size;
    uint64_t directory_size; /* if nonzero, a directory also has st_nlink 1, as on Btrfs */
} StatOffsets;

/* What the supervisor changes or records in the build's processes. All zeros means nothing. */
typedef struct {
    ClockMode clock_mode;
    int64_t start_time;       /* the wall clock at the start of the build, in seconds */
    bool exempts_connections; /* a process with an open IP connection reads the real clock */
    int64_t source_mtime;     /* an mtime of the source copy, which no write produced */
    StatOffsets stat_offsets;
    bool renumbers_inodes;   /* derives inode numbers from paths */
    bool seeds_counter;      /* reads of the CPU's counter return seeded values */
    uint32_t memory_eighths; /* the share of the real RAM that sysinfo reports; 0 for all */
    uint8_t address_mask;    /* XOR for the last byte of each network interface's addresses */
    char baseline_cpu[16];   /* replaces "native" in a compiler's arguments; or "" */
    bool is_serial;          /* threads run one at a time, with minimal preemption */
    bool is_seeded;
    uint64_t seed;
    FileOrder file_order;
    uint32_t personality;
    bool fakes_kernel_release;
    uint32_t cpu_count; /* the size of the build's affinity mask; 0 for unchanged */
    uint32_t first_cpu; /* an index into the CPUs that rcec may use */
    uint32_t skipped_pid_count;
    bool traces_opens; /* records each file that is opened or executed */
    bool traces_usage; /* records each executed program, and each copied file that is read */
    bool traces_stats; /* records stat calls outside system_mount_points, and outputs read later */
    bool traces_lookups; /* records created files, and failed lookups of files in `origin` */
} ProcessControls;

/* With `traces_stats`, the sandbox makes each of these a separate mount. The mount ID is the
 * fastest test for a system file. */
constexpr size_t SYSTEM_MOUNT_POINT_COUNT = 2;
extern const char *const system_mount_points[SYSTEM_MOUNT_POINT_COUNT];

/* Whether `controls` needs the tracer to intercept stat, and whether it needs the tracer at all. */
bool controls_intercept_stats(const ProcessControls *controls);
bool controls_need_tracer(const ProcessControls *controls);
