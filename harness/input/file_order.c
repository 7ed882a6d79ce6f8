#include "input/host_capabilities.h"

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    static const FileOrder orders[] = {ORDER_ASCENDING, ORDER_DESCENDING, ORDER_SHUFFLED};
    static const char *const names[] = {"ascending", "descending", "shuffled"};
    plan->controls.file_order = orders[level];
    return g_strdup(names[level]);
}

static char *observe_value()
{
    g_autoptr(GDir) directory = g_dir_open(".", 0, nullptr);
    GString *names = g_string_new(nullptr);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        g_string_append(names, name);
    return g_string_free(names, FALSE);
}

const Input input_file_order = {
    .name = "file-order",
    .alias = "fileordering",
    .description = "The order in which a directory lists its entries",
    .fix = "Sort each listing: $(sort $(wildcard ...)), find | LC_ALL=C sort, tar --sort=name.",
    .requirements = REQUIRES_TRACER,
    .unsupported_reason = "ordering entries needs pidfd_getfd, which is refused here",
    .max_level = 2,
    .round_levels = {1, 2},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.kinds = KIND_BIT(KIND_ORDER) | KIND_BIT(KIND_CODE)},
};
