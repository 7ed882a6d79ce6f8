/* E1: is lowering deterministic? Each row is built in four pairs. */
#include "experiment/e1/diagnosis.h"
#include "experiment/e1/h1.h"
#include "experiment/e1/volatility.h"

typedef struct {
    const Row *row;
    PairKind pair;
    FirstBuild *first_build;
} CellJob;

/* The verdict of a cell that needs no build, or VERDICT_NONE. */
static Verdict get_verdict_without_build(const Row *row, PairKind pair)
{
    if (!row->installation->tool)
        return VERDICT_NOT_INSTALLED;
    if (pair == PAIR_KIND_REMAPPED && !row->configuration->declared->remap)
        return VERDICT_NOT_TESTED;
    return VERDICT_NONE;
}

static unsigned count_required_builds(const Row *row, PairKind pair)
{
    return get_verdict_without_build(row, pair)
               ? 0
               : repeat_get_initial_policy(row->session).required_builds;
}

static bool prepare_row(Row *row, GError **error)
{
    FOR_EACH_PAIR (pair)
        row_add_progress_step(row, ENUM_NAME(pair), count_required_builds(row, pair));
    return recipe_check(row->installation, row->program, error);
}

static bool measure_cell(Task *task, void *data, GError **error)
{
    const CellJob *job = data;
    const Row *row = job->row;
    g_autoptr(Cell) cell = row_get_stored_cell(row, ENUM_NAME(job->pair));
    if (cell)
        return true;
    const Verdict verdict = get_verdict_without_build(row, job->pair);
    cell = verdict ? pair_new_cell(row, job->pair, verdict)
                   : pair_measure(task, row, job->pair, repeat_get_initial_policy(row->session),
                                  job->first_build, error);
    return cell && row_store_cell(row, cell, count_required_builds(row, job->pair), error);
}

/* Measures an identical cell again with more builds, since the first few may have agreed by chance.
 */
static bool recheck_cell(Task *task, void *data, GError **error)
{
    const CellJob *job = data;
    const Row *row = job->row;
    g_autoptr(Cell) stored_cell = row_get_stored_cell(row, ENUM_NAME(job->pair));
    if (stored_cell->verdict != VERDICT_IDENTICAL || stored_cell->rechecked ||
        stored_cell->builds >= MAX_PAIR_BUILDS)
        return true;
    progress_add_step(row->session->progress,
                      MAX_PAIR_BUILDS * row->configuration->estimated_seconds);
    g_autoptr(Cell) cell = pair_measure(
        task, row, job->pair, repeat_get_recheck_policy(row->session), job->first_build, error);
    if (!cell)
        return false;
    cell->rechecked = true;
    return row_store_cell(row, cell, MAX_PAIR_BUILDS, error);
}

static bool needs_recheck(const Row *row)
{
    if (!row->session->request->repeats_by_cost && !session_finds_causes(row->session))
        return false;
    if (row->configuration->flaky)
        return true;
    FOR_EACH_PAIR (pair) {
        g_autoptr(Cell) cell = row_get_stored_cell(row, ENUM_NAME(pair));
        if (volatility_is_suspected(cell))
            return true;
    }
    return false;
}

/* Whether two-dirs may reuse the first build of same-dir. Without a remapping, `rcec compare` needs
 * two first builds with different scratch directories, to determine whether the outputs depend on
 * that directory. The first build of clock-free rules that out if its outputs are equal, and the
 * question does not arise if same-dir is not identical. */
static bool can_share_first_build(const Row *row, const FirstBuild *first_builds)
{
    const FirstBuild *same_dir = &first_builds[PAIR_KIND_SAME_DIR];
    const FirstBuild *clock_free = &first_builds[PAIR_KIND_CLOCK_FREE];
    g_autoptr(Cell) cell = row_get_stored_cell(row, ENUM_NAME(PAIR_KIND_SAME_DIR));
    return same_dir->is_built &&
           (row->configuration->declared->remap || cell->verdict != VERDICT_IDENTICAL ||
            (clock_free->is_built && !clock_free->run.result.failure &&
             !build_runs_differ(&same_dir->run, &clock_free->run)));
}

/* two-dirs comes last, since it may reuse the first build and the directories of same-dir. */
static bool run_for_each_pair(Task *task, const Row *row, TaskFunction *function, GError **error)
{
    FirstBuild first_builds[PAIR_KIND_END] = {};
    CellJob cell_jobs[PAIR_KIND_END];
    Job jobs[PAIR_KIND_END];
    size_t job_count = 0;
    FOR_EACH_PAIR (pair) {
        cell_jobs[pair] = (CellJob){row, pair, &first_builds[pair]};
        if (pair != PAIR_KIND_TWO_DIRS)
            jobs[job_count++] = (Job){function, &cell_jobs[pair], 0};
    }
    bool is_measured = task_run_parallel(task, jobs, job_count, error);
    if (is_measured && can_share_first_build(row, first_builds))
        cell_jobs[PAIR_KIND_TWO_DIRS].first_build = &first_builds[PAIR_KIND_SAME_DIR];
    is_measured = is_measured && function(task, &cell_jobs[PAIR_KIND_TWO_DIRS], error);
    FOR_EACH_PAIR (pair)
        first_build_clear(&first_builds[pair]);
    return is_measured;
}

static bool recheck_and_diagnose(Task *task, const Row *row, GError **error)
{
    return (!needs_recheck(row) || run_for_each_pair(task, row, recheck_cell, error)) &&
           (!session_finds_causes(row->session) || diagnose_row(task, row, error));
}

/* recheck_and_diagnose runs twice: a diagnosed cause can require a recheck, and a recheck can find
 * a difference to diagnose. Neither repeats work that is in the journal. */
static bool measure_row(Task *task, void *data, GError **error)
{
    const Row *row = data;
    return run_for_each_pair(task, row, measure_cell, error) &&
           recheck_and_diagnose(task, row, error) && recheck_and_diagnose(task, row, error);
}

/* The two experiments differ only in their configurations. */
#define E1_EXPERIMENT(experiment_name)                                                             \
    {.name = (experiment_name),                                                                    \
     .matrix = (experiment_name),                                                                  \
     .column_kind = COLUMN_PAIR,                                                                   \
     .compares_builds = true,                                                                      \
     .max_builds = MAX_PAIR_BUILDS,                                                                \
     .repeat_cpu_seconds = DEFAULT_REPEAT_CPU_SECONDS,                                             \
     .prepare_row = prepare_row,                                                                   \
     .measure_row = measure_row,                                                                   \
     .finalize_record = h1_add_verdicts}

const Experiment experiment_e1 = E1_EXPERIMENT("e1");
const Experiment experiment_e1_extended = E1_EXPERIMENT("e1-extended");
