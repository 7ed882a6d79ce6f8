/* Confines a build's writes on hosts where no mount namespace can be created. */
#pragma once

#include <glib.h>

/* Whether the kernel has a Landlock that lets files move between directories (Linux 5.19). */
bool landlock_is_available();

/* Denies this process and its descendants all writes outside `directory` and the strings of
 * `paths`. Devices and POSIX shared memory stay usable. */
bool landlock_confine_writes(const char *directory, const GPtrArray *paths, GError **error);
