/* The findings of a run's record. */
#pragma once

#include "model/run.h"
#include "report-gen/document/document.h"

/* Counts the configurations whose registered verdict on H1 is `verdict`. One without a verdict
 * counts as undecided. */
size_t findings_count_h1(const RunRecord *record, Hypothesis verdict);

/* Lists the configurations that refute H1, as "a, b and c". The caller frees the result. */
char *findings_format_refuted(const RunRecord *record, size_t max_names);

/* Adds the verdict on H1 as the document's summary. */
void findings_add_h1_summary(Document *document, const RunRecord *record);

/* Returns a sentence with the build counts of the configurations for which H1 holds, and the rate
 * of differences that they rule out; "" if the record lacks them. The caller frees it. */
char *findings_describe_confidence(const RunRecord *record);

/* Adds the count and the names of the configurations that differ in `pair`. */
void findings_add_pair(Document *document, CellMatrix matrix, PairKind pair);

/* Adds, for each input, the configurations in which it is a cause; then those with a difference
 * that has no cause, and those with a working remedy. */
void findings_add_causes(Document *document, CellArray cells);

/* Adds the configurations with a failed build, an inconclusive verdict or a missing toolchain. */
void findings_add_incomplete(Document *document, CellArray cells);
