#include "report-gen/view/groups.h"

#include <stdlib.h>
#include <string.h>

void names_insert_sorted(StringArray *names, const char *name)
{
    size_t index = names->count;
    while (index > 0 && strcmp(names->items[index - 1], name) > 0)
        index--;
    if (index == 0 || !g_str_equal(names->items[index - 1], name))
        ARRAY_INSERT(names, index, name);
}

void names_appendf(StringArray *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ARRAY_APPEND(names, name);
}

void names_append_unless_last(StringArray *names, const char *name)
{
    if (names->count == 0 || !g_str_equal(names->items[names->count - 1], name))
        ARRAY_APPEND(names, name);
}

void name_groups_clear(NameGroups *groups)
{
    model_clear_StringArray(&groups->keys);
    model_clear_StringArrayMap(&groups->names);
}

void cell_groups_clear(CellGroups *groups)
{
    model_clear_StringArray(&groups->keys);
    model_clear_CellArrayMap(&groups->cells);
}

StringArray *name_groups_ensure(NameGroups *groups, const char *key)
{
    if (!MAP_FIND(groups->names, key))
        ARRAY_APPEND(&groups->keys, key);
    return MAP_ENSURE(&groups->names, key);
}

void cell_groups_add(CellGroups *groups, const char *key, const Cell *cell)
{
    if (!MAP_FIND(groups->cells, key))
        ARRAY_APPEND(&groups->keys, key);
    ARRAY_APPEND(MAP_ENSURE(&groups->cells, key), MODEL_REF(cell));
}

CellArray cells_get_from_matrix(CellMatrix matrix, const char *configuration, const char *column)
{
    const CellArrayMap row = MAP_GET(matrix, configuration);
    return MAP_GET(row, column);
}

const Cell *cells_find_verdict(CellArray cells, Verdict verdict)
{
    FOR_EACH (cell, cells)
        if (cell->verdict == verdict)
            return cell;
    return nullptr;
}

StringArray cells_list_configurations(CellArray cells, Verdict verdict)
{
    StringArray names = {};
    FOR_EACH (cell, cells)
        if (cell->verdict == verdict)
            names_insert_sorted(&names, cell->configuration);
    return names;
}

size_t cells_count_agreement(CellArray cells, Agreement agreement)
{
    size_t count = 0;
    FOR_EACH (cell, cells)
        count += cell->agreement == agreement;
    return count;
}

static int compare_runs(const void *a, const void *b, void *data)
{
    RunKeyGetter *get_key = *(RunKeyGetter **)data;
    const RunRecord *left = *(const RunRecord *const *)a;
    const RunRecord *right = *(const RunRecord *const *)b;
    const int order = strcmp(get_key(left), get_key(right));
    return order != 0 ? order : model_compare(left, right);
}

RunRecordArray runs_sort(RunRecordArray runs, RunKeyGetter *get_key)
{
    RunRecordArray sorted = {};
    FOR_EACH (run, runs)
        ARRAY_APPEND(&sorted, MODEL_REF(run));
    if (sorted.count > 0)
        qsort_r((void *)sorted.items, sorted.count, sizeof(RunRecord *), compare_runs,
                (void *)&get_key);
    return sorted;
}
