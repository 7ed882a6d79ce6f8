/* The report of runs of several experiments: a row for each compiler, then each experiment's own
 * report. */
#include "report-gen/view/findings.h"
#include "report-gen/view/run_view.h"
#include "report-gen/view/score_columns.h"
#include "util/text.h"

/* The criteria of the study's standard that no experiment measures. */
#define UNMEASURED_HEADER "Name-free reuse; erasure and energy; miscompilation"
#define NOT_MEASURED "not measured"

constexpr size_t MAX_EVIDENCE_CELLS = 4;

/* One cell of the scorecard, and the context of its panel. */
typedef struct {
    const ScoreColumn *column;
    GArray *entries; /* of ScoreEntry, which own their cells */
} Score;

static ScoreEntries get_entries(const GArray *entries)
{
    return (ScoreEntries){(ScoreEntry *)entries->data, entries->len};
}

static void score_free(void *data)
{
    Score *score = data;
    const ScoreEntries entries = get_entries(score->entries);
    FOR_EACH (entry, entries)
        model_clear_CellArray(&entry.cells);
    g_array_unref(score->entries);
    g_free(score);
}

static Score *score_new(RunRecordArray runs, const char *compiler, const ScoreColumn *column)
{
    const Score score = {column, g_array_new(FALSE, FALSE, sizeof(ScoreEntry))};
    FOR_EACH (record, runs) {
        if (!g_strv_contains(column->experiments, record->experiment))
            continue;
        FOR_EACH (configuration, record->configurations) {
            if (!g_str_equal(configuration->toolchain, compiler))
                continue;
            ScoreEntry entry = {.record = record, .configuration = configuration};
            FOR_EACH (cell, record->cells)
                if (g_str_equal(cell->configuration, configuration->name))
                    ARRAY_APPEND(&entry.cells, MODEL_REF(cell));
            g_array_append_vals(score.entries, &entry, 1);
        }
    }
    return g_memdup2(&score, sizeof score);
}

static void add_score_cell(Table *table, const ScoreColumn *column, ScoreEntries entries)
{
    g_autoptr(GArray) installed = g_array_new(FALSE, FALSE, sizeof(ScoreEntry));
    FOR_EACH (entry, entries)
        if (entry.configuration->installed)
            g_array_append_vals(installed, &entry, 1);
    if (installed->len > 0)
        column->add_cell(table, get_entries(installed));
    else
        table_add_cell(table, STYLE_MUTED, entries.count > 0 ? "not installed" : NOT_MEASURED);
}

/* Moves the blocks of `source` to the end of `document`, and increments each heading's level.
 * Prepends `prefix`, unless it is nullptr, to each table id. */
static void move_blocks(Document *document, Document *source, const char *prefix)
{
    gsize count;
    g_autofree Block **blocks = (Block **)g_ptr_array_steal(source->blocks, &count);
    for (gsize i = 0; i < count; i++) {
        Block *block = blocks[i];
        block->level += block->kind == BLOCK_HEADING;
        if (prefix && block->table && block->table->id) {
            g_autofree char *original_id = block->table->id;
            block->table->id = g_strconcat(prefix, "-", original_id, nullptr);
        }
        g_ptr_array_add(document->blocks, block);
    }
}

/* Adds the contents of the panel that the experiment's own report has for `cells`. */
static void add_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    g_autoptr(Document) evidence = document_new();
    report_write_evidence(evidence, record, cells);
    move_blocks(document, evidence, nullptr);
}

/* Adds the evidence of up to `max_count` matrix cells for which `is_selected` holds. Returns the
 * number of such cells. */
static size_t add_selected_evidence(Document *document, ScoreEntries entries, size_t max_count,
                                    bool (*is_selected)(const RecordedConfiguration *, CellArray))
{
    size_t count = 0;
    FOR_EACH (entry, entries) {
        g_auto(CellGroups) columns = {};
        FOR_EACH (cell, entry.cells)
            cell_groups_add(&columns, cell_get_column(cell), cell);
        FOR_EACH (column, columns.keys) {
            const CellArray cells = MAP_GET(columns.cells, column);
            if (is_selected(entry.configuration, cells) && count++ < max_count)
                add_evidence(document, entry.record, cells);
        }
    }
    return count;
}

static bool is_tested(const RecordedConfiguration *, CellArray cells)
{
    return !cells_find_verdict(cells, VERDICT_NOT_TESTED);
}

static void write_score_panel(Document *document, const void *context)
{
    const Score *score = context;
    const ScoreEntries entries = get_entries(score->entries); /* not empty */
    document_add_heading(document, 1, "%s: %s", entries.items[0].configuration->toolchain,
                         score->column->header);
    Table *table =
        document_add_table(document, nullptr, HEADERS("Configuration", "Run", "Version", "Found"));
    FOR_EACH (entry, entries) {
        g_autofree char *run_name =
            g_strjoin(" ", entry.record->experiment, entry.record->label, nullptr);
        TABLE_ADD_TEXTS(table, entry.configuration->name, run_name, entry.configuration->version);
        add_score_cell(table, score->column, (ScoreEntries){&entry, 1});
    }
    const size_t relevant_count =
        add_selected_evidence(document, entries, MAX_EVIDENCE_CELLS, score->column->is_relevant);
    if (relevant_count == 0)
        add_selected_evidence(document, entries, 1, is_tested);
    g_autofree char *omitted_text =
        text_format_count(relevant_count - MAX_EVIDENCE_CELLS, "more cell");
    if (relevant_count > MAX_EVIDENCE_CELLS)
        document_add_paragraph(document, "The records have the evidence for %s.", omitted_text);
}

/* Returns the sorted toolchains of the runs that a column aggregates. */
static StringArray list_compilers(RunRecordArray runs)
{
    StringArray compilers = {};
    for (const ScoreColumn *column = score_columns; column->header; column++)
        FOR_EACH (record, runs)
            if (g_strv_contains(column->experiments, record->experiment))
                FOR_EACH (configuration, record->configurations)
                    names_insert_sorted(&compilers, configuration->toolchain);
    return compilers;
}

static const Table *add_scorecard_table(Document *document, RunRecordArray runs)
{
    Table *table = document_add_grid(document, "scorecard", HEADERS("Compiler"));
    for (const ScoreColumn *column = score_columns; column->header; column++)
        table_add_column(table, column->header);
    table_add_column(table, UNMEASURED_HEADER);
    g_auto(StringArray) compilers = list_compilers(runs);
    FOR_EACH (compiler, compilers) {
        table_add_cell(table, STYLE_PLAIN, compiler);
        for (const ScoreColumn *column = score_columns; column->header; column++) {
            Score *score = score_new(runs, compiler, column);
            add_score_cell(table, column, get_entries(score->entries));
            if (score->entries->len > 0)
                table_link_panel(table, (Panel){write_score_panel, score, score_free});
            else
                score_free(score);
        }
        table_add_cell(table, STYLE_MUTED, NOT_MEASURED);
    }
    return table;
}

/* The summary counts the labels in the first score column. */
static void add_summary(Document *document, const Table *scorecard)
{
    g_auto(IntegerMap) counts = {};
    for (size_t row = 0; row < table_count_rows(scorecard); row++) {
        g_autofree char *label = table_cell_dup_label(table_get_cell(scorecard, row, 1));
        ++*MAP_ENSURE(&counts, label);
    }
    g_autofree char *total = text_format_count(table_count_rows(scorecard), "compiler");
    g_autofree char *label_counts = phrase_format_counts(counts);
    document_add_summary(document, STYLE_PLAIN, "%s against one standard.%s%s%s", total,
                         *label_counts ? " Deterministic: " : "", label_counts,
                         *label_counts ? "." : "");
    document_move_last_to_top(document);
}

/* Adds a row for each run with H1 verdicts, so that the refutations of every matrix are listed. */
static void add_h1_summary(Document *document, RunRecordArray runs)
{
    Table *table = nullptr;
    FOR_EACH (record, runs) {
        if (record->configurations.count == 0 || !record->configurations.items[0]->h1)
            continue;
        if (!table)
            table = document_add_table(
                document, "h1-summary",
                HEADERS("Matrix", "#H1 passed on one machine", "#Undecided", "Refuted for"));
        g_autofree char *refuted = findings_format_refuted(record, SIZE_MAX);
        table_add_cell(table, STYLE_PLAIN, record->experiment);
        table_add_number(table, (gint64)findings_count_h1(record, HYPOTHESIS_HOLDS));
        table_add_number(table, (gint64)findings_count_h1(record, HYPOTHESIS_UNDECIDED));
        table_add_cell(table, STYLE_PLAIN, *refuted ? refuted : "none");
    }
}

static void add_experiment_report(Document *document, RunRecordArray runs, const char *experiment)
{
    g_auto(RunRecordArray) selected = {};
    FOR_EACH (record, runs)
        if (g_str_equal(record->experiment, experiment))
            ARRAY_APPEND(&selected, MODEL_REF(record));
    g_autoptr(Document) report = report_build_runs(selected);
    g_autofree char *prefix = table_sanitize_id(experiment);
    move_blocks(document, report, prefix);
}

static const char *get_experiment(const RunRecord *record)
{
    return record->experiment;
}

Document *report_build_scorecard(RunRecordArray records)
{
    g_auto(RunRecordArray) runs = runs_sort(records, get_experiment);
    g_auto(StringArray) experiments = {};
    FOR_EACH (record, runs)
        names_append_unless_last(&experiments, record->experiment);

    Document *document = document_new();
    g_autofree char *name_list = phrase_format_list(experiments, SIZE_MAX);
    document_add_heading(document, 1, "Scorecard, from runs of %s", name_list);
    add_summary(document, add_scorecard_table(document, runs));
    document_add_paragraph(
        document, "A cell sums up all of a compiler's configurations, on the machines of "
                  "these runs. An input with a question mark is only suspected, and a level "
                  "that was kept was not refuted on the inputs tried. The sections below have "
                  "each configuration's results.");
    add_h1_summary(document, runs);
    document_start_appendix(document);
    FOR_EACH (experiment, experiments)
        add_experiment_report(document, runs, experiment);
    return document;
}
