#include "input/host_capabilities.h"

#include <unistd.h>

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    static const uint32_t skipped_counts[] = {0, 97, 38};
    plan->controls.skipped_pid_count = skipped_counts[level];
    return g_strdup_printf("counted from %u", skipped_counts[level] + 1);
}

static char *observe_value()
{
    return g_strdup_printf("%d", getpid());
}

const Input input_pid = {
    .name = "pid",
    .description = "Process IDs",
    .fix = "Keep process IDs out of the names of temporary files, and out of seeds.",
    .requirements = REQUIRES_PID_NAMESPACE,
    .max_level = 2,
    .round_levels = {1, 2},
    .is_volatile = true,
    .mediates = MEDIATES_PIDS,
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "(^|\\D)(10|11|4)\\d(\\D|$)"},
};
