/* The report of E2: the observed and documented class of each gate, and anomalies that the classes
 * do not express. */
#include "report-gen/view/audit_view.h"
#include "util/text.h"

constexpr size_t MAX_SUMMARY_NAMES = 3;

static void add_trial(Document *document, const GateTrial *trial)
{
    g_autofree char *flags = string_array_join(trial->flags, " ");
    document_add_heading(document, 2, "With %s", trial->flags.count > 0 ? flags : "default flags");
    audit_view_add_compile_result(document, "The twin", trial->twin);
    audit_view_add_compile_result(document, "The fault", trial->fault);
    if (trial->old_output)
        document_add_paragraph(document, "An output from an earlier build was %s.",
                               ENUM_NAME(trial->old_output));
}

void e2_view_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *cell = cells.items[0];
    const GateStatement *documented = OR_EMPTY(cell->documented);
    g_autofree char *documented_class = audit_view_format_verdict(documented->class);
    audit_view_begin_evidence(document, cell);
    if (documented->source)
        document_add_paragraph(document, "%s: %s. %s (%s)",
                               cell->agreement == AGREEMENT_DISAGREES
                                   ? "That disagrees with what is documented"
                                   : "Documented",
                               documented_class, documented->says, documented->source);
    FOR_EACH (trial, cell->trials)
        add_trial(document, trial);
    replay_view_add_commands(document, record, cell);
}

static StringArray list_disagreeing_cells(CellArray cells)
{
    StringArray names = {};
    FOR_EACH (cell, cells)
        if (cell->agreement == AGREEMENT_DISAGREES)
            names_appendf(&names, "%s (%s)", cell->configuration, cell->program);
    return names;
}

static void add_summary(Document *document, const RunRecord *record)
{
    g_auto(StringArray) disagreeing = list_disagreeing_cells(record->cells);
    g_autofree char *total = text_format_count(record->cells.count, "case");
    g_autofree char *disagreements = text_format_count(disagreeing.count, "disagreement");
    g_autofree char *names = phrase_format_list(disagreeing, MAX_SUMMARY_NAMES);
    document_add_summary(
        document, run_view_get_hypothesis_style(record->hypothesis),
        "H2 %s: %s with the documentation in %s%s%s. Agreeing: %zu. Not stated: %zu. "
        "Without a class: %zu.",
        audit_view_describe_hypothesis(record->hypothesis), disagreements, total,
        *names ? ", for " : "", names, cells_count_agreement(record->cells, AGREEMENT_AGREES),
        cells_count_agreement(record->cells, AGREEMENT_NOT_STATED),
        cells_count_agreement(record->cells, AGREEMENT_NONE));
}

static void add_classes(Document *document, const RunRecord *record)
{
    static const CellStyle agreement_styles[] = {[AGREEMENT_AGREES] = STYLE_SUCCESS,
                                                 [AGREEMENT_DISAGREES] = STYLE_FAILURE,
                                                 [AGREEMENT_NOT_STATED] = STYLE_MUTED};
    Table *table =
        document_add_grid(document, "classes",
                          HEADERS("Configuration", "Case", "Observed", "Documented", "Agreement"));
    FOR_EACH (cell, record->cells) {
        g_autofree char *observed =
            audit_view_format_verdict(cell->agreement ? ENUM_NAME(cell->verdict) : "");
        g_autofree char *documented = audit_view_format_verdict(OR_EMPTY(cell->documented)->class);
        TABLE_ADD_TEXTS(table, cell->configuration, cell->program, observed, documented);
        if (cell->agreement)
            table_add_cell(table, agreement_styles[cell->agreement], ENUM_NAME(cell->agreement));
        else
            run_view_add_verdict(table, cell->verdict);
        report_link_panel(table, record, (CellArray){&cell, 1});
    }
}

typedef enum {
    ANOMALY_EMITS_AND_FAILS,
    ANOMALY_LEAVES_FILES,
    ANOMALY_STOPS_AND_SUCCEEDS,
    ANOMALY_PASSES_SILENTLY,
    ANOMALY_ONLY_WARNS,
    ANOMALY_CRASHES,
    ANOMALY_PRINTS_ON_STDOUT,
    ANOMALY_KEEPS_OLD_OUTPUT,
} Anomaly;

/* Whether the faulty program's build printed text that the correct program's build did not. */
static bool has_own_text(const char *fault_text, const char *twin_text)
{
    return fault_text && *fault_text && !g_str_equal(fault_text, twin_text);
}

static bool has_anomaly(const GateTrial *trial, Anomaly anomaly)
{
    const CompileResult *fault = OR_EMPTY(trial->fault);
    const bool passes = fault->outcome == OUTCOME_EMITTED && fault->status == 0;
    const bool has_diagnostic = has_own_text(fault->diagnostic, trial->twin->diagnostic);
    switch (anomaly) {
    case ANOMALY_EMITS_AND_FAILS:
        return fault->outcome == OUTCOME_EMITTED && fault->status != 0;
    case ANOMALY_LEAVES_FILES:
        return fault->outcome == OUTCOME_STOPPED && fault->files.count > 0;
    case ANOMALY_STOPS_AND_SUCCEEDS:
        return fault->outcome == OUTCOME_STOPPED && fault->status == 0;
    case ANOMALY_PASSES_SILENTLY:
        return passes && !has_diagnostic;
    case ANOMALY_ONLY_WARNS:
        return passes && has_diagnostic && trial->flags.count == 0;
    case ANOMALY_CRASHES:
        return fault->outcome == OUTCOME_CRASHED;
    case ANOMALY_PRINTS_ON_STDOUT:
        return has_own_text(fault->stdout_text, trial->twin->stdout_text);
    case ANOMALY_KEEPS_OLD_OUTPUT:
        return trial->old_output == OLD_OUTPUT_KEPT;
    }
    g_assert_not_reached();
}

static char *format_anomaly_case(Anomaly anomaly, const Cell *cell, const GateTrial *trial)
{
    /* These are properties of the compiler, independent of the case. */
    if (anomaly == ANOMALY_PRINTS_ON_STDOUT || anomaly == ANOMALY_KEEPS_OLD_OUTPUT)
        return g_strdup(cell->configuration);
    g_autofree char *flags = string_array_join(trial->flags, " ");
    g_autofree char *files =
        anomaly == ANOMALY_LEAVES_FILES ? audit_view_format_files(trial->fault) : nullptr;
    return g_strdup_printf("%s%s%s (%s%s%s)", cell->configuration, *flags ? " " : "", flags,
                           cell->program, files ? ": " : "", files ? files : "");
}

/* Lists each case once, with the first flag set that has `anomaly`. */
static void add_anomaly(Document *document, CellArray cells, Anomaly anomaly, const char *label)
{
    g_auto(StringArray) names = {};
    FOR_EACH (cell, cells) {
        FOR_EACH (trial, cell->trials) {
            if (!has_anomaly(trial, anomaly))
                continue;
            g_autofree char *name = format_anomaly_case(anomaly, cell, trial);
            names_append_unless_last(&names, name);
            break;
        }
    }
    audit_view_add_name_list(document, label, names);
}

static void add_findings(Document *document, const RunRecord *record)
{
    static const char *const labels[] = {
        [ANOMALY_EMITS_AND_FAILS] = "Fails, and still writes its output",
        [ANOMALY_LEAVES_FILES] = "Fails, and leaves files behind",
        [ANOMALY_STOPS_AND_SUCCEEDS] = "Writes no output, and exits 0",
        [ANOMALY_PASSES_SILENTLY] = "Exits 0 without a word about the fault",
        [ANOMALY_ONLY_WARNS] = "Only warns, by default",
        [ANOMALY_CRASHES] = "Crashes",
        [ANOMALY_PRINTS_ON_STDOUT] = "Prints diagnostics on standard output",
        [ANOMALY_KEEPS_OLD_OUTPUT] = "Fails, and leaves an old output in place",
    };
    g_auto(StringArray) disagreeing = list_disagreeing_cells(record->cells);
    audit_view_add_name_list(document, "Disagrees with its documentation", disagreeing);
    for (Anomaly anomaly = 0; anomaly < G_N_ELEMENTS(labels); anomaly++)
        add_anomaly(document, record->cells, anomaly, labels[anomaly]);
    audit_view_add_unmeasured(document, record);
}

static void add_builds(Document *document, CellArray cells)
{
    document_add_heading(document, 2, "Each build of a fault");
    Table *table = document_add_table(
        document, "builds",
        HEADERS("Configuration", "Case", "Flags", "Outcome", "Ending", "Wrote", "Old output"));
    FOR_EACH (cell, cells) {
        FOR_EACH (trial, cell->trials) {
            const CompileOutcome outcome = OR_EMPTY(trial->fault)->outcome;
            g_autofree char *flags = string_array_join(trial->flags, " ");
            g_autofree char *termination = audit_view_format_termination(trial->fault);
            g_autofree char *files = audit_view_format_files(trial->fault);
            TABLE_ADD_TEXTS(table, cell->configuration, cell->program);
            table_add_cell(table, STYLE_CODE, flags);
            TABLE_ADD_TEXTS(table, ENUM_NAME(outcome), termination, files,
                            ENUM_NAME(trial->old_output));
        }
    }
}

static void add_statement_row(Table *table, const char *configuration, const char *subject,
                              const GateStatement *optional_statement)
{
    const GateStatement *statement = OR_EMPTY(optional_statement);
    TABLE_ADD_TEXTS(table, configuration, subject);
    table_add_cell(table, statement->source ? STYLE_PLAIN : STYLE_MUTED, statement->says);
    table_add_cell(table, STYLE_PLAIN, statement->source);
}

static void add_statements(Document *document, const RunRecord *record)
{
    static const char *const properties[][2] = {
        {"preserves", "preserves"}, {"links_with", "links with"}, {"trusts", "trusts"}};
    document_add_heading(document, 2, "The documented classes");
    Table *table =
        document_add_table(document, "sources", HEADERS("Configuration", "Case", "Says", "Source"));
    FOR_EACH (cell, record->cells)
        add_statement_row(table, cell->configuration, cell->program, cell->documented);
    document_add_heading(document, 2, "What each gate promises");
    table = document_add_table(document, "gates", HEADERS("Configuration", "It", "What", "Source"));
    FOR_EACH (configuration, record->configurations)
        for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
            add_statement_row(table, configuration->name, properties[i][1],
                              MAP_GET(configuration->gate, properties[i][0]));
}

void e2_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    if (detail == DETAIL_FULL) {
        run_view_add_title(document, record, "E2: what does a compiler's gate stop?");
        add_summary(document, record);
        document_add_paragraph(
            document,
            "H2 says that a compiler does with a faulty program what its documentation says.");
    }
    add_classes(document, record);
    add_findings(document, record);
    run_view_add_failures(document, record, detail);
    if (detail == DETAIL_BRIEF) {
        add_summary(document, record);
        return;
    }
    document_start_appendix(document);
    add_builds(document, record->cells);
    add_statements(document, record);
    run_view_add_environment(document, record);
}
