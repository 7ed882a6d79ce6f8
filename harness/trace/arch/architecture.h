/* Architecture-specific code. Each architecture has a directory beside this file, which defines
 * these functions, the register access of tracee.h, the trampolines and the code of injected.h. */
#pragma once

#include <stddef.h>

#if defined(__x86_64__)
#include "trace/arch/x86_64/constants.h"
#elif defined(__aarch64__)
#include "trace/arch/aarch64/constants.h"
#else
#error "rcec supports x86-64 and AArch64"
#endif

/* Whether the machine code seems to have an instruction that reads the CPU's model or features. */
bool architecture_has_cpu_query(const char *code, size_t size);

/* The value that replaces "native" in a compiler's `option`, for the instruction set `baseline`. */
const char *architecture_get_cpu_name(const char *option, const char *baseline);
