/* Include trace/arch/architecture.h, not this file. */
#pragma once

#include <stddef.h>

/* The kernel's vDSO functions that a replaced vDSO exports. Some runtimes require the last two. */
#define VDSO_CLOCK_GETTIME "__vdso_clock_gettime"
#define VDSO_CLOCK_GETRES "__vdso_clock_getres"
#define VDSO_THIRD_FUNCTION "__vdso_getcpu"
#define VDSO_VERSION "LINUX_2.6"

/* The maximum size of the code from injected_clock to injected_clock_end. */
constexpr size_t VDSO_CODE_SIZE = 160;

/* Regular expressions. The first matches the leading digits of an executable's addresses without
 * ASLR, and the second an address in hexadecimal or decimal. */
#define FIXED_ADDRESS_PATTERN "5555"
#define ADDRESS_PATTERN "0x[57][0-9a-f]{11}\\b|\\b1[34]\\d{13}\\b"

/* The instruction sets that replace -march=native: the oldest, and one with vector extensions. */
#define OLDEST_CPU_BASELINE "x86-64"
#define NEWER_CPU_BASELINE "x86-64-v3"
