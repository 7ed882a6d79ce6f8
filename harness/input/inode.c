#include "input/probe.h"
#include "util/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    /* The first mask reverses the order of the numbers, and the second shuffles it. */
    static const uint64_t masks[] = {0, 0x3fffffff, 0x2d5a96b5};
    plan->controls.renumbers_inodes = plan->pinning != PINNING_NONE || host->options.keeps_inodes;
    plan->controls.stat_offsets.inode_mask = masks[level];
    plan->controls.stat_offsets.device = makedev(7 * (unsigned)level, 0);
    return g_strdup(level == LEVEL_HELD ? "one numbering" : "another, on another device");
}

/* Real inode numbers change in every build, so this reports whether stat() agrees with
 * /proc/self/fdinfo. */
static char *observe_value()
{
    g_auto(Fd) fd = open(PROBE_SOURCE_FILE, O_RDONLY | O_CLOEXEC);
    struct stat status = {};
    stat(PROBE_SOURCE_FILE, &status);
    g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", fd);
    g_autofree char *fdinfo = nullptr;
    g_file_get_contents(path, &fdinfo, nullptr, nullptr);
    g_autofree char *line = g_strdup_printf("ino:\t%ju\n", (uintmax_t)status.st_ino);
    return g_strdup_printf("%ju\n%d", (uintmax_t)status.st_dev, fdinfo && strstr(fdinfo, line));
}

const Input input_inode = {
    .name = "inode",
    .description = "The inode and device numbers of files",
    .fix = "Have archivers renumber files, as with cpio --reproducible, and do not sort by inode.",
    .requirements = REQUIRES_TRACER,
    .max_level = 2,
    .round_levels = {1, 2},
    .is_pinnable = true,
    .is_drifting = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "(?i)ino|dev"},
};
