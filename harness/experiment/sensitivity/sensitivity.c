/* Which inputs must be pinned for a compiler? Varies every input for each row, with the search of
 * `rcec check`. */
#include "experiment/row.h"
#include "locate/evidence.h"
#include "search/search.h"

constexpr size_t EXPECTED_BUILDS = 6;

/* The column that is stored last, and so marks a finished row. */
#define LAST_COLUMN NONDETERMINISTIC

static bool prepare_row(Row *row, GError **error)
{
    row_add_progress_step(row, LAST_COLUMN, row->installation->tool ? EXPECTED_BUILDS : 0);
    return recipe_check(row->installation, row->program, error);
}

static const char *get_column_name(InputId id)
{
    return id < INPUT_COUNT ? inputs[id]->name : LAST_COLUMN;
}

static Cell *create_cell(const Row *row, InputId id, Verdict verdict, const char *reason)
{
    Cell *cell = row_new_cell(row, get_column_name(id), verdict);
    MODEL_SET(cell, causes, (RecordedCauseArray){});
    MODEL_SET(cell, reason, reason);
    return cell;
}

static Cell *judge_input(const Row *row, InputId id, const SearchResult *result,
                         RecordedCauseArray causes)
{
    RecordedCause *cause = ARRAY_FIND(causes, input, get_column_name(id));
    if (cause) {
        Cell *cell = create_cell(
            row, id, cause->status == CAUSE_CONFIRMED ? VERDICT_DIFFERS : VERDICT_INCONCLUSIVE,
            cause->doubt);
        ARRAY_APPEND(&cell->causes, MODEL_REF(cause));
        return cell;
    }
    if (id < INPUT_COUNT && row->session->host->unsupported_reason[id])
        return create_cell(row, id, VERDICT_NOT_TESTED, row->session->host->unsupported_reason[id]);
    if (id < INPUT_COUNT && result->broken_by[id])
        return create_cell(row, id, VERDICT_NOT_TESTED, "Varying it breaks the build.");
    if (result->noise.a || result->unexplained.a || result->is_exhausted)
        return create_cell(row, id, VERDICT_INCONCLUSIVE,
                           "It changed nothing that can be told from the noise.");
    return create_cell(row, id, VERDICT_IDENTICAL, nullptr);
}

static bool search_and_store(Task *task, const Row *row, BuildRunner *runner,
                             const InputAssignment *reference, GError **error)
{
    const SearchOptions options = {
        .reference = *reference, .max_pinning = PINNING_ORDERED, .examines_noise = true};
    g_autoptr(CauseSearch) search =
        cause_search_new(build_runner_get_oracle(task, runner), &options);
    const size_t target_count = ROUND_COUNT * (size_t)row->session->request->repeat;
    g_autofree InputAssignment *targets = g_new(InputAssignment, target_count);
    for (size_t i = 0; i < target_count; i++)
        targets[i] = host_get_round_assignment(row->session->host, (unsigned)i + 1);
    if (!cause_search_run(search, targets, target_count, error))
        return false;
    const SearchResult *result = cause_search_get_result(search);
    g_auto(RecordedCauseArray) causes = evidence_list_causes(result, runner);
    for (InputId id = 0; id <= INPUT_COUNT; id++) {
        g_autoptr(Cell) cell = judge_input(row, id, result, causes);
        if (!row_store_cell(row, cell, id == INPUT_COUNT ? EXPECTED_BUILDS : 0, error))
            return false;
    }
    return true;
}

/* Gives all cells one verdict. The last one gets `failure`, which may be nullptr. */
static bool store_unmeasured(const Row *row, Verdict verdict, const Failure *failure,
                             GError **error)
{
    for (InputId id = 0; id <= INPUT_COUNT; id++) {
        g_autoptr(Cell) cell = create_cell(row, id, verdict, nullptr);
        cell->failure = id == INPUT_COUNT ? MODEL_REF(failure) : nullptr;
        if (!row_store_cell(row, cell, cell->failure ? EXPECTED_BUILDS : 0, error))
            return false;
    }
    return true;
}

static bool measure_row(Task *task, void *data, GError **error)
{
    const Row *row = data;
    g_autoptr(Cell) last_cell = row_get_stored_cell(row, LAST_COLUMN);
    if (last_cell || !row->installation->tool)
        return last_cell || store_unmeasured(row, VERDICT_NOT_INSTALLED, nullptr, error);
    Recipe recipe = {.installation = row->installation, .program = row->program};
    g_autoptr(BuildRunner) runner = row_create_runner(row, &recipe);
    const InputAssignment assignment = host_get_reference_assignment(row->session->host);
    const BuildRun *reference = build_runner_get_or_build(task, runner, &assignment, error);
    if (!reference)
        return false;
    if (!reference->result.failure)
        return search_and_store(task, row, runner, &assignment, error);
    g_autoptr(Failure) failure =
        row_describe_failure(row, LAST_COLUMN, &reference->result, runner->redactor, error);
    return failure && store_unmeasured(row, VERDICT_BUILD_FAILED, failure, error);
}

const Experiment experiment_sensitivity = {
    .name = "sensitivity",
    .matrix = "e1",
    .column_kind = COLUMN_INPUT,
    .compares_builds = true,
    .varies_all_inputs = true,
    .prepare_row = prepare_row,
    .measure_row = measure_row,
};
