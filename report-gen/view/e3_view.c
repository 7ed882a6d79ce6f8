/* The report of E3: which flag sets satisfy their level, and which inputs violate it. */
#include "report-gen/view/audit_view.h"
#include "report-gen/view/e3_cell.h"
#include "report-gen/view/e3_deviation.h"
#include "util/text.h"

#define SPECIAL_INPUTS_NOTE ", by special inputs only"

constexpr size_t MAX_LISTED_NAMES = 4;

static size_t count_undecided(CellArray cells)
{
    size_t count = 0;
    FOR_EACH (cell, cells)
        count += cell->verdict != VERDICT_REFUTED && !verdict_keeps_level(cell->verdict);
    return count;
}

static void add_summary(Document *document, const RunRecord *record)
{
    const size_t refuted_count = cells_count_verdict(record->cells, VERDICT_REFUTED);
    const size_t undecided_count = count_undecided(record->cells);
    g_auto(StringArray) violating_configurations = {};
    FOR_EACH (cell, record->cells)
        if (cell->verdict == VERDICT_REFUTED && e3_cell_has_ordinary_violation(cell))
            names_insert_sorted(&violating_configurations, cell->configuration);
    g_autofree char *names = phrase_format_list(violating_configurations, MAX_LISTED_NAMES);
    g_autofree char *fraction =
        phrase_format_fraction(refuted_count, record->cells.count - undecided_count,
                               undecided_count > 0 ? "judged cell" : "cell");
    document_add_summary(document, run_view_get_hypothesis_style(record->hypothesis),
                         "H3 %s%s: a level is broken in %s%s%s.",
                         audit_view_describe_hypothesis(record->hypothesis),
                         record->hypothesis == HYPOTHESIS_HOLDS ? " on these inputs" : "", fraction,
                         *names              ? ". Ordinary inputs break one only under "
                         : refuted_count > 0 ? SPECIAL_INPUTS_NOTE
                                             : "",
                         names);
}

/* Writes each kernel's verdict under one flag set, and a representative refutation. */
static void write_level_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *refuted_cell = e3_cell_find_representative(cells, VERDICT_REFUTED);
    g_autofree char *violation_text =
        refuted_cell ? e3_cell_format_violations(refuted_cell) : nullptr;
    document_add_heading(document, 1, "%s", cells.items[0]->configuration);
    if (violation_text)
        document_add_paragraph(document, "In %s, the level is broken by %s", refuted_cell->program,
                               violation_text);
    Table *table = document_add_table(
        document, nullptr, HEADERS("Kernel", "Level", "Verdict", "#Breaks", "#Ordinary"));
    FOR_EACH (cell, cells) {
        TABLE_ADD_TEXTS(table, cell->program, ENUM_NAME(cell->level));
        run_view_add_verdict(table, cell->verdict);
        if (cell->breaks) {
            table_add_number(table, cell->breaks->count);
            table_add_number(table, cell->breaks->ordinary);
        } else {
            TABLE_ADD_TEXTS(table, "", "");
        }
    }
    replay_view_add_commands(document, record, cells.items[0]);
}

static void add_refutation(Table *table, CellArray cells)
{
    g_auto(StringArray) kernels = {};
    const char *suffix = SPECIAL_INPUTS_NOTE;
    FOR_EACH (cell, cells) {
        if (cell->verdict != VERDICT_REFUTED)
            continue;
        names_insert_sorted(&kernels, cell->program);
        if (e3_cell_has_ordinary_violation(cell))
            suffix = "";
    }
    g_autofree char *names = phrase_format_list(kernels, MAX_LISTED_NAMES);
    g_autofree char *count_text = text_format_count(kernels.count, "kernel");
    g_autofree char *note = g_strconcat(names, suffix, nullptr);
    g_autofree char *short_note = g_strconcat(count_text, suffix, nullptr);
    table_add_annotated_cell(table, STYLE_FAILURE, "refuted", note);
    table_set_short_note(table, short_note);
}

static void add_level_verdict(Table *table, const AuditSummary *summary, CellArray cells)
{
    const CellStyle style = run_view_get_hypothesis_style(summary->hypothesis);
    if (summary->hypothesis == HYPOTHESIS_REFUTED)
        add_refutation(table, cells);
    else if (cells_find_verdict(cells, VERDICT_NOT_INSTALLED))
        table_add_cell(table, style, "not-installed");
    else if (summary->hypothesis != HYPOTHESIS_HOLDS)
        table_add_cell(table, style, "undecided");
    else if (summary->level == EQUIVALENCE_LOSSY)
        table_add_cell(table, STYLE_MUTED, "no promise");
    else
        table_add_cell(table, style, "not refuted");
}

static void add_level_table(Document *document, const RunRecord *record,
                            CellArrayMap by_configuration)
{
    Table *table = document_add_grid(
        document, "levels", HEADERS("Configuration", "Level", "Verdict", "#Certified", "Flags"));
    FOR_EACH (configuration, record->configurations) {
        const CellArray cells = MAP_GET(by_configuration, configuration->name);
        const AuditSummary *summary = OR_EMPTY(configuration->summary);
        const Definition *definition = configuration->definition;
        g_autofree char *flags = run_view_format_change(definition->environment, definition->flags);
        TABLE_ADD_TEXTS(table, configuration->name, ENUM_NAME(summary->level));
        add_level_verdict(table, summary, cells);
        report_link_evidence(table, write_level_evidence, record, cells);
        table_add_number(table, (gint64)cells_count_verdict(cells, VERDICT_CERTIFIED));
        table_add_cell(table, STYLE_CODE, flags);
    }
}

/* Adds a representative violation for each configuration that has a cell with `verdict`. */
static void add_violation_findings(Document *document, CellArrayMap by_configuration,
                                   Verdict verdict, const char *verdict_phrase)
{
    g_auto(CellGroups) groups = {};
    FOR_EACH (entry, by_configuration) {
        const Cell *cell = e3_cell_find_representative(entry.value, verdict);
        g_autofree char *violation_text = cell ? e3_cell_format_violations(cell) : nullptr;
        if (violation_text)
            audit_view_group_cell(&groups, cell, violation_text);
    }
    FOR_EACH (key, groups.keys) {
        const CellArray group = MAP_GET(groups.cells, key);
        g_autofree char *name = audit_view_format_group(group);
        g_autofree char *violation_text = e3_cell_format_violations(group.items[0]);
        document_add_finding(document, "%s %s %s by %s", name, group.count > 1 ? "are each" : "is",
                             verdict_phrase, violation_text);
    }
}

/* Counts only cells of the level "bounded", the only level at which the bound decides whether the
 * flags are refuted. */
static void add_unbounded_finding(Document *document, CellArray cells)
{
    g_auto(StringArray) kernels = {};
    size_t unbounded_count = 0;
    size_t result_count = 0;
    FOR_EACH (cell, cells) {
        if (cell->level != EQUIVALENCE_BOUNDED)
            continue;
        result_count += (size_t)cell->results;
        unbounded_count += (size_t)cell->unbounded;
        if (cell->unbounded > 0)
            names_insert_sorted(&kernels, cell->program);
    }
    g_autofree char *fraction = phrase_format_fraction(unbounded_count, result_count, "result");
    g_autofree char *names = phrase_format_list(kernels, MAX_LISTED_NAMES);
    if (unbounded_count > 0)
        document_add_finding(
            document,
            "At the bounded level, the bound says nothing of %s, in %s. Those cannot refute it.",
            fraction, names);
}

static void add_runtime_findings(Document *document, CellArray cells)
{
    g_auto(StringArray) flushing = {};
    g_auto(StringArray) importing = {};
    g_auto(StringArray) devices = {};
    FOR_EACH (cell, cells) {
        if (cell->flush_to_zero)
            names_insert_sorted(&flushing, cell->configuration);
        if (cell->vector_imports.count > 0)
            names_insert_sorted(&importing, cell->configuration);
        if (cell->device)
            names_insert_sorted(&devices, cell->device);
    }
    audit_view_add_name_list(document, "Runs with flush-to-zero on", flushing);
    audit_view_add_name_list(document, "Imports vector math functions", importing);
    audit_view_add_name_list(document, "Devices on which kernels ran", devices);
}

static void add_findings(Document *document, const RunRecord *record, CellArrayMap by_configuration)
{
    const CellArray cells = record->cells;
    document_add_finding(
        document,
        "Cells not refuted on these inputs: %zu. Certified: %zu. Lossy: %zu. Undecided: %zu.",
        cells_count_verdict(cells, VERDICT_NOT_REFUTED),
        cells_count_verdict(cells, VERDICT_CERTIFIED), cells_count_verdict(cells, VERDICT_LOSSY),
        count_undecided(cells));
    add_violation_findings(document, by_configuration, VERDICT_REFUTED, "refuted");
    add_violation_findings(document, by_configuration, VERDICT_OFF_REFERENCE, "off the reference");
    add_unbounded_finding(document, cells);
    e3_deviation_add_variation_findings(document, by_configuration);
    add_runtime_findings(document, cells);
    audit_view_add_unmeasured(document, record);
}

/* Adds a table with a row for each cell for which `describe` returns the column `header`. */
static void add_description_table(Document *document, CellArray cells, const char *id,
                                  const char *header, char *(*describe)(const Cell *cell))
{
    Table *table =
        document_add_table(document, id, HEADERS("Configuration", "Kernel", "Verdict", header));
    FOR_EACH (cell, cells) {
        g_autofree char *text = describe(cell);
        if (text)
            TABLE_ADD_TEXTS(table, cell->configuration, cell->program, ENUM_NAME(cell->verdict),
                            text);
    }
}

static void add_appendix(Document *document, const RunRecord *record)
{
    document_start_appendix(document);
    document_add_heading(document, 2, "The first input that breaks each level");
    add_description_table(document, record->cells, "breaks", "Broken by",
                          e3_cell_format_violations);
    document_add_heading(document, 2, "Proofs");
    add_description_table(document, record->cells, "certificate", "The bound is",
                          e3_cell_format_certificate);
    run_view_add_environment(document, record);
    FOR_EACH (machine, record->machines)
        if (machine->cpu_features)
            document_add_paragraph(document, "CPU features: %s", machine->cpu_features);
    e3_cell_add_data_table(document, record->cells);
}

void e3_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    g_auto(CellArrayMap) by_configuration = {};
    FOR_EACH (cell, record->cells)
        ARRAY_APPEND(MAP_ENSURE(&by_configuration, cell->configuration), MODEL_REF(cell));
    if (detail == DETAIL_FULL) {
        run_view_add_title(document, record, "E3: how far does a flag move the result?");
        add_summary(document, record);
        document_add_paragraph(
            document, "H3 says that each flag set stays within the level that it was given "
                      "before the run. A cell is one kernel under one flag set.");
    }
    add_level_table(document, record, by_configuration);
    add_findings(document, record, by_configuration);
    run_view_add_failures(document, record, detail);
    if (detail == DETAIL_BRIEF) {
        add_summary(document, record);
        return;
    }
    e3_deviation_add_error_tables(document, record);
    e3_deviation_add_variation_table(document, record->cells);
    add_appendix(document, record);
}
