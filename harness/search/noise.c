#include "search/noise.h"

#include "search/requests.h"

#include <math.h>

constexpr guint MAX_REPRODUCING_BUILDS = 16;
/* The test for threads ends at MAX_BUILDS, or at MIN_BUILDS if those take MAX_SECONDS. */
constexpr guint MIN_BUILDS = 24;
constexpr guint MAX_BUILDS = 200;
constexpr double MAX_SECONDS = 60;
/* Other programs on the machine can still preempt a thread. */
constexpr guint MAX_SERIAL_OUTLIERS = 2;
constexpr double MIN_ODDS = 100;

StepStatus noise_reproduce(CauseSearch *search)
{
    const SearchResult *result = &search->result;
    if (!search->options.examines_noise || !result->unexplained.a || result->noise.a)
        return STEP_DONE;
    for (guint count = 2; count <= MAX_REPRODUCING_BUILDS; count += 2)
        TRY(requests_ensure_one(search, &result->reference, count));
    return STEP_DONE;
}

static bool is_explained_by_sleeps(const CauseSearch *search, RunPair pair)
{
    if (!pair.a || !build_runs_have_unequal_sleeps(pair.a, pair.b))
        return false;
    g_autoptr(GPtrArray) names = run_pair_list_differing(pair);
    for (guint i = 0; i < search_count_causes(search); i++) {
        const Cause *cause = search_get_cause(search, i);
        if (!inputs[cause->input]->advances_on_sleep)
            continue;
        g_autoptr(GPtrArray) changed = search_list_changed_artifacts(search, cause);
        for (guint k = names->len; k-- > 0;)
            if (g_ptr_array_find_with_equal_func(changed, names->pdata[k], g_str_equal, nullptr))
                g_ptr_array_remove_index_fast(names, k);
    }
    return names->len == 0;
}

/* Two builds of one assignment whose difference their sleeps do not explain, if there are any. */
static RunPair find_other_noise(const CauseSearch *search)
{
    for (guint i = 0; i < search->oracle.runs->len; i++) {
        const BuildRun *run = search->oracle.runs->pdata[i];
        if (run->result.failure || !assignment_is_repeatable(&run->assignment) ||
            run->assignment.pinning != search->result.reference.pinning)
            continue;
        g_autoptr(GPtrArray) replicas = search_list_successes(search, &run->assignment);
        for (guint k = 0; k < replicas->len; k++) {
            const RunPair pair = {run, replicas->pdata[k]};
            if (build_runs_differ(pair.a, pair.b) && !is_explained_by_sleeps(search, pair))
                return pair;
        }
    }
    return (RunPair){};
}

void noise_discount_sleeps(CauseSearch *search)
{
    if (is_explained_by_sleeps(search, search->result.unexplained))
        search->result.unexplained = (RunPair){};
    if (is_explained_by_sleeps(search, search->result.noise))
        search->result.noise = find_other_noise(search);
}

/* How many runs lack the commonest artifacts. */
static guint count_outliers(const GPtrArray *runs)
{
    return runs->len - build_runs_count_largest_group(runs);
}

static double compute_log_binomial(guint n, guint k)
{
    int sign;
    return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

/* Fisher's exact test: the odds against so few of the outliers being serial by chance. */
static double compute_odds(const GPtrArray *parallel, const GPtrArray *serial)
{
    const guint outliers = count_outliers(parallel) + count_outliers(serial);
    double probability = 0;
    for (guint k = outliers - MIN(outliers, parallel->len); k <= count_outliers(serial); k++)
        probability += exp(compute_log_binomial(serial->len, k) +
                           compute_log_binomial(parallel->len, outliers - k) -
                           compute_log_binomial(serial->len + parallel->len, outliers));
    return 1 / probability;
}

/* The input that makes one thread run at a time, or INPUT_COUNT. */
static InputId find_serializing_input(const CauseSearch *search)
{
    InputId id = 0;
    while (id < INPUT_COUNT &&
           (!inputs[id]->denoising_level || search->oracle.host->unsupported_reason[id] ||
            search->result.reference.levels[id] == LEVEL_FREE))
        id++;
    return id;
}

/* A runtime with a generator for each thread turns scheduling into other random numbers. */
static StepStatus examine_seeds(CauseSearch *search, const InputAssignment *serial)
{
    SearchResult *result = &search->result;
    if (!search_result_varies(result, INPUT_RANDOM))
        return STEP_DONE;
    InputAssignment assignments[RESEEDED_BUILDS];
    for (guint i = 0; i < RESEEDED_BUILDS; i++) {
        assignments[i] = *serial;
        assignments[i].levels[INPUT_RANDOM] += (InputLevel)i + 1;
    }
    TRY(requests_build(search, assignments, RESEEDED_BUILDS));
    const GPtrArray *runs = search->oracle.runs;
    g_autoptr(GPtrArray) noisy = run_pair_list_differing(result->noise);
    RunPair pair = {search_get_run(search, serial), nullptr};
    for (guint i = runs->len - RESEEDED_BUILDS; i < runs->len; i++) {
        pair.b = runs->pdata[i];
        g_autoptr(GPtrArray) changed = run_pair_list_differing(pair);
        for (guint k = 0; k < noisy->len; k++)
            if (pair.b->result.failure ||
                !g_ptr_array_find_with_equal_func(changed, noisy->pdata[k], g_str_equal, nullptr))
                return STEP_DONE;
    }
    result->noise_kind = NOISE_OF_SEED;
    result->reseeded = pair;
    return STEP_DONE;
}

/* An input that only stops the race removes no feature that the racing builds have in common. */
static void remove_serializing_causes(CauseSearch *search)
{
    for (guint i = search_count_causes(search); i-- > 0;) {
        const Cause *cause = search_get_cause(search, i);
        g_auto(FeatureDelta) delta = search_compare(search, &cause->held, &cause->varied);
        if (inputs[cause->input]->limits_parallelism && delta.lost->len == 0)
            g_array_remove_index(search->result.causes, i);
    }
}

StepStatus noise_examine(CauseSearch *search)
{
    SearchResult *result = &search->result;
    const InputId id = find_serializing_input(search);
    const BuildRun *noisy = result->noise.a;
    result->noise_kind = NOISE_UNEXAMINED;
    if (!search->options.examines_noise || !noisy || id == INPUT_COUNT ||
        !search->oracle.host->can_trace)
        return STEP_DONE;
    const bool has_threads = noisy->result.trace.has_threads;
    InputAssignment assignments[] = {noisy->assignment,
                                     noisy->assignment}; /* parallel, and serial */
    assignments[1].levels[id] = inputs[id]->denoising_level;
    while (noisy->result.trace.has_concurrency) {
        g_autoptr(GPtrArray) parallel = search_list_successes(search, &assignments[0]);
        g_autoptr(GPtrArray) serial = search_list_successes(search, &assignments[1]);
        if (count_outliers(serial) > MAX(MAX_SERIAL_OUTLIERS, serial->len / 8))
            break;
        if (compute_odds(parallel, serial) >= MIN_ODDS) {
            result->noise_kind = has_threads ? NOISE_OF_THREADS : NOISE_OF_JOBS;
            result->serial_builds = build_runs_count_largest_group(serial);
            remove_serializing_causes(search);
            return has_threads ? examine_seeds(search, &assignments[1]) : STEP_DONE;
        }
        const guint count = serial->len + parallel->len;
        if (count >= MAX_BUILDS ||
            (count >= MIN_BUILDS && count * noisy->result.seconds > MAX_SECONDS) ||
            search_count_failures(search, &assignments[0]) > 0 ||
            search_count_failures(search, &assignments[1]) > 0)
            return STEP_DONE;
        /* Twice as many serial builds reach the odds soonest. */
        const InputAssignment batch[] = {assignments[serial->len < 2 * parallel->len],
                                         assignments[1]};
        TRY(requests_build(search, batch, G_N_ELEMENTS(batch)));
    }
    result->noise_kind = has_threads ? NOISE_PERSISTS_IN_THREADS : NOISE_PERSISTS;
    return STEP_DONE;
}
