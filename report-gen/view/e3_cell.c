#include "report-gen/view/e3_cell.h"

#include "report-gen/view/audit_view.h"

constexpr size_t MAX_LISTED_INPUTS = 3;

/* The record truncates a long list of inputs, so the text must not state their count. */
static char *format_inputs(StringArray inputs)
{
    if (inputs.count <= MAX_LISTED_INPUTS)
        return phrase_format_list(inputs, MAX_LISTED_INPUTS);
    return g_strdup_printf("%s, %s and more", inputs.items[0], inputs.items[1]);
}

char *e3_cell_format_violations(const Cell *cell)
{
    const LevelBreak *violations = cell->breaks;
    if (!violations)
        return nullptr;
    g_autofree char *inputs = format_inputs(violations->inputs);
    g_autofree char *fraction =
        phrase_format_fraction((size_t)violations->count, (size_t)cell->results, "result");
    return g_strdup_printf("%s, %" G_GINT64_FORMAT
                           " of them on ordinary inputs. The first is result %" G_GINT64_FORMAT
                           ": from %s %s gives %s, and %s gives %s.",
                           fraction, violations->ordinary, violations->first, inputs,
                           cell->verdict == VERDICT_REFUTED ? "it" : "the baseline",
                           violations->got, violations->against, violations->expected);
}

static const char *format_fpu_mode(bool is_reported, bool is_on)
{
    return !is_reported ? "not reported" : is_on ? "on" : "off";
}

char *e3_cell_format_certificate(const Cell *cell)
{
    const Certificate *certificate = cell->certificate;
    if (!certificate)
        return nullptr;
    if (!certificate->certified)
        return g_strconcat("not proved: ", certificate->reason, nullptr);
    const NumberArray range = certificate->range;
    return g_strdup_printf("proved for operands from %g to %g",
                           range.count > 0 ? range.items[0] : 0,
                           range.count > 1 ? range.items[1] : 0);
}

#define DEVIATION_HEADERS                                                                          \
    "Against", "#Differing", "#Bits", "#ULP", "#ULP, ordinary", "#NaN changes", "#Zero signs",     \
        "#Class changes", "#Absolute", "#Relative"

static void add_deviation_cells(Table *table, const char *reference,
                                const ResultDeviation *deviation)
{
    const int64_t counts[] = {deviation->differing,    deviation->differing_bits,
                              deviation->ulps,         deviation->ordinary_ulps,
                              deviation->nan_changes,  deviation->zero_sign_changes,
                              deviation->class_changes};
    table_add_cell(table, STYLE_PLAIN, reference);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        table_add_number(table, counts[i]);
    table_add_cellf(table, STYLE_PLAIN, "%.3g", deviation->absolute);
    table_add_cellf(table, STYLE_PLAIN, "%.3g", deviation->relative);
}

static void add_level_paragraphs(Document *document, const Cell *cell)
{
    g_autofree char *violation_text = e3_cell_format_violations(cell);
    if (cell->level)
        document_add_paragraph(document, "Level: %s.%s%s", ENUM_NAME(cell->level),
                               violation_text ? " Broken by " : "",
                               violation_text ? violation_text : "");
    g_autofree char *fraction =
        phrase_format_fraction((size_t)cell->unbounded, (size_t)cell->results, "result");
    if (cell->unbounded > 0)
        document_add_paragraph(document, "The kernel's bound says nothing of %s.", fraction);
}

static void add_measurements(Document *document, const Cell *cell)
{
    g_autofree char *imports = phrase_format_list(cell->vector_imports, SIZE_MAX);
    add_level_paragraphs(document, cell);
    Table *table = document_add_table(document, nullptr, HEADERS(DEVIATION_HEADERS));
    add_deviation_cells(table, "baseline", OR_EMPTY(cell->against_baseline));
    add_deviation_cells(table, "oracle", cell->against_oracle);
    document_add_paragraph(
        document, "Flush to zero: %s. Subnormal inputs as zero: %s.%s%s",
        format_fpu_mode(MODEL_HAS(cell, flush_to_zero), cell->flush_to_zero),
        format_fpu_mode(MODEL_HAS(cell, denormals_are_zero), cell->denormals_are_zero),
        *imports ? " It imports " : "", imports);
    if (cell->runs)
        document_add_paragraph(
            document, "Runs: %" G_GINT64_FORMAT ". Distinct outputs: %" G_GINT64_FORMAT ".",
            cell->runs->count, cell->runs->distinct);
    if (cell->device)
        document_add_paragraph(document, "Device: %s.", cell->device);
    g_autofree char *certificate_text = e3_cell_format_certificate(cell);
    if (certificate_text)
        document_add_paragraph(document, "The bound is %s.", certificate_text);
    if (cell->certificate && cell->certificate->model)
        document_add_code(document, cell->certificate->model);
}

void e3_cell_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *cell = cells.items[0];
    audit_view_begin_evidence(document, cell);
    if (cell->against_oracle)
        add_measurements(document, cell);
    replay_view_add_commands(document, record, cell);
}

bool e3_cell_has_ordinary_violation(const Cell *cell)
{
    return cell->breaks && cell->breaks->ordinary > 0;
}

const Cell *e3_cell_find_representative(CellArray cells, Verdict verdict)
{
    FOR_EACH (cell, cells)
        if (cell->verdict == verdict && e3_cell_has_ordinary_violation(cell))
            return cell;
    return cells_find_verdict(cells, verdict);
}

static void add_data_row(Table *table, const Cell *cell, const char *reference,
                         const ResultDeviation *deviation)
{
    TABLE_ADD_TEXTS(table, cell->configuration, cell->program, ENUM_NAME(cell->level),
                    ENUM_NAME(cell->verdict));
    table_add_number(table, cell->results);
    table_add_number(table, cell->unbounded);
    add_deviation_cells(table, reference, deviation);
}

void e3_cell_add_data_table(Document *document, CellArray cells)
{
    Table *table = document_add_table(document, "cells",
                                      HEADERS("Configuration", "Kernel", "Level", "Verdict",
                                              "#Results", "#Unbounded", DEVIATION_HEADERS));
    table->role = TABLE_DATA;
    FOR_EACH (cell, cells) {
        if (cell->against_oracle) {
            add_data_row(table, cell, "baseline", OR_EMPTY(cell->against_baseline));
            add_data_row(table, cell, "oracle", cell->against_oracle);
        }
    }
}
