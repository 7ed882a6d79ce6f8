#include "report-gen/view/run_view.h"

#include "report-gen/view/cause_view.h"
#include "util/text.h"

constexpr size_t MAX_LISTED_FAILURES = 100;

CellStyle run_view_get_verdict_style(Verdict verdict)
{
    static const Verdict verdicts_by_style[][8] = {
        [STYLE_PLAIN] = {VERDICT_EMITS_NOTHING, VERDICT_EMITS_NOTHING_UNLESS_CONFIGURED,
                         VERDICT_EMITS_UNLESS_CONFIGURED_NOT_TO, VERDICT_ALWAYS_EMITS,
                         VERDICT_ACCEPTED, VERDICT_REJECTED},
        [STYLE_SUCCESS] = {VERDICT_IDENTICAL, VERDICT_PASSED, VERDICT_NOT_REFUTED,
                           VERDICT_CERTIFIED},
        [STYLE_FAILURE] = {VERDICT_DIFFERS, VERDICT_FAILED, VERDICT_NO_RULE, VERDICT_REFUTED},
        [STYLE_WARNING] = {VERDICT_BUILD_FAILED, VERDICT_VOID, VERDICT_CRASHED, VERDICT_TIMED_OUT,
                           VERDICT_OFF_REFERENCE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts_by_style); i++)
        for (const Verdict *member = verdicts_by_style[i]; *member; member++)
            if (*member == verdict)
                return (CellStyle)i;
    return STYLE_MUTED;
}

CellStyle run_view_get_hypothesis_style(Hypothesis hypothesis)
{
    return hypothesis == HYPOTHESIS_HOLDS     ? STYLE_SUCCESS
           : hypothesis == HYPOTHESIS_REFUTED ? STYLE_FAILURE
                                              : STYLE_MUTED;
}

void run_view_add_verdict(Table *table, Verdict verdict)
{
    table_add_cell(table, run_view_get_verdict_style(verdict), ENUM_NAME(verdict));
}

const char *run_view_describe_pair(PairKind pair)
{
    static const char *const descriptions[] = {
        [PAIR_KIND_SAME_DIR] = "in the same directory",
        [PAIR_KIND_TWO_DIRS] = "in two directories",
        [PAIR_KIND_REMAPPED] = "in two directories with the path remapped",
        [PAIR_KIND_CLOCK_FREE] = "without SOURCE_DATE_EPOCH",
    };
    return descriptions[pair];
}

void run_view_add_title(Document *document, const RunRecord *record, const char *title)
{
    g_autoptr(GString) text = g_string_new(title);
    if (record->label)
        g_string_append_printf(text, " (%s)", record->label);
    if (record->shard && record->shard->count > 1)
        g_string_append_printf(text, " (only shard %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT ")",
                               record->shard->index, record->shard->count);
    document_add_heading(document, 1, "%s", text->str);
}

void run_view_add_log_tail(Document *document, const Failure *failure)
{
    if (failure && failure->log_tail && *failure->log_tail)
        document_add_code(document, failure->log_tail);
}

Table *run_view_add_matrix(Document *document, const RunRecord *record, const char *id,
                           MatrixCellWriter *write_cell)
{
    g_auto(CellMatrix) matrix = cells_group(record->cells);
    g_auto(StringArray) columns = {};
    FOR_EACH (cell, record->cells)
        names_insert_sorted(&columns, cell_get_column(cell));
    Table *table = document_add_table(document, id, HEADERS("Configuration"));
    FOR_EACH (column, columns)
        table_add_column(table, column);
    FOR_EACH (row, matrix) {
        table_add_cell(table, STYLE_PLAIN, row.key);
        FOR_EACH (column, columns)
            write_cell(table, record, MAP_GET(row.value, column));
    }
    return table;
}

void run_view_add_cell_table(Document *document, const RunRecord *record)
{
    Table *table = document_add_table(
        document, "cells",
        HEADERS("Configuration", "Program", "Column", "Verdict", "#Differing bytes", "Causes"));
    table->role = TABLE_DATA;
    FOR_EACH (cell, record->cells) {
        g_autofree char *causes = cause_view_format_inputs((CellArray){&cell, 1}, nullptr);
        g_autofree char *bytes = MODEL_HAS(cell, outputs)
                                     ? text_format_number((uint64_t)cell->differing_bytes)
                                     : nullptr;
        TABLE_ADD_TEXTS(table, cell->configuration, cell->program, cell_get_column(cell),
                        ENUM_NAME(cell->verdict), bytes, causes);
    }
}

void run_view_add_failures(Document *document, const RunRecord *record, DetailLevel detail)
{
    /* A configuration usually fails in the same way in every cell, so DETAIL_BRIEF shows one. */
    const char *last_configuration = nullptr;
    size_t failure_count = 0;
    FOR_EACH (cell, record->cells) {
        const Failure *failure = cell->failure;
        if (!failure ||
            (detail == DETAIL_BRIEF && g_strcmp0(cell->configuration, last_configuration) == 0))
            continue;
        if (failure_count == 0)
            document_add_heading(document, 2, "Failed builds");
        if (failure_count++ == MAX_LISTED_FAILURES) {
            document_add_paragraph(document, "The record lists the rest.");
            return;
        }
        last_configuration = cell->configuration;
        const bool is_audit = record->hypothesis != HYPOTHESIS_NONE;
        document_add_paragraph(document, "%s, %s, %s: %s.%s%s", cell->configuration, cell->program,
                               is_audit ? ENUM_NAME(cell->verdict) : cell_get_column(cell),
                               failure->reason, failure->log ? " Log: " : "",
                               failure->log ? failure->log : "");
        run_view_add_log_tail(document, failure);
    }
}

char *run_view_format_change(StringMap environment, StringArray flags)
{
    g_auto(StringArray) argv = {};
    FOR_EACH (variable, environment)
        names_appendf(&argv, "%s=%s", variable.key, variable.value);
    FOR_EACH (flag, flags)
        ARRAY_APPEND(&argv, flag);
    return string_array_join(argv, " ");
}

static void add_toolchains(Document *document, const RunRecord *record)
{
    const bool is_audit = record->hypothesis != HYPOTHESIS_NONE;
    document_add_heading(document, 2, "Toolchains");
    Table *table = document_add_table(
        document, "toolchains",
        HEADERS("Configuration", "Version", "Command", is_audit ? nullptr : "Remapping"));
    FOR_EACH (configuration, record->configurations) {
        const Remapping *remapping = OR_EMPTY(configuration->definition->remap);
        g_autofree char *command = string_array_join(configuration->definition->command, " ");
        g_autofree char *remap = run_view_format_change(remapping->environment, remapping->flags);
        table_add_cell(table, STYLE_PLAIN, configuration->name);
        if (configuration->version && configuration->version_is_assumed)
            table_add_cellf(table, STYLE_PLAIN, "%s (assumed)", configuration->version);
        else if (configuration->installed)
            table_add_cell(table, STYLE_PLAIN, configuration->version);
        else
            table_add_cell(table, STYLE_MUTED, "not-installed");
        table_add_cell(table, STYLE_CODE, command);
        if (!is_audit)
            table_add_cell(table, *remap ? STYLE_CODE : STYLE_MUTED, *remap ? remap : "none");
    }
}

void run_view_add_machine_cells(Table *table, const Machine *machine)
{
    TABLE_ADD_TEXTS(table, machine->system, machine->kernel, machine->architecture, machine->cpu);
}

void run_view_add_machines(Document *document, MachineArray machines, const Times *times)
{
    document_add_heading(document, 2, machines.count == 1 ? "Machine" : "Machines");
    Table *table = document_add_table(document, "machines",
                                      HEADERS(MACHINE_HEADERS, "#Cores", "#Memory (MiB)"));
    FOR_EACH (machine, machines) {
        run_view_add_machine_cells(table, machine);
        table_add_number(table, machine->cores);
        table_add_number(table, machine->memory_bytes >> 20);
    }
    if (!times)
        return;
    g_autofree char *builds = text_format_count((uint64_t)times->builds, "build");
    document_add_paragraph(
        document,
        "%s %s. It made %s in %.1f s, with %.1f s of CPU time in the compilers and "
        "%.1f s in the harness.",
        times->resumed ? "The run was last resumed at" : "The run started at", times->started,
        builds, times->wall_seconds, times->build_cpu_seconds, times->harness_cpu_seconds);
}

void run_view_add_environment(Document *document, const RunRecord *record)
{
    add_toolchains(document, record);
    run_view_add_machines(document, record->machines, record->times);
}
