#include "report-gen/view/report_internal.h"

typedef struct {
    const char *experiment;
    RunWriter *write_report;
    EvidenceWriter *write_evidence;
} RunView;

/* The last row is for every other experiment. */
static const RunView run_views[] = {
    {"e1", e1_view_write_report, e1_cell_write_evidence},
    {"e1-extended", e1_view_write_report, e1_cell_write_evidence},
    {"sensitivity", sensitivity_view_write_report, e1_cell_write_evidence},
    {"e2", e2_view_write_report, e2_view_write_evidence},
    {"conformance", conformance_view_write_report, conformance_view_write_evidence},
    {"e3", e3_view_write_report, e3_cell_write_evidence},
    {nullptr, generic_view_write_report, generic_view_write_evidence},
};

static const RunView *find_run_view(const RunRecord *record)
{
    const RunView *view = run_views;
    while (view->experiment && !g_str_equal(view->experiment, record->experiment))
        view++;
    return view;
}

Document *report_build(Record record, DetailLevel detail)
{
    Document *document = document_new();
    switch (record.kind) {
    case RECORD_RUN:
        find_run_view(record.run)->write_report(document, record.run, detail);
        break;
    case RECORD_CHECK:
        check_view_write_report(document, record.check, detail);
        break;
    case RECORD_BOOTSTRAP:
        bootstrap_view_write_report(document, record.bootstrap, detail);
        break;
    case RECORD_COMPARE:
        compare_view_write_report(document, record.compare, detail);
        break;
    case RECORD_DIFF:
        diff_view_write_report(document, record.diff);
        break;
    case RECORD_DOCTOR:
        doctor_view_write_report(document, record.doctor);
        break;
    case RECORD_BENCH:
        bench_view_write_report(document, record.bench);
        break;
    case RECORD_NONE:
        break;
    }
    return document;
}

Document *report_build_runs(RunRecordArray runs)
{
    FOR_EACH (run, runs)
        if (!g_str_equal(run->experiment, runs.items[0]->experiment))
            return report_build_scorecard(runs);
    return runs.count > 1 ? report_build_series(runs)
                          : report_build((Record){RECORD_RUN, .run = runs.items[0]}, DETAIL_FULL);
}

void report_write_evidence(Document *document, const RunRecord *record, CellArray cells)
{
    find_run_view(record)->write_evidence(document, record, cells);
}

typedef struct {
    EvidenceWriter *write;
    const RunRecord *record;
    size_t cell_count;
    Cell *cells[]; /* borrowed from `record` */
} EvidencePanel;

static void write_evidence_panel(Document *document, const void *context)
{
    const EvidencePanel *panel = context;
    panel->write(document, panel->record, (CellArray){(Cell **)panel->cells, panel->cell_count});
}

void report_link_evidence(Table *table, EvidenceWriter *write, const RunRecord *record,
                          CellArray cells)
{
    if (cells.count == 0)
        return;
    EvidencePanel *panel = g_malloc(sizeof *panel + cells.count * sizeof(Cell *));
    *panel = (EvidencePanel){.write = write, .record = record, .cell_count = cells.count};
    for (size_t i = 0; i < cells.count; i++)
        panel->cells[i] = cells.items[i];
    table_link_panel(table, (Panel){write_evidence_panel, panel, g_free});
}

void report_link_panel(Table *table, const RunRecord *record, CellArray cells)
{
    report_link_evidence(table, report_write_evidence, record, cells);
}
