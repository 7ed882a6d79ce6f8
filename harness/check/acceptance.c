#include "check/acceptance.h"

/* The search stops at the first level that changes the output. This builds the level of round 2,
 * and adds the artifacts that it changes to `cause`, except those of `noise`. */
static bool add_second_level_artifacts(Task *task, const SearchResult *result, BuildRunner *runner,
                                       RecordedCause *cause, const RecordedCause *noise,
                                       GError **error)
{
    InputId id;
    if (!input_find(cause->input, &id, nullptr) || input_get_round_level(id, 2) == LEVEL_HELD ||
        input_get_round_level(id, 2) == input_get_round_level(id, 1))
        return true;
    InputAssignment assignment = result->reference;
    assignment.levels[id] = input_get_round_level(id, 2);
    assignment = search_result_make_buildable(result, &assignment);
    if (!build_runner_run(task, runner, &assignment, 1, error))
        return false;
    const BuildRun *run = runner->runs->pdata[runner->runs->len - 1];
    g_autoptr(GPtrArray) references = build_runs_select(runner->runs, &result->reference, false);
    g_autoptr(GPtrArray) names = run_pair_list_differing((RunPair){references->pdata[0], run});
    for (guint i = 0; i < names->len && !run->result.failure; i++) {
        g_autofree char *name = redact_text(runner->redactor, names->pdata[i]);
        if (!string_array_contains(OR_EMPTY(noise)->artifacts, name))
            string_array_add_unique(&cause->artifacts, name);
    }
    return true;
}

/* Whether `patterns` cover every artifact of `cause`. The cause has redacted names, so they are
 * looked up among the redacted names of the covered artifacts of all builds. */
static bool covers_cause(const BuildRunner *runner, GStrv patterns, const RecordedCause *cause)
{
    g_autoptr(GHashTable) visited_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) covered_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < runner->runs->len; i++) {
        const GPtrArray *artifacts = ((const BuildRun *)runner->runs->pdata[i])->outputs.artifacts;
        for (guint k = 0; k < artifacts->len; k++) {
            char *name = ((OutputFile *)artifacts->pdata[k])->name;
            if (g_hash_table_add(visited_names, name) && patterns_cover(patterns, name))
                g_hash_table_add(covered_names, redact_text(runner->redactor, name));
        }
    }
    FOR_EACH (name, cause->artifacts)
        if (!g_hash_table_contains(covered_names, name))
            return false;
    return true;
}

/* The "threads" cause is a special case of "nondeterministic". */
static RecordedCause *find_noise_cause(RecordedCauseArray causes)
{
    RecordedCause *noise = ARRAY_FIND(causes, input, NONDETERMINISTIC);
    return noise ? noise : ARRAY_FIND(causes, input, inputs[INPUT_THREADS]->name);
}

bool acceptance_mark_causes(Task *task, const SearchResult *result, BuildRunner *runner,
                            const CheckRequest *request, CheckRecord *record, GError **error)
{
    RecordedCause *noise = find_noise_cause(record->causes);
    for (size_t i = 0; i < request->accepted_count; i++) {
        const AcceptedCause *entry = &request->accepted[i];
        const bool has_patterns = *entry->artifacts != nullptr;
        RecordedCause *cause = g_str_equal(entry->input, NONDETERMINISTIC)
                                   ? noise
                                   : ARRAY_FIND(record->causes, input, entry->input);
        if (!cause) {
            if (!ARRAY_FIND(record->not_varied, input, entry->input))
                ARRAY_APPEND(&record->accepted_but_gone, entry->input);
            continue;
        }
        if (has_patterns && !add_second_level_artifacts(task, result, runner, cause, noise, error))
            return false;
        cause->accepted |= !has_patterns || covers_cause(runner, entry->artifacts, cause);
    }
    return true;
}
