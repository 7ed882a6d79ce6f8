#include "experiment/e1/volatility.h"

#include "experiment/e1/pair.h"

bool volatility_is_cause(const Cell *cell, const RecordedCause *cause)
{
    /* A cause with `through` may act only through its mediator, which is judged separately. */
    if (g_str_equal(cause->input, inputs[INPUT_BUILD_PATH]->name) ||
        g_str_equal(cause->input, UNKNOWN_CAUSE) || cause->through)
        return false;
    if (cell->pair != PAIR_KIND_CLOCK_FREE)
        return true;
    /* If the clock cannot be held, every other input is suspected too. */
    const RecordedCause *clock = ARRAY_FIND(cell->causes, input, inputs[INPUT_CLOCK]->name);
    return cause != clock && (!clock || cause->status == CAUSE_CONFIRMED);
}

bool volatility_is_observed(const Cell *cell)
{
    /* All builds after the first share a directory, so an intermittent cell has two differing
     * builds in one directory. */
    return cell->pair == PAIR_KIND_SAME_DIR
               ? cell->verdict == VERDICT_DIFFERS
               : cell->pair != PAIR_KIND_CLOCK_FREE && cell->intermittent;
}

bool volatility_is_suspected(const Cell *cell)
{
    FOR_EACH (cause, cell->causes)
        if (volatility_is_cause(cell, cause))
            return true;
    return volatility_is_observed(cell) || cell->intermittent;
}
