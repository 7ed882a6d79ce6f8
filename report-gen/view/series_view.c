/* The report of several runs: machines side by side, and each machine's verdicts over time. */
#include "report-gen/view/cause_view.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_LISTED_NAMES = 6;

typedef struct {
    const RunRecord *record;
    CellMatrix matrix;
    char *name;
    char *machine;
} SeriesRun;

static void series_run_free(void *data)
{
    SeriesRun *run = data;
    model_clear_CellMatrix(&run->matrix);
    g_free(run->name);
    g_free(run->machine);
    g_free(run);
}

static const char *get_start_time(const RunRecord *record)
{
    return record->times->started;
}

/* Identifies a machine by the run's label; without one, by properties that a kernel update does not
 * change. */
static char *format_machine_name(const RunRecord *record)
{
    const Machine *machine = record->machines.items[0];
    return record->label ? g_strdup(record->label)
                         : g_strdup_printf("%s, %s, %s", machine->system, machine->architecture,
                                           machine->cpu);
}

/* Returns a SeriesRun for each record, by start time. */
static GPtrArray *collect_runs(RunRecordArray records)
{
    g_auto(RunRecordArray) sorted = runs_sort(records, get_start_time);
    GPtrArray *runs = g_ptr_array_new_with_free_func(series_run_free);
    FOR_EACH (record, sorted) {
        g_autofree char *name = g_strdup_printf("%u: %.10s", runs->len + 1, get_start_time(record));
        const SeriesRun run = {.record = record,
                               .matrix = cells_group(record->cells),
                               .name = text_escape_string(name),
                               .machine = format_machine_name(record)};
        g_ptr_array_add(runs, g_memdup2(&run, sizeof run));
    }
    return runs;
}

static GPtrArray *select_runs(const GPtrArray *runs, const char *machine)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        if (g_str_equal(((const SeriesRun *)runs->pdata[i])->machine, machine))
            g_ptr_array_add(selected, runs->pdata[i]);
    return selected;
}

/* Whether the runs that measured a row disagree; unknown if fewer than two did. */
static Answer find_disagreement(const GPtrArray *runs, const char *configuration,
                                const char *column)
{
    Verdict first_verdict = VERDICT_NONE;
    Answer answer = ANSWER_UNKNOWN;
    for (guint i = 0; i < runs->len && answer != ANSWER_YES; i++) {
        const SeriesRun *run = runs->pdata[i];
        const Verdict verdict =
            cells_get_verdict(cells_get_from_matrix(run->matrix, configuration, column));
        if (!verdict_is_measured(verdict))
            continue;
        if (first_verdict)
            answer = verdict == first_verdict ? ANSWER_NO : ANSWER_YES;
        else
            first_verdict = verdict;
    }
    return answer;
}

static void add_row(Table *table, const GPtrArray *runs, const char *configuration,
                    const char *column)
{
    table_add_cellf(table, STYLE_PLAIN, "%s, %s", configuration, column);
    for (guint i = 0; i < runs->len; i++) {
        const SeriesRun *run = runs->pdata[i];
        const CellArray cells = cells_get_from_matrix(run->matrix, configuration, column);
        const Verdict verdict = cells_get_verdict(cells);
        g_autofree char *causes = cause_view_format_inputs(cells, nullptr);
        table_add_annotated_cell(table, run_view_get_verdict_style(verdict),
                                 verdict ? ENUM_NAME(verdict) : "not run", causes);
        report_link_panel(table, run->record, cells);
    }
}

typedef struct {
    size_t compared_count;
    size_t disagreeing_count;
} ComparisonCounts;

/* Adds a grid with the disagreeing rows first. A column's header is its run's machine or name. */
static void add_grid(Document *document, const char *id, const GPtrArray *runs, bool is_by_machine,
                     ComparisonCounts *counts)
{
    Table *table = document_add_grid(document, id, HEADERS("Row"));
    g_auto(StringArrayMap) columns_by_configuration = {};
    for (guint i = 0; i < runs->len; i++) {
        const SeriesRun *run = runs->pdata[i];
        table_add_column(table, is_by_machine ? run->machine : run->name);
        FOR_EACH (cell, run->record->cells)
            names_insert_sorted(MAP_ENSURE(&columns_by_configuration, cell->configuration),
                                cell_get_column(cell));
    }
    g_auto(StringArray) disagreeing = {};
    size_t compared_count = 0;
    for (int is_disagreeing_pass = 1; is_disagreeing_pass >= 0; is_disagreeing_pass--) {
        FOR_EACH (row, columns_by_configuration) {
            FOR_EACH (column, row.value) {
                const Answer disagrees = find_disagreement(runs, row.key, column);
                if ((disagrees == ANSWER_YES) != is_disagreeing_pass)
                    continue;
                add_row(table, runs, row.key, column);
                compared_count += disagrees != ANSWER_UNKNOWN;
                if (is_disagreeing_pass)
                    names_appendf(&disagreeing, "%s (%s)", row.key, column);
            }
        }
    }
    g_autofree char *fraction = phrase_format_fraction(disagreeing.count, compared_count, "row");
    g_autofree char *name_list = phrase_format_list(disagreeing, MAX_LISTED_NAMES);
    document_add_finding(
        document, "The verdict is not the same in %s that two or more of these runs measured%s%s.",
        fraction, *name_list ? ": " : "", name_list);
    counts->compared_count += compared_count;
    counts->disagreeing_count += disagreeing.count;
}

static void add_runs(Document *document, const GPtrArray *runs)
{
    document_add_heading(document, 2, "Runs");
    Table *table = document_add_table(
        document, "runs",
        HEADERS("Run", "Machine", "Started", "Kernel", "#Cells", "#Differing or refuted"));
    for (guint i = 0; i < runs->len; i++) {
        const SeriesRun *run = runs->pdata[i];
        const RunRecord *record = run->record;
        gint64 failure_count = 0;
        FOR_EACH (cell, record->cells)
            failure_count += run_view_get_verdict_style(cell->verdict) == STYLE_FAILURE ||
                             cell->agreement == AGREEMENT_DISAGREES;
        table_add_cellf(table, STYLE_PLAIN, "%u", i + 1);
        TABLE_ADD_TEXTS(table, run->machine, get_start_time(record),
                        record->machines.items[0]->kernel);
        table_add_number(table, (gint64)record->cells.count);
        table_add_number(table, failure_count);
    }
}

static void add_summary(Document *document, size_t run_count, size_t machine_count,
                        ComparisonCounts counts)
{
    g_autofree char *machine_text = text_format_count(machine_count, "machine");
    g_autofree char *fraction =
        phrase_format_fraction(counts.disagreeing_count, counts.compared_count, "comparison");
    if (counts.compared_count == 0)
        document_add_summary(document, STYLE_WARNING, "These %zu runs measured no row in common.",
                             run_count);
    else
        document_add_summary(document, counts.disagreeing_count > 0 ? STYLE_FAILURE : STYLE_SUCCESS,
                             "Across %zu runs on %s, the verdict changes in %s.", run_count,
                             machine_text, fraction);
    document_move_last_to_top(document);
}

Document *report_build_series(RunRecordArray records)
{
    g_autoptr(GPtrArray) runs = collect_runs(records);
    g_auto(StringArray) machines = {};
    for (guint i = 0; i < runs->len; i++)
        names_insert_sorted(&machines, ((const SeriesRun *)runs->pdata[i])->machine);
    g_autoptr(GPtrArray) latest_runs = g_ptr_array_new();
    FOR_EACH (machine, machines) {
        g_autoptr(GPtrArray) machine_runs = select_runs(runs, machine);
        g_ptr_array_add(latest_runs, machine_runs->pdata[machine_runs->len - 1]);
    }

    Document *document = document_new();
    ComparisonCounts counts = {};
    document_add_heading(document, 1, "Runs of %s", records.items[0]->experiment);
    document_add_paragraph(document,
                           "These are the verdicts of each run on its own. Whether two runs "
                           "wrote the same bytes is a question for 'rcec compare'.");
    if (machines.count > 1) {
        document_add_heading(document, 2, "Machines side by side, each by its latest run");
        add_grid(document, "machines", latest_runs, true, &counts);
    }
    unsigned series_number = 0;
    FOR_EACH (machine, machines) {
        g_autoptr(GPtrArray) machine_runs = select_runs(runs, machine);
        if (machine_runs->len < 2)
            continue;
        g_autofree char *id = g_strdup_printf("over-time-%u", ++series_number);
        document_add_heading(document, 2, "Over time: %s", machine);
        add_grid(document, id, machine_runs, false, &counts);
    }
    add_runs(document, runs);
    add_summary(document, runs->len, machines.count, counts);
    return document;
}
