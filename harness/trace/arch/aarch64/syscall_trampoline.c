/* AArch64 has no trampolines: the tracer stops each open and stat, with the same results. */
#include "trace/state.h"

void trampoline_patch_call_site(Tracer *, const Thread *)
{
}

void trampoline_patch_loader(const Tracer *, const Thread *)
{
}
