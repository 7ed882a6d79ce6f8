/* What a search for causes has found. The runs and names in it belong to the search's oracle. */
#pragma once

#include "build/run.h"

/* How many other seeds must each change a serial build, for NOISE_OF_SEED. */
constexpr guint RESEEDED_BUILDS = 4;

typedef struct {
    InputId input;
    InputAssignment
        held; /* two assignments that differ in this input alone, and whose outputs differ */
    InputAssignment varied;
    bool is_interaction; /* varied alone, it changes nothing */
    bool has_value_in_bytes;
    bool is_confirmed;
    double inverse_prior; /* the weight of all candidates over this input's, before the bisection */
    InputId mediator;     /* another cause through which alone it may act; else INPUT_COUNT */
    unsigned held_builds; /* that agree on each side */
    unsigned varied_builds;
    const Advice *advice; /* from a partial variation; or nullptr */

    /* These are set when the search returns. */
    const BuildRun *held_run; /* two builds that show the change */
    const BuildRun *varied_run;
    GPtrArray *artifacts;       /* the sorted names of those that it changes */
    bool partners[INPUT_COUNT]; /* the other causes of the same interaction */
} Cause;

/* What builds on one CPU showed of the noise. */
typedef enum {
    NOISE_UNEXAMINED,
    NOISE_OF_THREADS, /* it stops when one thread runs at a time */
    NOISE_OF_JOBS,    /* the same, in a build whose programs have one thread each */
    NOISE_OF_SEED,    /* as NOISE_OF_THREADS, and the seed then decides the output */
    NOISE_PERSISTS,
    NOISE_PERSISTS_IN_THREADS, /* which may still wake in another order */
} NoiseKind;

/* Two builds whose artifacts differ, or two null pointers. */
typedef struct {
    const BuildRun *a;
    const BuildRun *b;
} RunPair;

typedef struct {
    InputAssignment reference; /* at the pinning with which the causes were found */
    GArray
        *targets; /* of InputAssignment: the caller's, and any other that showed a new difference */
    GArray *causes; /* of Cause */

    RunPair noise; /* of one assignment */
    NoiseKind noise_kind;
    RunPair reseeded;       /* for NOISE_OF_SEED: serial builds with different seeds */
    unsigned serial_builds; /* that agree with one thread at a time */
    RunPair unexplained;    /* they differ, and no cause was found */

    /* For each level, the failed build that shows that it breaks the build; else nullptr. */
    const BuildRun *failed_levels[INPUT_COUNT][LEVEL_COUNT];
    /* For each input, the failed build that shows that no variation works; else nullptr. */
    const BuildRun *broken_by[INPUT_COUNT];
    const BuildRun *flaky; /* a failed build whose assignment also succeeded; else nullptr */
    /* At which the reference fails, or does other work; else PINNING_NONE. */
    Pinning failed_pinning;

    guint build_limit; /* of the oracle's runs */
    bool is_exhausted; /* that limit ended the search */
} SearchResult;

Cause *search_result_get_cause(const SearchResult *result, guint index);

/* Whether any target varies the input. */
bool search_result_varies(const SearchResult *result, InputId id);

/* `target` at the result's pinning, with a milder level, or the reference's, for each level that is
 * known to break the build. */
InputAssignment search_result_make_buildable(const SearchResult *result,
                                             const InputAssignment *target);

/* Records that the level of `id` in the `failed` build breaks the build. */
void search_result_add_breaking_level(SearchResult *result, InputId id, const BuildRun *failed);

/* The sorted names of the artifacts that differ in the pair, if there is one. They are borrowed. */
GPtrArray *run_pair_list_differing(RunPair pair);
