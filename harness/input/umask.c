#include "input/probe.h"

/* Added to a level, it varies the process umask but not the modes of the checkout. */
constexpr InputLevel PROCESS_ONLY = 2;

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    static const mode_t masks[] = {022, 002, 077, 002, 077};
    plan->umask = masks[level];
    plan->checkout.umask = masks[level > PROCESS_ONLY ? LEVEL_HELD : level];
    return g_strdup_printf("%03o", masks[level]);
}

static char *observe_value()
{
    struct stat status = {};
    stat(PROBE_SOURCE_FILE, &status);
    return g_strdup_printf("%o\n%o", umask(0), status.st_mode);
}

const Input input_umask = {
    .name = "umask",
    .description = "The umask, and the modes that it gives a checkout",
    .fix = "Set modes explicitly: install -m, chmod, or tar --mode=a=rX,u+w.",
    .max_level = 2 + PROCESS_ONLY,
    .round_levels = {1, 2},
    .fallbacks = {[2] = {1, "a umask that keeps other users from reading"}},
    .partial = {.levels = {[1] = 1 + PROCESS_ONLY, [2] = 2 + PROCESS_ONLY},
                .if_absent = {"The modes of the checkout leak, not the umask of the build.",
                              "Do not copy the modes of sources: use install -m, chmod, or tar "
                              "--mode=a=rX,u+w."},
                .if_partial =
                    {.detail = "Both the modes of the checkout and the umask of the build leak."},
                .if_complete = {"The umask of the build leaks, not the modes of the checkout.",
                                "Set umask 022 in the build, or set modes explicitly with install "
                                "-m or tar --mode=a=rX,u+w."}},
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "rw-"},
    .signature = {.kinds = KIND_BIT(KIND_MODE)},
};
