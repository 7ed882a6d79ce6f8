#include "experiment/e3/exact.h"

#include "experiment/e3/formula.h"

constexpr mpfr_prec_t OPERAND_PRECISION = 64;
constexpr mpfr_prec_t FINAL_PRECISION = 512;
/* Allows for cancellation in later steps: four times the 2098 bits that binary64 spans. */
constexpr mpfr_prec_t INTERMEDIATE_PRECISION = 8192;
/* Far more than a polynomial of degree 100 needs over the whole range of binary64. */
constexpr mpfr_prec_t MAX_PRECISION = 1 << 20;

void exact_init(ExactValue *exact)
{
    mpfr_inits2(OPERAND_PRECISION, exact->value, exact->magnitude, nullptr);
    mpfr_set_zero(exact->value, 1);
    mpfr_set_zero(exact->magnitude, 1);
}

void exact_clear(ExactValue *exact)
{
    mpfr_clears(exact->value, exact->magnitude, nullptr);
}

/* `value` was rounded towards zero, and `ternary` is MPFR's ternary value for that operation. */
static void round_to_odd(mpfr_t value, int ternary)
{
    if (ternary != 0 && mpfr_min_prec(value) < mpfr_get_prec(value))
        (ternary < 0 ? mpfr_nextabove : mpfr_nextbelow)(value);
}

static mpfr_prec_t compute_exact_precision(StepKind kind, const mpfr_t a, const mpfr_t b)
{
    const mpfr_prec_t combined_precision = mpfr_min_prec(a) + mpfr_min_prec(b) + 1;
    const bool aligns_exponents = kind != STEP_MULTIPLY && mpfr_regular_p(a) && mpfr_regular_p(b);
    return MIN(combined_precision +
                   (aligns_exponents ? labs(mpfr_get_exp(a) - mpfr_get_exp(b)) : 0),
               MAX_PRECISION);
}

static void apply_operator(StepKind kind, mpfr_t a, const mpfr_t b, mpfr_prec_t quotient_precision)
{
    static int (*const operations[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
        [STEP_ADD] = mpfr_add,
        [STEP_SUBTRACT] = mpfr_sub,
        [STEP_MULTIPLY] = mpfr_mul,
        [STEP_DIVIDE] = mpfr_div,
    };
    mpfr_t result;
    mpfr_init2(result,
               kind == STEP_DIVIDE ? quotient_precision : compute_exact_precision(kind, a, b));
    round_to_odd(result, operations[kind](result, a, b, MPFR_RNDZ));
    mpfr_swap(a, result);
    mpfr_clear(result);
}

/* Truncates the quotient towards zero, as C and Fortran do. */
static void divide_integers(mpfr_t a, const mpfr_t b)
{
    if (!mpfr_number_p(a) || !mpfr_number_p(b) || mpfr_cmpabs_ui(b, 1) < 0) {
        mpfr_set_nan(a);
        return;
    }
    mpz_t dividend;
    mpz_t divisor;
    mpz_inits(dividend, divisor, nullptr);
    mpfr_get_z(dividend, a, MPFR_RNDZ);
    mpfr_get_z(divisor, b, MPFR_RNDZ);
    mpz_tdiv_q(dividend, dividend, divisor);
    mpfr_set_prec(a, (mpfr_prec_t)mpz_sizeinbase(dividend, 2));
    mpfr_set_z(a, dividend, MPFR_RNDN);
    mpz_clears(dividend, divisor, nullptr);
}

static void apply_binary_step(const NumberType *type, StepKind kind, ExactValue *a,
                              const ExactValue *b, mpfr_prec_t precision)
{
    if (kind == STEP_DIVIDE && type->precision == 0)
        divide_integers(a->value, b->value);
    else
        apply_operator(kind, a->value, b->value, precision);
    apply_operator(kind == STEP_SUBTRACT ? STEP_ADD : kind, a->magnitude,
                   kind == STEP_DIVIDE ? b->value : b->magnitude, FINAL_PRECISION);
    mpfr_abs(a->magnitude, a->magnitude, MPFR_RNDN);
}

void exact_add(ExactValue *sum, const ExactValue *term)
{
    apply_binary_step(nullptr, STEP_ADD, sum, term, INTERMEDIATE_PRECISION);
}

static void reset_magnitude(ExactValue *exact)
{
    mpfr_set_prec(exact->magnitude, mpfr_get_prec(exact->value));
    mpfr_abs(exact->magnitude, exact->value, MPFR_RNDN);
}

/* Returns false if the value is unknown: the argument of sin or cos is too large for its precision,
 * or an intermediate result is outside MPFR's exponent range. A later step could bring such a
 * result back into range. */
static bool apply_function(StepKind kind, ExactValue *exact, mpfr_prec_t precision)
{
    static int (*const functions[])(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) = {
        [STEP_EXP] = mpfr_exp, [STEP_LOG] = mpfr_log,   [STEP_SIN] = mpfr_sin,
        [STEP_COS] = mpfr_cos, [STEP_SQRT] = mpfr_sqrt,
    };
    if ((kind == STEP_SIN || kind == STEP_COS) && mpfr_regular_p(exact->value) &&
        mpfr_get_exp(exact->value) > INTERMEDIATE_PRECISION / 2) {
        mpfr_set_nan(exact->value);
        return false;
    }
    mpfr_t result;
    mpfr_init2(result, precision);
    mpfr_clear_flags();
    round_to_odd(result, functions[kind](result, exact->value, MPFR_RNDZ));
    mpfr_swap(exact->value, result);
    mpfr_clear(result);
    reset_magnitude(exact);
    return precision < INTERMEDIATE_PRECISION ||
           !mpfr_flags_test(MPFR_FLAGS_OVERFLOW | MPFR_FLAGS_UNDERFLOW);
}

static void load_leaf_step(ExactValue *exact, const NumberType *type, const FormulaStep *step,
                           const NumberBits *operands)
{
    exact_init(exact);
    if (step->kind == STEP_CONSTANT) {
        mpfr_set_prec(exact->value, INTERMEDIATE_PRECISION);
        round_to_odd(exact->value,
                     mpfr_strtofr(exact->value, step->constant_text, nullptr, 10, MPFR_RNDZ));
    } else if (type->precision == 0) {
        mpfr_set_sj(exact->value, (int64_t)operands[step->operand_index], MPFR_RNDN);
    } else {
        mpfr_set_d(exact->value, number_to_double(type, operands[step->operand_index]), MPFR_RNDN);
    }
    reset_magnitude(exact);
}

bool exact_evaluate_term(ExactValue *term, const Kernel *kernel, const NumberBits *operands)
{
    g_autofree ExactValue *stack = g_new0(ExactValue, kernel->formula->len);
    size_t depth = 0;
    bool is_known = true;
    for (guint i = 0; i < kernel->formula->len; i++) {
        const FormulaStep *step = &g_array_index(kernel->formula, FormulaStep, i);
        const bool is_final_step = i + 1 == kernel->formula->len && kernel->term_count == 1;
        const mpfr_prec_t precision = is_final_step ? FINAL_PRECISION : INTERMEDIATE_PRECISION;
        if (step->kind <= STEP_CONSTANT) {
            load_leaf_step(&stack[depth++], kernel->type, step, operands);
        } else if (step->kind == STEP_NEGATE) {
            mpfr_neg(stack[depth - 1].value, stack[depth - 1].value, MPFR_RNDN);
        } else if (step->kind < STEP_ADD) {
            is_known &= apply_function(step->kind, &stack[depth - 1], precision);
        } else {
            apply_binary_step(kernel->type, step->kind, &stack[depth - 2], &stack[depth - 1],
                              precision);
            exact_clear(&stack[--depth]);
        }
    }
    mpfr_swap(term->value, stack->value);
    mpfr_swap(term->magnitude, stack->magnitude);
    exact_clear(stack);
    return is_known;
}

NumberBits exact_round(const NumberType *type, const mpfr_t value, mpfr_rnd_t rounding_mode)
{
    if (type->precision == 0)
        return (NumberBits)mpfr_get_sj(value, rounding_mode);
    return number_from_double(type, number_is_binary32(type) ? mpfr_get_flt(value, rounding_mode)
                                                             : mpfr_get_d(value, rounding_mode));
}

void exact_compute_gamma(mpfr_t gamma, const Kernel *kernel)
{
    const unsigned long n = (unsigned long)kernel->gamma;
    mpfr_set_ui(gamma, n, MPFR_RNDD);
    mpfr_div_ui(gamma, gamma, (1UL << kernel->type->precision) - n, MPFR_RNDD);
}
