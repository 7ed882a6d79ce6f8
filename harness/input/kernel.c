#include "input/host_capabilities.h"

#include <sys/personality.h>
#include <sys/utsname.h>

static char *observe_value()
{
    struct utsname system_info;
    uname(&system_info);
    return g_strdup(system_info.release);
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        return observe_value();
    /* Without the tracer, only the UNAME26 personality can change the release. */
    plan->controls.fakes_kernel_release = host->can_trace;
    plan->controls.personality |= host->can_trace ? 0 : UNAME26;
    plan_override_file(plan, "/proc/version",
                       "Linux version " OLD_KERNEL_RELEASE " " OLD_KERNEL_VERSION "\n", false);
    plan_override_file(plan, "/proc/sys/kernel/version", OLD_KERNEL_VERSION "\n", false);
    plan_override_file(plan, "/proc/sys/kernel/osrelease", OLD_KERNEL_RELEASE "\n", false);
    return g_strdup(host->can_trace ? OLD_KERNEL_RELEASE : "reported as 2.6");
}

const Input input_kernel = {
    .name = "kernel",
    .description = "The kernel's version",
    .fix = "Record the system's name alone, without its release or version.",
    .unsupported_reason =
        "personality() is refused; give the container --security-opt seccomp=unconfined",
    .host_files = (const char *const[]){"/proc/version", "/proc/sys/kernel/version",
                                        "/proc/sys/kernel/osrelease", nullptr},
    .max_level = 1,
    .round_levels = {1, 1},
    .apply = apply_level,
    .observe = observe_value,
    /* With UNAME26, Linux X.Y reports 2.6.(60+Y). Without "Linux", that could be the version of any
     * software. */
    .sentinel_values = {[1] = OLD_KERNEL_RELEASE
                        "|dingo-build|Linux 2.6.6|Linux-2.6.6|Linux 2.6.7|Linux-2.6.7"},
    .signature = {.pattern_kind = KIND_UNKNOWN,
                  .a_pattern = "(|.{0,80}\\D)<a>\\.\\d+\\.\\d.*",
                  .b_pattern = "\\g{1}2\\.6\\.[6-9]\\d"},
    .hint = {.pattern = "2\\.6\\.\\d|3\\.10\\b"},
};
