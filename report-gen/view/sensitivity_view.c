/* The report of the sensitivity experiment: the inputs that each configuration needs pinned. */
#include "report-gen/view/e1_search.h"
#include "report-gen/view/findings.h"
#include "report-gen/view/run_view.h"

constexpr size_t MAX_LISTED_NAMES = 30;
constexpr size_t MAX_SECONDARY_NAMES = 4;

/* Lists the inputs of `row` whose verdict is `verdict` or `other_verdict`. */
static char *format_inputs(CellArrayMap row, Verdict verdict, Verdict other_verdict,
                           size_t max_names)
{
    g_auto(StringArray) inputs = {};
    FOR_EACH (column, row) {
        const Verdict column_verdict = cells_get_verdict(column.value);
        if (column_verdict == verdict || column_verdict == other_verdict)
            ARRAY_APPEND(&inputs, column.key);
    }
    return phrase_format_list(inputs, max_names);
}

static bool is_measured(CellArrayMap row)
{
    FOR_EACH (column, row) {
        const Verdict verdict = cells_get_verdict(column.value);
        if (verdict == VERDICT_DIFFERS || verdict == VERDICT_IDENTICAL)
            return true;
    }
    return false;
}

static void add_dependency_table(Document *document, CellMatrix matrix)
{
    Table *table = document_add_table(
        document, "pins",
        HEADERS("Configuration", "Output depends on", "Cannot tell", "Not tested"));
    FOR_EACH (row, matrix) {
        g_autofree char *dependencies =
            format_inputs(row.value, VERDICT_DIFFERS, VERDICT_NONE, MAX_LISTED_NAMES);
        g_autofree char *undecided = format_inputs(row.value, VERDICT_INCONCLUSIVE,
                                                   VERDICT_BUILD_FAILED, MAX_SECONDARY_NAMES);
        g_autofree char *untested =
            format_inputs(row.value, VERDICT_NOT_TESTED, VERDICT_NONE, MAX_SECONDARY_NAMES);
        table_add_cell(table, STYLE_PLAIN, row.key);
        if (*dependencies)
            table_add_cell(table, STYLE_FAILURE, dependencies);
        else if (is_measured(row.value))
            table_add_cell(table, STYLE_SUCCESS, "no input that was judged");
        else
            run_view_add_verdict(table, cells_get_verdict(MAP_GET(row.value, "nondeterministic")));
        table_add_cell(table, STYLE_MUTED, undecided);
        table_add_cell(table, STYLE_MUTED, untested);
    }
}

static void add_sensitivity_cell(Table *table, const RunRecord *record, CellArray cells)
{
    const Verdict verdict = cells_get_verdict(cells);
    const CellStyle style = run_view_get_verdict_style(verdict);
    table_add_cell(table, style,
                   verdict == VERDICT_DIFFERS        ? "yes"
                   : verdict == VERDICT_IDENTICAL    ? "no"
                   : verdict == VERDICT_INCONCLUSIVE ? "?"
                   : verdict == VERDICT_BUILD_FAILED ? "!"
                                                     : "–");
    /* Most cells are "no", and need no panel. */
    if (style != STYLE_SUCCESS)
        report_link_panel(table, record, cells);
}

static void add_sensitivity_grid(Document *document, const RunRecord *record)
{
    if (record->cells.count == 0)
        return;
    document_add_paragraph(
        document, "Does the input change the output? A question mark says that it changed nothing "
                  "that can be told from noise, an exclamation mark that a build failed, and a "
                  "dash that it was not tested.");
    run_view_add_matrix(document, record, "sensitivity", add_sensitivity_cell)->role = TABLE_GRID;
}

static void add_summary(Document *document, CellArray cells, CellMatrix matrix)
{
    g_auto(StringArray) sensitive = cells_list_configurations(cells, VERDICT_DIFFERS);
    size_t measured_count = 0;
    FOR_EACH (row, matrix)
        measured_count += is_measured(row.value);
    g_autofree char *fraction =
        phrase_format_fraction(sensitive.count, measured_count, "measured configuration");
    document_add_summary(
        document,
        sensitive.count > 0                               ? STYLE_FAILURE
        : cells_find_verdict(cells, VERDICT_BUILD_FAILED) ? STYLE_WARNING
        : measured_count > 0                              ? STYLE_SUCCESS
                                                          : STYLE_MUTED,
        "In %s, the output was seen to depend on more than the source and the flags.", fraction);
}

void sensitivity_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    g_auto(CellMatrix) matrix = cells_group(record->cells);
    if (detail == DETAIL_BRIEF) {
        add_dependency_table(document, matrix);
        run_view_add_failures(document, record, detail);
        return;
    }
    run_view_add_title(document, record, "Sensitivity: what must be pinned?");
    add_summary(document, record->cells, matrix);
    add_sensitivity_grid(document, record);
    findings_add_causes(document, record->cells);
    findings_add_incomplete(document, record->cells);
    run_view_add_failures(document, record, detail);
    document_start_appendix(document);
    document_add_heading(document, 2, "What to pin");
    add_dependency_table(document, matrix);
    e1_search_add_causes(document, record->cells);
    run_view_add_environment(document, record);
    run_view_add_cell_table(document, record);
}
