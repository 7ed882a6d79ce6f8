/* Views of how far E3's results deviate: from the oracle, and between runs of one kernel. */
#pragma once

#include "report-gen/view/report.h"

/* Adds E3's error by kernel and flag set, as a table and as a plot. */
void e3_deviation_add_error_tables(Document *document, const RunRecord *record);

/* Lists the configurations whose results varied between runs, and those whose results did not. */
void e3_deviation_add_variation_findings(Document *document, CellArrayMap by_configuration);

/* Adds the table "variation", with a row for each cell whose results varied between runs. */
void e3_deviation_add_variation_table(Document *document, CellArray cells);
