/* A run as one .tar.zst, whose first member, SHA256SUMS, covers all the others. Nothing is ever
 * extracted to disk. A `files` table maps each member name to its GBytes. */
#pragma once

#include <glib.h>

#define BUNDLE_SUFFIX ".tar.zst"
#define BUNDLE_CHECKSUMS "SHA256SUMS"
constexpr int64_t BUNDLE_MAX_SIZE = 4LL << 30;
constexpr int BUNDLE_MAX_MEMBERS = 100'000;

/* Returns an empty `files` table that owns its keys and values. */
GHashTable *bundle_files_new();

/* Whether `path` is a regular file with the suffix of a bundle or the zstd magic number. */
bool bundle_detect_file(const char *path);

/* Whether `name` is a relative path without empty, "." or ".." components, and needs no escaping in
 * SHA256SUMS. */
bool bundle_is_valid_name(const char *name);

/* Writes a reproducible bundle: its bytes depend only on the names and contents in `files`. */
bool bundle_write(const char *path, GHashTable *files, GError **error);

/* Verifies the whole bundle, and returns a new table of its files, without SHA256SUMS. */
GHashTable *bundle_read(const char *path, GError **error);
