#include "experiment/e3/code_model.h"

#include "util/error.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

constexpr size_t ARGUMENT_REGISTER_COUNT = 8;
constexpr size_t MAX_OPERAND_COUNT = 3;

typedef struct {
    const Kernel *kernel;
    const ElfImage *image;
    GArray *nodes;
    GHashTable *nodes_by_location; /* register or stack slot -> node index + 1 */
    /* State of the current instruction. The destination is the last operand. */
    const char *rip_address; /* the target of a %rip-relative operand */
    size_t operand_nodes[MAX_OPERAND_COUNT];
    size_t operand_count;
} Interpreter;

void code_model_free(CodeModel *model)
{
    g_array_unref(model->nodes);
    g_free(model);
}

static size_t add_node(Interpreter *interpreter, Node node)
{
    g_array_append_val(interpreter->nodes, node);
    return interpreter->nodes->len - 1;
}

/* Returns the canonical name of a register or stack slot, or nullptr for a location that could
 * alias another undetected. */
static char *normalize_location(const char *operand)
{
    if (g_str_equal(operand, "%eax"))
        return g_strdup("%rax");
    return g_regex_match_simple("^(%xmm\\d+|%rax|-0x[0-9a-f]+\\(%rbp\\))$", operand, 0, 0)
               ? g_strdup(operand)
               : nullptr;
}

static bool store_operand(Interpreter *interpreter, const char *operand, size_t node_index)
{
    char *location = normalize_location(operand);
    if (location)
        g_hash_table_insert(interpreter->nodes_by_location, location,
                            GSIZE_TO_POINTER(node_index + 1));
    return location != nullptr;
}

static bool load_operand(Interpreter *interpreter, const char *operand, size_t *node_index)
{
    const NumberType *type = interpreter->kernel->type;
    if (!g_str_has_suffix(operand, "(%rip)")) {
        g_autofree char *location = normalize_location(operand);
        *node_index =
            (location
                 ? GPOINTER_TO_SIZE(g_hash_table_lookup(interpreter->nodes_by_location, location))
                 : 0) -
            1;
        return *node_index < interpreter->nodes->len;
    }
    g_autoptr(GBytes) bytes = elf_image_read_constant(
        interpreter->image, g_ascii_strtoull(interpreter->rip_address, nullptr, 16), type->size);
    if (!bytes)
        return false;
    g_autoptr(GArray) numbers = numbers_from_bytes(type, bytes);
    const double value = number_to_double(type, *numbers_get_data(numbers));
    *node_index = add_node(interpreter, (Node){NODE_CONSTANT, .constant = value});
    return !number_is_special(type, *numbers_get_data(numbers));
}

static bool load_operands(Interpreter *interpreter, char **operands, size_t operand_count)
{
    for (size_t i = 0; i < operand_count; i++)
        if (!load_operand(interpreter, operands[i], &interpreter->operand_nodes[i]))
            return false;
    return true;
}

static bool execute_move(Interpreter *interpreter, char **operands)
{
    const char *destination = operands[interpreter->operand_count - 1];
    if (load_operands(interpreter, operands, 1))
        return store_operand(interpreter, destination, interpreter->operand_nodes[0]);
    /* The code may spill an argument that the formula does not use. SIZE_MAX marks the destination
     * as undefined, so that reading it fails. */
    return store_operand(interpreter, destination, SIZE_MAX);
}

/* In both "op b,a" and "vop b,a,destination", the result is a op b. */
static bool execute_arithmetic(Interpreter *interpreter, const char *operation, char **operands)
{
    static const char *const operation_names[] = {[NODE_ADD] = "add",
                                                  [NODE_SUBTRACT] = "sub",
                                                  [NODE_MULTIPLY] = "mul",
                                                  [NODE_DIVIDE] = "div"};
    for (NodeKind kind = NODE_ADD; kind <= NODE_DIVIDE; kind++)
        if (g_str_equal(operation, operation_names[kind]) &&
            load_operands(interpreter, operands, 2))
            return store_operand(
                interpreter, operands[interpreter->operand_count - 1],
                add_node(interpreter, (Node){kind, .inputs = {interpreter->operand_nodes[1],
                                                              interpreter->operand_nodes[0]}}));
    return false;
}

/* The digits of `operation` number the operands from the destination, and select the two factors
 * and the addend. */
static bool execute_fma(Interpreter *interpreter, const char *operation, char **operands)
{
    if (!g_regex_match_simple("^fn?m(add|sub)(132|213|231)$", operation, 0, 0) ||
        interpreter->operand_count != MAX_OPERAND_COUNT ||
        !load_operands(interpreter, operands, MAX_OPERAND_COUNT))
        return false;
    Node node = {NODE_FUSED, .is_product_negated = operation[1] == 'n',
                 .is_addend_negated = strstr(operation, "sub")};
    const char *digits = operation + strlen(operation) - MAX_OPERAND_COUNT;
    for (size_t i = 0; i < MAX_OPERAND_COUNT; i++)
        node.inputs[i] = interpreter->operand_nodes['3' - digits[i]];
    return store_operand(interpreter, operands[2], add_node(interpreter, node));
}

static bool execute_instruction(Interpreter *interpreter, const char *mnemonic,
                                const char *arguments)
{
    static const char *const ignored_instructions[] = {"endbr64 ",      "nop ",     "push %rbp",
                                                       "mov %rsp,%rbp", "pop %rbp", nullptr};
    g_autofree char *instruction = g_strconcat(mnemonic, " ", arguments, nullptr);
    if (g_strv_contains(ignored_instructions, instruction))
        return true;
    g_auto(GStrv) operands = g_strsplit(arguments, ",", -1);
    interpreter->operand_count = g_strv_length(operands);
    if (interpreter->operand_count < 2 || interpreter->operand_count > MAX_OPERAND_COUNT)
        return false;
    const bool is_binary32 = number_is_binary32(interpreter->kernel->type);
    const char *base_mnemonic = mnemonic + (*mnemonic == 'v');
    if (text_matches_any(base_mnemonic, (const char *const[]){
                                            "movap[sd]", is_binary32 ? "movd" : "movq", nullptr}))
        return execute_move(interpreter, operands);
    if (!g_str_has_suffix(base_mnemonic, is_binary32 ? "ss" : "sd"))
        return false;
    g_autofree char *operation = g_strndup(base_mnemonic, strlen(base_mnemonic) - 2);
    if (g_str_equal(operation, "mov"))
        return execute_move(interpreter, operands);
    return *operation == 'f' ? execute_fma(interpreter, operation, operands)
                             : execute_arithmetic(interpreter, operation, operands);
}

static bool interpret_listing(Interpreter *interpreter, const char *listing, size_t *result_node,
                              GError **error)
{
    g_autoptr(GRegex) line_regex =
        g_regex_new("^ *[0-9a-f]+:[ \\t]+(\\S+)[ \\t]*([^#\\n]*?)[ \\t]*(?:# *(\\S+).*)?$",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(line_regex, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *mnemonic = g_match_info_fetch(match, 1);
        g_autofree char *arguments = g_match_info_fetch(match, 2);
        g_autofree char *address = g_match_info_fetch(match, 3);
        interpreter->rip_address = address ? address : "";
        if (g_str_equal(mnemonic, "ret"))
            return load_operand(interpreter, "%xmm0", result_node) ||
                   fail(error, "the function returns an unknown value");
        if (!execute_instruction(interpreter, mnemonic, arguments))
            return fail(error, "the model has no rule for \"%s %s\"", mnemonic, arguments);
    }
    return fail(error, "the listing has no function that returns");
}

CodeModel *code_model_parse(const char *listing, const Kernel *kernel, const ElfImage *image,
                            GError **error)
{
    g_autoptr(CodeModel) model = g_new0(CodeModel, 1);
    model->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GHashTable) nodes_by_location =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Interpreter interpreter = {kernel, image, model->nodes, .nodes_by_location = nodes_by_location};
    for (size_t i = 0; i < kernel->operand_count; i++) {
        g_autofree char *register_name = g_strdup_printf("%%xmm%zu", i);
        const size_t node_index = add_node(&interpreter, (Node){.kind = NODE_OPERAND});
        if (i < ARGUMENT_REGISTER_COUNT)
            store_operand(&interpreter, register_name, node_index);
    }
    return interpret_listing(&interpreter, listing, &model->result_node, error)
               ? g_steal_pointer(&model)
               : nullptr;
}

/* binary64 has over twice the precision of binary32, so only a fused operation must be computed in
 * the kernel's type. */
static double evaluate_node(const Node *node, const NumberType *type, const double *values)
{
    const double a = values[node->inputs[0]];
    const double b = values[node->inputs[1]];
    const double factor = node->is_product_negated ? -a : a;
    const double addend =
        node->is_addend_negated ? -values[node->inputs[2]] : values[node->inputs[2]];
    switch (node->kind) {
    case NODE_ADD:
        return a + b;
    case NODE_SUBTRACT:
        return a - b;
    case NODE_MULTIPLY:
        return a * b;
    case NODE_DIVIDE:
        return a / b;
    case NODE_FUSED:
        return number_is_binary32(type) ? fmaf((float)factor, (float)b, (float)addend)
                                        : fma(factor, b, addend);
    default:
        return node->constant;
    }
}

NumberBits code_model_evaluate(const CodeModel *model, const NumberType *type,
                               const NumberBits *operands)
{
    g_autofree double *values = g_new0(double, model->nodes->len);
    for (guint i = 0; i < model->nodes->len; i++) {
        const Node *node = &g_array_index(model->nodes, Node, i);
        values[i] = number_to_double(
            type, node->kind == NODE_OPERAND
                      ? operands[i]
                      : number_from_double(type, evaluate_node(node, type, values)));
    }
    return number_from_double(type, values[model->result_node]);
}
