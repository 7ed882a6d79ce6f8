#include "experiment/e1/pair.h"

#include "exec/message.h"
#include "experiment/e1/output_comparison.h"
#include "experiment/e1/recorded_flags.h"
#include "model/matrix.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/tree.h"

#include <string.h>

typedef enum {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT
} Side;

typedef struct {
    const Row *row;
    Recipe recipe;
    GStrv outputs;
    GStrv ignored;
    FirstBuild *first_build;
    const char *build_directories[SIDE_COUNT];
    Cell *cell;
    BuildRun second_run; /* the latest */
    gint64 last_end_time;
    RepeatPolicy policy;
    RepeatUsage usage;
} PairMeasurement;

static void pair_measurement_clear(PairMeasurement *measurement)
{
    g_strfreev(measurement->outputs);
    g_strfreev(measurement->ignored);
    build_run_clear(&measurement->second_run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PairMeasurement, pair_measurement_clear)

void first_build_clear(FirstBuild *first_build)
{
    if (!first_build->directories.root)
        return;
    /* If this fails, the workspace's cleanup removes it. */
    tree_remove(first_build->directories.root, nullptr);
    build_directories_clear(&first_build->directories);
    g_free(first_build->other_directory);
    g_free(first_build->stores[SIDE_A]);
    g_free(first_build->stores[SIDE_B]);
    build_run_clear(&first_build->run);
    *first_build = (FirstBuild){};
}

bool pair_has_two_directories(PairKind pair)
{
    return pair == PAIR_KIND_TWO_DIRS || pair == PAIR_KIND_REMAPPED;
}

Cell *pair_new_cell(const Row *row, PairKind pair, Verdict verdict)
{
    Cell *cell = row_new_cell(row, ENUM_NAME(pair), verdict);
    MODEL_SET(cell, differing_bytes, 0);
    MODEL_SET(cell, causes, (RecordedCauseArray){});
    return cell;
}

Recipe pair_get_recipe(PairKind pair, const Row *row, const json_t *change)
{
    return (Recipe){.installation = row->installation,
                    .program = row->program,
                    .is_remapped = pair == PAIR_KIND_REMAPPED,
                    .is_clock_free = pair == PAIR_KIND_CLOCK_FREE,
                    .change = change};
}

static InputAssignment select_pair_inputs(InputAssignment full_assignment)
{
    InputAssignment assignment = {};
    for (InputId id = 0; id < INPUT_COUNT; id++)
        assignment.levels[id] = id == INPUT_BUILD_PATH || inputs[id]->is_volatile
                                    ? full_assignment.levels[id]
                                    : LEVEL_FREE;
    return assignment;
}

InputAssignment pair_get_first_assignment(const HostCapabilities *host)
{
    return select_pair_inputs(host_get_reference_assignment(host));
}

InputAssignment pair_get_second_assignment(const HostCapabilities *host, bool uses_other_directory,
                                           unsigned round)
{
    InputAssignment assignment = select_pair_inputs(host_get_round_assignment(host, round));
    /* An embedded date did not make the pair differ, so the day must not change. */
    if (assignment.levels[INPUT_CLOCK] > LEVEL_HELD)
        assignment.levels[INPUT_CLOCK] = CLOCK_SECONDS_LATER;
    assignment.levels[INPUT_BUILD_PATH] = uses_other_directory ? 1 : LEVEL_HELD;
    return assignment;
}

static void add_fingerprint_target(Fingerprint *fingerprint, const BuildRun *run)
{
    for (guint i = 0; i < run->outputs.artifacts->len && !fingerprint->target; i++) {
        g_autofree char *path =
            output_file_get_store_path(run->outputs.files->pdata[i], run->store);
        MODEL_TAKE(fingerprint, target, fingerprint_detect_target(path));
    }
}

/* Traces the files that the build opens, and builds again untraced if that fails. Tracing must
 * never fail a cell: ptrace may be denied, and a compiler that was built with a sanitizer fails
 * under it. */
static bool build_with_fingerprint(const PairMeasurement *measurement, BuildPlan *plan,
                                   const OutputRules *rules, BuildRun *run, GError **error)
{
    const Row *row = measurement->row;
    const BuildResult *result = &run->result;
    Cell *cell = measurement->cell;
    if (!row->session->fingerprinter) {
        cell->fingerprint = MODEL_NEW(Fingerprint, .problem = "the run had --no-fingerprint");
        return row_run_build(row, plan, rules, run, error);
    }
    g_autoptr(GError) trace_error = nullptr;
    plan->controls.traces_opens = true;
    const bool has_run = row_run_build(row, plan, rules, run, &trace_error);
    plan->controls.traces_opens = false;
    if (has_run && result->timed_out)
        return true;
    if (has_run && !build_run_has_failed_step(run)) {
        cell->fingerprint = fingerprint_compute(row->session->fingerprinter, result);
        if (row->configuration->toolchain->is_variant)
            fingerprint_check_tool(cell->fingerprint, result, row->installation->tool);
        return true;
    }
    g_autofree char *problem = has_run
                                   ? g_strconcat("while it was watched, ", result->failure, nullptr)
                                   : g_strdup(trace_error->message);
    g_autofree char *redacted_problem =
        redact_text(measurement->first_build->directories.redactor, problem);
    build_run_clear(run);
    if (!interrupt_check(error) || !row_run_build(row, plan, rules, run, error))
        return false;
    if (!build_run_has_failed_step(run))
        cell->fingerprint = MODEL_NEW(Fingerprint, .problem = redacted_problem);
    return true;
}

/* Whether this is the cell of its row that `rcec compare` compares between runs. */
static bool is_compared(const PairMeasurement *measurement)
{
    const bool has_remap = measurement->row->configuration->declared->remap != nullptr;
    return measurement->cell->pair == pair_kind_get_compared(has_remap);
}

static bool build_side(PairMeasurement *measurement, Side side, BuildRun *run, GError **error)
{
    const OutputRules rules = {.patterns = (const char *const *)measurement->outputs,
                               .ignored = (const char *const *)measurement->ignored,
                               .store = measurement->first_build->stores[side],
                               .needs_all_patterns = true,
                               .needs_written_files = true,
                               .covers_build_directory = true};
    build_run_clear(run);
    if (!tree_remove(rules.store, error) || !directory_create(rules.store, error))
        return false;
    g_autoptr(BuildPlan) plan =
        plan_new(measurement->build_directories[side],
                 measurement->first_build->directories.scratch, row_get_timeout(measurement->row));
    recipe_initialize_plan(&measurement->recipe, plan);
    const bool takes_fingerprint = side == SIDE_A && is_compared(measurement);
    const bool has_run = takes_fingerprint
                             ? build_with_fingerprint(measurement, plan, &rules, run, error)
                             : row_run_build(measurement->row, plan, &rules, run, error);
    if (!has_run || !build_clean(plan, error))
        return false;
    if (takes_fingerprint && !run->result.failure)
        add_fingerprint_target(measurement->cell->fingerprint, run);
    return true;
}

/* Counts a build towards the cell. A failed build marks the cell as build-failed. */
static bool count_build(PairMeasurement *measurement, const BuildResult *result, GError **error)
{
    measurement->last_end_time = result->end_us;
    repeat_count_build(&measurement->policy, &measurement->usage, result);
    if (measurement->usage.build_count > measurement->policy.required_builds)
        run_statistics_count_repeat(measurement->row->session->statistics, result);
    return !result->failure ||
           row_fail_cell(measurement->row, measurement->cell, VERDICT_BUILD_FAILED, result,
                         measurement->first_build->directories.redactor, error);
}

static bool build_first(PairMeasurement *measurement, GError **error)
{
    FirstBuild *first_build = measurement->first_build;
    if (first_build->is_built)
        measurement->cell->shares_first_build = true;
    else
        first_build->is_built = build_side(measurement, SIDE_A, &first_build->run, error);
    return first_build->is_built && count_build(measurement, &first_build->run.result, error);
}

static bool store_outputs(const PairMeasurement *measurement, const BuildRun *run, GError **error)
{
    const Session *session = measurement->row->session;
    const GPtrArray *files = run->outputs.artifacts;
    for (guint i = 0; session->request->keep_outputs && i < files->len; i++) {
        const OutputFile *file = files->pdata[i];
        g_autofree char *name = g_strconcat(RUN_OUTPUTS "/", file->hash.hex, nullptr);
        g_autoptr(GBytes) bytes = build_run_map_output(run, file, error);
        if (!bytes ||
            !run_directory_write_file(session->directory, name, g_bytes_get_data(bytes, nullptr),
                                      g_bytes_get_size(bytes), error))
            return false;
    }
    return true;
}

static OutputComparison get_comparison(const PairMeasurement *measurement)
{
    return (OutputComparison){
        .a = {&measurement->first_build->run, measurement->build_directories[SIDE_A]},
        .b = {&measurement->second_run, measurement->build_directories[SIDE_B]},
        .scratch_directory = measurement->first_build->directories.scratch,
        .redactor = measurement->first_build->directories.redactor,
        .hashes_sections = is_compared(measurement),
    };
}

static bool is_undecided(const PairMeasurement *measurement)
{
    return measurement->cell->verdict == VERDICT_IDENTICAL;
}

/* Runs the second build, and compares its hashes with those of the first. */
static bool build_second(PairMeasurement *measurement, GError **error)
{
    BuildRun *run = &measurement->second_run;
    if (!build_side(measurement, SIDE_B, run, error) ||
        !count_build(measurement, &run->result, error))
        return false;
    if (!is_undecided(measurement))
        return true;
    const OutputComparison comparison = get_comparison(measurement);
    output_describe_undeclared(&comparison, measurement->cell);
    if (build_runs_differ(comparison.a.run, run))
        measurement->cell->verdict = VERDICT_DIFFERS;
    return true;
}

static bool describe_outputs(const PairMeasurement *measurement, GError **error)
{
    Cell *cell = measurement->cell;
    const OutputComparison comparison = get_comparison(measurement);
    if (cell->pair == PAIR_KIND_REMAPPED && cell->verdict == VERDICT_DIFFERS &&
        !recorded_flags_compare(&measurement->recipe, &comparison, &cell->only_remap_flags_differ,
                                error))
        return false;
    return output_describe_declared(&comparison, cell, error) &&
           store_outputs(measurement, &measurement->first_build->run, error) &&
           store_outputs(measurement, &measurement->second_run, error);
}

/* Repeats the second build until it differs from the first, or the policy allows no more. */
static bool run_measurement(Task *task, PairMeasurement *measurement, GError **error)
{
    if (!build_first(measurement, error))
        return false;
    while (is_undecided(measurement) &&
           repeat_allows_build(&measurement->policy, &measurement->usage)) {
        if (measurement->usage.build_count < measurement->policy.required_builds)
            task_sleep_until(task, measurement->last_end_time + BUILD_GAP_US);
        if (!build_second(measurement, error))
            return false;
    }
    Cell *cell = measurement->cell;
    cell->builds = measurement->usage.build_count;
    cell->intermittent = cell->verdict == VERDICT_DIFFERS && cell->builds > SIDE_COUNT;
    return cell->verdict == VERDICT_BUILD_FAILED || describe_outputs(measurement, error);
}

static void hash_string(Hasher *hasher, const char *text)
{
    hasher_update(hasher, text, strlen(text) + 1);
}

/* A journal key that is equal for any two configurations that run the same builds. */
static char *create_builds_key(const Recipe *recipe, PairKind pair, bool is_identical)
{
    /* Placeholder directories that no flag contains by chance. */
    g_autoptr(BuildPlan) plan = plan_new("/\001build", "/\001scratch", 0);
    recipe_initialize_plan(recipe, plan);
    Hasher *hasher = hasher_new();
    hash_string(hasher, plan_compute_digest(plan).hex);
    g_auto(GStrv) outputs = recipe_get_outputs(recipe);
    for (char **output = outputs; *output; output++)
        hash_string(hasher, *output);
    hash_string(hasher, ""); /* ends the outputs */
    hash_string(hasher, recipe->program->directory);
    for (guint i = 0; i < plan->sources->len; i++)
        hash_string(hasher, ((const Source *)plan->sources->pdata[i])->path);
    return g_strconcat(is_identical ? "identical\t" : "other\t", ENUM_NAME(pair), "\t",
                       hasher_finish(hasher).hex, nullptr);
}

char *pair_find_identical(const Row *row, const Recipe *recipe, PairKind pair)
{
    RunDirectory *directory = row->session->directory;
    g_autofree char *key = create_builds_key(recipe, pair, true);
    g_autofree char *non_identical_key = create_builds_key(recipe, pair, false);
    g_autofree char *non_identical = run_directory_find_builds_key(directory, non_identical_key);
    return non_identical ? nullptr : run_directory_find_builds_key(directory, key);
}

static bool store_builds_key(const PairMeasurement *measurement, GError **error)
{
    const Session *session = measurement->row->session;
    const Cell *cell = measurement->cell;
    g_autofree char *key =
        create_builds_key(&measurement->recipe, cell->pair, cell->verdict == VERDICT_IDENTICAL);
    return !session_finds_causes(session) ||
           run_directory_store_builds_key(session->directory, key, cell->configuration, error);
}

Cell *pair_measure(Task *task, const Row *row, PairKind pair, RepeatPolicy policy,
                   FirstBuild *first_build, GError **error)
{
    if (!first_build->directories.root) {
        first_build->directories = row_reserve_directories(row);
        first_build->other_directory =
            g_build_filename(first_build->directories.root, "second-longer-folder", nullptr);
        first_build->stores[SIDE_A] = g_build_filename(first_build->directories.root, "a", nullptr);
        first_build->stores[SIDE_B] = g_build_filename(first_build->directories.root, "b", nullptr);
        redactor_add_rule(first_build->directories.redactor, first_build->other_directory,
                          "$OTHER_BUILD");
    }

    const Recipe recipe = pair_get_recipe(pair, row, nullptr);
    g_autoptr(Cell) cell = pair_new_cell(row, pair, VERDICT_IDENTICAL);
    g_auto(PairMeasurement) measurement = {
        .row = row,
        .recipe = recipe,
        .outputs = recipe_get_outputs(&recipe),
        .ignored = recipe_get_ignored(&recipe),
        .first_build = first_build,
        .build_directories = {first_build->directories.build, pair_has_two_directories(pair)
                                                                  ? first_build->other_directory
                                                                  : first_build->directories.build},
        .cell = cell,
        .policy = policy,
    };
    return run_measurement(task, &measurement, error) && store_builds_key(&measurement, error)
               ? g_steal_pointer(&cell)
               : nullptr;
}
