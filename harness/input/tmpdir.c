#include "input/host_capabilities.h"

constexpr InputLevel UNSET = 2;

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    /* Without a sandbox, an unset TMPDIR would select the host's /tmp. */
    if (level == UNSET && plan->sandbox.isolation != ISOLATION_NONE) {
        plan_unset_variable(plan, "TMPDIR");
        return g_strdup("TMPDIR unset");
    }
    const char *name = level == LEVEL_HELD ? "tmp" : "kookaburra-tmp";
    if (level != LEVEL_HELD)
        sources_add_directory(plan->scratch_sources, name);
    g_autofree char *path = g_build_filename(plan->scratch_directory, name, nullptr);
    plan_set_variable(plan, "TMPDIR", path);
    return g_strconcat("TMPDIR=", path, nullptr);
}

static char *observe_value()
{
    return g_strdup(g_get_tmp_dir());
}

const Input input_tmpdir = {
    .name = "tmpdir",
    .description = "The directory for temporary files: TMPDIR, set and unset",
    .fix = "Read TMPDIR when the program runs, not when it is built, and keep the paths of "
           "temporary files out of the output.",
    .max_level = 2,
    .round_levels = {1, UNSET},
    .fallbacks = {[UNSET] = {1, "an unset TMPDIR"}},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "kookaburra|KOOKABURRA"},
    .hint = {.pattern = "/tmp\\b"},
};
