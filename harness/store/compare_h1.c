/* H1 is a claim about every machine. A run evaluates it on one; a comparison combines the runs. */
#include "store/compare.h"

#include "store/row_sample.h"

/* A configuration gets the most severe verdict of its rows. */
static const int severities[] = {
    [HYPOTHESIS_HOLDS] = 0, [HYPOTHESIS_UNDECIDED] = 1, [HYPOTHESIS_REFUTED] = 2};

typedef struct {
    Hypothesis verdict;
    const char *reason;
} RowResult;

static RowResult evaluate_comparison(const ComparedRow *row)
{
    static const RowResult by_reason[] = {
        [REASON_UNSTABLE] = {HYPOTHESIS_UNDECIDED, "missing: bytes that are stable on one machine"},
        [REASON_NO_FINGERPRINT] = {HYPOTHESIS_UNDECIDED,
                                   "missing: a fingerprint of each toolchain"},
        [REASON_TOOLCHAIN] =
            {HYPOTHESIS_UNDECIDED,
             "missing: the same toolchain files and inherited variables in each run"},
        [REASON_MACHINE] = {HYPOTHESIS_REFUTED,
                            "one toolchain writes other bytes on another machine"},
        [REASON_UNEXPLAINED] = {HYPOTHESIS_REFUTED,
                                "the bytes differ, though all recorded inputs are equal"},
    };
    if (row->reason)
        return by_reason[row->reason];
    if (row->undeclared_outputs_differ)
        return (RowResult){HYPOTHESIS_UNDECIDED,
                           "missing: a declaration of files that differ between runs"};
    if (!row->across_machines)
        return (RowResult){HYPOTHESIS_UNDECIDED, "missing: a comparable run of another machine"};
    return (RowResult){HYPOTHESIS_HOLDS, "identical on all machines compared"};
}

/* Has no verdict if no run evaluated H1. */
static RowResult evaluate_row(const GPtrArray *samples, const ComparedRow *row)
{
    RowResult result = evaluate_comparison(row);
    bool has_any_h1 = false;
    for (guint i = 0; i < samples->len; i++) {
        const RowSample *sample = samples->pdata[i];
        const H1Result *h1 = OR_EMPTY(sample->configuration->h1);
        has_any_h1 |= h1->registered != HYPOTHESIS_NONE;
        if (h1->registered == HYPOTHESIS_REFUTED)
            return (RowResult){HYPOTHESIS_REFUTED, h1->reason};
        if (result.verdict != HYPOTHESIS_REFUTED && !row_sample_get_exclusion_reason(sample) &&
            h1->registered != HYPOTHESIS_HOLDS)
            result = (RowResult){HYPOTHESIS_UNDECIDED,
                                 h1->reason ? h1->reason : "missing: each run's own verdict"};
    }
    return has_any_h1 ? result : (RowResult){};
}

void compare_h1(ComparedH1Array *h1, const GPtrArray *samples, const ComparedRow *row)
{
    const RowResult result = evaluate_row(samples, row);
    if (!result.verdict)
        return;
    const ComparedH1 *previous = h1->count > 0 ? h1->items[h1->count - 1] : nullptr;
    if (previous && g_str_equal(previous->configuration, row->configuration)) {
        if (severities[previous->verdict] >= severities[result.verdict])
            return;
        ARRAY_REMOVE(h1, h1->count - 1);
    }
    ARRAY_APPEND(h1, MODEL_NEW(ComparedH1, .configuration = row->configuration,
                               .verdict = result.verdict, .reason = result.reason));
}
