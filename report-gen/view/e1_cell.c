/* The evidence for one cell of the E1 matrix or the sensitivity table. */
#include "report-gen/view/cause_view.h"
#include "report-gen/view/output_view.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

constexpr size_t MAX_DETAILED_PROGRAMS = 3;

static void add_summary(Document *document, CellArray cells, const Cell *worst_cell)
{
    const Verdict verdict = worst_cell->verdict;
    g_autofree char *programs = text_format_count(cells.count, "program");
    g_autofree char *causes = cause_view_format_inputs(cells, nullptr);
    document_add_summary(document, run_view_get_verdict_style(verdict), "%s in %zu of %s%s%s",
                         ENUM_NAME(verdict), cells_count_verdict(cells, verdict), programs,
                         *causes ? ": " : "", causes);
    if (worst_cell->reason)
        document_add_paragraph(document, "%s", worst_cell->reason);
}

static void add_program_table(Document *document, CellArray cells)
{
    Table *table = document_add_table(
        document, nullptr,
        HEADERS("Program", "Verdict", "Output", "#Differing bytes, by position"));
    FOR_EACH (cell, cells) {
        for (size_t i = 0; i < MAX(cell->outputs.count, 1); i++) {
            const OutputPair *output = cell->outputs.count > 0 ? cell->outputs.items[i] : nullptr;
            table_add_cell(table, STYLE_PLAIN, cell->program);
            run_view_add_verdict(table,
                                 output && output->identical ? VERDICT_IDENTICAL : cell->verdict);
            table_add_cell(table, STYLE_CODE, OR_EMPTY(output)->path);
            if (output)
                table_add_number(table, output->differing_bytes);
            else
                table_add_cell(table, STYLE_PLAIN, "");
        }
    }
}

static void add_remedy(Document *document, const Remedy *remedy)
{
    g_autofree char *change = run_view_format_change(remedy->environment, remedy->flags);
    g_autofree char *pinned_inputs = phrase_format_list(remedy->hold, SIZE_MAX);
    document_add_heading(document, 3, "Remedy: %s", remedy->name);
    document_add_paragraph(document, "Outcome%s%s%s: %s.%s%s", *pinned_inputs ? ", with " : "",
                           pinned_inputs, *pinned_inputs ? " held" : "", ENUM_NAME(remedy->outcome),
                           remedy->reason ? " " : "", remedy->reason ? remedy->reason : "");
    if (*change)
        document_add_code(document, change);
}

static void add_outputs(Document *document, const Cell *cell)
{
    FOR_EACH (output, cell->outputs) {
        if (output->differing_bytes == 0)
            continue;
        document_add_heading(document, 3, "Sections of %s", output->path);
        output_view_add_sections(document, output->sections, output->layout, nullptr);
        /* A cause lists its own roots, from builds that differ in that input only. */
        if (cell->causes.count == 0)
            cause_view_add_roots(document, output->roots, output->roots_left_out, DETAIL_FULL);
        output_view_add_hashes(document, output->a, output->b, nullptr);
    }
    FOR_EACH (output, cell->unpaired_outputs)
        document_add_paragraph(document, "Only the %s build wrote %s.",
                               output->a ? "first" : "second", output->path);
}

static void add_program_details(Document *document, const Cell *cell)
{
    document_add_heading(document, 2, "%s", cell->program);
    if (cell->failure)
        document_add_paragraph(document, "Failed: %s.", cell->failure->reason);
    else if (cell->causes.count == 0)
        document_add_paragraph(document, "No cause was traced.");
    run_view_add_log_tail(document, cell->failure);
    FOR_EACH (cause, cell->causes)
        cause_view_add_cause(document, cause, 3, DETAIL_FULL);
    FOR_EACH (remedy, cell->remedies)
        add_remedy(document, remedy);
    add_outputs(document, cell);
}

void e1_cell_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *worst_cell = cells_find_verdict(cells, cells_get_verdict(cells));
    const char *pair_description = run_view_describe_pair(worst_cell->pair);
    document_add_heading(document, 1, "%s, %s", worst_cell->configuration,
                         cell_get_column(worst_cell));
    add_summary(document, cells, worst_cell);
    uint64_t build_count = 0;
    FOR_EACH (cell, cells)
        build_count += (uint64_t)cell->builds;
    g_autofree char *builds = text_format_count(build_count, "build");
    if (pair_description)
        document_add_paragraph(document, "%s %s.", build_count > 0 ? builds : "Two builds",
                               pair_description);
    add_program_table(document, cells);
    size_t notable_count = 0;
    FOR_EACH (cell, cells)
        if ((cell->verdict == VERDICT_DIFFERS || cell->failure || cell->causes.count > 0) &&
            notable_count++ < MAX_DETAILED_PROGRAMS)
            add_program_details(document, cell);
    g_autofree char *omitted_text =
        text_format_count(notable_count - MAX_DETAILED_PROGRAMS, "more program");
    if (notable_count > MAX_DETAILED_PROGRAMS)
        document_add_paragraph(document, "The record has the evidence for %s.", omitted_text);
    if (worst_cell->verdict != VERDICT_NOT_TESTED)
        replay_view_add_commands(document, record, worst_cell);
}
