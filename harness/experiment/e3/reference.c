#include "experiment/e3/reference.h"

#include "experiment/e3/exact.h"

#include <math.h>

constexpr mpfr_prec_t BOUND_PRECISION = 128;

typedef struct {
    bool has_bound;
    int64_t min_ordinal;
    int64_t max_ordinal;
    bool is_unknown; /* the oracle has no value for the result */
} AllowedInterval;

static AllowedInterval compute_ulps_interval(const Kernel *kernel, NumberBits oracle)
{
    const int64_t ulps = kernel->ulps;
    const int64_t ordinal = number_get_ordinal(kernel->type, oracle);
    return (AllowedInterval){true, MAX(ordinal, INT64_MIN + ulps) - ulps,
                             MIN(ordinal, INT64_MAX - ulps) + ulps, .is_unknown = false};
}

/* The maximum error is gamma * magnitude, plus `min_subnormal` for each operation that may
 * underflow. */
static AllowedInterval compute_gamma_interval(const Kernel *kernel, const ExactValue *exact)
{
    const NumberType *type = kernel->type;
    MPFR_DECL_INIT(max_error, BOUND_PRECISION);
    MPFR_DECL_INIT(limit, BOUND_PRECISION);
    exact_compute_gamma(max_error, kernel);
    mpfr_mul(max_error, max_error, exact->magnitude, MPFR_RNDD);
    mpfr_add_d(max_error, max_error, (double)kernel->gamma * type->min_subnormal, MPFR_RNDD);
    mpfr_add(limit, exact->magnitude, max_error, MPFR_RNDU);
    AllowedInterval interval = {.has_bound = !mpfr_number_p(limit) ||
                                             mpfr_cmp_d(limit, type->max_finite) <= 0};
    mpfr_sub(limit, exact->value, max_error, MPFR_RNDU);
    interval.min_ordinal = number_get_ordinal(type, exact_round(type, limit, MPFR_RNDU));
    mpfr_add(limit, exact->value, max_error, MPFR_RNDD);
    interval.max_ordinal = number_get_ordinal(type, exact_round(type, limit, MPFR_RNDD));
    return interval;
}

/* binary64 has over twice the precision of binary32, so double rounding does not change the sum. */
static double add_rounded(const NumberType *type, double a, double b)
{
    return number_to_double(type, number_from_double(type, a + b));
}

static NumberBits sum_in_order(const Kernel *kernel, const NumberBits *terms, size_t lane_count)
{
    const NumberType *type = kernel->type;
    double total = 0;
    for (size_t lane = 0; lane < lane_count; lane++) {
        double lane_sum = 0;
        for (size_t i = lane; i < kernel->term_count; i += lane_count)
            lane_sum = add_rounded(type, lane_sum, number_to_double(type, terms[i]));
        total = add_rounded(type, total, lane_sum);
    }
    return number_from_double(type, total);
}

static void add_exact_result(Reference *reference, const Kernel *kernel, size_t result_index)
{
    g_auto(ExactValue) reduction;
    g_auto(ExactValue) term;
    exact_init(&reduction);
    exact_init(&term);
    g_autofree NumberBits *rounded_terms = g_new(NumberBits, kernel->term_count);
    bool is_known = true;
    for (size_t i = 0; i < kernel->term_count; i++) {
        is_known &= exact_evaluate_term(
            &term, kernel, kernel_get_inputs(kernel, result_index) + i * kernel->operand_count);
        rounded_terms[i] = exact_round(kernel->type, term.value, MPFR_RNDN);
        if (kernel->is_sum) {
            exact_add(&reduction, &term);
        } else if (i == 0 || mpfr_greater_p(term.value, reduction.value)) {
            mpfr_swap(reduction.value, term.value);
            mpfr_swap(reduction.magnitude, term.magnitude);
        }
    }
    const NumberBits oracle = exact_round(kernel->type, reduction.value, MPFR_RNDN);
    AllowedInterval interval = kernel->gamma > 0 ? compute_gamma_interval(kernel, &reduction)
                                                 : compute_ulps_interval(kernel, oracle);
    is_known &= kernel->type->precision > 0 || mpfr_fits_intmax_p(reduction.value, MPFR_RNDN);
    interval.is_unknown = !is_known;
    interval.has_bound &= is_known;
    g_array_append_val(reference->oracle, oracle);
    g_array_append_val(reference->intervals, interval);
    if (reference->ordered_sums) {
        const NumberBits sum = sum_in_order(kernel, rounded_terms, kernel->lane_count);
        g_array_append_val(reference->ordered_sums, sum);
    }
}

Reference *reference_new(const Kernel *kernel, GArray *external_results)
{
    Reference *reference = g_new(Reference, 1);
    *reference = (Reference){
        external_results ? g_array_ref(external_results)
                         : g_array_new(FALSE, FALSE, sizeof(NumberBits)),
        kernel->lane_count > 0 ? g_array_new(FALSE, FALSE, sizeof(NumberBits)) : nullptr,
        g_array_new(FALSE, FALSE, sizeof(AllowedInterval)),
    };
    for (size_t i = 0; external_results && i < kernel->result_count; i++) {
        const AllowedInterval interval =
            compute_ulps_interval(kernel, numbers_get_data(external_results)[i]);
        g_array_append_val(reference->intervals, interval);
    }
    for (size_t i = 0; !external_results && i < kernel->result_count; i++)
        add_exact_result(reference, kernel, i);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
    return reference;
}

void reference_free(Reference *reference)
{
    g_array_unref(reference->oracle);
    g_clear_pointer(&reference->ordered_sums, g_array_unref);
    g_array_unref(reference->intervals);
    g_free(reference);
}

bool reference_has_value(const Reference *reference, size_t result_index)
{
    return !g_array_index(reference->intervals, AllowedInterval, result_index).is_unknown;
}

bool reference_has_bound(const Reference *reference, size_t result_index)
{
    return g_array_index(reference->intervals, AllowedInterval, result_index).has_bound;
}

bool reference_is_within_bound(const Reference *reference, const NumberType *type,
                               size_t result_index, NumberBits bits)
{
    const AllowedInterval *interval =
        &g_array_index(reference->intervals, AllowedInterval, result_index);
    const double oracle = number_to_double(type, numbers_get_data(reference->oracle)[result_index]);
    const double value = number_to_double(type, bits);
    if (!interval->has_bound)
        return true;
    if (!isfinite(oracle) || !isfinite(value))
        return isnan(oracle) ? isnan(value) : value == oracle;
    return number_get_ordinal(type, bits) >= interval->min_ordinal &&
           number_get_ordinal(type, bits) <= interval->max_ordinal;
}
