/* Include trace/arch/architecture.h, not this file. x86_64/constants.h describes each constant. */
#pragma once

#include <stddef.h>

#define VDSO_CLOCK_GETTIME "__kernel_clock_gettime"
#define VDSO_CLOCK_GETRES "__kernel_clock_getres"
#define VDSO_THIRD_FUNCTION "__kernel_rt_sigreturn"
#define VDSO_VERSION "LINUX_2.6.39"

constexpr size_t VDSO_CODE_SIZE = 192;

/* For 48-bit virtual addresses. */
#define FIXED_ADDRESS_PATTERN "aaaa"
#define ADDRESS_PATTERN "0x[a-f][0-9a-f]{11}\\b|\\b2[4-8]\\d{13}\\b"

#define OLDEST_CPU_BASELINE "armv8-a"
#define NEWER_CPU_BASELINE "armv8.2-a"
