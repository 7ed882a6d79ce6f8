/* The recorded inputs that differ between two samples of a row. */
#pragma once

#include "store/row_sample.h"

/* The declared inputs are sources, flags, version, epoch and target; a change in one makes two
 * samples not comparable. */
void changes_add_declared(ValueChangeArray *changes, const RowSample *a, const RowSample *b);
bool changes_has_declared(const RowSample *a, const RowSample *b);

void changes_add_machine(ValueChangeArray *changes, const RowSample *a, const RowSample *b);

/* Adds the changes in the version of rcec, and in the number of builds. */
void changes_add_protocol(ValueChangeArray *changes, const RowSample *a, const RowSample *b);

/* Records contain no host name, so machines that differ only in cores or memory count as the
 * same. */
bool changes_is_same_machine(const RowSample *a, const RowSample *b);
bool changes_is_same_architecture(const RowSample *a, const RowSample *b);

/* Returns the sorted keys whose values differ, or that only one map has. The caller clears it. */
StringArray changes_list_keys(StringMap a, StringMap b);

/* The same for the names of the inherited variables. */
StringArray changes_list_inherited(const RowSample *a, const RowSample *b);
