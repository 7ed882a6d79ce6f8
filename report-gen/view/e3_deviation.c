#include "report-gen/view/e3_deviation.h"

#include "report-gen/view/audit_view.h"
#include "util/text.h"

constexpr int64_t MAX_UNABBREVIATED_ULPS = 9999;
constexpr size_t MAX_LISTED_KERNELS = 5;

static char *format_ulps(int64_t ulps)
{
    return ulps <= MAX_UNABBREVIATED_ULPS ? text_format_number((uint64_t)ulps)
                                          : g_strdup_printf("%.0e", (double)ulps);
}

/* Whether the cell has a usable deviation from the oracle, and at least one result with a bound. */
static bool has_measured_error(const Cell *cell)
{
    return cell->against_oracle && cell->unbounded < cell->results &&
           run_view_get_verdict_style(cell->verdict) != STYLE_WARNING;
}

/* Returns a letter for the verdict, so that the table does not depend on colour. */
static const char *get_verdict_marker(const Cell *cell)
{
    return cell->verdict == VERDICT_REFUTED ? " R" : cell->verdict == VERDICT_CERTIFIED ? " C" : "";
}

/* In both writers, `cells` has one cell, or none if the configuration lacks the kernel. */
static void add_error_cell(Table *table, const RunRecord *record, CellArray cells)
{
    if (cells.count == 0) {
        table_add_cell(table, STYLE_PLAIN, "");
        return;
    }
    const Cell *cell = cells.items[0];
    if (has_measured_error(cell)) {
        g_autofree char *ulps = format_ulps(cell->against_oracle->ordinary_ulps);
        table_add_cellf(table, run_view_get_verdict_style(cell->verdict), "%s%s", ulps,
                        get_verdict_marker(cell));
    } else {
        run_view_add_verdict(table, cell->verdict);
    }
    report_link_panel(table, record, cells);
}

static void add_error_bar(Table *table, const RunRecord *, CellArray cells)
{
    static const int64_t height_thresholds[TABLE_BAR_MAX_HEIGHT] = {
        1, 2, 4, 16, 1 << 8, 1 << 12, 1 << 20, 1 << 28};
    const Cell *cell = cells.count > 0 ? cells.items[0] : nullptr;
    const bool is_failure = cell && run_view_get_verdict_style(cell->verdict) == STYLE_FAILURE;
    const CellStyle style = is_failure ? STYLE_FAILURE : STYLE_MUTED;
    const char *marker = is_failure ? get_verdict_marker(cell) : "";
    if (!cell || !has_measured_error(cell)) {
        table_add_cellf(table, style, "%s%s", cell ? "?" : "", marker);
        return;
    }
    unsigned height = 0;
    while (height < TABLE_BAR_MAX_HEIGHT &&
           cell->against_oracle->ordinary_ulps >= height_thresholds[height])
        height++;
    table_add_bar(table, style, height, marker);
}

void e3_deviation_add_error_tables(Document *document, const RunRecord *record)
{
    document_add_heading(document, 2, "Error by kernel and flag set");
    document_add_paragraph(
        document, "The largest distance of a finite result from the oracle on ordinary "
                  "inputs, in ULP; it is large where terms "
                  "cancel. R marks a level that is refuted, perhaps by special inputs alone, "
                  "or by bits that are nearer the oracle than the baseline's. C marks a bound "
                  "that is proved, for the range of operands under Proofs only.");
    run_view_add_matrix(document, record, "errors", add_error_cell)->role = TABLE_GRID;
    document_add_paragraph(
        document,
        "The same as bars. A dot is 0 ULP, and the eight heights start at "
        "1, 2, 4, 16, 2^8, 2^12, 2^20 and 2^28 ULP. A question mark is a cell with no figure.");
    run_view_add_matrix(document, record, "plot", add_error_bar);
}

static bool has_variation(const Cell *cell)
{
    return cell->runs && cell->runs->distinct > 1;
}

void e3_deviation_add_variation_findings(Document *document, CellArrayMap by_configuration)
{
    g_auto(StringArray) stable_names = {};
    FOR_EACH (entry, by_configuration) {
        g_auto(StringArray) varying_kernels = {};
        int64_t run_count = 0;
        FOR_EACH (cell, entry.value) {
            if (cell->runs)
                run_count = MAX(run_count, cell->runs->count);
            if (has_variation(cell))
                names_insert_sorted(&varying_kernels, cell->program);
        }
        g_autofree char *label =
            g_strdup_printf("%s (%" G_GINT64_FORMAT " runs)", entry.key, run_count);
        g_autofree char *kernels = phrase_format_list(varying_kernels, MAX_LISTED_KERNELS);
        if (varying_kernels.count > 0)
            document_add_finding(document,
                                 "Results vary between runs of one program under %s, in %s.", label,
                                 kernels);
        else if (run_count > 0)
            ARRAY_APPEND(&stable_names, label);
    }
    audit_view_add_name_list(document, "No variation between runs was seen under", stable_names);
}

void e3_deviation_add_variation_table(Document *document, CellArray cells)
{
    Table *table = nullptr;
    FOR_EACH (cell, cells) {
        if (!has_variation(cell))
            continue;
        if (!table) {
            document_add_heading(document, 2, "Variation between runs");
            document_add_paragraph(document, "Each distance is the largest between a result in the "
                                             "first run and the same result in a later run.");
            table =
                document_add_table(document, "variation",
                                   HEADERS("Configuration", "Kernel", "#Runs", "#Distinct outputs",
                                           "#Results", "#Varying results", "#ULP", "#Absolute"));
        }
        const ResultDeviation *deviation = cell->runs->against_first;
        TABLE_ADD_TEXTS(table, cell->configuration, cell->program);
        table_add_number(table, cell->runs->count);
        table_add_number(table, cell->runs->distinct);
        table_add_number(table, cell->results);
        table_add_number(table, deviation->differing);
        table_add_number(table, deviation->ulps);
        table_add_cellf(table, STYLE_PLAIN, "%.3g", deviation->absolute);
    }
}
