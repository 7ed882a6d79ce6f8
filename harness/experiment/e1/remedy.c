#include "experiment/e1/remedy.h"

#include "experiment/e1/volatility.h"
#include "util/json.h"

/* `remedy` is from the toolchain file. `reason` may be nullptr. */
static Remedy *describe_remedy(const json_t *remedy, const Redactor *redactor,
                               RemedyOutcome outcome, const char *reason)
{
    static const char *const keys[] = {"name", "flags", "environment", "hold"};
    g_autoptr(json_t) declaration = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set_new(declaration, keys[i], json_deep_copy(json_object_get(remedy, keys[i])));
    redact_json(redactor, declaration);
    Remedy *entry = MODEL_DECODE(Remedy, declaration);
    entry->outcome = outcome;
    MODEL_TAKE(entry, reason, reason ? redact_text(redactor, reason) : nullptr);
    return entry;
}

static bool holds_input(const json_t *remedy, InputId id)
{
    return json_array_contains_string(json_object_get(remedy, "hold"), inputs[id]->name);
}

/* Why the remedy cannot be tested on this machine, or nullptr. */
static const char *find_unsupported_reason(const BuildRunner *runner, const json_t *remedy)
{
    const InputAssignment first = pair_get_first_assignment(runner->host);
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        const char *reason = runner->host->unsupported_reason[id];
        /* An input that is held and cannot be varied would falsely appear to have no effect. */
        const bool cannot_vary = first.levels[id] == LEVEL_HELD && reason;
        if (holds_input(remedy, id) ? first.levels[id] == LEVEL_FREE : cannot_vary)
            return reason ? reason : "an input cannot be held";
    }
    return nullptr;
}

static InputAssignment get_second_assignment(const BuildRunner *runner, const json_t *remedy,
                                             PairKind pair, unsigned round)
{
    const InputAssignment first = pair_get_first_assignment(runner->host);
    InputAssignment second =
        pair_get_second_assignment(runner->host, pair_has_two_directories(pair), round);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (holds_input(remedy, id))
            second.levels[id] = first.levels[id];
    return second;
}

/* Builds `pair` with the remedy. The outcome is "works" if all outputs are identical. */
static Remedy *test_remedy(Task *task, BuildRunner *runner, const json_t *remedy, PairKind pair,
                           RepeatPolicy policy, GError **error)
{
    const char *unsupported_reason = find_unsupported_reason(runner, remedy);
    if (unsupported_reason)
        return describe_remedy(remedy, runner->redactor, REMEDY_NOT_TESTED, unsupported_reason);
    const InputAssignment first = pair_get_first_assignment(runner->host);
    const BuildRun *a = build_runner_get_or_build(task, runner, &first, error);
    if (!a)
        return nullptr;
    if (first.levels[INPUT_CLOCK] == LEVEL_FREE)
        task_sleep_until(task, a->result.end_us + BUILD_GAP_US);
    RepeatUsage usage = {};
    repeat_count_build(&policy, &usage, &a->result);
    const BuildRun *b = a;
    while (!b->result.failure && !build_runs_differ(a, b) && repeat_allows_build(&policy, &usage)) {
        const InputAssignment second =
            get_second_assignment(runner, remedy, pair, usage.build_count);
        if (!build_runner_run(task, runner, &second, 1, error))
            return nullptr;
        b = runner->runs->pdata[runner->runs->len - 1];
        repeat_count_build(&policy, &usage, &b->result);
    }
    if (b->result.failure)
        return describe_remedy(remedy, runner->redactor, REMEDY_BUILD_FAILED, b->result.failure);
    return describe_remedy(remedy, runner->redactor,
                           build_runs_differ(a, b) ? REMEDY_FAILS : REMEDY_WORKS, nullptr);
}

/* If builds can agree by chance, a single identical pair would pass an ineffective remedy. */
static RepeatPolicy choose_policy(const Row *row, CellArray cells)
{
    bool is_intermittent = row->configuration->flaky != nullptr;
    bool is_volatile = false;
    FOR_EACH (cell, cells) {
        is_intermittent |= cell->intermittent;
        is_volatile |= volatility_is_suspected(cell);
    }
    if (is_intermittent)
        return repeat_get_recheck_policy(row->session);
    return is_volatile ? repeat_get_initial_policy(row->session)
                       : (RepeatPolicy){.required_builds = 2};
}

/* A remedy may make the configuration equal to another, whose pair is already measured. */
static Remedy *find_stored_outcome(const Row *row, const BuildRunner *runner, const Recipe *recipe,
                                   PairKind pair)
{
    g_autofree char *configuration =
        json_object_get(recipe->change, "hold") ? nullptr : pair_find_identical(row, recipe, pair);
    if (!configuration)
        return nullptr;
    g_autofree char *reason = g_strconcat("measured as ", configuration, nullptr);
    return describe_remedy(recipe->change, runner->redactor, REMEDY_WORKS, reason);
}

bool remedies_test(Task *task, const Row *row, CellArray differing, CellArray row_cells,
                   GError **error)
{
    size_t i;
    const json_t *remedy;
    json_array_foreach (json_object_get(row->configuration->json, "remedies"), i, remedy) {
        Recipe recipe = pair_get_recipe(differing.items[0]->pair, row, remedy);
        g_autoptr(BuildRunner) runner = row_create_runner(row, &recipe);
        const json_t *pair_names = json_object_get(remedy, "pairs");
        FOR_EACH (cell, differing) {
            if (pair_names && !json_array_contains_string(pair_names, ENUM_NAME(cell->pair)))
                continue;
            Remedy *entry = find_stored_outcome(row, runner, &recipe, cell->pair);
            if (!entry)
                entry = test_remedy(task, runner, remedy, cell->pair, choose_policy(row, row_cells),
                                    error);
            if (!entry)
                return false;
            ARRAY_APPEND(&cell->remedies, entry);
        }
    }
    return true;
}
