/* The reference build of rcec check. It is retried until it has what a normal build has: the
 * ignored files that it requires, and writable directories outside its copy. */
#pragma once

#include "build/runner.h"
#include "check/project.h"

/* Returns a new runner whose only run is the reference, which may have failed; or nullptr on error.
 * Modifies `project`, which is the data of `build_target`. If the build fails but succeeds with
 * some inputs free, sets those in `free_inputs`. */
BuildRunner *reference_build(Task *task, const HostCapabilities *host,
                             const BuildTarget *build_target, Project *project,
                             const InputAssignment *assignment, const Redactor *redactor,
                             bool free_inputs[INPUT_COUNT], GError **error);
