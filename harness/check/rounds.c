#include "check/rounds.h"

/* The time budget for extra rounds before a pass. MAX_PASS_ROUNDS rules out a difference rate of
 * 1%. */
constexpr double PASS_SECONDS = 3;
constexpr unsigned MAX_PASS_ROUNDS = 300;
/* After causes are found, a few more rounds look for an intermittent one. */
constexpr double FAILURE_SECONDS = 1;
constexpr unsigned MAX_FAILURE_ROUNDS = 10;

static InputAssignment apply_request(InputAssignment assignment, const HostCapabilities *host,
                                     const CheckRequest *request)
{
    const InputAssignment reference = host_get_reference_assignment(host);
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        if (request->is_free[id] || request->is_excluded[id])
            assignment.levels[id] = request->is_free[id] ? LEVEL_FREE : reference.levels[id];
    }
    /* A clock excluded from variation is pinned, so that its drift cannot change the output. */
    if (request->is_excluded[INPUT_CLOCK] && assignment.levels[INPUT_CLOCK] == LEVEL_HELD)
        assignment.pinning = PINNING_ORDERED;
    return assignment;
}

InputAssignment rounds_get_reference(const HostCapabilities *host, const CheckRequest *request)
{
    return apply_request(host_get_reference_assignment(host), host, request);
}

InputAssignment rounds_get_target(const HostCapabilities *host, const CheckRequest *request,
                                  unsigned round)
{
    InputAssignment target = host_get_round_assignment(host, round);
    /* Later rounds look for races, which need all CPUs. */
    if (round > ROUND_COUNT)
        target.levels[INPUT_CPU_COUNT] =
            host_get_reference_assignment(host).levels[INPUT_CPU_COUNT];
    return apply_request(target, host, request);
}

static bool search_rounds(CauseSearch *search, const HostCapabilities *host,
                          const CheckRequest *request, unsigned round_count, GError **error)
{
    g_autofree InputAssignment *targets = g_new(InputAssignment, round_count);
    for (unsigned i = 0; i < round_count; i++)
        targets[i] = rounds_get_target(host, request, i + 1);
    return cause_search_run(search, targets, round_count, error);
}

static bool has_difference(const SearchResult *result)
{
    return result->causes->len > 0 || result->noise.a || result->unexplained.a;
}

/* Returns how many more rounds fit into `seconds`, at the mean build duration so far. */
static unsigned count_affordable_rounds(const BuildOracle *oracle, guint max_builds, double seconds)
{
    double total_seconds = 0;
    for (guint i = 0; i < oracle->runs->len; i++) {
        const BuildResult *result = &((const BuildRun *)oracle->runs->pdata[i])->result;
        total_seconds += result->seconds + result->staging_seconds;
    }
    const unsigned batch_count =
        (unsigned)CLAMP(seconds / (total_seconds / oracle->runs->len), 0, MAX_PASS_ROUNDS);
    const unsigned round_count = batch_count * oracle->concurrency;
    return max_builds > 0 ? MIN(round_count, max_builds - oracle->runs->len) : round_count;
}

bool rounds_run_search(CauseSearch *search, const BuildOracle *oracle, const SearchOptions *options,
                       const CheckRequest *request, GError **error)
{
    const SearchResult *result = cause_search_get_result(search);
    const BuildRun *reference = oracle->runs->pdata[0];
    const double start_time =
        (double)reference->result.end_us / G_USEC_PER_SEC - reference->result.seconds;
    unsigned round_count = ROUND_COUNT * MAX(request->repeat, 1);
    if (!search_rounds(search, oracle->host, request, round_count, error))
        return false;
    while (request->repeat == 0 && !result->is_exhausted && !has_difference(result)) {
        const double elapsed = (double)g_get_monotonic_time() / G_USEC_PER_SEC - start_time;
        /* At most double the count, to limit the cost of a wrong estimate. */
        const unsigned extra_count =
            MIN(count_affordable_rounds(oracle, options->max_builds, PASS_SECONDS - elapsed),
                MIN(round_count, MAX_PASS_ROUNDS - round_count));
        if (extra_count == 0)
            return true;
        round_count += extra_count;
        if (!search_rounds(search, oracle->host, request, round_count, error))
            return false;
    }
    if (request->repeat > 0 || result->is_exhausted || result->noise.a ||
        options->stops_at_difference)
        return true;
    const unsigned total_count =
        MIN(round_count + count_affordable_rounds(oracle, options->max_builds, FAILURE_SECONDS),
            MAX_FAILURE_ROUNDS);
    return total_count <= round_count ||
           search_rounds(search, oracle->host, request, total_count, error);
}
