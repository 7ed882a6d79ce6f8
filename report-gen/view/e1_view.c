/* The report of E1: the verdict matrix, and the sections in which outputs differ. */
#include "report-gen/view/cause_view.h"
#include "report-gen/view/e1_search.h"
#include "report-gen/view/findings.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

static bool has_undeclared_difference(CellArray cells)
{
    FOR_EACH (cell, cells)
        if (cell->undeclared_outputs && cell->undeclared_outputs->differing_count > 0)
            return true;
    return false;
}

/* Appends the verdict of `cells`, of which at least one differs or failed to build. */
static void add_negative_verdict(Table *table, CellArray cells, DetailLevel detail)
{
    const Verdict verdict = cells_get_verdict(cells);
    const CellStyle style = run_view_get_verdict_style(verdict);
    const size_t count = cells_count_verdict(cells, verdict);
    const size_t failed_count = cells_count_verdict(cells, VERDICT_BUILD_FAILED);
    const bool is_different = verdict == VERDICT_DIFFERS;
    int64_t max_differing_bytes = 0;
    bool is_intermittent = false;
    FOR_EACH (cell, cells) {
        max_differing_bytes = MAX(max_differing_bytes, cell->differing_bytes);
        is_intermittent |= cell->intermittent;
    }
    g_autofree char *byte_count_text = text_format_count((uint64_t)max_differing_bytes, "byte");
    g_autofree char *size_note = g_strdup_printf("up to %s by position", byte_count_text);
    g_autofree char *fraction = phrase_format_fraction(count, cells.count, "program");
    g_autofree char *causes = cause_view_format_inputs(cells, nullptr);
    g_autoptr(GString) note = g_string_new(fraction);
    if (detail == DETAIL_BRIEF)
        g_string_printf(note, "%zu/%zu", count, cells.count);
    else if (is_different)
        g_string_append_printf(note, ", %s", size_note);
    if (is_intermittent)
        g_string_append(note, ", flaky");
    if (is_different && failed_count > 0)
        g_string_append_printf(note, "; %zu failed", failed_count);
    if (*causes)
        g_string_append_printf(note, ": %s", causes);
    if (detail == DETAIL_BRIEF) {
        table_add_cellf(table, style, "%s %s", ENUM_NAME(verdict), note->str);
        return;
    }
    table_add_annotated_cell(table, style, ENUM_NAME(verdict), note->str);
    g_autofree char *latex_note = g_strconcat(size_note, *causes ? ": " : "", causes, nullptr);
    if (is_different && count == cells.count && !is_intermittent) {
        table_set_short_note(table, *causes ? causes : size_note);
        table_set_latex_note(table, latex_note);
    }
}

static void add_verdict(Table *table, CellArray cells, DetailLevel detail)
{
    const Verdict verdict = cells_get_verdict(cells);
    if (verdict == VERDICT_DIFFERS || verdict == VERDICT_BUILD_FAILED)
        add_negative_verdict(table, cells, detail);
    else if (has_undeclared_difference(cells))
        table_add_annotated_cell(table, run_view_get_verdict_style(verdict), ENUM_NAME(verdict),
                                 "but undeclared files differ");
    else
        run_view_add_verdict(table, verdict);
}

static void add_matrix(Document *document, const RunRecord *record, CellMatrix matrix,
                       DetailLevel detail)
{
    Table *table = document_add_grid(document, "matrix", HEADERS("Configuration"));
    table->has_optional_notes = !has_undeclared_difference(record->cells);
    for (PairKind pair = PAIR_KIND_SAME_DIR; pair <= PAIR_KIND_CLOCK_FREE; pair++)
        table_add_column(table, ENUM_NAME(pair));
    FOR_EACH (row, matrix) {
        table_add_cell(table, STYLE_PLAIN, row.key);
        for (PairKind pair = PAIR_KIND_SAME_DIR; pair <= PAIR_KIND_CLOCK_FREE; pair++) {
            const CellArray cells = MAP_GET(row.value, ENUM_NAME(pair));
            add_verdict(table, cells, detail);
            report_link_panel(table, record, cells);
        }
    }
}

/* Appends the configuration, the pair and the file. */
static void add_file_cells(Table *table, const Cell *cell, const char *path)
{
    TABLE_ADD_TEXTS(table, cell->configuration, cell_get_column(cell));
    table_add_cellf(table, STYLE_PLAIN, "%s/%s", cell->program, path);
}

static void add_sections(Document *document, CellArray cells)
{
    if (!cells_find_verdict(cells, VERDICT_DIFFERS))
        return;
    document_add_heading(document, 2, "Sections");
    document_add_paragraph(
        document, "Each output that differs. A position counts if the two files hold different "
                  "bytes there, or only one has it, and it belongs to the section of the first "
                  "file. Copies are those of the build directory's path in the first file.");
    Table *table = document_add_table(document, "sections",
                                      HEADERS("Configuration", "Pair", "Output", "#Size",
                                              "#Differing by position", "#Copies", "By section"));
    FOR_EACH (cell, cells) {
        FOR_EACH (output, cell->outputs) {
            if (output->differing_bytes == 0)
                continue;
            g_autofree char *sections = phrase_format_counts(output->sections);
            add_file_cells(table, cell, output->path);
            table_add_number(table, output->a->size);
            table_add_number(table, output->differing_bytes);
            table_add_number(table, output->a->build_dir_copies);
            table_add_cell(table, STYLE_PLAIN, sections);
        }
    }
}

/* Adds the differing files that have no section data: unpaired and undeclared outputs. */
static void add_other_files(Document *document, CellArray cells)
{
    Table *table = nullptr;
    FOR_EACH (cell, cells) {
        const StringArray undeclared = OR_EMPTY(cell->undeclared_outputs)->differing;
        if (!table && cell->unpaired_outputs.count + undeclared.count > 0) {
            document_add_heading(document, 2, "Other files that differ");
            table = document_add_table(document, "files",
                                       HEADERS("Configuration", "Pair", "File", "Finding"));
        }
        FOR_EACH (output, cell->unpaired_outputs) {
            add_file_cells(table, cell, output->path);
            table_add_cellf(table, STYLE_PLAIN, "only the %s build wrote it",
                            output->a ? "first" : "second");
        }
        FOR_EACH (path, undeclared) {
            add_file_cells(table, cell, path);
            table_add_cell(table, STYLE_PLAIN, "it differs, and is not declared");
        }
    }
}

void e1_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    g_auto(CellMatrix) matrix = cells_group(record->cells);
    if (detail == DETAIL_BRIEF) {
        add_matrix(document, record, matrix, detail);
        e1_search_add_h1_verdicts(document, record, detail);
        run_view_add_failures(document, record, detail);
        return;
    }
    run_view_add_title(document, record,
                       g_str_equal(record->experiment, "e1")
                           ? "E1: is lowering deterministic?"
                           : "E1, extended: is lowering deterministic?");
    findings_add_h1_summary(document, record);
    add_matrix(document, record, matrix, detail);
    for (PairKind pair = PAIR_KIND_SAME_DIR; pair <= PAIR_KIND_CLOCK_FREE; pair++)
        findings_add_pair(document, matrix, pair);
    findings_add_causes(document, record->cells);
    findings_add_incomplete(document, record->cells);
    run_view_add_failures(document, record, detail);
    document_start_appendix(document);
    e1_search_add_h1_verdicts(document, record, detail);
    e1_search_add_causes(document, record->cells);
    e1_search_add_remedies(document, record->cells);
    add_sections(document, record->cells);
    add_other_files(document, record->cells);
    run_view_add_environment(document, record);
    run_view_add_cell_table(document, record);
}
