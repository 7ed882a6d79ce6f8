#include "input/host_capabilities.h"

constexpr InputLevel NON_ASCII = 2;

char *build_path_get_directory(const HostCapabilities *host, const char *base, InputLevel level)
{
    /* The length, the depth and the last component all change. */
    static const char *const names[] = {"project", "deeper/quokka-build", "deeper/quokka-bâti"};
    GString *path = g_string_new(base);
    for (unsigned i = 0; i < host->options.parent_count; i++)
        g_string_append(path, "/parent");
    g_string_append_printf(path, "/%s", names[level]);
    return g_string_free(path, FALSE);
}

/* The plan is created with this path, since the other inputs depend on it. */
static char *apply_level(const HostCapabilities *, InputLevel, BuildPlan *plan)
{
    return g_strdup(plan->directory);
}

static bool has_effect(const HostCapabilities *host, InputLevel level)
{
    return level != NON_ASCII || !host->options.needs_ascii_path;
}

static const char *explain_fallback(const HostCapabilities *host, const InputLevel[INPUT_COUNT])
{
    return has_effect(host, NON_ASCII) ? nullptr : "dpkg-buildflags does not remap such a path";
}

static char *observe_value()
{
    return g_get_current_dir();
}

const Input input_build_path = {
    .name = "build-path",
    .description = "The absolute path of the directory in which the build runs",
    .fix = "Name sources by relative paths, and map the directory away, as with "
           "-ffile-prefix-map=$PWD=., --remap-path-prefix, -trimpath or BUILD_PATH_PREFIX_MAP.",
    .max_level = 2,
    /* The first round has a UTF-8 locale. */
    .round_levels = {NON_ASCII, 1},
    .fallbacks = {[NON_ASCII] = {1, "a path with a non-ASCII character"}},
    .partial = {.levels = {[NON_ASCII] = 1},
                .if_absent = {"Only a path with a non-ASCII character changes the output.",
                              "Decode a URL or an escaped path before making it relative, and "
                              "handle paths as UTF-8."}},
    .has_effect = has_effect,
    .explain_fallback = explain_fallback,
    .extra_weight = 2,
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "quokka|QUOKKA", [NON_ASCII] = "quokka|QUOKKA"},
    .hint = {.kinds = KIND_BIT(KIND_PATH)},
};
