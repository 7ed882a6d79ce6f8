#include "report-gen/view/audit_view.h"

constexpr size_t MAX_LISTED_NAMES = 24;

const char *audit_view_describe_hypothesis(Hypothesis hypothesis)
{
    return hypothesis == HYPOTHESIS_HOLDS     ? "holds"
           : hypothesis == HYPOTHESIS_REFUTED ? "is refuted"
                                              : "is undecided";
}

char *audit_view_format_verdict(const char *verdict)
{
    return g_strdelimit(g_strdup(verdict ? verdict : "not stated"), "-", ' ');
}

void audit_view_add_name_list(Document *document, const char *prefix, StringArray names)
{
    g_autofree char *name_list = phrase_format_list(names, MAX_LISTED_NAMES);
    if (*name_list)
        document_add_finding(document, "%s: %s.", prefix, name_list);
}

void audit_view_add_unmeasured(Document *document, const RunRecord *record)
{
    g_auto(NameGroups) by_reason = {};
    FOR_EACH (configuration, record->configurations)
        if (configuration->problem)
            names_insert_sorted(name_groups_ensure(&by_reason, configuration->problem),
                                configuration->name);
    FOR_EACH (cell, record->cells)
        if (cell->verdict == VERDICT_NOT_TESTED && cell->reason)
            names_insert_sorted(name_groups_ensure(&by_reason, cell->reason), cell->configuration);
    FOR_EACH (reason, by_reason.keys) {
        g_autofree char *prefix = g_strconcat("Not measured, because ", reason, nullptr);
        audit_view_add_name_list(document, prefix, MAP_GET(by_reason.names, reason));
    }
}

void audit_view_group_cell(CellGroups *groups, const Cell *cell, const char *text)
{
    g_autofree char *key = g_strconcat(cell->program, "/", text, nullptr);
    cell_groups_add(groups, key, cell);
}

char *audit_view_format_group(CellArray cells)
{
    g_auto(StringArray) names = {};
    FOR_EACH (cell, cells)
        names_insert_sorted(&names, cell->configuration);
    g_autofree char *name_list = phrase_format_list(names, MAX_LISTED_NAMES);
    return g_strdup_printf("%s (%s)", name_list, cells.items[0]->program);
}

void audit_view_begin_evidence(Document *document, const Cell *cell)
{
    const char *reason = cell->failure ? cell->failure->reason : cell->reason;
    document_add_heading(document, 1, "%s, %s", cell->configuration, cell->program);
    document_add_summary(document, run_view_get_verdict_style(cell->verdict), "%s%s%s",
                         ENUM_NAME(cell->verdict), reason ? ": " : "", reason ? reason : "");
    run_view_add_log_tail(document, cell->failure);
}

char *audit_view_format_termination(const CompileResult *result)
{
    if (result && MODEL_HAS(result, status))
        return g_strdup_printf("exit %" G_GINT64_FORMAT, result->status);
    return g_strdup(result && result->ended ? result->ended : "not built");
}

char *audit_view_format_files(const CompileResult *result)
{
    if (!result || result->files.count == 0)
        return g_strdup("nothing");
    g_auto(StringArray) names = {};
    FOR_EACH (file, result->files)
        names_appendf(&names, "%s%s", file.key, file.value->size == 0 ? " (empty)" : "");
    return phrase_format_list(names, MAX_LISTED_NAMES);
}

void audit_view_add_compile_result(Document *document, const char *label,
                                   const CompileResult *result)
{
    if (!result)
        return;
    g_autofree char *termination = audit_view_format_termination(result);
    g_autofree char *files = audit_view_format_files(result);
    g_autofree char *diagnostic = g_strchomp(g_strdup(result->diagnostic));
    document_add_paragraph(document, "%s: %s, and it wrote %s.", label, termination, files);
    if (*diagnostic)
        document_add_code(document, diagnostic);
}
