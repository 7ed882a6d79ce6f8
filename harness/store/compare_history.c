/* Finds the verdicts that changed between consecutive runs, and the inputs that changed with
 * them. */
#include "store/compare.h"

#include "model/matrix.h"
#include "store/input_changes.h"
#include "store/toolchain_diff.h"
#include "util/order.h"

#include <string.h>

static int compare_by_start_time(const void *left, const void *right)
{
    const RowSample *a = *(const RowSample *const *)left;
    const RowSample *b = *(const RowSample *const *)right;
    const int order = strcmp(a->record->times->started, b->record->times->started);
    return order != 0 ? order : THREE_WAY_COMPARE(a->run_index, b->run_index);
}

/* Returns the latest sample before `index` that measured `column` on the same machine. An upgrade
 * changes a machine's identity, so the fallback is the latest on the same architecture. */
static const RowSample *find_predecessor(const GPtrArray *sorted_samples, guint index,
                                         const char *column)
{
    const RowSample *sample = sorted_samples->pdata[index];
    const RowSample *fallback = nullptr;
    for (guint i = index; i-- > 0;) {
        const RowSample *earlier = sorted_samples->pdata[i];
        if (!verdict_is_measured(row_sample_find_cell(earlier, column)->verdict))
            continue;
        if (changes_is_same_machine(earlier, sample))
            return earlier;
        if (!fallback && changes_is_same_architecture(earlier, sample))
            fallback = earlier;
    }
    return fallback;
}

/* A row that is intermittent but not declared flaky counts as flaky only if no input changed, since
 * a change may have introduced the intermittency. */
static bool is_flaky_row(const RowSample *a, const RowSample *b, StringArray changed_variables)
{
    return a->configuration->flaky || b->configuration->flaky ||
           ((row_sample_is_intermittent(a) || row_sample_is_intermittent(b)) &&
            toolchain_is_same(a, b) && !changes_has_declared(a, b) && changed_variables.count == 0);
}

static void add_if_moved(MovedVerdictArray *verdict_changes, const RowSample *a, const RowSample *b,
                         const char *column)
{
    const Verdict from = row_sample_find_cell(a, column)->verdict;
    const Verdict to = row_sample_find_cell(b, column)->verdict;
    if (from == to)
        return;
    g_auto(StringArray) variables = changes_list_inherited(a, b);
    MovedVerdict *moved =
        MODEL_NEW(MovedVerdict, .configuration = b->configuration->name, .program = b->program,
                  .column = column, .from = ENUM_NAME(from), .to = ENUM_NAME(to),
                  .flaky = verdict_is_flaky_transition(from, to) && is_flaky_row(a, b, variables));
    ARRAY_APPEND(&moved->runs, (int64_t)a->run_index);
    ARRAY_APPEND(&moved->runs, (int64_t)b->run_index);
    changes_add_declared(&moved->changes, a, b);
    changes_add_machine(&moved->changes, a, b);
    changes_add_protocol(&moved->changes, a, b);
    FOR_EACH (variable, variables)
        ARRAY_APPEND(&moved->changes,
                     MODEL_NEW(ValueChange, .what = "inherited", .name = variable));
    g_auto(ToolchainFileChangeArray) files = toolchain_diff_files(a, b);
    toolchain_add_paths(&moved->toolchain_differences, files);
    MODEL_SET(moved, toolchains_known, toolchain_is_known(a) && toolchain_is_known(b));
    ARRAY_APPEND(verdict_changes, moved);
}

void compare_history(MovedVerdictArray *verdict_changes, const GPtrArray *samples)
{
    g_autoptr(GPtrArray) sorted_samples = g_ptr_array_new();
    g_ptr_array_extend(sorted_samples, (GPtrArray *)samples, nullptr, nullptr);
    g_ptr_array_sort(sorted_samples, compare_by_start_time);
    for (guint i = 1; i < sorted_samples->len; i++) {
        const RowSample *sample = sorted_samples->pdata[i];
        FOR_EACH (cell, sample->cells) {
            const char *column = cell_get_column(cell);
            const RowSample *earlier = verdict_is_measured(cell->verdict)
                                           ? find_predecessor(sorted_samples, i, column)
                                           : nullptr;
            if (earlier)
                add_if_moved(verdict_changes, earlier, sample, column);
        }
    }
}
