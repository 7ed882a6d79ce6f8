/* Prints the record of `rcec diff` in human-readable form. */
#pragma once

#include "model/difference.h"

typedef struct {
    bool is_verbose; /* if false, the output fits one screen */
    bool has_color;
} DiffStyle;

/* Prints to standard output. `a` and `b` are the names of the operands. */
void diff_print_record(const DiffRecord *record, const char *a, const char *b, DiffStyle style);
