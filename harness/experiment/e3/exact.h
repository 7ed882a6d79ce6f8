/* Evaluates a kernel's formula with MPFR and GMP. Sums, differences and products are exact. A
 * quotient or a function result is rounded to odd, so that rounding it to the kernel's type gives
 * the same number as rounding the true value. Its precision is several hundred bits, or several
 * thousand if it is an intermediate result. */
#pragma once

#include "experiment/e3/kernel.h"

#include <mpfr.h>

typedef struct {
    mpfr_t value;
    mpfr_t magnitude; /* the value with every summand taken as positive */
} ExactValue;

void exact_init(ExactValue *exact);
void exact_clear(ExactValue *exact);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExactValue, exact_clear)

/* Sets the initialised `term` to the formula's value at `operands`. Returns false if the value is
 * unknown, because an intermediate result is too large or too small. */
bool exact_evaluate_term(ExactValue *term, const Kernel *kernel, const NumberBits *operands);

void exact_add(ExactValue *sum, const ExactValue *term);

/* Rounds `value` to `type`. For an integer type, `value` must be in range. */
NumberBits exact_round(const NumberType *type, const mpfr_t value, mpfr_rnd_t rounding_mode);

/* Sets `gamma` to nu / (1 - nu), rounded down, for the n of the kernel's bound and the unit
 * roundoff u of its type. */
void exact_compute_gamma(mpfr_t gamma, const Kernel *kernel);
