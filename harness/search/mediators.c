#include "search/mediators.h"

#include "search/ranking.h"
#include "search/requests.h"

constexpr guint MEDIATOR_BUILDS = 3;
constexpr unsigned MAX_ATTEMPTS = 10;
constexpr unsigned FIRST_UNUSED_SEED = 100000; /* beyond those of the caller's rounds */

bool mediators_include(InputId id)
{
    return inputs[id]->mediates != MEDIATES_NOTHING;
}

static InputLevel get_mediator_level(InputId id, unsigned index)
{
    return input_get_round_level(id, index + (inputs[id]->is_seeded ? FIRST_UNUSED_SEED : 1));
}

bool mediators_is_randomized(const CauseSearch *search, InputId id)
{
    const SearchResult *result = &search->result;
    for (guint i = 0; i < search_count_causes(search); i++)
        if (search_get_cause(search, i)->input == id)
            return false;
    return mediators_include(id) && search_result_varies(result, id) && !result->broken_by[id] &&
           !result->noise.a;
}

InputAssignment mediators_randomize(const CauseSearch *search, InputAssignment assignment,
                                    unsigned index)
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (mediators_is_randomized(search, id))
            assignment.levels[id] = get_mediator_level(id, index);
    return search_result_make_buildable(&search->result, &assignment);
}

/* Appends builds in which only `mediator` departs from the cause's held side, and changes the
 * output. */
static StepStatus collect_mediator_runs(CauseSearch *search, const Cause *cause, InputId mediator,
                                        GPtrArray *changed)
{
    for (unsigned index = 0; index < MAX_ATTEMPTS && changed->len < MEDIATOR_BUILDS; index++) {
        InputAssignment assignment = cause->held;
        assignment.levels[mediator] = get_mediator_level(mediator, index);
        assignment = search_result_make_buildable(&search->result, &assignment);
        const bool repeats = assignment_is_repeatable(&assignment);
        if (repeats && !inputs[mediator]->is_seeded && index >= ROUND_COUNT)
            break;
        const guint run_index = repeats ? 0 : index;
        TRY(requests_ensure_one(search, &assignment, run_index + 1));
        g_autoptr(GPtrArray) runs = search_list_successes(search, &assignment);
        if (build_runs_differ(search_get_run(search, &cause->held), runs->pdata[run_index]))
            g_ptr_array_add(changed, runs->pdata[run_index]);
    }
    return STEP_DONE;
}

/* Whether the cause's input can change which values of `other` reach a program. A generator may mix
 * any input into its seed, and a seed moves allocations; so between `random` and `aslr`, the
 * signature in the bytes decides which is the source. */
static bool can_act_through(const CauseSearch *search, const Cause *cause, const Cause *other)
{
    const Input *input = inputs[cause->input];
    const BuildRun *held = search_get_run(search, &cause->held);
    const BuildRun *varied = search_get_run(search, &cause->varied);
    const Mediation mediation = inputs[other->input]->mediates;
    if (mediation == MEDIATES_NOTHING)
        return (inputs[other->input]->advances_on_sleep &&
                build_runs_have_unequal_sleeps(held, varied)) ||
               (inputs[other->input]->exposes_environment && input->sets_own_variables);
    if (mediation == MEDIATES_CONTENTS)
        return other->varied.levels[other->input] == 1;
    if (mediation == MEDIATES_PIDS)
        return held->result.trace.pid_digest != varied->result.trace.pid_digest;
    const Cause *layout = mediation == MEDIATES_LAYOUT ? other : cause;
    const bool leaks_address = inputs[layout->input]->mediates == MEDIATES_LAYOUT &&
                               ranking_has_signature(search, layout, layout->input);
    return mediation == MEDIATES_SEED
               ? !leaks_address
               : input->shifts_addresses || (input->mediates == MEDIATES_SEED && leaks_address);
}

/* Sets whether the cause changes nothing once the mediator's variation overwrites its effect. */
static StepStatus test_overwritten(CauseSearch *search, const Cause *cause, const Cause *mediator,
                                   bool *is_mediated)
{
    const BuildRequest requests[] = {
        {blend_assignments(&cause->held, &mediator->varied, &mediator->input, 1), 1},
        {blend_assignments(&cause->varied, &mediator->varied, &mediator->input, 1),
         assignment_is_repeatable(&cause->varied) ? 1 : MEDIATOR_BUILDS}};
    TRY(requests_ensure(search, requests, G_N_ELEMENTS(requests)));
    *is_mediated =
        !search_sees_difference(search, &requests[0].assignment, &requests[1].assignment);
    return STEP_DONE;
}

/* Sets whether the cause changes nothing but what the mediator's own values change. */
static StepStatus test_covered(CauseSearch *search, const Cause *cause, const Cause *mediator,
                               bool *is_mediated)
{
    /* An input that visibly moves the leaked addresses can also reorder what is sorted by them. */
    *is_mediated = inputs[mediator->input]->mediates == MEDIATES_LAYOUT &&
                   ranking_has_signature(search, mediator, mediator->input) &&
                   ranking_has_signature(search, cause, mediator->input) &&
                   !ranking_has_signature(search, cause, cause->input);
    if (*is_mediated)
        return STEP_DONE;
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    TRY(collect_mediator_runs(search, cause, mediator->input, changed));
    g_autoptr(GPtrArray) held = search_list_successes(search, &cause->held);
    g_autoptr(GPtrArray) varied = search_list_successes(search, &cause->varied);
    *is_mediated = !noise_filter_loses_more(search->filter, held, varied, changed);
    return STEP_DONE;
}

StepStatus mediators_test_cause(CauseSearch *search, Cause *cause)
{
    for (guint i = 0; i < search_count_causes(search); i++) {
        const Cause *other = search_get_cause(search, i);
        if (cause->mediator != INPUT_COUNT || cause->has_value_in_bytes)
            break;
        if (other == cause || other->mediator != INPUT_COUNT ||
            !can_act_through(search, cause, other) || !search_causes_overlap(search, cause, other))
            continue;
        bool is_mediated = true;
        if (inputs[other->input]->mediates == MEDIATES_CONTENTS)
            TRY(test_overwritten(search, cause, other, &is_mediated));
        else if (mediators_include(other->input))
            TRY(test_covered(search, cause, other, &is_mediated));
        if (is_mediated) {
            cause->is_confirmed = false;
            cause->mediator = other->input;
        }
    }
    return STEP_DONE;
}
