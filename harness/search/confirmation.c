#include "search/confirmation.h"

#include "search/mediators.h"
#include "search/requests.h"
#include "search/significance.h"

constexpr unsigned MAX_SIDE_BUILDS = 40; /* beyond those of the bisection */

/* Appends requests for `count` new builds of `side`. `used_count` counts the randomizations of that
 * side, up to MAX_SIDE_BUILDS. */
static void request_side_builds(const CauseSearch *search, GArray *requests,
                                const InputAssignment *side, unsigned *used_count, unsigned count)
{
    for (; count > 0 && *used_count < MAX_SIDE_BUILDS; (*used_count)++) {
        BuildRequest request = {mediators_randomize(search, *side, *used_count), 0};
        /* Without a seeded mediator, the same assignments recur. */
        request.build_count = assignment_equal(&request.assignment, side);
        for (unsigned index = 0; index <= *used_count; index++) {
            const InputAssignment earlier = mediators_randomize(search, *side, index);
            request.build_count += assignment_equal(&earlier, &request.assignment);
        }
        if (search_count_successes(search, &request.assignment) >= request.build_count)
            continue;
        g_array_append_vals(requests, &request, 1);
        count--;
    }
}

/* Makes a target of a build that showed the difference without the input, unless it is one. */
static StepStatus add_counterexample(CauseSearch *search, const BuildRun *run)
{
    GArray *targets = search->result.targets;
    if (!run)
        return STEP_DONE;
    for (guint i = 0; i < targets->len; i++)
        if (assignment_equal(&g_array_index(targets, InputAssignment, i), &run->assignment))
            return STEP_DONE;
    g_array_append_vals(targets, &run->assignment, 1);
    return STEP_RESTART;
}

static void find_value_in_bytes(const CauseSearch *search, Cause *cause)
{
    g_auto(FeatureDelta) delta = search_compare_words(search, &cause->held, &cause->varied);
    cause->has_value_in_bytes = feature_delta_has_sentinel(&delta, cause->input);
}

static StepStatus confirm_cause(CauseSearch *search, Cause *cause)
{
    const SignificanceThreshold threshold = cause->has_value_in_bytes
                                                ? (SignificanceThreshold){}
                                                : significance_get_threshold(search, cause);
    unsigned used_counts[2] = {};
    for (;;) {
        g_auto(FeatureDelta) delta = search_compare(search, &cause->held, &cause->varied);
        const ContingencyTable table = significance_count_builds(search, cause, &delta, threshold);
        cause->held_builds = table.held;
        cause->varied_builds = table.hits;
        cause->is_confirmed = cause->has_value_in_bytes || significance_is_met(table, threshold);
        if (cause->is_confirmed || feature_delta_is_empty(&delta))
            return STEP_DONE;
        /* What fails under other seeds may be a race, which only equal assignments can show. */
        const BuildRequest repeats[] = {{cause->held, threshold.min_builds},
                                        {cause->varied, threshold.min_builds}};
        if (table.is_contradicted)
            TRY(requests_ensure(search, repeats, G_N_ELEMENTS(repeats)));
        TRY(add_counterexample(search, table.counterexample));
        const ContingencyTable goal = significance_find_goal(table, threshold);
        /* Any build may refute the cause, so with no slots to fill they are made one by one. */
        const unsigned max_batch = search->options.fills_idle_slots ? MAX_SIDE_BUILDS : 1;
        g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(BuildRequest));
        request_side_builds(search, requests, &cause->held, &used_counts[0],
                            MIN(goal.held - table.held, max_batch));
        request_side_builds(search, requests, &cause->varied, &used_counts[1],
                            MIN(goal.hits - table.hits, max_batch));
        if (requests->len == 0)
            return STEP_DONE;
        TRY(requests_ensure(search, (const BuildRequest *)requests->data, requests->len));
    }
}

/* Removes a cause, and keeps its difference as unexplained unless there is noise. */
static void remove_cause(CauseSearch *search, guint index)
{
    const Cause *cause = search_get_cause(search, index);
    const BuildRun *held = search_get_run(search, &cause->held);
    g_autoptr(GPtrArray) varied = search_list_successes(search, &cause->varied);
    for (guint i = 0; i < varied->len && !search->result.noise.a; i++)
        if (build_runs_differ(held, varied->pdata[i]))
            search->result.unexplained = (RunPair){held, varied->pdata[i]};
    g_array_remove_index(search->result.causes, index);
}

static void remove_unrepeated_causes(CauseSearch *search, bool of_mediators)
{
    for (guint i = search_count_causes(search); i-- > 0;) {
        const Cause *cause = search_get_cause(search, i);
        if (mediators_include(cause->input) == of_mediators && !cause->is_confirmed &&
            cause->mediator == INPUT_COUNT && cause->varied_builds <= 1)
            remove_cause(search, i);
    }
}

/* The mediators come first, so that no builds are spent on an input that only acts through one. */
StepStatus confirmation_test_causes(CauseSearch *search)
{
    for (guint i = 0; i < search_count_causes(search); i++) {
        Cause *cause = search_get_cause(search, i);
        find_value_in_bytes(search, cause);
        if (mediators_include(cause->input))
            TRY(confirm_cause(search, cause));
    }
    remove_unrepeated_causes(search, true);
    for (guint i = 0; i < search_count_causes(search); i++)
        if (mediators_include(search_get_cause(search, i)->input))
            TRY(mediators_test_cause(search, search_get_cause(search, i)));
    for (guint i = 0; i < search_count_causes(search); i++) {
        Cause *cause = search_get_cause(search, i);
        if (mediators_include(cause->input))
            continue;
        TRY(mediators_test_cause(search, cause));
        if (cause->mediator == INPUT_COUNT)
            TRY(confirm_cause(search, cause));
    }
    remove_unrepeated_causes(search, false);
    return STEP_DONE;
}

void confirmation_test_without_builds(CauseSearch *search)
{
    for (guint i = 0; i < search_count_causes(search); i++) {
        Cause *cause = search_get_cause(search, i);
        find_value_in_bytes(search, cause);
        cause->is_confirmed = cause->has_value_in_bytes;
    }
}

/* Whether some build has `level` of the cause's input, and not its change. */
static bool has_unchanged_run(const CauseSearch *search, const Cause *cause, InputLevel level)
{
    g_auto(FeatureDelta) delta = search_compare(search, &cause->held, &cause->varied);
    for (guint i = 0; i < search->oracle.runs->len; i++) {
        const BuildRun *run = search->oracle.runs->pdata[i];
        if (!run->result.failure && run->assignment.levels[cause->input] == level &&
            !noise_filter_matches(search->filter, &delta, run))
            return true;
    }
    return false;
}

static StepStatus test_partial_variation(CauseSearch *search, Cause *cause)
{
    const PartialVariation *partial = &inputs[cause->input]->partial;
    const InputLevel level = cause->varied.levels[cause->input];
    if (!cause->is_confirmed || level >= LEVEL_COUNT || !partial->levels[level])
        return STEP_DONE;
    /* With the value in the bytes, the advice is not worth a build of its own. */
    if (cause->has_value_in_bytes) {
        if (has_unchanged_run(search, cause, partial->levels[level]))
            cause->advice = &partial->if_absent;
        return STEP_DONE;
    }
    InputAssignment assignment = cause->varied;
    assignment.levels[cause->input] = partial->levels[level];
    TRY(requests_build(search, &assignment, search_count_successes(search, &assignment) == 0));
    if (search_count_successes(search, &assignment) == 0)
        return STEP_DONE;
    cause->advice = !search_sees_difference(search, &cause->held, &assignment) ? &partial->if_absent
                    : search_sees_difference(search, &assignment, &cause->varied)
                        ? &partial->if_partial
                        : &partial->if_complete;
    return STEP_DONE;
}

StepStatus confirmation_test_partial_variations(CauseSearch *search)
{
    for (guint i = 0; i < search_count_causes(search) && !search->result.noise.a; i++)
        TRY(test_partial_variation(search, search_get_cause(search, i)));
    return STEP_DONE;
}
