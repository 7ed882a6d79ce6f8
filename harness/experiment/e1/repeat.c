#include "experiment/e1/repeat.h"

constexpr double RECHECK_CPU_SECONDS = 30;

/* CPU time does not depend on the machine's load, but it does not limit a build that waits. */
constexpr double WALL_SECONDS_PER_CPU_SECOND = 10;

RepeatPolicy repeat_get_initial_policy(const Session *session)
{
    return (RepeatPolicy){.required_builds = 1 + (unsigned)session->request->repeat,
                          .cpu_seconds =
                              session->request->repeats_by_cost ? DEFAULT_REPEAT_CPU_SECONDS : 0};
}

RepeatPolicy repeat_get_recheck_policy(const Session *session)
{
    return (RepeatPolicy){.required_builds = 1 + (unsigned)session->request->repeat,
                          .cpu_seconds = RECHECK_CPU_SECONDS};
}

void repeat_count_build(const RepeatPolicy *policy, RepeatUsage *usage, const BuildResult *result)
{
    usage->last_cpu_seconds = result->cpu_seconds;
    usage->last_wall_seconds = result->seconds;
    if (++usage->build_count <= policy->required_builds)
        return;
    usage->cpu_seconds += result->cpu_seconds;
    usage->wall_seconds += result->seconds;
}

bool repeat_allows_build(const RepeatPolicy *policy, const RepeatUsage *usage)
{
    return usage->build_count < policy->required_builds ||
           (usage->build_count < MAX_PAIR_BUILDS &&
            usage->cpu_seconds + usage->last_cpu_seconds < policy->cpu_seconds &&
            usage->wall_seconds + usage->last_wall_seconds <
                WALL_SECONDS_PER_CPU_SECOND * policy->cpu_seconds);
}
