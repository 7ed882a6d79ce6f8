/* Counts the builds for and against a cause, and tests whether chance could have produced them. */
#pragma once

#include "search/state.h"

typedef struct {
    unsigned min_builds; /* on each side */
    double min_odds;     /* against chance: 1 over the p-value */
} SignificanceThreshold;

typedef struct {
    unsigned held;   /* builds without the variation */
    unsigned hits;   /* builds with it that have the change */
    unsigned misses; /* builds with it that do not */
    /* A held build has the change, or a build with a repeatable variation lacks it. */
    bool is_contradicted;
    const BuildRun *counterexample; /* such a held build; else nullptr */
} ContingencyTable;

/* For a cause whose value is not in the bytes. */
SignificanceThreshold significance_get_threshold(const CauseSearch *search, const Cause *cause);

/* Counts the builds made so far. `delta` is the cause's change. */
ContingencyTable significance_count_builds(const CauseSearch *search, const Cause *cause,
                                           const FeatureDelta *delta,
                                           SignificanceThreshold threshold);

bool significance_is_met(ContingencyTable table, SignificanceThreshold threshold);

/* The table after the fewest further builds that would meet the threshold if they all agreed. Where
 * they are unlikely to, it has two more on each side. */
ContingencyTable significance_find_goal(ContingencyTable table, SignificanceThreshold threshold);
