#include "input/probe.h"
#include "util/file.h"

#include <fcntl.h>

constexpr InputLevel NEXT_YEAR = 1;
constexpr InputLevel GAINING = 2;
constexpr InputLevel NEXT_YEAR_OFFLINE = 4;
constexpr InputLevel NEXT_MONTH = 5;

constexpr int64_t SECONDS_PER_DAY = 24 * 60 * 60;

/* Each is later than the protocol's epoch and than every source mtime, since tools clamp only later
 * times. */
static const int64_t protocol_start_times[LEVEL_COUNT] = {
    [LEVEL_HELD] = 1741064767,          /* 2025-03-04T05:06:07Z */
    [NEXT_YEAR] = 1771451038,           /* 2026-02-18T21:43:58Z */
    [GAINING] = 1763908171,             /* 2025-11-23T14:29:31Z */
    [CLOCK_SECONDS_LATER] = 1741064771, /* 2025-03-04T05:06:11Z */
    [NEXT_YEAR_OFFLINE] = 1771451038,
    [NEXT_MONTH] = 1744114090, /* 2025-04-08T12:08:10Z */
};

/* Relative to the real time. Each also changes the weekday, hour, minute and second. */
static const int64_t start_offsets[LEVEL_COUNT] = {
    [NEXT_YEAR] = 401 * SECONDS_PER_DAY + 26'243,
    [GAINING] = 9 * SECONDS_PER_DAY + 13'273,
    [CLOCK_SECONDS_LATER] = 127,
    [NEXT_YEAR_OFFLINE] = 401 * SECONDS_PER_DAY + 26'243,
    [NEXT_MONTH] = 32 * SECONDS_PER_DAY + 19'391,
};

int64_t clock_get_start_time(const HostCapabilities *host, InputLevel level)
{
    return host->options.start_time ? host->options.start_time + start_offsets[level]
                                    : protocol_start_times[level];
}

/* The gaining clock detects a build that records its duration, even if that is under 1 s. */
static ClockMode choose_clock_mode(const HostCapabilities *host, InputLevel level, Pinning pinning)
{
    if (level == GAINING)
        return CLOCK_MODE_GAINING;
    if (!host->options.start_time || pinning == PINNING_FULL)
        return CLOCK_MODE_FROZEN;
    return pinning == PINNING_ORDERED ? CLOCK_MODE_STEPPED : CLOCK_MODE_RUNNING;
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    plan->controls.start_time = clock_get_start_time(host, level);
    plan->controls.clock_mode = choose_clock_mode(host, level, plan->pinning);
    plan->controls.exempts_connections = level == NEXT_YEAR_OFFLINE;
    const bool is_running = plan->controls.clock_mode == CLOCK_MODE_RUNNING || level == GAINING;
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(plan->controls.start_time);
    g_autofree char *text = g_date_time_format(start, "%FT%TZ");
    return g_strconcat(
        is_running ? "running from " : "", text,
        plan->controls.exempts_connections ? ", but real where certificates are checked" : "",
        nullptr);
}

char *clock_format_date_sentinels(int64_t time)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
    return g_date_time_format(date, "%F|%Y%m%d|%Y/%m/%d|%b %_d %Y|%-d %B %Y|%d %b %Y|%B %-d, %Y");
}

static char *format_sentinel_values(const HostCapabilities *host, InputLevel level)
{
    const int64_t start = clock_get_start_time(host, level);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(start);
    g_autofree char *exact_times = g_date_time_format(time, "%s|%T");
    if (level == CLOCK_SECONDS_LATER)
        return g_steal_pointer(&exact_times);
    /* The leading digits of the Unix time do not change while the clock runs. */
    g_autofree char *dates = clock_format_date_sentinels(start);
    return g_strdup_printf("%s|%s|%.8s", dates, exact_times, exact_times);
}

/* Reports offsets from the held start time in units of PROBE_TIMEOUT, so that the probe's duration
 * cannot affect them. */
static char *observe_value()
{
    g_auto(Fd) fd = open("new", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    struct stat status = {};
    if (fd >= 0)
        fstat(fd, &status);
    unlink("new");
    const char *text = g_getenv(PROBE_START_VARIABLE);
    const int64_t start = text ? g_ascii_strtoll(text, nullptr, 10) : 0;
    return g_strdup_printf("%" G_GINT64_FORMAT "\n%" G_GINT64_FORMAT,
                           (g_get_real_time() / G_USEC_PER_SEC - start) / PROBE_TIMEOUT,
                           (status.st_mtime - start) / PROBE_TIMEOUT);
}

const Input input_clock = {
    .name = "clock",
    .alias = "time",
    .description = "The wall clock, also as the mtime of files that the build writes",
    .fix = "Take the time from SOURCE_DATE_EPOCH, or leave it out. For archives, use gzip -n, ar D "
           "and tar --mtime.",
    .requirements = REQUIRES_TRACER,
    .max_level = NEXT_MONTH,
    .round_levels = {NEXT_YEAR, GAINING},
    .fallbacks = {[NEXT_YEAR] = {NEXT_YEAR_OFFLINE,
                                 "another year in a program that verifies signatures, or while one "
                                 "has a network connection open"},
                  [NEXT_YEAR_OFFLINE] = {NEXT_MONTH, "another year"},
                  [NEXT_MONTH] = {CLOCK_SECONDS_LATER, "another month or year"},
                  [GAINING] = {CLOCK_SECONDS_LATER, "a clock that is days ahead and runs fast"}},
    .unrepeatable_level = GAINING,
    .is_volatile = true,
    .is_pinnable = true,
    .is_drifting = true,
    .advances_on_sleep = true,
    .expires_certificates = true,
    .is_overridden_by_epoch = true,
    .extra_weight = 2,
    .apply = apply_level,
    .observe = observe_value,
    .format_sentinel_values = format_sentinel_values,
    .hint = {.kinds = KIND_BIT(KIND_TIMESTAMP), .pattern = "\\b20\\d\\d\\b|\\d\\d:\\d\\d"},
};
