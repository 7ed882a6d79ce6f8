/* How often the second build of a pair is repeated while it equals the first. */
#pragma once

#include "experiment/row.h"

/* The maximum build count of a cell, unless --repeat requires more. Two equally likely outputs go
 * undetected in 20 builds with a probability of 2^-19. */
constexpr unsigned MAX_PAIR_BUILDS = 20;

/* The compiler's CPU time that the default repeats may add to one cell. The harness's own is not
 * counted, so that it cannot reduce their number. */
constexpr double DEFAULT_REPEAT_CPU_SECONDS = 0.3;

typedef struct {
    unsigned required_builds; /* run regardless of cost, BUILD_GAP_US apart */
    double cpu_seconds;       /* the budget for further builds; 0 allows none */
} RepeatPolicy;

/* How much of its policy's budget a cell has used. Must be zero-initialized. */
typedef struct {
    unsigned build_count;
    double last_cpu_seconds;
    double last_wall_seconds;
    double cpu_seconds; /* of the builds beyond the required ones */
    double wall_seconds;
} RepeatUsage;

/* The policy for the first measurement of a cell. */
RepeatPolicy repeat_get_initial_policy(const Session *session);

/* The policy for an identical cell of a row that is known to be nondeterministic. */
RepeatPolicy repeat_get_recheck_policy(const Session *session);

void repeat_count_build(const RepeatPolicy *policy, RepeatUsage *usage, const BuildResult *result);

/* Whether one more build that costs as much as the last fits the policy. */
bool repeat_allows_build(const RepeatPolicy *policy, const RepeatUsage *usage);
