/* The mounts that the supervisor makes inside bubblewrap's namespace: writable layers over
 * read-only directories, and replaced files. bubblewrap cannot mount over a symbolic link, has no
 * overlays before 0.11, and rereads the mount table for each file. */
#pragma once

#include "exec/plan.h"

/* Applies the `layered` and `replaced_files` of `sandbox`. Then drops all
 * capabilities, unless the build runs as root. A directory on which overlayfs cannot be mounted
 * stays read-only. */
bool mounts_apply(const Sandbox *sandbox, GError **error);
