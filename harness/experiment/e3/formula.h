/* Parses the formula that specifies a kernel's result, such as "x0*x1 + exp(x2)/3". */
#pragma once

#include <glib.h>

typedef enum {
    STEP_OPERAND,
    STEP_CONSTANT,
    STEP_NEGATE,
    STEP_EXP,
    STEP_LOG,
    STEP_SIN,
    STEP_COS,
    STEP_SQRT,
    STEP_ADD, /* this and the following kinds are binary operators */
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
} StepKind;

typedef struct {
    StepKind kind;
    size_t operand_index;
    const char *constant_text; /* points to the first digit in the formula text */
} FormulaStep;

/* Returns an array of FormulaStep in postfix order, which the caller owns. The steps point into
 * `text`. An operand xN is valid if N < `operand_count`. */
GArray *formula_parse(const char *text, size_t operand_count, GError **error);
