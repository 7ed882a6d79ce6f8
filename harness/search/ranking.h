/* Ranks the inputs by the differing bytes. That decides which is tried first, and how many builds
 * it takes to confirm it. */
#pragma once

#include "search/state.h"

typedef struct {
    size_t count;
    /* How many at the front have a sentinel value in the bytes, or are prerequisites of those. */
    size_t sentinel_count;
    InputId order[INPUT_COUNT];
    double weights[INPUT_COUNT]; /* by index in `order` */
} CandidateRanking;

/* The inputs in which two assignments differ, the likeliest first. Those that do not repeat come
 * last, so that every shorter prefix does. */
CandidateRanking ranking_compute(const CauseSearch *search, const InputAssignment *base,
                                 const InputAssignment *target);

/* Whether the roots of the cause's change match the signature of the input `id`. */
bool ranking_has_signature(const CauseSearch *search, const Cause *cause, InputId id);

/* Whether a sentinel value of the candidate at `index` is in the bytes. */
bool ranking_has_sentinel(const CandidateRanking *ranking, size_t index);

/* The sum of the weights, over the weight at `index`. */
double ranking_get_inverse_prior(const CandidateRanking *ranking, size_t index);

/* The index strictly between `low` and `high` that best halves their weight. */
size_t ranking_find_midpoint(const CandidateRanking *ranking, size_t low, size_t high);
