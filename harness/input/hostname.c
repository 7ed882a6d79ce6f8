#include "input/host_capabilities.h"

#include <sys/utsname.h>

#define HELD_HOSTNAME "builder"
#define VARIED_HOSTNAME "wombat-machine"

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    plan->sandbox.hostname = level == LEVEL_HELD ? HELD_HOSTNAME : VARIED_HOSTNAME;
    plan_set_variable(plan, "HOSTNAME", plan->sandbox.hostname);
    /* Lets a program resolve its own host name without a DNS query. */
    plan_override_file(plan, "/etc/hosts",
                       "127.0.1.1 " HELD_HOSTNAME "\n127.0.1.1 " VARIED_HOSTNAME "\n", true);
    plan_override_file(plan, "/etc/hostname",
                       level == LEVEL_HELD ? HELD_HOSTNAME "\n" : VARIED_HOSTNAME "\n", false);
    return g_strdup(plan->sandbox.hostname);
}

static char *observe_value()
{
    struct utsname system_info;
    uname(&system_info);
    return g_strdup(system_info.nodename);
}

const Input input_hostname = {
    .name = "hostname",
    .alias = "domain_host",
    .description = "The name of the machine",
    .fix = "Leave the machine's name out of the output.",
    .requirements = REQUIRES_MOUNTS,
    .host_files =
        (const char *const[]){"/etc/hostname", "/etc/hosts", "/proc/sys/kernel/hostname", nullptr},
    .max_level = 1,
    .round_levels = {1, 1},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "wombat|WOMBAT"},
};
