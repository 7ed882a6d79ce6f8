/* Matches a must-reject case's pattern against the compiler's messages, excluding echoed source
 * text. */
#pragma once

#include "config/corpus.h"
#include "exec/log.h"

typedef enum {
    DIAGNOSTIC_ABSENT,
    DIAGNOSTIC_ONLY_ECHOED, /* each match is within echoed source lines or a source file name */
    DIAGNOSTIC_PRESENT,
} DiagnosticMatch;

/* Sets *match. `sources` are the files that the compiler was given. */
bool diagnostic_match(const GRegex *pattern, const BuildLog *log, const Program *sources,
                      DiagnosticMatch *match, GError **error);
