/* The entry points of the views, which report.c selects by a record's kind and experiment. */
#pragma once

#include "report-gen/view/report.h"

void check_view_write_report(Document *document, const CheckRecord *record, DetailLevel detail);
void bootstrap_view_write_report(Document *document, const BootstrapRecord *record,
                                 DetailLevel detail);
void compare_view_write_report(Document *document, const CompareRecord *record, DetailLevel detail);
void diff_view_write_report(Document *document, const DiffRecord *record);
void doctor_view_write_report(Document *document, const DoctorRecord *record);
void bench_view_write_report(Document *document, const BenchRecord *record);

typedef void RunWriter(Document *document, const RunRecord *record, DetailLevel detail);
RunWriter e1_view_write_report;
RunWriter sensitivity_view_write_report;
RunWriter e2_view_write_report;
RunWriter conformance_view_write_report;
RunWriter e3_view_write_report;
RunWriter generic_view_write_report;

/* Writes the evidence for one or more `cells` of `record` that have the same configuration. */
typedef void EvidenceWriter(Document *document, const RunRecord *record, CellArray cells);
EvidenceWriter e1_cell_write_evidence;
EvidenceWriter e2_view_write_evidence;
EvidenceWriter conformance_view_write_evidence;
EvidenceWriter e3_cell_write_evidence;
EvidenceWriter generic_view_write_evidence;

/* Calls the writer of the record's experiment. `cells` must also have the same column. */
EvidenceWriter report_write_evidence;

/* Adds the commands that repeat a cell of a run: with rcec, and for a pair without it. */
void replay_view_add_commands(Document *document, const RunRecord *record, const Cell *cell);

/* Attaches a panel that calls `write` to the last cell of `table`, unless `cells` is empty. */
void report_link_evidence(Table *table, EvidenceWriter *write, const RunRecord *record,
                          CellArray cells);

/* The same with report_write_evidence. */
void report_link_panel(Table *table, const RunRecord *record, CellArray cells);
