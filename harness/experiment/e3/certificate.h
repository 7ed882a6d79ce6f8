/* Proves the error bound of a loop-free kernel with Gappa, from its executed machine code. */
#pragma once

#include "experiment/audit/compile_run.h"
#include "experiment/e3/elf_image.h"
#include "experiment/e3/kernel.h"

/* Sets the cell's `certificate`, which has a `reason` if the bound is not proved. `image` is
 * nullptr if the program is not ELF. `runs` holds a GArray of results for each run. */
bool certificate_add_to_cell(Cell *cell, const CompileRun *compile_run, const Kernel *kernel,
                             const ElfImage *image, const GPtrArray *runs, GError **error);
