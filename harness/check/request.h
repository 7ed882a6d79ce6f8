/* The parameters of rcec check: the project file, overridden by the command-line options. */
#pragma once

#include "input/input.h"

#define PROJECT_FILE "rcec.json"

/* An entry of the project file's "accept". */
typedef struct {
    const char *input; /* the static name of an input, or NONDETERMINISTIC */
    GStrv artifacts;   /* patterns; empty if the cause is accepted for all artifacts */
} AcceptedCause;

typedef struct {
    GStrv command;
    GStrv artifacts;      /* patterns, relative to the current directory */
    GStrv sources;        /* patterns of sources that look like build outputs */
    GStrv forbid;         /* tools */
    GPtrArray *forbidden; /* the same for plan_forbid_tools; set by request_finalize */
    GStrv writable; /* external paths whose writes persist; made absolute by request_finalize */
    bool compares_modes;
    bool skips_search;             /* only the verdict is requested */
    unsigned max_builds;           /* 0 for the search's default */
    bool is_excluded[INPUT_COUNT]; /* held, and not varied */
    bool is_free[INPUT_COUNT];     /* neither held nor varied */
    AcceptedCause *accepted;
    size_t accepted_count;
    unsigned repeat; /* 0 to repeat within a time budget */
    double timeout;  /* in seconds; 0 for the default */
    uint64_t seed;
    char *replay;           /* two assignments separated by a slash; or nullptr */
    char *output_directory; /* or nullptr */
    bool keeps_artifacts;   /* also export the artifacts to `output_directory` */
    unsigned jobs;
} CheckRequest;

void request_clear(CheckRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CheckRequest, request_clear)

/* Reads the project file into an empty request. */
bool request_read_file(CheckRequest *request, const char *path, GError **error);

/* Applies a --vary list such as "-all,+clock". */
bool request_set_varied_inputs(CheckRequest *request, const char *list, GError **error);

/* Applies a --free list such as "clock,home". */
bool request_set_free_inputs(CheckRequest *request, const char *list, GError **error);

/* Checks that the command and the artifacts are set, normalizes the patterns, and resolves the
 * writable paths and the forbidden tools. */
bool request_finalize(CheckRequest *request, GError **error);
