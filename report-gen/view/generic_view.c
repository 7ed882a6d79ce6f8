/* The report of an experiment that has no view of its own: its verdicts and their reasons. */
#include "report-gen/view/audit_view.h"

/* Returns the first of the cells with the most severe style, so that no success hides a failure.
 * `cells` must not be empty. */
static const Cell *find_worst_cell(CellArray cells)
{
    static const int severities[] = {[STYLE_SUCCESS] = 0,
                                     [STYLE_PLAIN] = 1,
                                     [STYLE_MUTED] = 2,
                                     [STYLE_WARNING] = 3,
                                     [STYLE_FAILURE] = 4};
    const Cell *worst_cell = cells.items[0];
    FOR_EACH (cell, cells)
        if (severities[run_view_get_verdict_style(cell->verdict)] >
            severities[run_view_get_verdict_style(worst_cell->verdict)])
            worst_cell = cell;
    return worst_cell;
}

void generic_view_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *worst_cell = find_worst_cell(cells);
    audit_view_begin_evidence(document, worst_cell);
    if (cells.count > 1) {
        Table *table =
            document_add_table(document, nullptr, HEADERS("Program", "Verdict", "Reason"));
        FOR_EACH (cell, cells) {
            table_add_cell(table, STYLE_PLAIN, cell->program);
            run_view_add_verdict(table, cell->verdict);
            table_add_cell(table, STYLE_PLAIN,
                           cell->failure ? cell->failure->reason : cell->reason);
        }
    }
    replay_view_add_commands(document, record, worst_cell);
}

static void add_verdict_cell(Table *table, const RunRecord *record, CellArray cells)
{
    if (cells.count == 0) {
        table_add_cell(table, STYLE_PLAIN, "");
        return;
    }
    const Verdict verdict = find_worst_cell(cells)->verdict;
    const size_t count = cells_count_verdict(cells, verdict);
    g_autofree char *fraction = phrase_format_fraction(count, cells.count, "program");
    table_add_annotated_cell(table, run_view_get_verdict_style(verdict), ENUM_NAME(verdict),
                             count < cells.count ? fraction : "");
    report_link_panel(table, record, cells);
}

static void add_summary(Document *document, const RunRecord *record)
{
    g_auto(IntegerMap) counts = {};
    FOR_EACH (cell, record->cells)
        ++*MAP_ENSURE(&counts, ENUM_NAME(cell->verdict));
    g_autofree char *count_list =
        counts.count > 0 ? phrase_format_counts(counts) : g_strdup("none");
    if (record->hypothesis)
        document_add_summary(document, run_view_get_hypothesis_style(record->hypothesis),
                             "The hypothesis %s. Verdicts: %s.",
                             audit_view_describe_hypothesis(record->hypothesis), count_list);
    else
        document_add_summary(document, STYLE_PLAIN, "Verdicts: %s.", count_list);
}

static void add_reasons(Document *document, const RunRecord *record)
{
    g_auto(CellGroups) groups = {};
    FOR_EACH (cell, record->cells) {
        /* audit_view_add_unmeasured has the reasons of the cells that were not tested. */
        if (!cell->reason || cell->verdict == VERDICT_NOT_TESTED)
            continue;
        g_autofree char *text = g_strconcat(ENUM_NAME(cell->verdict), "/", cell->reason, nullptr);
        audit_view_group_cell(&groups, cell, text);
    }
    FOR_EACH (key, groups.keys) {
        const CellArray group = MAP_GET(groups.cells, key);
        g_autofree char *name = audit_view_format_group(group);
        document_add_finding(document, "%s, %s: %s.", name, ENUM_NAME(group.items[0]->verdict),
                             group.items[0]->reason);
    }
    audit_view_add_unmeasured(document, record);
}

void generic_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    if (detail == DETAIL_FULL) {
        g_autofree char *title = g_strconcat("Experiment ", record->experiment, nullptr);
        run_view_add_title(document, record, title);
        add_summary(document, record);
    }
    run_view_add_matrix(document, record, "matrix", add_verdict_cell)->role = TABLE_GRID;
    add_reasons(document, record);
    run_view_add_failures(document, record, detail);
    if (detail == DETAIL_BRIEF) {
        add_summary(document, record);
        return;
    }
    document_start_appendix(document);
    run_view_add_environment(document, record);
    run_view_add_cell_table(document, record);
}
