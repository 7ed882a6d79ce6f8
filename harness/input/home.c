#include "input/host_capabilities.h"

#include <stdlib.h>

constexpr InputLevel OTHER_PATH = 1;
constexpr InputLevel WITH_FILES = 2;

/* Links `home`/`name` to `name` in the caller's home. Returns the target; the caller frees it. */
static char *add_link(BuildPlan *plan, const char *home, const char *name)
{
    g_autofree char *link = g_build_filename(home, name, nullptr);
    char *target = g_build_filename(g_get_home_dir(), name, nullptr);
    sources_add_link(plan->scratch_sources, link, target);
    return target;
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    const char *name = level == LEVEL_HELD ? "home" : "echidna-home";
    if (level != LEVEL_HELD)
        sources_add_directory(plan->scratch_sources, name);
    for (guint i = 0; i < host->home_links->len; i++) {
        g_autofree char *target = add_link(plan, name, host->home_links->pdata[i]);
        g_autofree char *resolved = realpath(target, nullptr);
        if (resolved)
            g_ptr_array_add(plan->sandbox.layered, g_strdup(resolved));
    }
    const guint file_count = level == WITH_FILES ? host->home_files->len : 0;
    for (guint i = 0; i < file_count; i++)
        g_free(add_link(plan, name, host->home_files->pdata[i]));
    g_autofree char *home = g_build_filename(plan->scratch_directory, name, nullptr);
    plan_set_variable(plan, "HOME", home);
    return g_strconcat(home, file_count > 0 ? ", with your home's files" : "", nullptr);
}

static char *observe_value()
{
    return g_strdup(g_get_home_dir());
}

const Input input_home = {
    .name = "home",
    .description = "The path of the home directory, and the files directly in it",
    .fix = "Do not expand HOME or ~ while building, and map away dependencies that are kept there.",
    .max_level = 2,
    .round_levels = {OTHER_PATH, WITH_FILES},
    .fallbacks = {[WITH_FILES] = {OTHER_PATH, "the files in your home directory"}},
    .partial =
        {.levels = {[WITH_FILES] = OTHER_PATH},
         .if_absent = {"A file directly in your home directory changes the output.",
                       "Do not read personal settings while building; keep them in the project."}},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[OTHER_PATH] = "echidna|ECHIDNA", [WITH_FILES] = "echidna|ECHIDNA"},
};
