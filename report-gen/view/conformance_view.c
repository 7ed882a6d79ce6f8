/* The report of conformance suites: each rule's cases, under each compiler. */
#include "report-gen/view/audit_view.h"

constexpr size_t MAX_SUMMARY_NAMES = 4;

/* Formats the expected and actual output as JSON strings, so that a missing newline is visible. */
static char *format_outputs(const Cell *cell)
{
    const char *const fields[][2] = {{"Expected", cell->expected}, {"Printed", cell->printed}};
    g_auto(StringArray) lines = {};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *quoted = fields[i][1] ? model_quote_string(fields[i][1]) : nullptr;
        if (quoted)
            names_appendf(&lines, "%s: %s", fields[i][0], quoted);
    }
    return string_array_join(lines, "\n");
}

static void add_outputs(Document *document, const Cell *cell)
{
    g_autofree char *outputs = format_outputs(cell);
    if (*outputs)
        document_add_code(document, outputs);
}

void conformance_view_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    const Cell *cell = cells.items[0];
    const RecordedConfiguration *configuration =
        ARRAY_FIND(record->configurations, name, cell->configuration);
    const char *text = configuration ? MAP_GET(configuration->rules, cell->rule) : nullptr;
    audit_view_begin_evidence(document, cell);
    if (text)
        document_add_paragraph(document, "Rule %s: %s", cell->rule, text);
    add_outputs(document, cell);
    audit_view_add_compile_result(document, "The compiler", cell->build);
    replay_view_add_commands(document, record, cell);
}

/* A suite is the configurations that share a corpus. Returns the first one of each suite. */
static RecordedConfigurationArray list_suites(const RunRecord *record)
{
    RecordedConfigurationArray suites = {};
    FOR_EACH (configuration, record->configurations)
        if (!ARRAY_FIND(suites, corpus, configuration->corpus))
            ARRAY_APPEND(&suites, MODEL_REF(configuration));
    return suites;
}

/* Returns the cells of the configuration `suite` for each rule, with the rules that have none. */
static CellArrayMap group_by_rule(const RunRecord *record, const RecordedConfiguration *suite)
{
    CellArrayMap by_rule = {};
    FOR_EACH (rule, suite->rules)
        MAP_ENSURE(&by_rule, rule.key);
    FOR_EACH (cell, record->cells)
        if (g_str_equal(cell->configuration, suite->name))
            ARRAY_APPEND(MAP_ENSURE(&by_rule, cell->rule ? cell->rule : "(none)"), MODEL_REF(cell));
    return by_rule;
}

static void add_suite(Document *document, const RunRecord *record, CellMatrix matrix,
                      const RecordedConfiguration *suite)
{
    g_auto(StringArray) names = {};
    FOR_EACH (configuration, record->configurations)
        if (g_str_equal(configuration->corpus, suite->corpus))
            ARRAY_APPEND(&names, configuration->name);
    g_autofree char *id = table_sanitize_id(suite->corpus);
    document_add_heading(document, 2, "Suite %s", suite->corpus);
    Table *table = document_add_grid(document, id, HEADERS("Rule", "Case", "Band"));
    table->has_multiple_verdicts = true;
    FOR_EACH (name, names)
        table_add_column(table, name);
    g_auto(CellArrayMap) by_rule = group_by_rule(record, suite);
    FOR_EACH (rule, by_rule) {
        if (rule.value.count == 0) {
            TABLE_ADD_TEXTS(table, rule.key, "", "");
            for (size_t i = 0; i < names.count; i++)
                table_add_cell(table, STYLE_FAILURE, "no-case");
        }
        FOR_EACH (cell, rule.value) {
            TABLE_ADD_TEXTS(table, rule.key, cell->program, ENUM_NAME(cell->band));
            FOR_EACH (name, names) {
                const CellArray cells = cells_get_from_matrix(matrix, name, cell->program);
                run_view_add_verdict(table, cells_get_verdict(cells));
                report_link_panel(table, record, cells);
            }
        }
    }
}

static void add_findings(Document *document, const RunRecord *record,
                         RecordedConfigurationArray suites)
{
    g_auto(CellGroups) groups = {};
    FOR_EACH (cell, record->cells) {
        if (!cell->reason)
            continue;
        g_autofree char *outputs = format_outputs(cell);
        g_autofree char *text = g_strconcat(cell->reason, outputs, nullptr);
        audit_view_group_cell(&groups, cell, text);
    }
    FOR_EACH (key, groups.keys) {
        const CellArray group = MAP_GET(groups.cells, key);
        g_autofree char *name = audit_view_format_group(group);
        document_add_finding(document, "%s: %s.", name, group.items[0]->reason);
        add_outputs(document, group.items[0]);
    }
    FOR_EACH (suite, suites) {
        g_autofree char *prefix = g_strdup_printf("Rules of %s that have no case", suite->corpus);
        audit_view_add_name_list(document, prefix, OR_EMPTY(suite->summary)->rules_without_case);
    }
    audit_view_add_unmeasured(document, record);
}

static void append_count(GString *line, const char *label, size_t count)
{
    if (count > 0)
        g_string_append_printf(line, " %s: %zu.", label, count);
}

static void add_summary(Document *document, const RunRecord *record,
                        RecordedConfigurationArray suites)
{
    const CellArray cells = record->cells;
    const CellStyle style = run_view_get_hypothesis_style(record->hypothesis);
    g_auto(StringArray) failing = cells_list_configurations(cells, VERDICT_FAILED);
    g_autofree char *names = phrase_format_list(failing, MAX_SUMMARY_NAMES);
    size_t uncovered_count = 0;
    FOR_EACH (suite, suites)
        uncovered_count += OR_EMPTY(suite->summary)->rules_without_case.count;
    g_autoptr(GString) line = g_string_new(style == STYLE_SUCCESS   ? "Conforms"
                                           : style == STYLE_FAILURE ? "Fails"
                                                                    : "Undecided");
    g_string_append_printf(
        line, ". Cases passed: %zu. Failed: %zu%s%s.", cells_count_verdict(cells, VERDICT_PASSED),
        cells_count_verdict(cells, VERDICT_FAILED), *names ? ", under " : "", names);
    append_count(line, "Without a rule", cells_count_verdict(cells, VERDICT_NO_RULE));
    append_count(line, "Not run", cells_count_verdict(cells, VERDICT_NOT_INSTALLED));
    append_count(line, "Crashed or hung, in may-reject",
                 cells_count_verdict(cells, VERDICT_CRASHED) +
                     cells_count_verdict(cells, VERDICT_TIMED_OUT));
    append_count(line, "Rules without a case", uncovered_count);
    document_add_summary(document, style == STYLE_MUTED ? STYLE_WARNING : style, "%s", line->str);
}

static void add_rules(Document *document, RecordedConfigurationArray suites)
{
    document_add_heading(document, 2, "Rules");
    Table *table = document_add_table(document, nullptr, HEADERS("Suite", "Rule", "Text"));
    FOR_EACH (suite, suites)
        FOR_EACH (rule, suite->rules)
            TABLE_ADD_TEXTS(table, suite->corpus, rule.key, rule.value);
}

void conformance_view_write_report(Document *document, const RunRecord *record, DetailLevel detail)
{
    g_auto(RecordedConfigurationArray) suites = list_suites(record);
    g_auto(CellMatrix) matrix = cells_group(record->cells);
    if (detail == DETAIL_FULL) {
        run_view_add_title(document, record, "Conformance");
        add_summary(document, record, suites);
    }
    FOR_EACH (suite, suites)
        add_suite(document, record, matrix, suite);
    add_findings(document, record, suites);
    if (detail == DETAIL_BRIEF) {
        add_summary(document, record, suites);
        return;
    }
    document_start_appendix(document);
    add_rules(document, suites);
    run_view_add_environment(document, record);
}
