#include "search/search.h"

#include "search/bisection.h"
#include "search/confirmation.h"
#include "search/noise.h"
#include "search/pinning.h"
#include "search/requests.h"

/* Beyond the builds of the targets themselves. */
constexpr size_t MAX_FURTHER_BUILDS = 300;
constexpr size_t MAX_PASSES = 400;

static void clear_cause(void *cause)
{
    g_clear_pointer(&((Cause *)cause)->artifacts, g_ptr_array_unref);
}

CauseSearch *cause_search_new(BuildOracle oracle, const SearchOptions *options)
{
    CauseSearch *search = g_new(CauseSearch, 1);
    *search =
        (CauseSearch){.oracle = oracle,
                      .options = *options,
                      .max_pinning = options->max_pinning,
                      .result = {.reference = options->reference,
                                 .targets = g_array_new(FALSE, FALSE, sizeof(InputAssignment)),
                                 .causes = g_array_new(FALSE, FALSE, sizeof(Cause))}};
    g_array_set_clear_func(search->result.causes, clear_cause);
    for (Pinning pinning = 0; pinning < PINNING_COUNT; pinning++)
        search->by_pinning[pinning].filter = noise_filter_new();
    search->filter = search->by_pinning[options->reference.pinning].filter;
    return search;
}

void cause_search_free(CauseSearch *search)
{
    for (Pinning pinning = 0; pinning < PINNING_COUNT; pinning++)
        noise_filter_free(search->by_pinning[pinning].filter);
    g_array_unref(search->result.causes);
    g_array_unref(search->result.targets);
    g_free(search);
}

const SearchResult *cause_search_get_result(const CauseSearch *search)
{
    return &search->result;
}

/* Builds the targets from `first` up to `end` concurrently. Equal targets are built once each, so
 * that the repeats which look for a race are all made. */
static StepStatus build_targets(CauseSearch *search, const InputAssignment *targets, size_t first,
                                size_t end)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(BuildRequest));
    for (size_t i = first; i < end; i++) {
        BuildRequest request = {bisection_get_remainder(search, &targets[i]), 1};
        request.build_count += assignment_equal(&targets[i], &search->result.reference);
        for (size_t k = 0; k < i; k++) {
            const InputAssignment earlier = bisection_get_remainder(search, &targets[k]);
            request.build_count += assignment_equal(&earlier, &request.assignment);
        }
        g_array_append_vals(requests, &request, 1);
    }
    return requests_ensure(search, (const BuildRequest *)requests->data, requests->len);
}

/* Whether the run succeeded, and each of its levels is the reference's or a target's. */
static bool is_in_scope(const SearchResult *result, const BuildRun *run)
{
    bool is_in = !run->result.failure && run->assignment.pinning == result->reference.pinning;
    for (InputId id = 0; id < INPUT_COUNT && is_in; id++) {
        const InputLevel level = run->assignment.levels[id];
        is_in = level == result->reference.levels[id];
        for (guint i = 0; i < result->targets->len && !is_in; i++) {
            const InputAssignment *target = &g_array_index(result->targets, InputAssignment, i);
            is_in = level == target->levels[id] ||
                    level == search_result_make_buildable(result, target).levels[id];
        }
    }
    return is_in;
}

/* A difference that was seen is never dropped, even if no cause for it was found. */
static void record_unexplained(CauseSearch *search)
{
    SearchResult *result = &search->result;
    const BuildRun *reference = search_get_run(search, &result->reference);
    for (guint i = 0; i < search->oracle.runs->len && !result->unexplained.a; i++) {
        const BuildRun *run = search->oracle.runs->pdata[i];
        if (is_in_scope(result, run) && build_runs_differ(reference, run))
            result->unexplained = (RunPair){reference, run};
    }
}

static StepStatus run_pass(CauseSearch *search)
{
    const SearchOptions *options = &search->options;
    const SearchResult *result = &search->result;
    const InputAssignment *targets = (const InputAssignment *)result->targets->data;
    const size_t count = result->targets->len;
    const size_t batch_size = options->fills_idle_slots ? search->oracle.concurrency : 1;
    TRY(pinning_build_reference(search));
    for (size_t i = 0; i < count; i++) {
        if (i % batch_size == 0)
            TRY(build_targets(search, targets, i, MIN(i + batch_size, count)));
        if (options->stops_at_difference)
            record_unexplained(search);
        /* Where the caller pins the builds, noise may only mean that they need more pinning. */
        if (options->stops_at_difference && result->unexplained.a)
            return options->reference.pinning == PINNING_NONE
                       ? STEP_DONE
                       : requests_ensure_one(search, &result->reference, 2);
        TRY(bisection_explain(search, bisection_get_remainder(search, &targets[i]),
                              i + 1 < count ? &targets[i + 1] : nullptr));
    }
    TRY(confirmation_test_causes(search));
    if (result->causes->len == 0 && !result->noise.a)
        record_unexplained(search);
    return noise_reproduce(search);
}

static StepStatus run_passes(CauseSearch *search)
{
    for (size_t pass = 0; pass < MAX_PASSES; pass++) {
        search->result.unexplained = (RunPair){};
        g_array_set_size(search->result.causes, 0);
        StepStatus status = run_pass(search);
        if (status == STEP_DONE || status == STEP_RESTART)
            status = pinning_adjust(search, status);
        if (status != STEP_RESTART)
            return status;
    }
    return STEP_LIMIT_REACHED;
}

/* These builds only choose a name or an advice, so the limit leaves the search complete. */
static StepStatus refine_result(CauseSearch *search)
{
    if (search->options.max_builds == 0)
        search->result.build_limit = G_MAXUINT;
    noise_discount_sleeps(search);
    TRY(confirmation_test_partial_variations(search));
    return noise_examine(search);
}

/* Keeps what the builds so far show, when no more can be made. */
static void conclude_early(CauseSearch *search)
{
    confirmation_test_without_builds(search);
    if (search_count_causes(search) > 0 || search->result.noise.a)
        return;
    pinning_reset(search);
    record_unexplained(search);
}

static bool are_partners(const CauseSearch *search, const Cause *a, const Cause *b)
{
    const bool interact = (a->is_interaction && a->held.levels[b->input] > LEVEL_HELD) ||
                          (b->is_interaction && b->held.levels[a->input] > LEVEL_HELD);
    return a != b && interact && a->mediator == INPUT_COUNT && b->mediator == INPUT_COUNT &&
           search_causes_overlap(search, a, b);
}

static void complete_cause(const CauseSearch *search, Cause *cause)
{
    g_auto(FeatureDelta) delta = search_compare(search, &cause->held, &cause->varied);
    g_autoptr(GPtrArray) varied = search_list_successes(search, &cause->varied);
    guint index = 0;
    while (index + 1 < varied->len &&
           !noise_filter_matches(search->filter, &delta, varied->pdata[index]))
        index++;
    cause->held_run = search_get_run(search, &cause->held);
    cause->varied_run = varied->pdata[index];
    cause->artifacts = feature_delta_list_artifacts(&delta);
    for (guint i = 0; i < search_count_causes(search); i++) {
        const Cause *other = search_get_cause(search, i);
        cause->partners[other->input] |= are_partners(search, cause, other);
    }
}

bool cause_search_run(CauseSearch *search, const InputAssignment *targets, size_t count,
                      GError **error)
{
    SearchResult *result = &search->result;
    g_array_append_vals(g_array_set_size(result->targets, 0), targets, (guint)count);
    result->build_limit =
        search->options.max_builds > 0
            ? search->options.max_builds
            : search->oracle.runs->len + PINNING_COUNT * (guint)count + MAX_FURTHER_BUILDS;
    StepStatus status = run_passes(search);
    result->is_exhausted = status == STEP_LIMIT_REACHED;
    if (status == STEP_DONE)
        status = refine_result(search);
    else
        conclude_early(search);
    for (guint i = 0; i < result->causes->len; i++)
        complete_cause(search, search_get_cause(search, i));
    if (status == STEP_ERROR)
        g_propagate_error(error, g_steal_pointer(&search->error));
    return status != STEP_ERROR;
}
