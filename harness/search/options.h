/* What a caller chooses for a search for causes. */
#pragma once

#include "input/assignment.h"

typedef struct {
    InputAssignment reference;     /* the oracle must already have a successful build of it */
    bool is_expected[INPUT_COUNT]; /* inputs that a related search found; they are tried first */
    bool fills_idle_slots;         /* with builds that it will most likely need later */
    Pinning max_pinning;           /* how far it may pin the builds; see pinning.h */
    bool examines_noise;           /* it makes builds to tell the kind of any noise */
    bool stops_at_difference;      /* it ends as soon as two builds differ, and names no cause */
    guint max_builds;              /* of the oracle's runs; 0 leaves the limit to the search */
} SearchOptions;
