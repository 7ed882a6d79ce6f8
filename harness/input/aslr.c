#include "input/host_capabilities.h"
#include "trace/arch/architecture.h"

#include <stdio.h>
#include <sys/personality.h>

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        plan->controls.personality |= ADDR_NO_RANDOMIZE;
    return g_strdup(level == LEVEL_HELD ? "off" : "on");
}

static char *observe_value()
{
    return g_strdup_printf("%p", (void *)stdout);
}

const Input input_aslr = {
    .name = "aslr",
    .description = "Where programs are placed in memory",
    .fix =
        "Zero each structure before it is written, and neither print addresses nor order by them.",
    .unsupported_reason =
        "it cannot be switched; set 'sysctl kernel.randomize_va_space=2', and give a container "
        "--security-opt seccomp=unconfined",
    .max_level = 1,
    .round_levels = {1, 1},
    .unrepeatable_level = 1,
    .is_volatile = true,
    .mediates = MEDIATES_LAYOUT,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = FIXED_ADDRESS_PATTERN},
    .signature = {.kinds = KIND_BIT(KIND_ADDRESS),
                  .pattern = "[0-9a-f]{2}" FIXED_ADDRESS_PATTERN "[0-9a-f]{2}|" ADDRESS_PATTERN},
};
