#include "input/host_capabilities.h"

#include <endian.h>
#include <time.h>

#define LOCAL_TIME_FILE "/etc/localtime"

/* One zone is west and one east of UTC, since the epoch is midnight UTC. At any time, at least one
 * has a different date than UTC. `rule` is used if tzdata is missing. */
static const struct {
    const char *name;
    const char *rule;
    int32_t offset; /* seconds east of UTC */
} zones[] = {{"UTC", "UTC", 0},
             {"Etc/GMT+12", "<-12>12", -12 * 3600},
             {"Pacific/Chatham", "<+1345>-13:45", 13 * 3600 + 45 * 60}};

/* Writes a TZif file of version 1 with one local time type (RFC 8536). */
static void replace_local_time(BuildPlan *plan, int32_t offset)
{
    const struct [[gnu::packed]] {
        char magic[20];
        uint32_t counts[6];
        uint32_t offset;
        uint8_t is_dst, name_index;
        char name[4];
    } file = {"TZif", {[4] = htobe32(1), htobe32(4)}, htobe32((uint32_t)offset), 0, 0, "LMT"};
    plan_replace_file(plan, LOCAL_TIME_FILE, &file, sizeof file);
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    g_autofree char *file = g_build_filename("/usr/share/zoneinfo", zones[level].name, nullptr);
    const bool has_file = g_file_test(file, G_FILE_TEST_EXISTS);
    const char *zone = has_file ? zones[level].name : zones[level].rule;
    plan_set_variable(plan, "TZ", zone);
    /* A program without TZ uses the host's zone, which defaults to UTC. */
    g_autofree char *line = g_strconcat(zones[level].name, "\n", nullptr);
    plan_override_file(plan, "/etc/timezone", line, false);
    if (level == LEVEL_HELD && !g_file_test(LOCAL_TIME_FILE, G_FILE_TEST_EXISTS))
        return g_strconcat("TZ=", zone, nullptr);
    if (has_file)
        plan_replace_link(plan, LOCAL_TIME_FILE, file);
    else
        replace_local_time(plan, zones[level].offset);
    return g_strconcat("TZ=", zone, nullptr);
}

static char *observe_value()
{
    const time_t epoch = BUILD_EPOCH;
    struct tm local = {};
    localtime_r(&epoch, &local);
    return g_strdup_printf("%ld", local.tm_gmtoff);
}

const Input input_timezone = {
    .name = "timezone",
    .description = "The time zone, in TZ and in " LOCAL_TIME_FILE,
    .fix = "Format times in UTC: date -u, gmtime, or TZ=UTC for that step.",
    .host_files = (const char *const[]){LOCAL_TIME_FILE, "/etc/timezone", nullptr},
    .max_level = 2,
    .round_levels = {1, 2},
    .fallbacks = {[1] = {2, "a time zone west of UTC"}, [2] = {1, "a time zone east of UTC"}},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "GMT+12|-12:00|2024-12-31|Dec 31 12:00", [2] = "Chatham|+13:45"},
    .hint = {.kinds = KIND_BIT(KIND_TIMESTAMP), .pattern = "20\\d\\d|\\d\\d:\\d\\d|UTC"},
};
