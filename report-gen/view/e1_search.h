/* The sections of E1's report that come from the cause search. Each function adds nothing if the
 * record has no data for it. */
#pragma once

#include "report-gen/view/report.h"

void e1_search_add_h1_verdicts(Document *document, const RunRecord *record, DetailLevel detail);
void e1_search_add_causes(Document *document, CellArray cells);
void e1_search_add_remedies(Document *document, CellArray cells);
