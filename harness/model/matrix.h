/* The result matrix: the cells of a run, grouped by configuration and column. */
#pragma once

#include "model/run.h"

/* Returns the column of `cell`: its pair, else its input, else its program. */
const char *cell_get_column(const Cell *cell);

/* Returns configuration to column to cells, which are shared with `cells`. The caller clears it. */
CellMatrix cells_group(CellArray cells);

/* Returns the most severe verdict in `cells`, so that a configuration is identical only if all of
 * its programs are. Returns VERDICT_NONE for an empty array. */
Verdict cells_get_verdict(CellArray cells);

size_t cells_count_verdict(CellArray cells, Verdict verdict);

/* Returns the pair whose builds are compared between runs. */
PairKind pair_kind_get_compared(bool has_remapping);

/* Whether `verdict` is a result about the compiler, as opposed to a missing measurement. */
bool verdict_is_measured(Verdict verdict);

/* Whether an E3 cell with `verdict` is decided, and does not break its equivalence level. */
bool verdict_keeps_level(Verdict verdict);

/* Whether flakiness alone can change a row's verdict from `from` to `to`. */
bool verdict_is_flaky_transition(Verdict from, Verdict to);

/* Returns an audit's hypothesis from the summaries of its configurations: refuted if any is
 * refuted, holds if there is at least one and all hold, else undecided. */
Hypothesis configurations_get_hypothesis(RecordedConfigurationArray configurations);
