#include "experiment/e3/deviation.h"

#include <math.h>

constexpr size_t MAX_RECORDED_INPUTS = 256;

/* A JSON number must be finite, also when it is written with few digits. */
constexpr double MAX_RECORDED_ERROR = 1e308;

static bool is_same_or_both_nan(const NumberType *type, NumberBits a, NumberBits b)
{
    return a == b || (isnan(number_to_double(type, a)) && isnan(number_to_double(type, b)));
}

/* Neither `a` nor `b` may be a NaN. */
static uint64_t count_ulps(const NumberType *type, NumberBits a, NumberBits b)
{
    const int64_t ordinals[] = {number_get_ordinal(type, a), number_get_ordinal(type, b)};
    return (uint64_t)MAX(ordinals[0], ordinals[1]) - (uint64_t)MIN(ordinals[0], ordinals[1]);
}

/* Orders the values of one result by their distance from `expected`: the same bits, another NaN,
 * the other zero, finite numbers by ULP, and last a change of class. */
static uint64_t rank_distance(const NumberType *type, NumberBits actual, NumberBits expected)
{
    if (is_same_or_both_nan(type, actual, expected))
        return actual != expected;
    if (!isfinite(number_to_double(type, actual)) || !isfinite(number_to_double(type, expected)))
        return UINT64_MAX;
    return MIN(count_ulps(type, actual, expected), (uint64_t)INT64_MAX) + 2;
}

static NumberBits find_farthest_value(const NumberType *type, const GPtrArray *runs,
                                      size_t result_index, NumberBits expected)
{
    NumberBits farthest = numbers_get_data(runs->pdata[0])[result_index];
    for (guint i = 1; i < runs->len; i++) {
        const NumberBits value = numbers_get_data(runs->pdata[i])[result_index];
        if (rank_distance(type, value, expected) > rank_distance(type, farthest, expected))
            farthest = value;
    }
    return farthest;
}

static void accumulate_difference(ResultDeviation *deviation, const NumberType *type,
                                  NumberBits actual, NumberBits expected, bool is_ordinary)
{
    const double a = number_to_double(type, actual);
    const double b = number_to_double(type, expected);
    deviation->differing++;
    deviation->differing_bits += __builtin_popcountll(actual ^ expected);
    deviation->zero_sign_changes += a == 0 && b == 0;
    if (!isfinite(a) || !isfinite(b)) {
        deviation->class_changes++;
        return;
    }
    const uint64_t distance = count_ulps(type, actual, expected);
    const int64_t ulps = (int64_t)MIN(distance, (uint64_t)INT64_MAX);
    const double absolute = type->precision > 0 ? fabs(a - b) : (double)distance;
    deviation->ulps = MAX(deviation->ulps, ulps);
    deviation->ordinary_ulps = MAX(deviation->ordinary_ulps, is_ordinary ? ulps : 0);
    deviation->absolute = fmax(deviation->absolute, absolute);
    deviation->relative = fmax(deviation->relative, b == 0 ? 0 : absolute / fabs(b));
}

/* If `reference` is not nullptr, skips the results for which it has no value. */
static ResultDeviation *describe_deviation(const Kernel *kernel, const GPtrArray *runs,
                                           const GArray *expected, const Reference *reference)
{
    ResultDeviation *deviation = MODEL_NEW(ResultDeviation);
    for (size_t i = 0; i < kernel->result_count; i++) {
        const NumberBits expected_value = numbers_get_data(expected)[i];
        const NumberBits actual = find_farthest_value(kernel->type, runs, i, expected_value);
        if (reference && !reference_has_value(reference, i))
            continue;
        if (is_same_or_both_nan(kernel->type, actual, expected_value))
            deviation->nan_changes += actual != expected_value;
        else
            accumulate_difference(deviation, kernel->type, actual, expected_value,
                                  kernel_has_ordinary_inputs(kernel, i));
    }
    deviation->absolute = fmin(deviation->absolute, MAX_RECORDED_ERROR);
    deviation->relative = fmin(deviation->relative, MAX_RECORDED_ERROR);
    return deviation;
}

typedef struct {
    const char *expected_source;
    const GArray *expected;
    int64_t count;
    int64_t ordinary_count;
    size_t first_index;
    NumberBits first_actual; /* the violating value of result `first_index` */
} Violations;

static void add_violation(Violations *violations, const Kernel *kernel, size_t result_index,
                          NumberBits actual)
{
    if (violations->count++ == 0) {
        violations->first_index = result_index;
        violations->first_actual = actual;
    }
    violations->ordinary_count += kernel_has_ordinary_inputs(kernel, result_index);
}

static LevelBreak *describe_violations(const Violations *violations, const Kernel *kernel)
{
    const size_t first = violations->first_index;
    LevelBreak *breaks =
        MODEL_NEW(LevelBreak, .against = violations->expected_source, .count = violations->count,
                  .ordinary = violations->ordinary_count, .first = (int64_t)first);
    for (size_t i = 0; i < MIN(kernel->term_count * kernel->operand_count, MAX_RECORDED_INPUTS);
         i++) {
        g_autofree char *text = number_format(kernel->type, kernel_get_inputs(kernel, first)[i]);
        ARRAY_APPEND(&breaks->inputs, text);
    }
    MODEL_TAKE(breaks, got, number_format(kernel->type, violations->first_actual));
    MODEL_TAKE(breaks, expected,
               number_format(kernel->type, numbers_get_data(violations->expected)[first]));
    return breaks;
}

/* At the levels "bounded" and "bitwise-in-class", a violation is attributed to the flags only if
 * the baseline's result is valid. A result counts once, however many runs violate the level. */
static void evaluate_level(Cell *cell, const Kernel *kernel, const Reference *reference,
                           const GPtrArray *baseline_runs, const GPtrArray *runs)
{
    const NumberType *type = kernel->type;
    const bool is_bounded = cell->level == EQUIVALENCE_BOUNDED;
    const bool is_ordered = cell->level == EQUIVALENCE_BITWISE_IN_CLASS;
    const char *expected_source = is_ordered ? "the declared order" : "the oracle";
    const GArray *reference_values = is_ordered ? reference->ordered_sums : reference->oracle;
    const GArray *baseline = baseline_runs->pdata[0];
    Violations baseline_violations = {expected_source, .expected = reference_values};
    Violations flag_violations = {is_bounded || is_ordered ? expected_source : "the baseline",
                                  .expected =
                                      is_bounded || is_ordered ? reference_values : baseline};
    for (size_t i = 0; i < kernel->result_count; i++) {
        bool is_baseline_valid = true;
        for (guint run_index = 0; is_baseline_valid && run_index < baseline_runs->len;
             run_index++) {
            const NumberBits baseline_value = numbers_get_data(baseline_runs->pdata[run_index])[i];
            is_baseline_valid = is_ordered
                                    ? is_same_or_both_nan(type, baseline_value,
                                                          numbers_get_data(reference_values)[i])
                                    : reference_is_within_bound(reference, type, i, baseline_value);
            if (!is_baseline_valid)
                add_violation(&baseline_violations, kernel, i, baseline_value);
        }
        bool is_violated = false;
        for (guint run_index = 0; !is_violated && run_index < runs->len; run_index++) {
            const NumberBits actual = numbers_get_data(runs->pdata[run_index])[i];
            is_violated =
                is_bounded
                    ? is_baseline_valid && !reference_is_within_bound(reference, type, i, actual)
                    : (is_baseline_valid || !is_ordered) &&
                          !is_same_or_both_nan(type, actual, numbers_get_data(baseline)[i]);
            if (is_violated)
                add_violation(&flag_violations, kernel, i, actual);
        }
    }
    const Violations *violations =
        flag_violations.count > 0 ? &flag_violations : &baseline_violations;
    cell->verdict = flag_violations.count > 0       ? VERDICT_REFUTED
                    : baseline_violations.count > 0 ? VERDICT_OFF_REFERENCE
                                                    : VERDICT_NOT_REFUTED;
    if (violations->count > 0)
        cell->breaks = describe_violations(violations, kernel);
}

ResultDeviation *deviation_describe_variation(const Kernel *kernel, const GPtrArray *runs)
{
    return describe_deviation(kernel, runs, runs->pdata[0], nullptr);
}

static bool has_variation(const Kernel *kernel, const GPtrArray *runs)
{
    g_autoptr(ResultDeviation) variation = deviation_describe_variation(kernel, runs);
    return variation->differing > 0;
}

void deviation_evaluate_cell(Cell *cell, const Kernel *kernel, const Reference *reference,
                             const GPtrArray *baseline_runs, const GPtrArray *runs)
{
    int64_t unbounded_count = 0;
    for (size_t i = 0; i < kernel->result_count; i++)
        unbounded_count += !reference_has_bound(reference, i);
    cell->results = (int64_t)kernel->result_count;
    MODEL_SET(cell, unbounded, unbounded_count);
    cell->against_baseline = describe_deviation(kernel, runs, baseline_runs->pdata[0], nullptr);
    cell->against_oracle = describe_deviation(kernel, runs, reference->oracle, reference);
    if (cell->level == EQUIVALENCE_LOSSY) {
        cell->verdict = VERDICT_LOSSY;
    } else if (cell->level == EQUIVALENCE_BOUNDED &&
               (size_t)unbounded_count == kernel->result_count) {
        cell->verdict = VERDICT_NOT_TESTED;
        MODEL_SET(cell, reason, "a kernel's bound says nothing of any of its results");
    } else if (cell->level == EQUIVALENCE_EXACT && has_variation(kernel, baseline_runs)) {
        cell->verdict = VERDICT_NOT_TESTED;
        MODEL_SET(cell, reason, "the baseline's own results vary between runs");
    } else {
        evaluate_level(cell, kernel, reference, baseline_runs, runs);
    }
}
