/* Tells a difference between two assignments from noise.
 *
 * Whatever differs between two builds of one assignment is noise. The filter then expands that file
 * or leaf by one depth, and at the depth of words it ignores the feature. So noise in one location
 * does not hide a cause in another. */
#pragma once

#include "search/features.h"

typedef struct NoiseFilter NoiseFilter;

NoiseFilter *noise_filter_new();
void noise_filter_free(NoiseFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NoiseFilter, noise_filter_free)

/* Takes runs of one assignment. Returns whether they show noise that was not known. */
bool noise_filter_learn(NoiseFilter *filter, const GPtrArray *runs);

/* What tells one group of runs from another. */
typedef struct {
    GArray *lost;   /* of Feature: in each run of the first group, and not in the second */
    GArray *gained; /* in each run of the second, and not in the first */
} FeatureDelta;

void feature_delta_clear(FeatureDelta *delta);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FeatureDelta, feature_delta_clear)

/* If the assignment of `to` does not repeat, a feature is lost as soon as one of its runs lacks it.
 */
FeatureDelta noise_filter_compare(NoiseFilter *filter, const GPtrArray *from, const GPtrArray *to);

/* The same at the depth of words, where the inputs' values can be seen. */
FeatureDelta noise_filter_compare_words(const NoiseFilter *filter, const GPtrArray *from,
                                        const GPtrArray *to);

/* Whether `changed` loses a value of `held` that each of `others` still has, at any location. */
bool noise_filter_loses_more(const NoiseFilter *filter, const GPtrArray *held,
                             const GPtrArray *changed, const GPtrArray *others);

/* Whether the run lacks a feature that the delta loses, or has one that it gains. */
bool noise_filter_matches(NoiseFilter *filter, const FeatureDelta *delta, const BuildRun *run);

bool feature_delta_is_empty(const FeatureDelta *delta);

/* Whether it gains a sentinel value of the input. */
bool feature_delta_has_sentinel(const FeatureDelta *delta, InputId id);

/* The sorted names of the artifacts that it changes. They belong to the runs. */
GPtrArray *feature_delta_list_artifacts(const FeatureDelta *delta);

/* Whether two deltas have a location in common. */
bool feature_deltas_overlap(const FeatureDelta *a, const FeatureDelta *b);
