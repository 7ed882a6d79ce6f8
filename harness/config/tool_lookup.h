/* Finds the installed tool that can build each configuration. */
#pragma once

#include "config/installation.h"
#include "exec/workspace.h"
#include "util/scheduler.h"

/* An Installation for each of `configurations`, in order. The array owns them. Each tool is looked
 * up on PATH, then in the user's toolchain directory. */
GPtrArray *installations_find(Task *task, const GPtrArray *configurations, Workspace *workspace,
                              GError **error);
