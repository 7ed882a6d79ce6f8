/* What the parts of the search share. */
#pragma once

#include "build/oracle.h"
#include "search/noise_filter.h"
#include "search/options.h"
#include "search/result.h"

/* The outcome of a step that may need builds. */
typedef enum [[nodiscard]] {
    STEP_DONE,
    /* A build showed noise or broke, so earlier conclusions may be wrong. The pass starts again,
     * which is cheap since the oracle keeps every build. */
    STEP_RESTART,
    STEP_LIMIT_REACHED,
    STEP_ERROR, /* the search's `error` is set */
} StepStatus;

/* Returns the step's status from the calling function, unless it is STEP_DONE. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        const StepStatus step_status = (step);                                                     \
        if (step_status != STEP_DONE)                                                              \
            return step_status;                                                                    \
    } while (false)

typedef struct CauseSearch CauseSearch;

struct CauseSearch {
    BuildOracle oracle;
    SearchOptions options;
    SearchResult result;
    GError *error;
    NoiseFilter *filter; /* that of the present pinning */
    Pinning max_pinning; /* that of the options, until one proves useless */
    bool needs_pinning;  /* an input that drifts is a cause, and there may be others */
    struct {
        NoiseFilter *filter;
        RunPair noise;
    } by_pinning[PINNING_COUNT];
};

guint search_count_causes(const CauseSearch *search);
Cause *search_get_cause(const CauseSearch *search, guint index);

/* The builds with that assignment so far. They are borrowed. */
GPtrArray *search_list_successes(const CauseSearch *search, const InputAssignment *assignment);
GPtrArray *search_list_failures(const CauseSearch *search, const InputAssignment *assignment);
guint search_count_successes(const CauseSearch *search, const InputAssignment *assignment);
guint search_count_failures(const CauseSearch *search, const InputAssignment *assignment);

/* The first successful build of an assignment that has one. */
const BuildRun *search_get_run(const CauseSearch *search, const InputAssignment *assignment);

/* What tells the builds of `from` and `to` apart, as noise_filter.h defines it. */
FeatureDelta search_compare(const CauseSearch *search, const InputAssignment *from,
                            const InputAssignment *to);
FeatureDelta search_compare_words(const CauseSearch *search, const InputAssignment *from,
                                  const InputAssignment *to);
bool search_sees_difference(const CauseSearch *search, const InputAssignment *from,
                            const InputAssignment *to);

/* The sorted names of the artifacts that the cause changes. They are borrowed. */
GPtrArray *search_list_changed_artifacts(const CauseSearch *search, const Cause *cause);

/* Whether the outputs that two causes change have a file, a leaf or a word in common. */
bool search_causes_overlap(const CauseSearch *search, const Cause *a, const Cause *b);

/* `base`, with the first `count` inputs of `order` as `target` has them. */
InputAssignment blend_assignments(const InputAssignment *base, const InputAssignment *target,
                                  const InputId *order, size_t count);

/* Lists the inputs in which two assignments differ, and returns how many. */
size_t list_differing_inputs(const InputAssignment *a, const InputAssignment *b,
                             InputId order[INPUT_COUNT]);
