#include "input/probe.h"

constexpr InputLevel NEXT_YEAR = 1;
constexpr InputLevel NOW = 2;

/* One is older and one newer than the epoch, since some tools clamp to it. */
static const int64_t protocol_mtimes[] = {
    BUILD_EPOCH,
    1739265464, /* 2025-02-11T09:17:44Z */
    1686847102, /* 2023-06-15T16:38:22Z */
};

/* Long enough that no time zone gives the checkout the date of the build. */
constexpr int64_t CHECKOUT_AGE = 5 * 24 * 60 * 60 + 11'357;
constexpr int64_t MAX_PAST_AGE = 400 * 24 * 60 * 60;

/* Returns the mtime of a checkout with a different date, for a build whose clock starts at
 * `clock_start`; or 0 if there is none. It is in the real past only if the clock may not be
 * varied. */
static int64_t choose_checkout_mtime(const HostOptions *options, int64_t clock_start)
{
    const int64_t min_past_mtime = MAX(options->min_mtime, options->start_time - MAX_PAST_AGE);
    if (clock_start - CHECKOUT_AGE > options->start_time)
        return clock_start - CHECKOUT_AGE;
    return options->keeps_clock && min_past_mtime + 2 * CHECKOUT_AGE < options->start_time
               ? min_past_mtime + CHECKOUT_AGE
               : 0;
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    const HostOptions *options = &host->options;
    CheckoutOptions *checkout = &plan->checkout;
    if (!options->start_time) {
        checkout->mtime = protocol_mtimes[level];
        checkout->keeps_mtime_order = level == 2;
    } else if (level == LEVEL_HELD) {
        checkout->mtime = options->root_mtime;
        checkout->max_kept_mtime = INT64_MAX;
        return g_strdup("as in the project");
    } else {
        const int64_t checkout_mtime =
            level == NEXT_YEAR ? choose_checkout_mtime(options, plan->controls.start_time) : 0;
        checkout->mtime = checkout_mtime ? checkout_mtime : options->start_time - 1;
        checkout->keeps_mtime_order = checkout_mtime != 0;
        checkout->max_kept_mtime = options->archive_mtime;
    }
    plan->controls.source_mtime = checkout->mtime;
    /* The index of a fresh checkout has the mtimes of its files. */
    if (options->has_repository && level != LEVEL_HELD)
        plan_add_setup_command(plan,
                               (const char *const[]){"git", "-c", "core.fsmonitor=", "-c",
                                                     "core.hooksPath=/dev/null", "update-index",
                                                     "-q", "--refresh", nullptr});
    g_autoptr(GDateTime) timestamp = g_date_time_new_from_unix_utc(checkout->mtime);
    return g_date_time_format(timestamp, checkout->keeps_mtime_order
                                             ? "up to %FT%TZ, in order of age and name"
                                             : "%FT%TZ");
}

static const char *explain_fallback(const HostCapabilities *host,
                                    const InputLevel levels[INPUT_COUNT])
{
    const int64_t clock_start = clock_get_start_time(host, MAX(levels[INPUT_CLOCK], LEVEL_HELD));
    return host->options.start_time && !choose_checkout_mtime(&host->options, clock_start)
               ? "It would lie ahead of the build's clock, or before the commit or the epoch"
               : nullptr;
}

/* A checkout at level NOW has the date of the held clock, and therefore no sentinel value. */
static char *format_sentinel_values(const HostCapabilities *host, InputLevel level)
{
    const HostOptions *options = &host->options;
    if (level > (options->start_time ? NEXT_YEAR : 2))
        return nullptr;
    const int64_t mtime =
        options->start_time
            ? choose_checkout_mtime(options, clock_get_start_time(host, !options->keeps_clock))
            : protocol_mtimes[level];
    g_autofree char *dates = clock_format_date_sentinels(mtime);
    return mtime ? g_strdup_printf("%s|%" G_GINT64_FORMAT, dates, mtime / 100) : nullptr;
}

static char *observe_value()
{
    struct stat status = {};
    stat(PROBE_SOURCE_FILE, &status);
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)status.st_mtime);
}

const Input input_source_mtime = {
    .name = "source-mtime",
    .description = "The mtimes of the sources, which a checkout sets to its own time",
    .fix = "Do not record the times of source files: use gzip -n and tar --mtime, and avoid "
           "__TIMESTAMP__.",
    .max_level = 2,
    .round_levels = {NEXT_YEAR, NOW},
    .fallbacks = {[NEXT_YEAR] = {NOW, "a checkout of another date"}},
    .explain_fallback = explain_fallback,
    .prerequisite = {NEXT_YEAR, INPUT_CLOCK},
    .is_overridden_by_epoch = true,
    .apply = apply_level,
    .observe = observe_value,
    .format_sentinel_values = format_sentinel_values,
    .hint = {.kinds = KIND_BIT(KIND_TIMESTAMP), .pattern = "\\b20\\d\\d\\b"},
};
