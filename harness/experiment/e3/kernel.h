/* A kernel of E3: its declaration in kernel.json, and its inputs. */
#pragma once

#include "config/corpus.h"
#include "experiment/e3/number.h"

#define KERNEL_FILE "kernel.json"
/* Files in the working directory of a kernel or an external oracle. */
#define KERNEL_INPUTS_FILE "inputs.bin"
#define KERNEL_RESULTS_FILE "results.bin"
#define KERNEL_REFERENCE_FILE "reference.bin"

typedef struct {
    double low;
    double high;
} Range;

typedef struct {
    json_t *json;
    const NumberType *type;
    size_t operand_count; /* per term */
    size_t term_count;    /* per result */
    size_t result_count;
    size_t lane_count; /* 0 if no order of summation is declared */
    bool is_sum;       /* a result is the sum of its terms, not their maximum */
    int64_t gamma;     /* the n of a "gamma" bound; 0 if the bound is in `ulps` */
    int64_t ulps;
    bool needs_certificate;
    Range certified_range;    /* of the operands for which the bound is to be proved */
    GArray *inputs;           /* of NumberBits, indexed by [result][term][operand] */
    GArray *formula;          /* of FormulaStep; nullptr if the reference is external */
    GArray *recorded_results; /* of NumberBits; nullptr unless the reference is recorded */
} Kernel;

/* Reads and validates the kernel.json of `program`. An error names the file and the key. */
Kernel *kernel_load(const Program *program, GError **error);
void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)

/* Returns the `term_count * operand_count` inputs of one result. */
const NumberBits *kernel_get_inputs(const Kernel *kernel, size_t result_index);

/* Whether number_is_special is false for every input of the result. */
bool kernel_has_ordinary_inputs(const Kernel *kernel, size_t result_index);

/* Reads the file at `path`, which must hold `result_count` numbers. The caller owns the array. */
GArray *kernel_read_results(const Kernel *kernel, const char *path, GError **error);
