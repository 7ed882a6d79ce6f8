#include "experiment/e1/diagnosis.h"

#include "experiment/e1/remedy.h"
#include "locate/evidence.h"
#include "search/search.h"

#include <string.h>

constexpr size_t EXPECTED_BUILDS = 6; /* for the progress estimate */
constexpr size_t RETRY_COUNT = 6;     /* if the first rebuild does not reproduce the difference */
constexpr size_t MAX_LINE_COUNT = 20;
constexpr int MAX_LINE_LENGTH = 400;
/* Diagnosis uses only the slots that no pair needs, so verdicts come first. A remedy whose
 * equivalent pair has not finished by then runs its own builds. */
constexpr int DIAGNOSIS_PRIORITY = -10'000'000;

/* The cells of a row that are built with the same flags and environment, and so share builds. */
typedef struct {
    const Row *row;
    CellArray row_cells; /* borrowed */
    CellArray members;   /* those that need a diagnosis */
    bool is_same_dir_differing;
    bool is_expected[INPUT_COUNT]; /* the causes of the plain group, which are tested first */
    bool is_cause[INPUT_COUNT];    /* the causes of this group's last cell */
} CellGroup;

static void cell_group_clear(CellGroup *group)
{
    model_clear_CellArray(&group->members);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellGroup, cell_group_clear)

static bool is_result_empty(const SearchResult *result)
{
    return result->causes->len == 0 && !result->noise.a;
}

static void add_suspected_cause(RecordedCauseArray *causes, const char *input,
                                const char *inconclusive_reason)
{
    if (!ARRAY_FIND(*causes, input, input))
        ARRAY_INSERT_SORTED(causes, input,
                            MODEL_NEW(RecordedCause, .input = input, .status = CAUSE_SUSPECTED,
                                      .doubt = inconclusive_reason));
}

/* An input that could not be held may be the cause of noise, or of a search without result. */
static void add_untested_causes(RecordedCauseArray *causes, const HostCapabilities *host)
{
    if (causes->count == 0)
        add_suspected_cause(causes, NONDETERMINISTIC, "No rebuild showed the difference again.");
    const RecordedCause *noise = ARRAY_FIND(*causes, input, NONDETERMINISTIC);
    if (!noise || noise->status != CAUSE_SUSPECTED)
        return;
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        if (!inputs[id]->is_volatile || !host->unsupported_reason[id])
            continue;
        g_autofree char *inconclusive_reason =
            g_strdup_printf("It could not be tested: %s.", host->unsupported_reason[id]);
        add_suspected_cause(causes, inputs[id]->name, inconclusive_reason);
    }
}

/* Tries more seeds, for a race, and a running clock, for a duration or a minute rollover. Sets the
 * empty `causes`. */
static bool retry_search(CauseSearch *search, const BuildRunner *runner, PairKind pair,
                         RecordedCauseArray *causes, GError **error)
{
    const SearchResult *result = cause_search_get_result(search);
    InputAssignment targets[RETRY_COUNT];
    for (unsigned i = 0; i < RETRY_COUNT; i++)
        targets[i] =
            pair_get_second_assignment(runner->host, pair_has_two_directories(pair), i + 1);
    if (!cause_search_run(search, targets, RETRY_COUNT, error))
        return false;
    if (!is_result_empty(result) || targets[0].levels[INPUT_CLOCK] <= LEVEL_HELD) {
        *causes = evidence_list_causes(result, runner);
        return true;
    }
    targets[0].levels[INPUT_CLOCK] = inputs[INPUT_CLOCK]->unrepeatable_level;
    if (!cause_search_run(search, targets, 1, error))
        return false;
    /* That clock also has another date, which the pair's builds most likely shared. */
    g_autoptr(GArray) adjusted_causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    for (guint i = 0; i < result->causes->len; i++) {
        Cause cause = *search_result_get_cause(result, i);
        cause.is_confirmed &= !cause.has_value_in_bytes;
        g_array_append_vals(adjusted_causes, &cause, 1);
    }
    SearchResult adjusted_result = *result;
    adjusted_result.causes = adjusted_causes;
    *causes = evidence_list_causes(&adjusted_result, runner);
    return true;
}

/* Sets the empty `causes` to those of `pair`. */
static bool find_causes(CauseSearch *search, const BuildRunner *runner, CellGroup *group,
                        PairKind pair, RecordedCauseArray *causes, GError **error)
{
    const SearchResult *result = cause_search_get_result(search);
    const bool has_two_directories = pair_has_two_directories(pair);
    const InputAssignment second = pair_get_second_assignment(runner->host, has_two_directories, 1);
    InputAssignment targets[] = {pair_get_second_assignment(runner->host, false, 1), second};
    /* With these flags, the same-dir pair already tests the other inputs. */
    if (pair == PAIR_KIND_TWO_DIRS) {
        targets[1] = pair_get_first_assignment(runner->host);
        targets[1].levels[INPUT_BUILD_PATH] = second.levels[INPUT_BUILD_PATH];
    }
    /* The causes of the plain pairs are varied first, without the other inputs. */
    const bool has_expected_causes = memchr(group->is_expected, true, sizeof group->is_expected);
    for (InputId input = 0; has_expected_causes && input < INPUT_COUNT; input++)
        targets[0].levels[input] =
            (group->is_expected[input] ? second : result->reference).levels[input];
    const size_t skip_count =
        has_expected_causes || (has_two_directories && group->is_same_dir_differing) ? 0 : 1;
    if (!cause_search_run(search, targets + skip_count, G_N_ELEMENTS(targets) - skip_count, error))
        return false;
    if (!is_result_empty(result))
        *causes = evidence_list_causes(result, runner);
    else if (!retry_search(search, runner, pair, causes, error))
        return false;
    memset(group->is_cause, false, sizeof group->is_cause);
    for (guint i = 0; i < result->causes->len; i++)
        group->is_cause[search_result_get_cause(result, i)->input] = true;
    /* The cell already has the layouts of its own outputs. */
    FOR_EACH (cause, *causes)
        MODEL_UNSET(cause, files);
    add_untested_causes(causes, runner->host);
    return true;
}

static void add_lines_with_build_directory(StringArray *matches, const BuildRunner *runner,
                                           const BuildRun *run)
{
    g_autofree char *log = log_get_text(&run->result.log, runner->redactor);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line && matches->count < MAX_LINE_COUNT; line++) {
        g_autofree char *truncated =
            g_utf8_substring(*line, 0, MIN(g_utf8_strlen(*line, -1), MAX_LINE_LENGTH));
        if (strstr(truncated, "$BUILD") || strstr(truncated, "$OTHER_BUILD"))
            string_array_add_unique(matches, truncated);
    }
}

/* If `cell` is remapped, builds once more in each directory with the configuration's "explain"
 * change, which makes the compiler log its inputs. */
static bool add_explanation(Task *task, const Row *row, Cell *cell, GError **error)
{
    const json_t *change = json_object_get(row->configuration->json, "explain");
    if (!change || cell->pair != PAIR_KIND_REMAPPED)
        return true;
    Recipe recipe = pair_get_recipe(cell->pair, row, change);
    g_autoptr(BuildRunner) runner = row_create_runner(row, &recipe);
    InputAssignment assignments[] = {pair_get_first_assignment(runner->host),
                                     pair_get_first_assignment(runner->host)};
    assignments[1].levels[INPUT_BUILD_PATH] = 1;
    if (!build_runner_run(task, runner, assignments, G_N_ELEMENTS(assignments), error))
        return false;
    MODEL_SET(cell, explanation, MODEL_NEW(Explanation));
    add_lines_with_build_directory(&cell->explanation->a, runner, runner->runs->pdata[0]);
    add_lines_with_build_directory(&cell->explanation->b, runner, runner->runs->pdata[1]);
    return true;
}

static void add_unknown_cause(RecordedCauseArray *causes, const BuildRunner *runner,
                              const BuildRun *reference)
{
    g_autofree char *reason = redact_text(runner->redactor, reference->result.failure);
    g_autofree char *inconclusive_reason = g_strdup_printf(
        "No cause could be looked for, since the build fails with its inputs held: %s.", reason);
    add_suspected_cause(causes, UNKNOWN_CAUSE, inconclusive_reason);
}

static bool diagnose_group(Task *task, void *data, GError **error)
{
    CellGroup *group = data;
    const Row *row = group->row;
    if (group->members.count == 0)
        return true;
    Recipe recipe = pair_get_recipe(group->members.items[0]->pair, row, nullptr);
    g_autoptr(BuildRunner) runner = row_create_runner(row, &recipe);
    const InputAssignment first = pair_get_first_assignment(runner->host);
    SearchOptions options = {.reference = first};
    memcpy(options.is_expected, group->is_expected, sizeof options.is_expected);
    g_autoptr(CauseSearch) search =
        cause_search_new(build_runner_get_oracle(task, runner), &options);
    const BuildRun *reference = build_runner_get_or_build(task, runner, &first, error);
    if (!reference || !add_explanation(task, row, group->members.items[0], error) ||
        !remedies_test(task, row, group->members, group->row_cells, error))
        return false;
    FOR_EACH (cell, group->members) {
        g_auto(RecordedCauseArray) causes = {};
        if (reference->result.failure)
            add_unknown_cause(&causes, runner, reference);
        else if (!find_causes(search, runner, group, cell->pair, &causes, error))
            return false;
        MODEL_SET(cell, causes, causes);
        cell->traced = true;
        if (!row_store_cell(row, cell, EXPECTED_BUILDS, error))
            return false;
    }
    run_statistics_count_diagnosis_task(row->session->statistics);
    return true;
}

/* New copies of the stored cells of `row`. */
static CellArray load_cells(const Row *row)
{
    CellArray cells = {};
    FOR_EACH_PAIR (pair)
        ARRAY_APPEND(&cells, row_get_stored_cell(row, ENUM_NAME(pair)));
    return cells;
}

bool diagnose_row(Task *task, const Row *row, GError **error)
{
    g_auto(CellArray) cells = load_cells(row);
    g_autoptr(Cell) same_dir = row_get_stored_cell(row, ENUM_NAME(PAIR_KIND_SAME_DIR));
    g_auto(CellGroup) plain = {.row = row,
                               .row_cells = cells,
                               .is_same_dir_differing = same_dir->verdict == VERDICT_DIFFERS};
    g_auto(CellGroup) remapped = plain;
    g_auto(CellGroup) clock_free = plain;
    FOR_EACH (cell, cells) {
        if (cell->verdict != VERDICT_DIFFERS || cell->traced)
            continue;
        progress_add_step(row->session->progress,
                          EXPECTED_BUILDS * row->configuration->estimated_seconds);
        CellGroup *group = cell->pair == PAIR_KIND_REMAPPED     ? &remapped
                           : cell->pair == PAIR_KIND_CLOCK_FREE ? &clock_free
                                                                : &plain;
        ARRAY_APPEND(&group->members, MODEL_REF(cell));
    }
    if (!task_run_parallel(task, &(Job){diagnose_group, &plain, DIAGNOSIS_PRIORITY},
                           plain.members.count > 0, error))
        return false;
    /* The other two groups run concurrently, so neither may read a cell that the other modifies. */
    g_auto(CellArray) stored_cells = load_cells(row);
    remapped.row_cells = clock_free.row_cells = stored_cells;
    memcpy(remapped.is_expected, plain.is_cause, sizeof plain.is_cause);
    memcpy(clock_free.is_expected, plain.is_cause, sizeof plain.is_cause);
    const Job jobs[] = {{diagnose_group, &remapped, DIAGNOSIS_PRIORITY},
                        {diagnose_group, &clock_free, DIAGNOSIS_PRIORITY}};
    return remapped.members.count + clock_free.members.count == 0 ||
           task_run_parallel(task, jobs, G_N_ELEMENTS(jobs), error);
}
