#include "exec/cpus.h"
#include "input/host_capabilities.h"

constexpr InputLevel SERIAL = 1;

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        return g_strdup("in parallel");
    plan->controls.is_serial = true;
    plan->controls.cpu_count = 1;
    plan->controls.first_cpu = workspace_get_next_index(host->workspace);
    return g_strdup("one at a time");
}

static char *observe_value()
{
    return g_strdup_printf("%d", sched_getscheduler(0) == SCHED_BATCH && cpus_get_count() == 1);
}

const Input input_threads = {
    .name = "threads",
    .description =
        "The interleaving of a program's threads. It is not varied but named: the output "
        "differs between like builds, and stops doing so when one thread runs at a time",
    .fix = "Order what the threads produce by their input, not by when they finish, or run that "
           "step with one thread.",
    .unsupported_reason = "the scheduling policy cannot be set",
    .max_level = SERIAL,
    .denoising_level = SERIAL,
    .apply = apply_level,
    .observe = observe_value,
};
