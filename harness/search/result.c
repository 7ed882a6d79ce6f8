#include "search/result.h"

Cause *search_result_get_cause(const SearchResult *result, guint index)
{
    return &g_array_index(result->causes, Cause, index);
}

bool search_result_varies(const SearchResult *result, InputId id)
{
    for (guint i = 0; i < result->targets->len; i++)
        if (g_array_index(result->targets, InputAssignment, i).levels[id] !=
            result->reference.levels[id])
            return true;
    return false;
}

/* The first of `level` and its milder levels that is not known to fail, or LEVEL_HELD. */
static InputLevel find_working_level(const SearchResult *result, InputId id, InputLevel level)
{
    for (int step = 0; step < LEVEL_COUNT; step++) {
        if (level <= LEVEL_HELD || level >= LEVEL_COUNT || !result->failed_levels[id][level])
            return level;
        level = inputs[id]->fallbacks[level].level;
    }
    return LEVEL_HELD;
}

InputAssignment search_result_make_buildable(const SearchResult *result,
                                             const InputAssignment *target)
{
    InputAssignment assignment = {.pinning = result->reference.pinning};
    for (InputId id = 0; id < INPUT_COUNT; id++)
        assignment.levels[id] = result->broken_by[id]
                                    ? result->reference.levels[id]
                                    : find_working_level(result, id, target->levels[id]);
    return assignment;
}

void search_result_add_breaking_level(SearchResult *result, InputId id, const BuildRun *failed)
{
    const InputLevel level = failed->assignment.levels[id];
    const bool has_table_entry = level > LEVEL_HELD && level < LEVEL_COUNT;
    if (has_table_entry)
        result->failed_levels[id][level] = failed;
    if (!has_table_entry || find_working_level(result, id, level) == LEVEL_HELD)
        result->broken_by[id] = failed;
}

GPtrArray *run_pair_list_differing(RunPair pair)
{
    return pair.a
               ? output_files_list_differing(pair.a->outputs.artifacts, pair.b->outputs.artifacts)
               : g_ptr_array_new();
}
