#include "exec/cpus.h"
#include "input/host_capabilities.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Returns /proc/stat with the lines of only the first `cpu_count` CPUs. */
static char *format_proc_stat(unsigned cpu_count)
{
    g_autofree char *contents = nullptr;
    g_file_get_contents("/proc/stat", &contents, nullptr, nullptr);
    g_auto(GStrv) lines = g_strsplit(contents ? contents : "", "\n", -1);
    GString *filtered = g_string_new(nullptr);
    for (size_t i = 0, cpu_line_count = 0; lines[i] && *lines[i]; i++) {
        const bool is_cpu = g_str_has_prefix(lines[i], "cpu") && g_ascii_isdigit(lines[i][3]);
        if (!is_cpu || cpu_line_count++ < cpu_count)
            g_string_append_printf(filtered, "%s\n", lines[i]);
    }
    return g_string_free(filtered, FALSE);
}

/* Appends `block`, with the core and thread counts of its package scaled to `cpu_count`. */
static void append_cpuinfo_block(GString *new_cpuinfo, const char *block, unsigned cpu_count)
{
    g_auto(GStrv) lines = g_strsplit(block, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *colon = strchr(*line, ':');
        if (colon &&
            (g_str_has_prefix(*line, "cpu cores") || g_str_has_prefix(*line, "siblings"))) {
            const uint64_t scaled_count =
                g_ascii_strtoull(colon + 1, nullptr, 10) * cpu_count / cpus_get_count();
            g_string_append_printf(new_cpuinfo, "%.*s: %" PRIu64 "\n", (int)(colon - *line), *line,
                                   MAX(scaled_count, 1));
        } else {
            g_string_append_printf(new_cpuinfo, "%s\n", *line);
        }
    }
    g_string_append_c(new_cpuinfo, '\n');
}

/* The affinity mask determines nproc. Other programs count the CPUs in these three files. */
static void overlay_online_cpus(BuildPlan *plan, const cpu_set_t *cpus)
{
    const unsigned cpu_count = (unsigned)CPU_COUNT(cpus);
    g_autofree char *cpuinfo = nullptr;
    g_file_get_contents("/proc/cpuinfo", &cpuinfo, nullptr, nullptr);
    g_auto(GStrv) blocks = g_strsplit(cpuinfo ? cpuinfo : "", "\n\n", -1);
    g_autoptr(GString) online = g_string_new(nullptr);
    g_autoptr(GString) new_cpuinfo = g_string_new(nullptr);
    for (size_t cpu = 0, block_index = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        g_string_append_printf(online, "%s%zu", online->len ? "," : "", cpu);
        if (blocks[block_index])
            append_cpuinfo_block(new_cpuinfo, blocks[block_index++], cpu_count);
    }
    plan_override_file(plan, "/sys/devices/system/cpu/online", g_string_append_c(online, '\n')->str,
                       false);
    plan_override_file(plan, "/proc/cpuinfo", new_cpuinfo->str, false);
    g_autofree char *proc_stat = format_proc_stat(cpu_count);
    plan_override_file(plan, "/proc/stat", proc_stat, false);
}

/* Adds one possible CPU, which nproc --all counts. The list must not shrink, since programs size
 * tables by it and index them by real CPU number. */
static void overlay_possible_cpus(BuildPlan *plan)
{
    g_autofree char *list = g_strdup_printf("0-%ld\n", sysconf(_SC_NPROCESSORS_CONF));
    plan_override_file(plan, "/sys/devices/system/cpu/possible", list, false);
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    const unsigned host_cpu_count = cpus_get_count();
    if (level == LEVEL_HELD)
        return text_format_count(host_cpu_count, "CPU");
    plan->controls.cpu_count = MAX(level == 1 ? host_cpu_count / 2 : host_cpu_count - 1, 1);
    /* Spread concurrent builds over different CPUs. */
    plan->controls.first_cpu = workspace_get_next_index(host->workspace) * plan->controls.cpu_count;
    const cpu_set_t cpus = cpus_select(plan->controls.first_cpu, plan->controls.cpu_count);
    overlay_online_cpus(plan, &cpus);
    overlay_possible_cpus(plan);
    return text_format_count(plan->controls.cpu_count, "CPU");
}

/* One of the two variations keeps more than one CPU, so that races can occur. */
static bool has_effect(const HostCapabilities *, InputLevel level)
{
    return level != 2 || cpus_get_count() != 2;
}

static char *observe_value()
{
    return g_strdup_printf("%u", cpus_get_count());
}

const Input input_cpu_count = {
    .name = "cpu-count",
    .alias = "num_cpus",
    .description = "The number of CPUs",
    .fix = "Do not record the number of jobs, and fix it for tools whose output depends on it.",
    .unsupported_reason = "only one CPU is available; use a machine with two or more",
    .host_files = (const char *const[]){"/proc/stat", "/sys/devices/system/cpu/online",
                                        "/sys/devices/system/cpu/possible", nullptr},
    .max_level = 2,
    .round_levels = {1, 2},
    .limits_parallelism = true,
    .has_effect = has_effect,
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "(?i)job|cpu|core|thread|-j\\d"},
    /* A race between two jobs can also change the text "2" to "1", but rarely a byte 2 to 1. */
    .signature = {.pattern_kind = KIND_UNKNOWN,
                  .a_pattern = "(|.{0,80}\\D)(0|(?!2\\b))<a>(|\\D.{0,80})",
                  .b_pattern = "\\g1\\g{2}<b>\\g3$"},
};
