#include "input/probe.h"

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        return g_strdup("this file system's sizes");
    StatOffsets *offsets = &plan->controls.stat_offsets;
    offsets->blocks = 24;
    offsets->block_size = 12 * 1024;
    offsets->directory_size = 12 * 1024;
    return g_strdup("12 KiB more for each file, directory and block");
}

static char *observe_value()
{
    struct stat file = {};
    struct stat directory = {};
    stat(PROBE_SOURCE_FILE, &file);
    stat(".", &directory);
    return g_strdup_printf("%jd\n%jd\n%jd", (intmax_t)file.st_blocks, (intmax_t)file.st_blksize,
                           (intmax_t)directory.st_size);
}

const Input input_filesystem = {
    .name = "filesystem",
    .description =
        "What the file system decides: its type and size, block counts, the block size, and "
        "the size and link count of directories",
    .fix = "Add up the lengths of files, not their blocks, and leave out the sizes of directories, "
           "as with find -type f -printf '%s\\n'.",
    .requirements = REQUIRES_TRACER,
    .max_level = 1,
    .round_levels = {1, LEVEL_HELD},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "(?i)size|block|total|\\b16384\\b"},
};
