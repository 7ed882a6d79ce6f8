#include "experiment/e3/certificate.h"

#include "experiment/e3/code_model.h"
#include "experiment/e3/exact.h"
#include "util/file.h"
#include "util/json.h"

#include <float.h>
#include <string.h>

#define SCRIPT_FILE "model.g"

static const Node *get_node(const CodeModel *model, size_t index)
{
    return &g_array_index(model->nodes, Node, index);
}

/* `prefix` is 'r' for the rounded value of a node, and 'e' for its exact value. Gappa warns about a
 * value that has two names, so an operand is always xN and a constant is a literal. */
static char *format_node_name(const CodeModel *model, size_t index, char prefix)
{
    const Node *node = get_node(model, index);
    if (node->kind == NODE_CONSTANT)
        return g_strdup_printf("(%a)", node->constant);
    return g_strdup_printf("%c%zu", node->kind == NODE_OPERAND ? 'x' : prefix, index);
}

static char *format_operation(const CodeModel *model, const Node *node, char prefix)
{
    static const char operators[] = {
        [NODE_ADD] = '+', [NODE_SUBTRACT] = '-', [NODE_MULTIPLY] = '*', [NODE_DIVIDE] = '/'};
    g_autofree char *a = format_node_name(model, node->inputs[0], prefix);
    g_autofree char *b = format_node_name(model, node->inputs[1], prefix);
    g_autofree char *c = format_node_name(model, node->inputs[2], prefix);
    if (node->kind != NODE_FUSED)
        return g_strdup_printf("%s %c %s", a, operators[node->kind], b);
    return g_strdup_printf("%s(%s * %s) %c %s", node->is_product_negated ? "-" : "", a, b,
                           node->is_addend_negated ? '-' : '+', c);
}

static void append_node(GString *script, const CodeModel *model, size_t index)
{
    const Node *node = get_node(model, index);
    if (node->kind == NODE_OPERAND)
        g_string_append_printf(script, "x%zu = rnd(real%zu);\n", index, index);
    if (node->kind <= NODE_CONSTANT)
        return;
    g_autofree char *rounded = format_operation(model, node, 'r');
    g_autofree char *exact = format_operation(model, node, 'e');
    g_string_append_printf(script, "r%zu = rnd(%s); e%zu = %s;\n", index, rounded, index, exact);
}

/* The goal is a relative error of at most gamma, which implies the kernel's bound. Gappa models
 * neither overflow nor flush-to-zero, so the goal also requires each operation to give a normal
 * number. */
static char *format_script(const CodeModel *model, const Kernel *kernel)
{
    const NumberType *type = kernel->type;
    MPFR_DECL_INIT(precise_gamma, DBL_MANT_DIG);
    exact_compute_gamma(precise_gamma, kernel);
    const double gamma = mpfr_get_d(precise_gamma, MPFR_RNDD);
    GString *script = g_string_new(nullptr);
    g_string_printf(script, "@rnd = float<ieee_%zu, ne>;\n", 8 * type->size);
    for (guint i = 0; i < model->nodes->len; i++)
        append_node(script, model, i);
    for (size_t i = 0; i < kernel->operand_count; i++)
        g_string_append_printf(script, "%s x%zu in [%a, %a]", i ? " /\\" : "{", i,
                               kernel->certified_range.low, kernel->certified_range.high);
    g_autofree char *rounded = format_node_name(model, model->result_node, 'r');
    g_autofree char *unrounded = format_node_name(model, model->result_node, 'e');
    const char *formula = json_get_string(kernel->json, "formula");
    g_string_append_printf(script, "\n  -> %s -/ %s in [%a, %a]\n  /\\ %s - (%s) in [0, 0]",
                           rounded, unrounded, -gamma, gamma, unrounded, formula);
    for (guint i = 0; i < model->nodes->len; i++)
        if (get_node(model, i)->kind > NODE_CONSTANT)
            g_string_append_printf(script, "\n  /\\ |r%u| in [%a, %a]", i, type->min_normal,
                                   type->max_finite);
    /* Gappa checks this identity itself, and warns if it does not hold. */
    g_string_append_printf(script, " }\n%s - (%s) -> 0;\n", unrounded, formula);
    return g_string_free(script, FALSE);
}

/* Whether `model` reproduces every result with ordinary inputs, and there is at least one. This
 * detects a misinterpreted instruction, and a program that calls other code. */
static bool model_matches_results(const CodeModel *model, const Kernel *kernel,
                                  const GPtrArray *runs)
{
    size_t checked_count = 0;
    for (size_t i = 0; i < kernel->result_count; i++) {
        if (!kernel_has_ordinary_inputs(kernel, i))
            continue;
        const NumberBits expected =
            code_model_evaluate(model, kernel->type, kernel_get_inputs(kernel, i));
        for (guint run_index = 0; run_index < runs->len; run_index++)
            if (numbers_get_data(runs->pdata[run_index])[i] != expected)
                return false;
        checked_count++;
    }
    return checked_count > 0;
}

typedef struct {
    const CompileRun *compile_run;
    const Kernel *kernel;
    const json_t *commands;
    Certificate *certificate;
} ProofContext;

/* Records `reason`. Returns true, since an unproved bound is a result and not an error. */
static bool reject_certificate(const ProofContext *context, const char *reason)
{
    MODEL_TAKE(context->certificate, reason,
               redact_text(context->compile_run->directories.redactor, reason));
    return true;
}

static bool run_prover(const ProofContext *context, const char *script, BuildRun *run,
                       GError **error)
{
    g_autofree char *path = compile_run_get_path(context->compile_run, SCRIPT_FILE);
    return file_write(path, script, strlen(script), error) &&
           compile_run_execute_followup(context->compile_run,
                                        json_object_get(context->commands, "prove"), run, error);
}

/* The prover reports success by printing nothing. That counts as a proof only if it fails or warns
 * on a false identity. */
static bool certify_after_negative_control(const ProofContext *context, GError **error)
{
    static const char false_claim[] = "{ x in [1, 2] -> x * x - x in [0, 0] }\nx * x - x -> 0;\n";
    g_auto(BuildRun) run = {};
    if (!run_prover(context, false_claim, &run, error))
        return false;
    if (!run.result.failure && log_get_size(&run.result.log) == 0)
        return reject_certificate(context,
                                  "the prover also accepts a false claim in silence; let it warn");
    context->certificate->certified = true;
    return true;
}

static bool prove_bound(const ProofContext *context, const CodeModel *model, GError **error)
{
    g_autofree char *script = format_script(model, context->kernel);
    MODEL_SET(context->certificate, model, script);
    g_auto(BuildRun) run = {};
    if (!run_prover(context, script, &run, error))
        return false;
    g_autofree char *prover_output =
        g_strchomp(log_get_head(&run.result.log, context->compile_run->directories.redactor));
    if (*prover_output)
        MODEL_SET(context->certificate, prover_said, prover_output);
    if (run.result.failure || *prover_output)
        return reject_certificate(
            context, run.result.failure
                         ? run.result.failure
                         : "the prover warned, as it does if the code computes another formula");
    return certify_after_negative_control(context, error);
}

/* The model uses the value of a subnormal operand, but a process with denormals-are-zero on reads
 * it as zero. */
static bool may_flush_operands(const Cell *cell, const Kernel *kernel)
{
    return kernel->certified_range.low < kernel->type->min_normal &&
           kernel->certified_range.high > -kernel->type->min_normal &&
           (cell->denormals_are_zero || !MODEL_HAS(cell, denormals_are_zero));
}

bool certificate_add_to_cell(Cell *cell, const CompileRun *compile_run, const Kernel *kernel,
                             const ElfImage *image, const GPtrArray *runs, GError **error)
{
    cell->certificate = MODEL_NEW(Certificate);
    ARRAY_APPEND(&cell->certificate->range, kernel->certified_range.low);
    ARRAY_APPEND(&cell->certificate->range, kernel->certified_range.high);
    const ProofContext context = {.compile_run = compile_run,
                                  .kernel = kernel,
                                  .commands = compile_run->row->configuration->declared->certify,
                                  .certificate = cell->certificate};
    if (!context.commands || !image)
        return reject_certificate(&context, image ? "the configuration has no \"certify\""
                                                  : "the program is not an ELF file");
    if (may_flush_operands(cell, kernel))
        return reject_certificate(
            &context,
            "the range holds subnormals, and the kernel did not print \"denormals-are-zero off\"");
    g_auto(BuildRun) disassembly = {};
    if (!compile_run_execute_followup(compile_run, json_object_get(context.commands, "disassemble"),
                                      &disassembly, error))
        return false;
    if (disassembly.result.failure)
        return reject_certificate(&context, disassembly.result.failure);
    g_autoptr(GError) parse_error = nullptr;
    g_autoptr(CodeModel) model =
        code_model_parse(disassembly.result.stdout_log.head->str, kernel, image, &parse_error);
    if (!model)
        return reject_certificate(&context, parse_error->message);
    return model_matches_results(model, kernel, runs)
               ? prove_bound(&context, model, error)
               : reject_certificate(&context,
                                    "the model does not give the results that the program gave");
}
