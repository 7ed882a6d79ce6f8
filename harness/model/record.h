/* A record of any kind. */
#pragma once

#include "model/check.h"
#include "model/compare.h"
#include "model/host.h"
#include "model/run.h"
#include "util/version.h"

typedef struct {
    RecordKind kind;
    union {
        void *object;
        RunRecord *run;
        CheckRecord *check;
        BootstrapRecord *bootstrap;
        CompareRecord *compare;
        DiffRecord *diff;
        DoctorRecord *doctor;
        BenchRecord *bench;
    };
} Record;

/* The initializers with which each new record begins. */
#define RECORD_HEADER(record_kind)                                                                 \
    .format = RECORD_FORMAT, .kind = (record_kind), .rcec = RCEC_VERSION

/* The reports that are written next to a record. */
#define REPORT_MARKDOWN_FILE "report.md"
#define REPORT_HTML_FILE "report.html"

/* The path of the record of that kind in `directory`: KIND.json. The caller frees it. */
char *record_get_path(RecordKind kind, const char *directory);

/* The type of that kind's object. */
const ModelType *record_get_type(RecordKind kind);

/* Decodes `json` if it has a known format and passes its schema. An error names `path`. */
bool record_decode(const json_t *json, const char *path, Record *record, GError **error);

void record_clear(Record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)
