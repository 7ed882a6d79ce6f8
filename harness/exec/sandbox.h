/* The namespaces of a build, created by bubblewrap.
 *
 * The build sees the host's files, but a private /tmp, /var/tmp and /dev/shm. Its directories are
 * in that /tmp, so concurrent builds all see the same path. */
#pragma once

#include "exec/plan.h"

#define SANDBOX_PROGRAM "bwrap"

/* The parent of a sandboxed build's directories. */
#define SANDBOX_BASE "/tmp/rcec.build"

/* Creates the directories that the sandbox will mount. */
bool sandbox_create_directories(const BuildPlan *plan, GError **error);

/* Returns a new command line that runs `argv` in the plan's sandbox, or a copy of `argv` if the
 * plan has none. */
GStrv sandbox_wrap_command(const BuildPlan *plan, const char *const *argv);

/* Sets up the part of the sandbox that bubblewrap does not. The supervisor calls it before it
 * starts any thread. */
bool sandbox_enter(const BuildPlan *plan, GError **error);
