/* Exports artifacts to the output directory, for --keep. */
#pragma once

#include "build/runner.h"
#include "model/check.h"

/* Creates the export directory in `output_directory`, with a README that warns against shipping its
 * contents. Returns its path, which the caller frees. */
char *artifact_export_create_directory(const char *output_directory, GError **error);

/* Removes the export directory that a command left when it was killed before writing its record.
 * The README, which is written first, identifies the directory as rcec's. */
bool artifact_export_remove_stale(const char *output_directory, GError **error);

/* Exports the artifacts of the reference and of each build that `record` cites. */
bool artifact_export_copy_cited(const CheckRecord *record, const BuildRunner *runner,
                                const char *output_directory, GError **error);
