/* Outputs a command's record and reports, to the terminal and as files. */
#pragma once

#include "report-gen/document/document.h"
#include "store/run_directory.h"

typedef struct {
    bool as_json;                /* prints the record instead of its short report */
    bool omits_report;           /* the command prints a short report of its own */
    const char *directory;       /* for the record and its reports; or nullptr */
    bool writes_statement;       /* adds the in-toto Statement to `directory` */
    RunDirectory *run_directory; /* is finished with the record and its reports; or nullptr */
} RecordOutput;

/* Encodes, validates, writes and prints a record; no other function outputs one. A record that does
 * not pass its schema is still written, or printed as JSON if there is no directory. It then gets
 * no report and no Statement, and the error names the key. */
bool record_output_emit(const Record *record, const RecordOutput *output, GError **error);

/* Creates `output_directory` and locks it until the process exits, so call it once, before any
 * work. Fails if it is not writable, contains a record, or is locked by another rcec. Removes the
 * artifacts that a killed command left there. Does nothing for nullptr. */
bool record_output_prepare_directory(const char *output_directory, RecordKind kind, GError **error);

/* Writes the document into `output_directory` in every format. */
bool record_output_write_all_formats(const char *output_directory, const Document *document,
                                     GError **error);

/* Prints the path of the HTML report in `directory` on standard error. */
void record_output_print_location(const char *directory);
