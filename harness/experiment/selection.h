/* What a request asks to measure: the configurations, their corpora and their tools. */
#pragma once

#include "experiment/row.h"

typedef struct Selection Selection;

/* Loads and validates the files that `request` names. Selects the configurations whose
 * "experiment" is `matrix`. */
Selection *selection_load(const RunRequest *request, const char *matrix, Workspace *workspace,
                          GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Must be called before the two functions below. */
bool selection_find_tools(Selection *selection, Task *task, Workspace *workspace, GError **error);

/* A new record with all that is known before any cell is measured. */
RunRecord *selection_describe(const Selection *selection, const Session *session);

/* An array of Row. Its elements point into `selection` and into `record`, which is the result of
 * selection_describe. */
GArray *selection_list_rows(const Selection *selection, Session *session, const RunRecord *record);
