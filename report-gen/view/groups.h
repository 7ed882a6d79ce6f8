/* Selects, groups and sorts names, cells and runs. The caller clears each returned container. */
#pragma once

#include "model/matrix.h"

/* Inserts `name` into the sorted array `names`, unless that contains it. */
void names_insert_sorted(StringArray *names, const char *name);

[[gnu::format(printf, 2, 3)]]
void names_appendf(StringArray *names, const char *format, ...);

/* Appends `name` unless it equals the last element. */
void names_append_unless_last(StringArray *names, const char *name);

/* Maps that also list their keys in insertion order. */
typedef struct {
    StringArray keys;
    StringArrayMap names;
} NameGroups;

typedef struct {
    StringArray keys;
    CellArrayMap cells;
} CellGroups;

void name_groups_clear(NameGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NameGroups, name_groups_clear)
void cell_groups_clear(CellGroups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CellGroups, cell_groups_clear)

/* Returns the names for `key`, which it adds if needed. The pointer is valid until the next call.
 */
StringArray *name_groups_ensure(NameGroups *groups, const char *key);
void cell_groups_add(CellGroups *groups, const char *key, const Cell *cell);

/* Returns the cells at that position of `matrix`, which owns them; none if there is no such entry.
 */
CellArray cells_get_from_matrix(CellMatrix matrix, const char *configuration, const char *column);

/* Returns the first cell with `verdict`, or nullptr. */
const Cell *cells_find_verdict(CellArray cells, Verdict verdict);

/* Returns the sorted, distinct configurations of the cells with `verdict`. */
StringArray cells_list_configurations(CellArray cells, Verdict verdict);

size_t cells_count_agreement(CellArray cells, Agreement agreement);

/* Returns `runs` sorted by `get_key`, and then by value, so that their order does not matter. */
typedef const char *RunKeyGetter(const RunRecord *run);
RunRecordArray runs_sort(RunRecordArray runs, RunKeyGetter *get_key);
