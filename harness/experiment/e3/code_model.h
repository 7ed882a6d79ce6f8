/* The dataflow graph of a branch-free function, derived from its x86-64 disassembly. */
#pragma once

#include "experiment/e3/elf_image.h"
#include "experiment/e3/kernel.h"

typedef enum {
    NODE_OPERAND,
    NODE_CONSTANT,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_FUSED, /* +-a*b +- c, rounded once */
} NodeKind;

/* The first nodes are the operands, in order. `inputs` holds indices of earlier nodes. */
typedef struct {
    NodeKind kind;
    size_t inputs[3];
    bool is_product_negated;
    bool is_addend_negated;
    double constant;
} Node;

typedef struct {
    GArray *nodes;
    size_t result_node;
} CodeModel;

/* Interprets `listing`, in AT&T syntax, from its first instruction to its first return. Fails at
 * any unsupported instruction, with the reason as a phrase in `error`. */
CodeModel *code_model_parse(const char *listing, const Kernel *kernel, const ElfImage *image,
                            GError **error);
void code_model_free(CodeModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeModel, code_model_free)

/* Returns the function's result for `operands`, with each operation rounded to `type`. */
NumberBits code_model_evaluate(const CodeModel *model, const NumberType *type,
                               const NumberBits *operands);
