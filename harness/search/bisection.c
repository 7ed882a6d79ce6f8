#include "search/bisection.h"

#include "search/pinning.h"
#include "search/requests.h"

constexpr guint BUILDS_TO_KNOW_NOISE = 4;
/* An interaction is less likely than a single cause by this factor. */
constexpr int INTERACTION_INVERSE_PRIOR = 4;
/* How many builds must agree before an input that does not repeat is said to do nothing alone. */
constexpr guint BUILDS_TO_CLEAR = 12;

InputAssignment bisection_get_remainder(const CauseSearch *search, const InputAssignment *target)
{
    InputAssignment remainder = search_result_make_buildable(&search->result, target);
    for (guint i = 0; i < search_count_causes(search); i++) {
        const InputId id = search_get_cause(search, i)->input;
        remainder.levels[id] = search->result.reference.levels[id];
    }
    return remainder;
}

static StepStatus ensure_both(CauseSearch *search, const InputAssignment *a,
                              const InputAssignment *b, guint build_count)
{
    return requests_ensure(search, (const BuildRequest[]){{*a, build_count}, {*b, build_count}}, 2);
}

/* Meets the requests, and `speculative` too if they would leave a slot idle. `requests` has room
 * for one more. */
static StepStatus ensure_with_speculation(CauseSearch *search, BuildRequest *requests, size_t count,
                                          BuildRequest speculative)
{
    const guint missing = requests_count_missing(search, requests, count);
    requests[count] = speculative;
    const bool has_idle_slot =
        search->options.fills_idle_slots && missing % search->oracle.concurrency != 0;
    return requests_ensure(search, requests, count + has_idle_slot);
}

/* The next target, as it will be built if the first `count` of `suspected` are causes. */
static BuildRequest predict_next_target(const CauseSearch *search, const InputAssignment *next,
                                        const InputId *suspected, size_t count)
{
    const InputAssignment *reference = &search->result.reference;
    const InputAssignment remainder = next ? bisection_get_remainder(search, next) : *reference;
    return (BuildRequest){blend_assignments(&remainder, reference, suspected, count), 1};
}

/* Builds the assignment, and sets whether its output has the change that `delta` describes. */
static StepStatus test_assignment(CauseSearch *search, const FeatureDelta *delta,
                                  const InputAssignment *assignment, BuildRequest speculative,
                                  bool *has_change)
{
    TRY(ensure_with_speculation(search, (BuildRequest[2]){{*assignment, 1}}, 1, speculative));
    g_autoptr(GPtrArray) runs = search_list_successes(search, assignment);
    guint changed_count = 0;
    for (guint i = 0; i < runs->len; i++)
        changed_count += noise_filter_matches(search->filter, delta, runs->pdata[i]);
    *has_change =
        assignment_is_repeatable(assignment) ? changed_count == runs->len : changed_count > 0;
    return STEP_DONE;
}

/* Bisects for the shortest prefix of the ranking that changes the output of `base`. Its last input
 * is the cause, which may act only together with an earlier one. */
static StepStatus bisect_ranking(CauseSearch *search, const InputAssignment *base,
                                 const InputAssignment *target, const InputAssignment *next,
                                 const CandidateRanking *ranking, Cause *cause)
{
    g_auto(FeatureDelta) delta = search_compare(search, base, target);
    size_t low = 0;
    size_t high = ranking->count;
    bool has_change;
    for (guint step = 0; high - low > 1; step++) {
        const size_t middle = ranking_find_midpoint(ranking, low, high);
        const InputAssignment blend = blend_assignments(base, target, ranking->order, middle);
        /* Use an idle slot to repeat `base` or `target`; both count for any candidate. */
        const BuildRequest repeat = {step % 2 ? *target : *base, 2 + step / 2};
        TRY(test_assignment(search, &delta, &blend, repeat, &has_change));
        *(has_change ? &high : &low) = middle;
    }
    const InputId input = ranking->order[low];
    /* A prerequisite stands earlier in the order, and so is known to change nothing itself. */
    const InputId prerequisite = assignment_get_prerequisite(target, input);
    const InputAssignment without =
        blend_assignments(base, target, &prerequisite, prerequisite != INPUT_COUNT);
    const InputAssignment alone = blend_assignments(&without, target, &input, 1);
    TRY(test_assignment(search, &delta, &alone, predict_next_target(search, next, &input, 1),
                        &has_change));
    for (guint count = 2;
         !has_change && !assignment_is_repeatable(&alone) && count <= BUILDS_TO_CLEAR; count += 2) {
        TRY(requests_ensure_one(search, &alone, count));
        TRY(test_assignment(search, &delta, &alone, (BuildRequest){alone, 1}, &has_change));
    }
    *cause = (Cause){
        .input = input,
        .held = has_change ? without : blend_assignments(base, target, ranking->order, low),
        .varied = has_change ? alone : blend_assignments(base, target, ranking->order, high),
        .is_interaction = !has_change,
        .inverse_prior =
            ranking_get_inverse_prior(ranking, low) * (has_change ? 1 : INTERACTION_INVERSE_PRIOR),
        .mediator = INPUT_COUNT,
    };
    return requests_ensure_one(search, &cause->held, 1);
}

/* For candidates whose values are in the bytes, starts the builds that will prove them. Without
 * any, a second build of `base` must first show that the difference is more than noise. */
static StepStatus prepare_bisection(CauseSearch *search, const InputAssignment *base,
                                    const InputAssignment *target, const InputAssignment *next,
                                    const CandidateRanking *ranking)
{
    BuildRequest requests[INPUT_COUNT + 1] = {{*base, 2}};
    const size_t count = ranking->sentinel_count;
    if (count == 0) {
        const size_t middle = ranking_find_midpoint(ranking, 0, ranking->count);
        return ensure_with_speculation(
            search, requests, 1,
            (BuildRequest){blend_assignments(base, target, ranking->order, middle), 1});
    }
    for (size_t i = 0; i < count; i++)
        requests[i] = (BuildRequest){blend_assignments(base, target, ranking->order, i + 1), 1};
    return ensure_with_speculation(search, requests, count,
                                   predict_next_target(search, next, ranking->order, count));
}

/* If there is noise, repeats both sides, since only a feature that each side keeps can be told from
 * it. Two builds often agree by chance in some feature, and a third shows that sooner than a
 * bisection does. An input's value in the bytes needs no repeats once the noise is well known. */
static StepStatus repeat_noisy_builds(CauseSearch *search, const InputAssignment *base,
                                      const InputAssignment *target)
{
    if (!search->result.noise.a || !search_sees_difference(search, base, target))
        return STEP_DONE;
    const bool has_sentinel = ranking_compute(search, base, target).sentinel_count > 0;
    if (has_sentinel && search_count_successes(search, base) >= BUILDS_TO_KNOW_NOISE)
        return STEP_DONE;
    TRY(ensure_both(search, base, target, 2));
    if (has_sentinel || !search_sees_difference(search, base, target))
        return STEP_DONE;
    const BuildRequest requests[] = {{*base, 3},
                                     {*target, search_count_causes(search) > 0 ? 3 : 2}};
    return requests_ensure(search, requests, G_N_ELEMENTS(requests));
}

/* Each cause moves from the target into the base, until the two give the same output. */
StepStatus bisection_explain(CauseSearch *search, InputAssignment target,
                             const InputAssignment *next)
{
    InputAssignment base = search->result.reference;
    while (!assignment_equal(&base, &target)) {
        TRY(ensure_both(search, &base, &target, 1));
        TRY(repeat_noisy_builds(search, &base, &target));
        if (!search_sees_difference(search, &base, &target))
            break;
        const CandidateRanking ranking = ranking_compute(search, &base, &target);
        Cause cause;
        TRY(pinning_check_bisection(search, &ranking));
        TRY(prepare_bisection(search, &base, &target, next, &ranking));
        TRY(bisect_ranking(search, &base, &target, next, &ranking, &cause));
        TRY(requests_reject_failed_download(search, &cause));
        g_array_append_vals(search->result.causes, &cause, 1);
        const InputId prerequisite = assignment_get_prerequisite(&target, cause.input);
        base = blend_assignments(&base, &target, &prerequisite, prerequisite != INPUT_COUNT);
        if (assignment_is_input_repeatable(&target, cause.input))
            base.levels[cause.input] = target.levels[cause.input];
        else
            target.levels[cause.input] = base.levels[cause.input];
    }
    return STEP_DONE;
}
