/* The tracer's parameters other than the ProcessControls. */
#pragma once

#include "util/hash.h"

#include <stdint.h>

/* The contents of a file, under any name. The size spares the hash of most other files. */
typedef struct {
    Sha256 hash;
    int64_t size;
} FileContents;

typedef struct {
    char *name;            /* a name or a path, as the user gave it */
    GArray *files;         /* of FileContents */
    bool launches_unknown; /* it is a script that may start a program which `files` lacks */
} ForbiddenTool;

/* With a `root`, the trace has a TRACE_STARTED event for each exec of a tracked file, for each
 * program whose argv or environment mentions `directory`, and for their descendants. */
typedef struct {
    GArray *files; /* of FileContents: the tracked files */
    char *root;
    char *directory; /* or nullptr */
} ProgramTracking;

/* The lists of programs.json, which describes each. */
typedef struct {
    GHashTable *cpuid_arguments; /* maps a program's name to a vector of globs */
    const char *const *schedulers;
    const char *const *habitual_listers;
    const char *const *verifiers;
    const char *const *time_seeded_sections;
    const char *const *compilers;
    const char *const *cpu_options;
    const char *const *tuning_options;
} ProgramRules;

/* Each pointer is borrowed, and must outlive the tracer. */
typedef struct {
    /* In file_get_clock_ns. Files with a timestamp at or after it count as written by the build. */
    int64_t start_ns;
    const char *build_directory;
    const char *origin_directory;     /* of which `build_directory` is a copy; or nullptr */
    const GPtrArray *forbidden_tools; /* of ForbiddenTool */
    const ProgramTracking *tracking;
    const ProgramRules *rules;
} TraceOptions;
