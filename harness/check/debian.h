/* Support for Debian source packages in rcec check. */
#pragma once

#include "exec/sources.h"

/* The date of the first entry of debian/changelog in `root`, in seconds; or 0. */
int64_t debian_get_changelog_time(const char *root);

/* Whether the command runs Debian's packaging tools. dpkg-buildflags remaps the build directory
 * only if its path is plain ASCII, so Debian requires such a path. */
bool debian_is_package_build(char *const *command);

/* Adds the upstream tarballs in the parent directory of `root` to `sources`, at "../NAME". */
void debian_add_upstream_tarballs(GPtrArray *sources, const char *root);
