#include "experiment/row.h"

#include <string.h>

constexpr int DEFAULT_TIMEOUT_SECONDS = 600;
constexpr int DEFAULT_RUN_TIMEOUT_SECONDS = 10;

bool session_finds_causes(const Session *session)
{
    return session->request->trace == ANSWER_YES;
}

BuildDirectories row_reserve_directories(const Row *row)
{
    char *root = workspace_reserve_path(row->session->workspace);
    const BuildDirectories directories = {root, g_build_filename(root, "build", nullptr),
                                          g_build_filename(root, "scratch", nullptr),
                                          redactor_new_child(row->session->redactor)};
    redactor_add_rule(directories.redactor, directories.build, "$BUILD");
    redactor_add_rule(directories.redactor, directories.scratch, "$SCRATCH");
    return directories;
}

void build_directories_clear(BuildDirectories *directories)
{
    g_free(directories->root);
    g_free(directories->build);
    g_free(directories->scratch);
    redactor_free(directories->redactor);
}

Cell *row_new_cell(const Row *row, const char *column, Verdict verdict)
{
    const ColumnKind kind = row->session->experiment->column_kind;
    return MODEL_NEW(Cell, .configuration = row->configuration->name, .program = row->program->name,
                     .verdict = verdict,
                     .pair = kind == COLUMN_PAIR ? ENUM_PARSE(PairKind, column) : PAIR_KIND_NONE,
                     .input = kind == COLUMN_INPUT ? column : nullptr);
}

static const char *get_column(const Row *row, const Cell *cell)
{
    switch (row->session->experiment->column_kind) {
    case COLUMN_PAIR:
        return ENUM_NAME(cell->pair);
    case COLUMN_INPUT:
        return cell->input;
    case COLUMN_PROGRAM:
        return cell->program;
    }
    g_assert_not_reached();
}

Cell *row_get_stored_cell(const Row *row, const char *column)
{
    return run_directory_get_cell(row->session->directory, row->configuration->name,
                                  row->program->name, column);
}

void row_add_progress_step(const Row *row, const char *column, unsigned build_count)
{
    g_autoptr(Cell) stored_cell = row_get_stored_cell(row, column);
    if (!stored_cell && build_count > 0)
        progress_add_step(row->session->progress,
                          build_count * row->configuration->estimated_seconds);
}

bool row_store_cell(const Row *row, const Cell *cell, unsigned build_count, GError **error)
{
    if (!run_directory_store_cell(row->session->directory, cell, get_column(row, cell), error))
        return false;
    g_autoptr(GString) outcome = g_string_new(ENUM_NAME(cell->verdict));
    for (size_t i = 0; i < cell->causes.count; i++)
        g_string_append_printf(outcome, "%s%s", i ? ", " : " because of ",
                               cell->causes.items[i]->input);
    /* One progress step covers all input cells of a row. */
    const bool is_whole_row = row->session->experiment->column_kind == COLUMN_INPUT;
    if (build_count > 0)
        progress_complete_step(row->session->progress,
                               build_count * row->configuration->estimated_seconds, "%s %s%s%s: %s",
                               row->configuration->name, row->program->name, cell->pair ? " " : "",
                               ENUM_NAME(cell->pair), is_whole_row ? "measured" : outcome->str);
    return true;
}

static double get_timeout(const Row *row, const char *key, double default_seconds)
{
    const json_t *configured = json_object_get(row->configuration->json, key);
    if (row->session->request->timeout > 0)
        return row->session->request->timeout;
    return configured ? json_number_value(configured) : default_seconds;
}

double row_get_timeout(const Row *row)
{
    return get_timeout(row, "timeout", DEFAULT_TIMEOUT_SECONDS);
}

double row_get_run_timeout(const Row *row)
{
    return get_timeout(row, "run_timeout", DEFAULT_RUN_TIMEOUT_SECONDS);
}

bool row_run_build(const Row *row, const BuildPlan *plan, const OutputRules *rules, BuildRun *run,
                   GError **error)
{
    if (!build_execute(run, plan, rules, row->session->workspace, error))
        return false;
    run_statistics_count_build(row->session->statistics, &run->result);
    return true;
}

static void count_diagnosis_build(const BuildRun *run, void *statistics)
{
    run_statistics_count_diagnosis_build(statistics, &run->result);
}

BuildRunner *row_create_runner(const Row *row, Recipe *recipe)
{
    const Session *session = row->session;
    g_auto(GStrv) outputs = recipe_get_relative_outputs(recipe);
    const BuildTarget target = {.initialize_plan = recipe_initialize_plan,
                                .data = recipe,
                                .artifacts = (const char *const *)outputs,
                                .needs_all_artifacts = true,
                                .timeout = row_get_timeout(row),
                                .report = count_diagnosis_build,
                                .listener = session->statistics};
    BuildRunner *runner = build_runner_new(session->host, &target, session->redactor);
    runner->needs_written_files = true;
    recipe->first_directory = runner->build_directories[0];
    recipe->second_directory = runner->build_directories[1];
    return runner;
}

Failure *row_describe_failure(const Row *row, const char *column, const BuildResult *result,
                              const Redactor *redactor, GError **error)
{
    g_autofree char *name =
        g_strdup_printf("logs/%s/%s.%s.log", row->configuration->name, row->program->name, column);
    g_autofree char *log = log_get_text(&result->log, redactor);
    if (!run_directory_write_file(row->session->directory, name, log, strlen(log), error))
        return nullptr;
    Failure *failure = build_describe_failure(result, redactor);
    MODEL_SET(failure, log, name);
    return failure;
}

bool row_fail_cell(const Row *row, Cell *cell, Verdict verdict, const BuildResult *result,
                   const Redactor *redactor, GError **error)
{
    cell->verdict = verdict;
    MODEL_SET(cell, failure,
              row_describe_failure(row, get_column(row, cell), result, redactor, error));
    return cell->failure != nullptr;
}
