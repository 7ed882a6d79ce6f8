/* The kernel emulates the ID registers itself, and a tracer cannot intercept that. */
#include "trace/cpuid.h"

bool cpuid_start_faulting(Thread *)
{
    return false;
}

bool cpuid_handle_signal(Tracer *, Thread *, int)
{
    return false;
}
