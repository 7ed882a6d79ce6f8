/* Instructions that read the CPU model, in builds that vary it. If the tracer cannot emulate them,
 * "CPUID" is recorded as a host file. */
#pragma once

#include "trace/state.h"

/* After exec, enables the emulation or records "CPUID", if the program's output may depend on such
 * an instruction. `exe_link` is its /proc/PID/exe. */
void cpuid_prepare_program(Tracer *tracer, Thread *thread, const char *exe_link);

void cpuid_record_unvaried(Tracer *tracer, const Process *process);

/* Each architecture defines the next two. */

/* Makes the new program enable CPUID faulting before its first instruction. False if it cannot. */
bool cpuid_start_faulting(Thread *thread);

/* Whether the thread's pending signal comes from CPUID faulting, and must not be delivered. */
bool cpuid_handle_signal(Tracer *tracer, Thread *thread, int signal_number);
