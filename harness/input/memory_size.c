#include "input/host_capabilities.h"

#include <inttypes.h>
#include <string.h>
#include <sys/sysinfo.h>

constexpr InputLevel SLIGHTLY_LESS = 3;
constexpr uint64_t SMALL_RAM_BYTES = UINT64_C(3800) * 1024 * 1024;

static void replace_meminfo(BuildPlan *plan, uint32_t eighths)
{
    g_autofree char *text = plan_read_file(plan, "/proc/meminfo");
    const char *remaining_lines = text ? strstr(text, "\nBuffers:") : nullptr;
    if (!remaining_lines)
        return;
    const uint64_t total_kib =
        g_ascii_strtoull(text + strlen("MemTotal:"), nullptr, 10) / 8 * eighths;
    g_autofree char *replaced =
        g_strdup_printf("MemTotal:       %8" PRIu64 " kB\nMemFree:        %8" PRIu64
                        " kB\nMemAvailable:   %8" PRIu64 " kB%s",
                        total_kib, total_kib / 2, total_kib / 4 * 3, remaining_lines);
    plan_override_file(plan, "/proc/meminfo", replaced, false);
}

/* Returns the RAM size in eighths of the real size. Level 1 gives a few GiB, and at most half. */
static uint32_t choose_eighths(InputLevel level)
{
    struct sysinfo info = {};
    sysinfo(&info);
    const uint64_t eighth_bytes = MAX((uint64_t)info.totalram * info.mem_unit / 8, 1);
    return (const uint32_t[]){8, (uint32_t)CLAMP(SMALL_RAM_BYTES / eighth_bytes, 1, 4), 16,
                              7}[level];
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    const uint32_t eighths = choose_eighths(level);
    /* The real amount of free memory changes from one read to the next. */
    if (level != LEVEL_HELD || plan->pinning != PINNING_NONE) {
        plan->controls.memory_eighths = eighths;
        replace_meminfo(plan, eighths);
    }
    return level == LEVEL_HELD ? g_strdup("this machine's RAM")
                               : g_strdup_printf("%u/8 of this machine's RAM", eighths);
}

static char *observe_value()
{
    struct sysinfo info = {};
    sysinfo(&info);
    g_autofree char *meminfo = nullptr;
    g_file_get_contents("/proc/meminfo", &meminfo, nullptr, nullptr);
    return g_strdup_printf("%lu\n%.*s", info.totalram, meminfo ? (int)strcspn(meminfo, "\n") : 0,
                           meminfo ? meminfo : "");
}

const Input input_memory_size = {
    .name = "memory-size",
    .description = "The size of RAM, in sysinfo and /proc/meminfo, and the resource limits",
    .fix = "Size caches and buffers when the program runs, and give compressors and image tools a "
           "fixed memory limit.",
    .requirements = REQUIRES_MOUNTS | REQUIRES_TRACER,
    .host_files = (const char *const[]){"/proc/meminfo", nullptr},
    .max_level = SLIGHTLY_LESS,
    .round_levels = {1, 2},
    .fallbacks = {[1] = {SLIGHTLY_LESS, "much less memory"},
                  [2] = {SLIGHTLY_LESS, "twice the memory"}},
    .is_pinnable = true,
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "(?i)mem|cache|heap|bytes|[kmg]i?b\\b"},
};
