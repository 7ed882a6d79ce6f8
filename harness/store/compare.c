#include "store/compare.h"

#include "store/row_sample.h"

/* Ignores a verdict that changed together with the sources or the flags, since it measures another
 * build, and a flaky one, since it changes at random. */
static bool has_significant_verdict_change(MovedVerdictArray verdict_changes)
{
    FOR_EACH (moved, verdict_changes)
        if (!moved->flaky && !ARRAY_FIND(moved->changes, what, "sources") &&
            !ARRAY_FIND(moved->changes, what, "flags"))
            return true;
    return false;
}

static CompareVerdict get_overall_verdict(const CompareRecord *record)
{
    bool is_comparable = false;
    FOR_EACH (row, record->rows) {
        if (row->verdict == COMPARE_DIFFERS)
            return COMPARE_DIFFERS;
        is_comparable |= row->verdict == COMPARE_IDENTICAL;
    }
    if (!is_comparable)
        return COMPARE_NOT_COMPARABLE;
    return has_significant_verdict_change(record->moved) ? COMPARE_DIFFERS : COMPARE_IDENTICAL;
}

CompareRecord *compare_runs(const GPtrArray *runs, StringArray names)
{
    CompareRecord *record = MODEL_NEW(CompareRecord, RECORD_HEADER(RECORD_COMPARE));
    for (guint i = 0; i < runs->len; i++) {
        const RunRecord *run = ((const StoredRun *)runs->pdata[i])->record;
        ARRAY_APPEND(&record->runs,
                     MODEL_NEW(ComparedRun, .name = names.items[i], .experiment = run->experiment,
                               .started = run->times->started, .machines = run->machines));
    }
    g_autoptr(GPtrArray) samples_by_row = row_sample_group_by_row(runs);
    for (guint i = 0; i < samples_by_row->len; i++) {
        ComparedRow *row = compare_row(samples_by_row->pdata[i], runs->len);
        ARRAY_APPEND(&record->rows, row);
        compare_history(&record->moved, samples_by_row->pdata[i]);
        compare_h1(&record->h1, samples_by_row->pdata[i], row);
    }
    record->verdict = get_overall_verdict(record);
    return record;
}
