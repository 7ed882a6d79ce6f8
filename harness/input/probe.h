/* The capability probe: rcec itself, run as a build, which reports the value that it observes for
 * each input. Without it, a variation that has no effect would look like a pass. */
#pragma once

#include "input/host_capabilities.h"

#define PROBE_COMMAND "__canary"

/* The start time of the held clock, in seconds. */
#define PROBE_START_VARIABLE "RCEC_CANARY_START"

/* The probe stores its argument here. It is launched with -march=native. */
#define PROBE_OPTION_VARIABLE "RCEC_CANARY_OPTION"

/* One of the source files in the probe's build directory. */
#define PROBE_SOURCE_FILE "source-1"

/* Runs the probe once for each of the `count` assignments. observations[i] receives one string per
 * input, and the caller frees it. If the host cannot run the probe with this isolation and tracing,
 * sets `launch_error` instead of `error`. */
bool probe_observe_inputs(Task *task, const HostCapabilities *host,
                          const InputAssignment *assignments, GStrv *observations, size_t count,
                          GError **launch_error, GError **error);

/* The entry point of the probe process: prints its observations as a JSON array. */
void probe_main(const char *option);
