/* Tests E3's oracle against hardware arithmetic, which IEEE 754 defines for a single operation. */
#include "experiment/e3/formula.h"
#include "experiment/e3/reference.h"
#include "util/json.h"

#include <math.h>

constexpr size_t SAMPLE_COUNT = 3000;
constexpr size_t OPERAND_COUNT = 3;

/* Returns a uniformly random bit pattern, or a masked one that produces zeros, subnormals,
 * infinities and rounding ties. */
static NumberBits generate_random_bits(GRand *random, const NumberType *type)
{
    NumberBits bits = (NumberBits)g_rand_int(random) << 32 | g_rand_int(random);
    const NumberBits exponent_mask = number_from_double(type, INFINITY);
    const NumberBits sparse = bits & (number_from_double(type, -0.0) | 3);
    const NumberBits candidates[] = {bits, sparse, sparse | exponent_mask,
                                     sparse | number_from_double(type, 1), bits & ~exponent_mask};
    bits = candidates[g_rand_int_range(random, 0, G_N_ELEMENTS(candidates))];
    return type->size == sizeof(float) ? (uint32_t)bits : bits;
}

/* With a `gamma` of 0, the bound is 0 ulps. */
static Kernel *create_kernel(const char *type_name, const char *formula, int64_t gamma)
{
    Kernel *kernel = g_new(Kernel, 1);
    *kernel = (Kernel){.type = number_find_type(type_name),
                       .operand_count = OPERAND_COUNT,
                       .term_count = 1,
                       .gamma = gamma,
                       .inputs = g_array_new(FALSE, FALSE, sizeof(NumberBits)),
                       .formula = formula_parse(formula, OPERAND_COUNT, nullptr)};
    g_assert_nonnull(kernel->formula);
    return kernel;
}

static void check_against_hardware(const char *type_name, size_t operation_index,
                                   const char *formula)
{
    g_autoptr(Kernel) kernel = create_kernel(type_name, formula, 0);
    const NumberType *type = kernel->type;
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    kernel->result_count = SAMPLE_COUNT;
    for (size_t i = 0; i < (size_t)SAMPLE_COUNT * OPERAND_COUNT; i++) {
        const NumberBits bits = generate_random_bits(random, type);
        g_array_append_val(kernel->inputs, bits);
    }
    Reference *reference = reference_new(kernel, nullptr);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const double a = number_to_double(type, kernel_get_inputs(kernel, i)[0]);
        const double b = number_to_double(type, kernel_get_inputs(kernel, i)[1]);
        const double c = number_to_double(type, kernel_get_inputs(kernel, i)[2]);
        const double fused =
            type->size == sizeof(float) ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
        const double hardware_results[] = {a - b, -a * b, a / b, sqrt(a), fused};
        const NumberBits oracle = numbers_get_data(reference->oracle)[i];
        if (isnan(hardware_results[operation_index]))
            g_assert_true(isnan(number_to_double(type, oracle)));
        else
            g_assert_cmphex(oracle, ==,
                            number_from_double(type, hardware_results[operation_index]));
    }
    reference_free(reference);
}

static void test_single_operations()
{
    static const char *const formulas[] = {"x0 - x1", "-x0*x1", "x0/x1", "sqrt(x0)",
                                           "x2 + (x0 * x1)"};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        check_against_hardware("binary32", i, formulas[i]);
        check_against_hardware("binary64", i, formulas[i]);
    }
}

static Reference *create_reference(Kernel *kernel, double a, double b, double c)
{
    const NumberBits bits[] = {number_from_double(kernel->type, a),
                               number_from_double(kernel->type, b),
                               number_from_double(kernel->type, c)};
    g_array_append_vals(g_array_set_size(kernel->inputs, 0), bits, OPERAND_COUNT);
    kernel->result_count = 1;
    return reference_new(kernel, nullptr);
}

static bool is_within_bound(Kernel *kernel, double a, double b, double c, double result)
{
    Reference *reference = create_reference(kernel, a, b, c);
    const bool is_allowed = reference_is_within_bound(reference, kernel->type, 0,
                                                      number_from_double(kernel->type, result));
    reference_free(reference);
    return is_allowed;
}

static void test_bounds()
{
    g_autoptr(Kernel) sum_kernel = create_kernel("binary64", "x0 + x1 - x2", 2);
    /* The magnitudes of the terms sum to 4, so the bound is just over 2^-50. */
    g_assert_true(is_within_bound(sum_kernel, 1, 1, 2, -0x1p-50));
    g_assert_false(is_within_bound(sum_kernel, 1, 1, 2, 0x1.00001p-50));
    g_assert_true(is_within_bound(sum_kernel, 0x1.8p1023, 0x1.8p1023, 0x1.8p1023, INFINITY));
    g_assert_false(is_within_bound(sum_kernel, 1, INFINITY, 1, -INFINITY));
    g_assert_false(is_within_bound(sum_kernel, 1, NAN, 1, 0));
    g_assert_false(is_within_bound(sum_kernel, 1, 1, 1, NAN));

    g_autoptr(Kernel) cancellation_kernel = create_kernel("binary64", "x0 + x1 - x2", 0);
    g_assert_true(is_within_bound(cancellation_kernel, 1e308, 5e-324, 1e308, 5e-324));
    g_assert_false(is_within_bound(cancellation_kernel, 1e308, 5e-324, 1e308, 0));

    g_autoptr(Kernel) integer_kernel = create_kernel("int64", "x0/x1*x2", 0);
    g_assert_true(is_within_bound(integer_kernel, -7, 2, 2, -6));
    g_assert_false(is_within_bound(integer_kernel, -7, 2, 2, -8));
}

static void test_cancelling_inexact_steps()
{
    static const struct {
        const char *formula;
        double operand;
        double expected;
    } cases[] = {
        {"exp(x0) - 1", 5e-324, 5e-324},
        {"(1 - cos(x0))/(x0*x0)", 5e-324, 0.5},
        {"sqrt(x0 + 1) - sqrt(x0)", 0x1p1022, 0x1p-512},
        {"x0/3*3 - x0 + 1", 1e308, 1},
        {"0.1*x0*10 - x0 + 1", 1e308, 1},
        {"exp(x0)", 1e308, INFINITY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Kernel) kernel = create_kernel("binary64", cases[i].formula, 0);
        g_assert_true(is_within_bound(kernel, cases[i].operand, 0, 0, cases[i].expected));
        g_assert_false(is_within_bound(kernel, cases[i].operand, 0, 0, 7));
    }
}

static void test_unrepresentable_intermediates()
{
    static const char *const formulas[] = {"sin(exp(x0))", "log(1 + exp(x0))", "log(exp(-x0))"};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autoptr(Kernel) kernel = create_kernel("binary64", formulas[i], 0);
        Reference *out_of_range = create_reference(kernel, 1e308, 0, 0);
        Reference *in_range = create_reference(kernel, 700, 0, 0);
        g_assert_false(reference_has_value(out_of_range, 0) ||
                       reference_has_bound(out_of_range, 0));
        g_assert_true(reference_has_value(in_range, 0) && reference_has_bound(in_range, 0));
        reference_free(out_of_range);
        reference_free(in_range);
    }
}

static void test_invalid_formulas()
{
    g_autofree char *deeply_nested = g_strnfill(100000, '(');
    const char *const formulas[] = {"",        "x3",  "x0 +",      "(x0",        "x0 x1",
                                    "tan(x0)", "1e3", "x0; y = 1", deeply_nested};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(formula_parse(formulas[i], OPERAND_COUNT, &error));
        g_assert_nonnull(error);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/exact/single-operations", test_single_operations);
    g_test_add_func("/exact/bounds", test_bounds);
    g_test_add_func("/exact/cancelling-inexact-steps", test_cancelling_inexact_steps);
    g_test_add_func("/exact/unrepresentable-intermediates", test_unrepresentable_intermediates);
    g_test_add_func("/exact/invalid-formulas", test_invalid_formulas);
    return g_test_run();
}
