#include "store/expectations.h"

#include "model/matrix.h"
#include "store/bundle.h"
#include "store/stored_run.h"
#include "util/error.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/text.h"

#define WILDCARD_COLUMN "*"

/* A table maps each configuration to a row: a GArray of these, in the order of their file. */
typedef struct {
    char *column;
    Verdict verdict;
} ColumnVerdict;

static void clear_column_verdict(void *entry)
{
    g_free(((ColumnVerdict *)entry)->column);
}

static GHashTable *create_table()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static void add_verdict(GHashTable *table, const char *name, const char *column, Verdict verdict)
{
    GArray *row = g_hash_table_lookup(table, name);
    if (!row) {
        row = g_array_new(FALSE, FALSE, sizeof(ColumnVerdict));
        g_array_set_clear_func(row, clear_column_verdict);
        g_hash_table_insert(table, g_strdup(name), row);
    }
    g_array_append_vals(row, &(ColumnVerdict){g_strdup(column), verdict}, 1);
}

static Verdict find_verdict(const GArray *row, const char *column)
{
    for (guint i = 0; i < row->len; i++)
        if (g_str_equal(g_array_index(row, ColumnVerdict, i).column, column))
            return g_array_index(row, ColumnVerdict, i).verdict;
    return VERDICT_NONE;
}

static GHashTable *get_run_verdicts(CellArray cells)
{
    g_auto(CellMatrix) matrix = cells_group(cells);
    GHashTable *table = create_table();
    FOR_EACH (cell, cells) {
        const CellArrayMap row = MAP_GET(matrix, cell->configuration);
        const CellArray group = MAP_GET(row, cell_get_column(cell));
        if (group.items[0] == cell)
            add_verdict(table, cell->configuration, cell_get_column(cell),
                        cells_get_verdict(group));
    }
    return table;
}

static GHashTable *parse_expected_verdicts(const json_t *file, const char *path, GError **error)
{
    if (!schema_validate("expect", file, path, error))
        return nullptr;
    const json_t *columns = json_object_get(file, "pairs");
    g_autoptr(GHashTable) table = create_table();
    const char *name;
    json_t *row;
    json_object_foreach (json_object_get(file, "verdicts"), name, row) {
        g_autoptr(json_t) by_column = json_is_object(row) ? json_incref(row) : json_object();
        for (size_t i = 0; i < json_array_size(row); i++)
            json_object_set(by_column, json_string_value(json_array_get(columns, i)),
                            json_array_get(row, i));
        if (json_is_array(row) && (!columns || json_array_size(row) != json_array_size(columns) ||
                                   json_object_size(by_column) != json_array_size(columns))) {
            fail(error,
                 "%s: verdicts.%s: must contain one verdict for each of %zu distinct \"pairs\"",
                 path, name, json_array_size(columns));
            return nullptr;
        }
        const char *column;
        const json_t *verdict;
        json_object_foreach (by_column, column, verdict)
            add_verdict(table, name, column, ENUM_PARSE(Verdict, json_string_value(verdict)));
    }
    return g_steal_pointer(&table);
}

GHashTable *expectations_load(const char *path, GError **error)
{
    g_autoptr(json_t) file = nullptr;
    if (!g_file_test(path, G_FILE_TEST_IS_DIR) && !bundle_detect_file(path)) {
        file = json_read(path, error);
        if (!file || !json_object_get(file, "cells"))
            return file ? parse_expected_verdicts(file, path, error) : nullptr;
    }
    g_auto(Record) record = {};
    if (!(file ? record_decode(file, path, &record, error) : record_load(path, &record, error)))
        return nullptr;
    return record.kind == RECORD_RUN ? get_run_verdicts(record.run->cells) : create_table();
}

void expectation_result_clear(ExpectationResult *result)
{
    g_clear_pointer(&result->mismatches, g_ptr_array_unref);
    g_clear_pointer(&result->unmeasured, g_ptr_array_unref);
    g_clear_pointer(&result->unlisted_configurations, g_ptr_array_unref);
}

/* Returns a shallow copy of `expected` in which the wildcard's verdict applies to each column of
 * `measured` that has no verdict of its own. */
static GArray *expand_wildcard(const GArray *expected, const GArray *measured)
{
    GArray *row = g_array_new(FALSE, FALSE, sizeof(ColumnVerdict));
    for (guint i = 0; i < expected->len; i++)
        if (!g_str_equal(g_array_index(expected, ColumnVerdict, i).column, WILDCARD_COLUMN))
            g_array_append_vals(row, &g_array_index(expected, ColumnVerdict, i), 1);
    const Verdict default_verdict = find_verdict(expected, WILDCARD_COLUMN);
    for (guint i = 0; default_verdict && i < measured->len; i++) {
        char *column = g_array_index(measured, ColumnVerdict, i).column;
        if (!find_verdict(expected, column))
            g_array_append_vals(row, &(ColumnVerdict){column, default_verdict}, 1);
    }
    return row;
}

static void evaluate_row(ExpectationResult *result, const char *name, const GArray *expected_row,
                         const GArray *measured, bool is_flaky)
{
    g_autoptr(GArray) row = expand_wildcard(expected_row, measured);
    for (guint i = 0; i < row->len; i++) {
        const ColumnVerdict expected = g_array_index(row, ColumnVerdict, i);
        const Verdict actual = find_verdict(measured, expected.column);
        if (!actual) {
            g_ptr_array_add(result->unmeasured,
                            g_strdup_printf("%s: the run has no \"%s\"", name, expected.column));
        } else if (actual == expected.verdict ||
                   (is_flaky && verdict_is_flaky_transition(expected.verdict, actual))) {
            result->match_count++;
        } else if (actual == VERDICT_NOT_INSTALLED) {
            g_ptr_array_add(result->unmeasured,
                            g_strdup_printf("%s is not installed; see 'rcec doctor'", name));
            return;
        } else {
            g_ptr_array_add(result->mismatches,
                            g_strdup_printf("%s %s: expected %s, got %s", name, expected.column,
                                            ENUM_NAME(expected.verdict), ENUM_NAME(actual)));
        }
    }
}

ExpectationResult expectations_evaluate(GHashTable *expected, const RunRecord *record)
{
    ExpectationResult result = {0, g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free),
                                g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) measured = get_run_verdicts(record->cells);
    g_autofree const char **names = text_get_sorted_keys(expected);
    for (const char **name = names; *name; name++) {
        const GArray *row = g_hash_table_lookup(measured, *name);
        if (row)
            evaluate_row(&result, *name, g_hash_table_lookup(expected, *name), row,
                         ARRAY_FIND(record->configurations, name, *name)->flaky != nullptr);
        else if (!MODEL_HAS(record, only) && !record->shard)
            g_ptr_array_add(result.unmeasured,
                            g_strdup_printf("%s is not a configuration of this run", *name));
    }
    g_autofree const char **measured_names = text_get_sorted_keys(measured);
    for (const char **name = measured_names; *name; name++)
        if (!g_hash_table_contains(expected, *name))
            g_ptr_array_add(result.unlisted_configurations, g_strdup(*name));
    if (*measured_names && result.unlisted_configurations->len == g_hash_table_size(measured))
        g_ptr_array_add(result.unmeasured, g_strdup("no configuration of this run is in the file"));
    return result;
}
