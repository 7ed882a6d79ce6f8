/* The interface through which the search for causes runs builds. */
#pragma once

#include "build/run.h"
#include "model/difference.h"

typedef struct {
    const HostCapabilities *host;
    GPtrArray *runs;      /* of BuildRun: every build so far, in order */
    unsigned concurrency; /* how many builds can run at once */
    /* Runs one build for each of `assignments`, and appends them to `runs` in that order. After an
     * error, only the completed builds are appended. */
    bool (*build)(Task *task, void *context, const InputAssignment *assignments, size_t count,
                  GError **error);
    /* Returns the roots of the first few files that differ between two arrays of OutputFile. Each
     * has a kind and two values. The caller clears the array, and must not modify the roots. */
    RootArray (*list_roots)(void *context, const GPtrArray *a, const GPtrArray *b);
    Task *task;
    void *context;
} BuildOracle;
