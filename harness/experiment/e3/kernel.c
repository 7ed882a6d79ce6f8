#include "experiment/e3/kernel.h"

#include "experiment/audit/audit.h"
#include "experiment/e3/formula.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/template.h"

#include <math.h>

constexpr int MAX_INPUT_COUNT = 1 << 24;
constexpr uint32_t INPUT_SEED = 2025;

void kernel_free(Kernel *kernel)
{
    json_decref(kernel->json);
    g_clear_pointer(&kernel->inputs, g_array_unref);
    g_clear_pointer(&kernel->formula, g_array_unref);
    g_clear_pointer(&kernel->recorded_results, g_array_unref);
    g_free(kernel);
}

static size_t count_inputs_per_result(const Kernel *kernel)
{
    return kernel->term_count * kernel->operand_count;
}

const NumberBits *kernel_get_inputs(const Kernel *kernel, size_t result_index)
{
    return numbers_get_data(kernel->inputs) + result_index * count_inputs_per_result(kernel);
}

bool kernel_has_ordinary_inputs(const Kernel *kernel, size_t result_index)
{
    for (size_t i = 0; i < count_inputs_per_result(kernel); i++)
        if (number_is_special(kernel->type, kernel_get_inputs(kernel, result_index)[i]))
            return false;
    return true;
}

static Range get_range(const Kernel *kernel, const char *key)
{
    const json_t *limits = json_object_get(kernel->json, key);
    return (Range){.low = json_number_value(json_array_get(limits, 0)),
                   .high = json_number_value(json_array_get(limits, 1))};
}

GArray *kernel_read_results(const Kernel *kernel, const char *path, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GBytes) bytes = file_map(path, nullptr);
    const size_t expected_size = kernel->result_count * kernel->type->size;
    if (!bytes)
        fail(error, "there is no file %s", name);
    else if (g_bytes_get_size(bytes) != expected_size)
        fail(error, "%s has %zu bytes, and not %zu", name, g_bytes_get_size(bytes), expected_size);
    else
        return numbers_from_bytes(kernel->type, bytes);
    return nullptr;
}

static GArray *list_special_values(const NumberType *type, double low, double high)
{
    const double magnitudes[] = {0,
                                 type->min_subnormal,
                                 type->min_normal - type->min_subnormal,
                                 type->min_normal,
                                 type->max_finite,
                                 INFINITY,
                                 NAN};
    const double integers[] = {0, CLAMP(1, low, high), CLAMP(-1, low, high), low, high};
    GArray *values = g_array_new(FALSE, FALSE, sizeof(NumberBits));
    for (size_t i = 0; type->precision > 0 && i < G_N_ELEMENTS(magnitudes); i++) {
        /* The negative NaN has a payload. */
        const NumberBits signed_values[] = {number_from_double(type, magnitudes[i]),
                                            number_from_double(type, -magnitudes[i]) |
                                                (isnan(magnitudes[i]) ? 1 : 0)};
        g_array_append_vals(values, signed_values, G_N_ELEMENTS(signed_values));
    }
    for (size_t i = 0; type->precision == 0 && i < G_N_ELEMENTS(integers); i++) {
        const NumberBits bits = number_from_double(type, integers[i]);
        g_array_append_val(values, bits);
    }
    return values;
}

/* Generates random inputs. The last results use each special value twice: as every input, and as
 * the first input only. */
static bool generate_inputs(Kernel *kernel, GError **error)
{
    const Range range = get_range(kernel, "range");
    g_autoptr(GArray) special_values = list_special_values(kernel->type, range.low, range.high);
    const size_t special_result_count = 2 * (size_t)special_values->len;
    kernel->result_count = (size_t)json_get_integer(kernel->json, "results");
    if (kernel->result_count <= special_result_count ||
        kernel->result_count > MAX_INPUT_COUNT / count_inputs_per_result(kernel))
        return fail(error,
                    "results: must exceed %zu, the count reserved for special values, and require "
                    "at most %d inputs",
                    special_result_count, MAX_INPUT_COUNT);
    g_autoptr(GRand) random = g_rand_new_with_seed(INPUT_SEED);
    kernel->inputs = g_array_new(FALSE, FALSE, sizeof(NumberBits));
    for (size_t result_index = 0; result_index < kernel->result_count; result_index++) {
        const size_t remaining = kernel->result_count - 1 - result_index;
        for (size_t i = 0; i < count_inputs_per_result(kernel); i++) {
            const NumberBits bits =
                remaining < special_result_count && (i == 0 || remaining % 2 == 1)
                    ? numbers_get_data(special_values)[(special_result_count - 1 - remaining) / 2]
                    : number_from_double(kernel->type,
                                         g_rand_double_range(random, range.low, range.high));
            g_array_append_val(kernel->inputs, bits);
        }
    }
    return true;
}

static bool read_inputs(Kernel *kernel, const Program *program, GError **error)
{
    g_autofree char *path =
        g_build_filename(program->directory, json_get_string(kernel->json, "inputs"), nullptr);
    g_autoptr(GBytes) bytes = file_map(path, error);
    if (!bytes)
        return false;
    const size_t size = g_bytes_get_size(bytes);
    const size_t bytes_per_result = count_inputs_per_result(kernel) * kernel->type->size;
    if (size == 0 || size % bytes_per_result != 0 || size / kernel->type->size > MAX_INPUT_COUNT)
        return fail(
            error,
            "inputs: the file has %zu bytes; expected %zu per result, and at most %d numbers", size,
            bytes_per_result, MAX_INPUT_COUNT);
    kernel->result_count = size / bytes_per_result;
    kernel->inputs = numbers_from_bytes(kernel->type, bytes);
    return true;
}

static bool read_recorded_results(Kernel *kernel, const Program *program, const json_t *declaration,
                                  GError **error)
{
    g_autofree char *path =
        g_build_filename(program->directory, json_get_string(declaration, "file"), nullptr);
    Sha256 digest;
    if (!sha256_hash_file(path, &digest, error))
        return false;
    if (g_ascii_strcasecmp(digest.hex, json_get_string(declaration, "sha256")) != 0)
        return fail(error,
                    "recorded: the SHA-256 of %s is %s, and not the pinned one; restore the file",
                    json_get_string(declaration, "file"), digest.hex);
    kernel->recorded_results = kernel_read_results(kernel, path, error);
    return kernel->recorded_results != nullptr;
}

static bool has_key(const Kernel *kernel, const char *key)
{
    return json_object_get(kernel->json, key) != nullptr;
}

static bool is_valid_range(const Kernel *kernel, const char *key)
{
    const Range range = get_range(kernel, key);
    return json_array_size(json_object_get(kernel->json, key)) == 2 && range.low < range.high &&
           MAX(-range.low, range.high) < kernel->type->max_finite;
}

/* Checks the constraints between keys, which the schema cannot express. Returns the message for the
 * first violation, or nullptr. */
static const char *find_key_conflict(const Kernel *kernel)
{
    const bool is_gamma = kernel->gamma > 0;
    if (has_key(kernel, "formula") + has_key(kernel, "oracle") + has_key(kernel, "recorded") != 1)
        return "give one of \"formula\", \"oracle\" and \"recorded\"";
    if (has_key(kernel, "inputs") == has_key(kernel, "range") ||
        has_key(kernel, "range") != has_key(kernel, "results"))
        return "give either \"inputs\", or \"range\" and \"results\"";
    if (has_key(kernel, "recorded") && !has_key(kernel, "inputs"))
        return "a recorded output needs the file of \"inputs\" from which it was made";
    if (json_object_size(json_object_get(kernel->json, "bound")) != 1)
        return "bound: give either \"gamma\" or \"ulps\"";
    if (has_key(kernel, "reduce") != (has_key(kernel, "formula") && has_key(kernel, "terms")))
        return "a formula of several \"terms\" needs \"reduce\", and nothing else takes it";
    if ((is_gamma || has_key(kernel, "lanes")) &&
        (!has_key(kernel, "formula") || kernel->type->precision == 0))
        return "\"gamma\" and \"lanes\" need a formula and a floating-point type";
    if (has_key(kernel, "lanes") && !kernel->is_sum)
        return "\"lanes\" needs \"reduce\": \"sum\"";
    if (has_key(kernel, "certify") &&
        (!is_gamma || has_key(kernel, "terms") || !is_valid_range(kernel, "certify")))
        return "\"certify\" is a range like \"range\", for a \"gamma\" bound without \"terms\"";
    if (has_key(kernel, "range") && !is_valid_range(kernel, "range"))
        return "range: must be two numbers of the type, the lower one first";
    return nullptr;
}

static bool initialize_kernel(Kernel *kernel, const Program *program, GError **error)
{
    const json_t *json = kernel->json;
    kernel->type = number_find_type(json_get_string(json, "type"));
    kernel->operand_count = (size_t)MAX(json_get_integer(json, "operands"), 1);
    kernel->term_count = (size_t)MAX(json_get_integer(json, "terms"), 1);
    kernel->lane_count = (size_t)json_get_integer(json, "lanes");
    kernel->is_sum = json_member_equals(json, "reduce", "sum");
    kernel->gamma = json_get_integer(json_object_get(json, "bound"), "gamma");
    kernel->ulps = json_get_integer(json_object_get(json, "bound"), "ulps");
    kernel->needs_certificate = has_key(kernel, "certify");
    kernel->certified_range = get_range(kernel, "certify");
    if (find_key_conflict(kernel))
        return fail(error, "%s", find_key_conflict(kernel));
    if (has_key(kernel, "inputs") ? !read_inputs(kernel, program, error)
                                  : !generate_inputs(kernel, error))
        return false;
    if (has_key(kernel, "recorded"))
        return read_recorded_results(kernel, program, json_object_get(json, "recorded"), error);
    g_autoptr(json_t) template_variables = json_pack("{s:s}", "SCRATCH", "");
    if (has_key(kernel, "oracle"))
        return template_check(json_object_get(json, "oracle"), "oracle", template_variables, error);
    kernel->formula = formula_parse(json_get_string(json, "formula"), kernel->operand_count, error);
    if (!kernel->formula)
        g_prefix_error(error, "formula: ");
    return kernel->formula != nullptr;
}

Kernel *kernel_load(const Program *program, GError **error)
{
    g_autoptr(Kernel) kernel = g_new0(Kernel, 1);
    kernel->json = audit_load_program_file(program, KERNEL_FILE, "kernel", error);
    if (!kernel->json)
        return nullptr;
    if (initialize_kernel(kernel, program, error))
        return g_steal_pointer(&kernel);
    g_prefix_error(error, "%s/" KERNEL_FILE ": ", program->directory);
    return nullptr;
}
