/* A build's artifacts as a set of features, at three depths: whole files; the leaves of a file; and
 * the words of a leaf. A feature's location says where it is, without its value. */
#pragma once

#include "build/run.h"

typedef enum {
    DEPTH_FILE,
    DEPTH_LEAF,
    DEPTH_WORD,
} FeatureDepth;

/* The numbers are hashes. */
typedef struct {
    uint64_t id; /* of the location and the value */
    uint64_t location;
    uint64_t value; /* without the location, so that it survives a new name for its section */
    /* What is ignored once the feature is seen to be noise: for a short word its location, since
     * chance may repeat any value there; for a long one only its id. */
    uint64_t noise_key;
    const char *artifact; /* belongs to the run */
    FeatureDepth depth;
    InputId sentinel_input; /* the input whose sentinel value this is; else INPUT_COUNT */
} Feature;

/* A set of such hashes. */
GHashTable *hash_set_new();
bool hash_set_add(GHashTable *set, uint64_t hash);
bool hash_set_contains(GHashTable *set, uint64_t hash);

/* The features of a run, sorted by id. A file or leaf whose location is in `expanded` is replaced
 * by the features below it. Derived leaves, such as sizes and checksums, have none. */
GArray *features_extract(const BuildRun *run, GHashTable *expanded);

bool features_contain(const GArray *features, uint64_t id);
