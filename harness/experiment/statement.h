/* The in-toto Statement (v1) that a passing check or bootstrap makes about its artifacts. */
#pragma once

#include "model/record.h"
#include "util/redactor.h"

#define STATEMENT_FILE "statement.json"

/* Converts an array of OutputFile to a record's `artifacts`. The caller clears the array. */
FileDigestArray statement_list_artifacts(const GPtrArray *files, const Redactor *redactor);

/* The Statement whose subjects are the artifacts of a check's or a bootstrap's record,
 * and whose predicate is the rest of the record. A symbolic link has no contents, so it is not a
 * subject. Returns nullptr if there is no subject; the caller owns the result. */
json_t *statement_create(const Record *record);
