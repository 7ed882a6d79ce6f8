#include "search/state.h"

guint search_count_causes(const CauseSearch *search)
{
    return search->result.causes->len;
}

Cause *search_get_cause(const CauseSearch *search, guint index)
{
    return search_result_get_cause(&search->result, index);
}

GPtrArray *search_list_successes(const CauseSearch *search, const InputAssignment *assignment)
{
    return build_runs_select(search->oracle.runs, assignment, false);
}

GPtrArray *search_list_failures(const CauseSearch *search, const InputAssignment *assignment)
{
    return build_runs_select(search->oracle.runs, assignment, true);
}

guint search_count_successes(const CauseSearch *search, const InputAssignment *assignment)
{
    g_autoptr(GPtrArray) runs = search_list_successes(search, assignment);
    return runs->len;
}

guint search_count_failures(const CauseSearch *search, const InputAssignment *assignment)
{
    g_autoptr(GPtrArray) runs = search_list_failures(search, assignment);
    return runs->len;
}

const BuildRun *search_get_run(const CauseSearch *search, const InputAssignment *assignment)
{
    g_autoptr(GPtrArray) runs = search_list_successes(search, assignment);
    return runs->pdata[0];
}

FeatureDelta search_compare(const CauseSearch *search, const InputAssignment *from,
                            const InputAssignment *to)
{
    g_autoptr(GPtrArray) from_runs = search_list_successes(search, from);
    g_autoptr(GPtrArray) to_runs = search_list_successes(search, to);
    return noise_filter_compare(search->filter, from_runs, to_runs);
}

FeatureDelta search_compare_words(const CauseSearch *search, const InputAssignment *from,
                                  const InputAssignment *to)
{
    g_autoptr(GPtrArray) from_runs = search_list_successes(search, from);
    g_autoptr(GPtrArray) to_runs = search_list_successes(search, to);
    return noise_filter_compare_words(search->filter, from_runs, to_runs);
}

bool search_sees_difference(const CauseSearch *search, const InputAssignment *from,
                            const InputAssignment *to)
{
    g_auto(FeatureDelta) delta = search_compare(search, from, to);
    return !feature_delta_is_empty(&delta);
}

GPtrArray *search_list_changed_artifacts(const CauseSearch *search, const Cause *cause)
{
    g_auto(FeatureDelta) delta = search_compare(search, &cause->held, &cause->varied);
    return feature_delta_list_artifacts(&delta);
}

bool search_causes_overlap(const CauseSearch *search, const Cause *a, const Cause *b)
{
    g_auto(FeatureDelta) a_delta = search_compare(search, &a->held, &a->varied);
    g_auto(FeatureDelta) b_delta = search_compare(search, &b->held, &b->varied);
    return feature_deltas_overlap(&a_delta, &b_delta);
}

InputAssignment blend_assignments(const InputAssignment *base, const InputAssignment *target,
                                  const InputId *order, size_t count)
{
    InputAssignment blend = *base;
    for (size_t i = 0; i < count; i++)
        blend.levels[order[i]] = target->levels[order[i]];
    return blend;
}

size_t list_differing_inputs(const InputAssignment *a, const InputAssignment *b,
                             InputId order[INPUT_COUNT])
{
    size_t count = 0;
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (a->levels[id] != b->levels[id])
            order[count++] = id;
    return count;
}
