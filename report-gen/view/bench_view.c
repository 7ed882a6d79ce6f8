/* The report of the benchmarks: the headline results, then each group with its methods. */
#include "report-gen/view/run_view.h"
#include "util/text.h"

#include <math.h>

constexpr size_t MAX_LISTED_NAMES = 10;

/* Appends three significant digits, or an integer if that has more. */
static void append_number(GString *text, double value)
{
    const bool is_integer = fabs(value) >= 999.5 && fabs(value) < 1e18;
    g_autofree char *digits = is_integer ? text_format_number((uint64_t)llround(fabs(value)))
                                         : g_strdup_printf("%.3g", fabs(value));
    g_string_append_printf(text, "%s%s", value < 0 ? "-" : "", digits);
}

static bool has_interval(const BenchResult *result)
{
    return result->interval.count == 2;
}

/* Formats the value, its unit and its interval, as "8.8% (3.3 to 17.7)". */
static char *format_value(const BenchResult *result)
{
    const char *unit = result->unit;
    const bool is_symbol_unit = !*unit || g_str_equal(unit, "x") || g_str_equal(unit, "%");
    GString *text = g_string_new(nullptr);
    append_number(text, result->value);
    g_string_append_printf(text, "%s%s", is_symbol_unit ? "" : " ",
                           g_str_equal(unit, "x") ? "×" : unit);
    if (has_interval(result)) {
        append_number(g_string_append(text, " ("), result->interval.items[0]);
        append_number(g_string_append(text, " to "), result->interval.items[1]);
        g_string_append_c(text, ')');
    }
    return g_string_free(text, FALSE);
}

/* Whether the result was measured, and its interval does not decide its target. */
static bool is_inconclusive(const BenchResult *result)
{
    return result->met == ANSWER_UNKNOWN && *result->target && has_interval(result);
}

static void add_result_cells(Table *table, const BenchResult *result)
{
    g_autofree char *value_text = format_value(result);
    TABLE_ADD_TEXTS(table, result->name, value_text, result->target);
    if (result->met == ANSWER_YES)
        table_add_cell(table, STYLE_SUCCESS, "met");
    else if (result->met == ANSWER_NO)
        table_add_cell(table, STYLE_FAILURE, "missed");
    else if (is_inconclusive(result))
        table_add_cell(table, STYLE_MUTED, "inconclusive");
    else
        table_add_cell(table, STYLE_PLAIN, "–");
}

static void add_summary(Document *document, const BenchRecord *record)
{
    g_auto(StringArray) missed = {};
    size_t met_count = 0;
    size_t inconclusive_count = 0;
    FOR_EACH (result, record->results) {
        met_count += result->met == ANSWER_YES;
        inconclusive_count += is_inconclusive(result);
        if (result->met == ANSWER_NO)
            ARRAY_APPEND(&missed, result->name);
    }
    const Machine *machine = record->machines.items[0];
    g_autofree char *target_text =
        text_format_count(met_count + missed.count + inconclusive_count, "target");
    g_autofree char *inconclusive_text =
        g_strdup_printf(" and %zu inconclusive", inconclusive_count);
    g_autofree char *core_text = text_format_count((uint64_t)machine->cores, "core");
    g_autofree char *names = phrase_format_list(missed, MAX_LISTED_NAMES);
    document_add_summary(document,
                         *names                   ? STYLE_FAILURE
                         : inconclusive_count > 0 ? STYLE_MUTED
                                                  : STYLE_SUCCESS,
                         "%zu of %s met%s, measured on %.10s with %s of %s, under %s.", met_count,
                         target_text, inconclusive_count > 0 ? inconclusive_text : "",
                         record->started, core_text, machine->cpu, machine->system);
    if (*names)
        document_add_finding(document, "Missed: %s.", names);
}

void bench_view_write_report(Document *document, const BenchRecord *record)
{
    document_add_heading(document, 1, "Benchmarks");
    add_summary(document, record);
    Table *headline = document_add_table(document, "headline",
                                         HEADERS("Measure", "#Result", "Target", "Outcome"));
    g_autoptr(GHashTable) tables_by_group = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (result, record->results) {
        Table *table = g_hash_table_lookup(tables_by_group, result->group);
        if (!table) {
            document_add_heading(document, 2, "%s", result->group);
            table = document_add_grid(document, result->group,
                                      HEADERS("Measure", "#Result", "Target", "Outcome", "Method"));
            g_hash_table_insert(tables_by_group, (char *)result->group, table);
        }
        add_result_cells(table, result);
        table_add_cell(table, STYLE_PLAIN, result->method);
        if (result->headline)
            add_result_cells(headline, result);
    }
    run_view_add_machines(document, record->machines, nullptr);
}
