#include "search/pinning.h"

#include "search/requests.h"

/* A build that takes longer than this is likely to read another second each time. */
constexpr double MAX_REPEATABLE_SECONDS = 0.5;
/* Noise is attributed to an input that is not varied only if this many builds all differ. */
constexpr guint BUILDS_TO_SHOW_DRIFT = 4;

static Pinning get_min_pinning(const CauseSearch *search)
{
    return search->options.reference.pinning;
}

static void set_pinning(CauseSearch *search, Pinning pinning)
{
    g_assert(pinning < PINNING_COUNT);
    SearchResult *result = &search->result;
    search->by_pinning[result->reference.pinning].noise = result->noise;
    search->filter = search->by_pinning[pinning].filter;
    search->needs_pinning = false;
    result->noise = search->by_pinning[pinning].noise;
    result->reference.pinning = pinning;
    result->unexplained = (RunPair){};
    g_array_set_size(result->causes, 0);
}

void pinning_reset(CauseSearch *search)
{
    set_pinning(search, get_min_pinning(search));
}

/* The noise at the next lower pinning. */
static RunPair get_earlier_noise(const CauseSearch *search)
{
    const bool is_full = search->result.reference.pinning == PINNING_FULL;
    return search->by_pinning[is_full ? PINNING_ORDERED : PINNING_NONE].noise;
}

/* Frees the array, whose names are borrowed. */
static void add_names(GHashTable *set, GPtrArray *names)
{
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(set, names->pdata[i]);
    g_ptr_array_unref(names);
}

static bool differs_only_in(RunPair pair, GHashTable *names)
{
    g_autoptr(GPtrArray) differing = run_pair_list_differing(pair);
    for (guint i = 0; i < differing->len; i++)
        if (!g_hash_table_contains(names, differing->pdata[i]))
            return false;
    return true;
}

/* Whether the frozen clock changes an artifact that had no noise, by making the build skip work. */
static bool changes_noiseless_artifact(const CauseSearch *search)
{
    InputAssignment ordered = search->result.reference;
    ordered.pinning = PINNING_ORDERED;
    g_autoptr(GHashTable) noisy = g_hash_table_new(g_str_hash, g_str_equal);
    add_names(noisy, run_pair_list_differing(get_earlier_noise(search)));
    return !differs_only_in((RunPair){search_get_run(search, &ordered),
                                      search_get_run(search, &search->result.reference)},
                            noisy);
}

StepStatus pinning_build_reference(CauseSearch *search)
{
    SearchResult *result = &search->result;
    const Pinning pinning = result->reference.pinning;
    if (pinning == get_min_pinning(search))
        return STEP_DONE;
    const InputAssignment twice[] = {result->reference, result->reference};
    const BuildRequest request = {result->reference, get_earlier_noise(search).a ? 2 : 1};
    if (search_count_failures(search, &result->reference) == 0)
        TRY(requests_build(search, twice, requests_count_missing(search, &request, 1)));
    if (search_count_failures(search, &result->reference) > 0) {
        result->failed_pinning = pinning;
        return STEP_RESTART;
    }
    TRY(requests_ensure(search, &request, 1));
    if (pinning == PINNING_FULL && changes_noiseless_artifact(search))
        result->failed_pinning = PINNING_FULL;
    return result->failed_pinning == pinning ? STEP_RESTART : STEP_DONE;
}

static bool has_drifting_cause(const CauseSearch *search)
{
    for (guint i = 0; i < search_count_causes(search); i++)
        if (inputs[search_get_cause(search, i)->input]->is_drifting)
            return true;
    return false;
}

StepStatus pinning_check_bisection(CauseSearch *search, const CandidateRanking *ranking)
{
    const InputAssignment *reference = &search->result.reference;
    if (reference->pinning != PINNING_NONE || search->max_pinning == PINNING_NONE)
        return STEP_DONE;
    search->needs_pinning |= has_drifting_cause(search);
    const bool is_slow = search_get_run(search, reference)->result.seconds > MAX_REPEATABLE_SECONDS;
    /* The clock may also stand at the front as a prerequisite, without a sentinel of its own. */
    for (size_t i = 0; i < ranking->sentinel_count; i++)
        search->needs_pinning |= inputs[ranking->order[i]]->is_drifting &&
                                 ranking_has_sentinel(ranking, i) &&
                                 (is_slow || ranking->sentinel_count > 1);
    return search->needs_pinning ? STEP_RESTART : STEP_DONE;
}

/* Whether the pinned pass shows that an input which pinning fixes is a cause. Frozen timestamps can
 * skip a noisy step, and a variation that does not repeat would only let it run again. */
static bool has_pinnable_cause(const CauseSearch *search)
{
    for (guint i = 0; i < search_count_causes(search); i++) {
        const Cause *cause = search_get_cause(search, i);
        if (inputs[cause->input]->is_pinnable && cause->is_confirmed &&
            (search->result.reference.pinning != PINNING_FULL ||
             assignment_is_repeatable(&cause->varied)))
            return true;
    }
    return false;
}

/* Where the caller pins the builds, the drifting input is not varied and so cannot be a cause. It
 * explains the earlier noise if no two builds of that assignment agree. */
static StepStatus test_unvaried_drift(CauseSearch *search, bool *drifts)
{
    const BuildRun *noisy = get_earlier_noise(search).a;
    *drifts = false;
    if (!noisy || get_min_pinning(search) == PINNING_NONE)
        return STEP_DONE;
    while (search_count_successes(search, &noisy->assignment) < BUILDS_TO_SHOW_DRIFT) {
        if (search_count_failures(search, &noisy->assignment) > 0)
            return STEP_DONE;
        TRY(requests_build(search, &noisy->assignment, 1));
    }
    g_autoptr(GPtrArray) runs = search_list_successes(search, &noisy->assignment);
    *drifts = build_runs_count_largest_group(runs) == 1;
    return STEP_DONE;
}

/* The RunPair of each successful build at that pinning with the first. */
static GArray *list_pairs(const CauseSearch *search, Pinning pinning)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(RunPair));
    const BuildRun *first = nullptr;
    for (guint i = 0; i < search->oracle.runs->len; i++) {
        const BuildRun *run = search->oracle.runs->pdata[i];
        if (run->result.failure || run->assignment.pinning != pinning)
            continue;
        first = first ? first : run;
        g_array_append_vals(pairs, &(RunPair){first, run}, 1);
    }
    return pairs;
}

/* Pinning must hide no difference: an artifact that differed with less of it, and that nothing
 * accounts for now, is unexplained. */
static void record_hidden_difference(CauseSearch *search)
{
    SearchResult *result = &search->result;
    g_autoptr(GHashTable) explained = g_hash_table_new(g_str_hash, g_str_equal);
    add_names(explained, run_pair_list_differing(result->noise));
    if (get_min_pinning(search) != PINNING_NONE)
        add_names(explained, run_pair_list_differing(get_earlier_noise(search)));
    for (guint i = 0; i < search_count_causes(search); i++)
        add_names(explained, search_list_changed_artifacts(search, search_get_cause(search, i)));
    /* The pinned builds may differ in more artifacts than it took to name their causes. */
    g_autoptr(GArray) pinned_pairs = list_pairs(search, result->reference.pinning);
    for (guint i = 0; i < pinned_pairs->len; i++)
        add_names(explained, run_pair_list_differing(g_array_index(pinned_pairs, RunPair, i)));
    for (Pinning pinning = 0; pinning < result->reference.pinning; pinning++) {
        g_autoptr(GArray) pairs = list_pairs(search, pinning);
        for (guint i = 0; i < pairs->len && !result->unexplained.a; i++)
            if (!differs_only_in(g_array_index(pairs, RunPair, i), explained))
                result->unexplained = g_array_index(pairs, RunPair, i);
    }
}

/* Sets whether the present pinning, which is above the minimum, is to be kept. */
static StepStatus test_pinning(CauseSearch *search, bool is_pass_complete, bool *is_useful)
{
    const SearchResult *result = &search->result;
    /* A frozen clock can change what a build does, so it is kept only if it removes all noise. */
    if (result->noise.a)
        *is_useful = result->reference.pinning != PINNING_FULL;
    else if (!is_pass_complete)
        *is_useful = result->failed_pinning != result->reference.pinning;
    else if (has_pinnable_cause(search))
        *is_useful = true;
    else
        return test_unvaried_drift(search, is_useful);
    return STEP_DONE;
}

StepStatus pinning_adjust(CauseSearch *search, StepStatus pass_status)
{
    const Pinning pinning = search->result.reference.pinning;
    /* A cause that drifts may have made another input look like one. */
    const bool has_confounded_causes =
        pinning == PINNING_NONE && search_count_causes(search) > 1 && has_drifting_cause(search);
    if ((search->result.noise.a || search->needs_pinning || has_confounded_causes) &&
        pinning < search->max_pinning) {
        set_pinning(search, pinning + 1);
        return STEP_RESTART;
    }
    if (pinning == get_min_pinning(search))
        return pass_status;
    bool is_useful;
    TRY(test_pinning(search, pass_status == STEP_DONE, &is_useful));
    if (!is_useful) {
        search->max_pinning = pinning - 1;
        set_pinning(search, pinning - 1);
        return STEP_RESTART;
    }
    if (pass_status == STEP_DONE)
        record_hidden_difference(search);
    return pass_status;
}
