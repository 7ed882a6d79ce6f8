#include "search/requests.h"

guint requests_count_missing(const CauseSearch *search, const BuildRequest *requests, size_t count)
{
    guint missing = 0;
    for (size_t i = 0; i < count; i++) {
        const guint successes = search_count_successes(search, &requests[i].assignment);
        missing += requests[i].build_count - MIN(requests[i].build_count, successes);
    }
    return missing;
}

StepStatus requests_build(CauseSearch *search, const InputAssignment *assignments, size_t count)
{
    const BuildOracle *oracle = &search->oracle;
    if (count == 0)
        return STEP_DONE;
    if (oracle->runs->len + count > search->result.build_limit)
        return STEP_LIMIT_REACHED;
    return oracle->build(oracle->task, oracle->context, assignments, count, &search->error)
               ? STEP_DONE
               : STEP_ERROR;
}

StepStatus requests_reject_failed_download(CauseSearch *search, const Cause *cause)
{
    const InputId id = cause->input;
    const BuildRun *varied = search_get_run(search, &cause->varied);
    if (!inputs[id]->expires_certificates || !varied->result.trace.has_failed_client ||
        search_get_run(search, &cause->held)->result.trace.has_failed_client)
        return STEP_DONE;
    for (guint i = 0; i < search->oracle.runs->len; i++) {
        BuildRun *run = search->oracle.runs->pdata[i];
        if (!run->result.failure && run->result.trace.has_failed_client &&
            run->assignment.levels[id] == varied->assignment.levels[id])
            run->result.failure = g_strdup("a program failed after it opened a network connection");
    }
    search_result_add_breaking_level(&search->result, id, varied);
    return STEP_RESTART;
}

/* Builds until the assignment has succeeded, or has failed `max_failures` times. */
static StepStatus test_success(CauseSearch *search, const InputAssignment *assignment,
                               guint max_failures, bool *succeeds)
{
    for (;;) {
        g_autoptr(GPtrArray) failures = search_list_failures(search, assignment);
        *succeeds = search_count_successes(search, assignment) > 0;
        if (*succeeds && failures->len > 0)
            search->result.flaky = failures->pdata[0];
        if (*succeeds || failures->len >= max_failures)
            return STEP_DONE;
        TRY(requests_build(search, assignment, 1));
    }
}

/* Bisects for the input that makes an assignment fail. One failure may be chance, so it takes two.
 */
static StepStatus find_breaking_input(CauseSearch *search, const InputAssignment *failing)
{
    const InputAssignment *reference = &search->result.reference;
    InputId order[INPUT_COUNT];
    size_t low = 0;
    size_t high = list_differing_inputs(reference, failing, order);
    /* Of two inputs that fail together, the later is named. The build path is the likelier one. */
    for (size_t i = 0; i + 1 < high && order[i] == INPUT_BUILD_PATH; i++) {
        order[i] = order[i + 1];
        order[i + 1] = INPUT_BUILD_PATH;
    }
    bool succeeds;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        const InputAssignment blend = blend_assignments(reference, failing, order, middle);
        TRY(test_success(search, &blend, 1, &succeeds));
        *(succeeds ? &low : &high) = middle;
    }
    if (high == 0)
        return STEP_RESTART;
    const InputAssignment minimal = blend_assignments(reference, failing, order, high);
    TRY(test_success(search, &minimal, 2, &succeeds));
    g_autoptr(GPtrArray) failures = search_list_failures(search, &minimal);
    if (!succeeds)
        search_result_add_breaking_level(&search->result, order[low], failures->pdata[0]);
    return STEP_RESTART;
}

/* Returns whether the builds of the assignment show noise that the filter did not know. */
static bool learn_noise(CauseSearch *search, const InputAssignment *assignment)
{
    if (!assignment_is_repeatable(assignment))
        return false;
    g_autoptr(GPtrArray) runs = search_list_successes(search, assignment);
    for (guint i = 1; i < runs->len && !search->result.noise.a; i++)
        if (build_runs_differ(runs->pdata[0], runs->pdata[i]))
            search->result.noise = (RunPair){runs->pdata[0], runs->pdata[i]};
    return search->result.noise.a && noise_filter_learn(search->filter, runs);
}

StepStatus requests_ensure(CauseSearch *search, const BuildRequest *requests, size_t count)
{
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(InputAssignment));
    for (size_t i = 0; i < count; i++) {
        const InputAssignment *assignment = &requests[i].assignment;
        g_autoptr(GPtrArray) failures = search_list_failures(search, assignment);
        guint available = search_count_successes(search, assignment);
        if (failures->len > 0 && available == 0)
            return find_breaking_input(search, assignment);
        if (failures->len > 0)
            search->result.flaky = failures->pdata[0];
        for (guint k = 0; k < missing->len; k++)
            available += assignment_equal(&g_array_index(missing, InputAssignment, k), assignment);
        for (; available < requests[i].build_count; available++)
            g_array_append_vals(missing, assignment, 1);
    }
    if (missing->len > 0) {
        TRY(requests_build(search, (const InputAssignment *)missing->data, missing->len));
        return requests_ensure(search, requests, count);
    }
    bool has_new_noise = false;
    for (size_t i = 0; i < count; i++)
        has_new_noise |= learn_noise(search, &requests[i].assignment);
    return has_new_noise ? STEP_RESTART : STEP_DONE;
}

StepStatus requests_ensure_one(CauseSearch *search, const InputAssignment *assignment,
                               guint build_count)
{
    return requests_ensure(search, &(BuildRequest){*assignment, build_count}, 1);
}
