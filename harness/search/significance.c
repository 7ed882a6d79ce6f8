#include "search/significance.h"

#include "search/mediators.h"

constexpr unsigned MIN_SIDE_BUILDS = 4;
/* For a cause that had no rival candidate; five builds on each side reach it. A search may test a
 * cause in each round, so this is twice the odds of the 1% bound on wrong causes. */
constexpr int MIN_ODDS = 200;
/* For a variation that changes the output only some of the time. */
constexpr int MIN_ODDS_WITH_MISSES = 500;
/* Noise has many features, each of which may follow an input by chance. */
constexpr int NOISE_ODDS_FACTOR = 4;

typedef enum {
    SCOPE_REPLICAS,   /* the cause's own two assignments, with any values of the mediators */
    SCOPE_SAME_LEVEL, /* every build that no overlapping cause changes */
    SCOPE_ALL_LEVELS, /* also those with another variation of the input */
} CountingScope;

/* Sets the inputs in which a counted build must equal the cause's held assignment. */
static void list_fixed_inputs(const CauseSearch *search, const Cause *cause, CountingScope scope,
                              bool is_fixed[INPUT_COUNT])
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        is_fixed[id] = inputs[id]->denoising_level ||
                       (scope == SCOPE_REPLICAS && !mediators_is_randomized(search, id));
    for (guint i = 0; i < search_count_causes(search); i++) {
        const Cause *other = search_get_cause(search, i);
        is_fixed[other->input] |= search_causes_overlap(search, cause, other);
    }
    is_fixed[cause->input] = false;
}

static ContingencyTable count_in_scope(const CauseSearch *search, const Cause *cause,
                                       const FeatureDelta *delta, CountingScope scope)
{
    bool is_fixed[INPUT_COUNT];
    list_fixed_inputs(search, cause, scope, is_fixed);
    ContingencyTable table = {};
    for (guint i = 0; i < search->oracle.runs->len; i++) {
        const BuildRun *run = search->oracle.runs->pdata[i];
        const InputLevel level = run->assignment.levels[cause->input];
        const bool is_held = level == cause->held.levels[cause->input];
        const bool is_varied = level == cause->varied.levels[cause->input];
        bool is_counted = !run->result.failure && run->assignment.pinning == cause->held.pinning &&
                          (is_held || is_varied || scope == SCOPE_ALL_LEVELS);
        for (InputId id = 0; id < INPUT_COUNT; id++)
            is_counted &= !is_fixed[id] || run->assignment.levels[id] == cause->held.levels[id];
        if (!is_counted)
            continue;
        const bool has_change = noise_filter_matches(search->filter, delta, run);
        table.counterexample = is_held && has_change ? run : table.counterexample;
        table.held += is_held;
        table.hits += !is_held && has_change;
        table.misses += !is_held && !has_change;
        table.is_contradicted |=
            is_held ? has_change
                    : is_varied && !has_change && assignment_is_repeatable(&cause->varied);
    }
    return table;
}

/* Fisher's exact test: the odds against all hits falling on the varied side by chance. */
bool significance_is_met(ContingencyTable table, SignificanceThreshold threshold)
{
    double odds = 1;
    for (unsigned i = 0; i < table.hits; i++)
        odds *=
            (double)(table.held + table.hits + table.misses - i) / (table.hits + table.misses - i);
    const double min_odds =
        table.misses ? MAX(2 * threshold.min_odds, MIN_ODDS_WITH_MISSES) : threshold.min_odds;
    return !table.is_contradicted && table.held >= threshold.min_builds &&
           table.hits >= threshold.min_builds && odds + 0.5 >= min_odds;
}

/* It uses the widest scope that meets the threshold, or else that is consistent. */
ContingencyTable significance_count_builds(const CauseSearch *search, const Cause *cause,
                                           const FeatureDelta *delta,
                                           SignificanceThreshold threshold)
{
    const ContingencyTable all = count_in_scope(search, cause, delta, SCOPE_ALL_LEVELS);
    if (significance_is_met(all, threshold) || (!all.is_contradicted && all.misses == 0))
        return all;
    const ContingencyTable same = count_in_scope(search, cause, delta, SCOPE_SAME_LEVEL);
    return same.is_contradicted ? count_in_scope(search, cause, delta, SCOPE_REPLICAS) : same;
}

ContingencyTable significance_find_goal(ContingencyTable table, SignificanceThreshold threshold)
{
    if (table.is_contradicted || (table.misses > 0 && table.hits >= threshold.min_builds))
        return (ContingencyTable){.held = table.held + 2, .hits = table.hits + 2};
    while (!significance_is_met(table, threshold))
        (*(table.held <= table.hits ? &table.held : &table.hits))++;
    return table;
}

/* A bisection names some candidate whatever its builds give, so the odds grow with the weight of
 * the other candidates (a weighted Bonferroni correction). */
SignificanceThreshold significance_get_threshold(const CauseSearch *search, const Cause *cause)
{
    const bool is_noisy = search->result.noise.a != nullptr;
    return (SignificanceThreshold){MIN_SIDE_BUILDS + is_noisy,
                                   MIN_ODDS * cause->inverse_prior *
                                       (is_noisy ? NOISE_ODDS_FACTOR : 1)};
}
