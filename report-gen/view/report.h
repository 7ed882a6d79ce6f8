/* Builds a report from a record alone. The record must be valid against its schema. A document
 * borrows from its records, so free the document first. */
#pragma once

#include "model/record.h"
#include "report-gen/document/document.h"

typedef enum {
    DETAIL_BRIEF, /* the terminal output at the end of a command */
    DETAIL_FULL,
} DetailLevel;

Document *report_build(Record record, DetailLevel detail);

/* Builds the report of one or more runs, whose order is irrelevant: a scorecard if their
 * experiments differ, else a series if there are several. */
Document *report_build_runs(RunRecordArray runs);

/* A series sets runs of one experiment side by side. A scorecard has a row for each compiler. */
Document *report_build_series(RunRecordArray records);
Document *report_build_scorecard(RunRecordArray records);
