/* Controls the clock, randomness and directory order of a build, and records which files it uses.
 *
 * A seccomp filter stops each process at the few relevant system calls, and ptrace handles them.
 * That covers static programs, and needs neither root nor a namespace. A seccomp listener could do
 * the same, but a signal that arrives while a call waits for it makes that call fail with EINTR,
 * which shells do not expect of stat. A ptrace stop cannot be interrupted. */
#pragma once

#include "trace/build_trace.h"
#include "trace/controls.h"
#include "trace/options.h"

typedef struct Tracer Tracer;

/* The tracer records into `trace`, which must outlive it. The virtual clock starts now. */
Tracer *tracer_new(const ProcessControls *controls, const TraceOptions *options, BuildTrace *trace);
void tracer_free(Tracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tracer, tracer_free)

/* In a new child, just before exec: waits to be traced, and loads the filter. Sets errno. */
bool tracer_prepare_child(const Tracer *tracer);

/* In the parent: traces that child and its descendants until the child ends. */
bool tracer_trace_child(Tracer *tracer, pid_t child, int *status, GError **error);
