#include "model/matrix.h"

const char *cell_get_column(const Cell *cell)
{
    return cell->pair ? ENUM_NAME(cell->pair) : cell->input ? cell->input : cell->program;
}

CellMatrix cells_group(CellArray cells)
{
    CellMatrix matrix = {};
    FOR_EACH (cell, cells) {
        CellArrayMap *row = MAP_ENSURE(&matrix, cell->configuration);
        ARRAY_APPEND(MAP_ENSURE(row, cell_get_column(cell)), MODEL_REF(cell));
    }
    return matrix;
}

Verdict cells_get_verdict(CellArray cells)
{
    static const Verdict by_descending_severity[] = {VERDICT_DIFFERS, VERDICT_BUILD_FAILED,
                                                     VERDICT_INCONCLUSIVE, VERDICT_NOT_INSTALLED,
                                                     VERDICT_NOT_TESTED};
    for (size_t i = 0; i < G_N_ELEMENTS(by_descending_severity); i++)
        if (cells_count_verdict(cells, by_descending_severity[i]) > 0)
            return by_descending_severity[i];
    return cells.count > 0 ? cells.items[0]->verdict : VERDICT_NONE;
}

size_t cells_count_verdict(CellArray cells, Verdict verdict)
{
    size_t count = 0;
    FOR_EACH (cell, cells)
        count += cell->verdict == verdict;
    return count;
}

PairKind pair_kind_get_compared(bool has_remapping)
{
    return has_remapping ? PAIR_KIND_REMAPPED : PAIR_KIND_SAME_DIR;
}

bool verdict_is_measured(Verdict verdict)
{
    return verdict != VERDICT_NONE && verdict != VERDICT_INCONCLUSIVE &&
           verdict != VERDICT_NOT_INSTALLED && verdict != VERDICT_NOT_TESTED;
}

bool verdict_keeps_level(Verdict verdict)
{
    return verdict == VERDICT_NOT_REFUTED || verdict == VERDICT_CERTIFIED ||
           verdict == VERDICT_LOSSY;
}

bool verdict_is_flaky_transition(Verdict from, Verdict to)
{
    return (from == VERDICT_IDENTICAL || from == VERDICT_DIFFERS) &&
           (to == VERDICT_IDENTICAL || to == VERDICT_DIFFERS);
}

Hypothesis configurations_get_hypothesis(RecordedConfigurationArray configurations)
{
    bool all_hold = configurations.count > 0;
    FOR_EACH (configuration, configurations) {
        const Hypothesis hypothesis = OR_EMPTY(configuration->summary)->hypothesis;
        if (hypothesis == HYPOTHESIS_REFUTED)
            return HYPOTHESIS_REFUTED;
        all_hold &= hypothesis == HYPOTHESIS_HOLDS;
    }
    return all_hold ? HYPOTHESIS_HOLDS : HYPOTHESIS_UNDECIDED;
}
