/* SHA-256. Every function may be called from any thread. */
#pragma once

#include <glib.h>

constexpr size_t SHA256_HEX_LENGTH = 64;

/* A digest as lower-case hexadecimal text. */
typedef struct {
    char hex[SHA256_HEX_LENGTH + 1];
} Sha256;

/* The state of an incremental digest. */
typedef struct evp_md_ctx_st Hasher;

Hasher *hasher_new();
void hasher_update(Hasher *hasher, const void *data, size_t size);
/* Returns the digest of all data passed to hasher_update, and frees `hasher`. */
Sha256 hasher_finish(Hasher *hasher);

Sha256 sha256_hash_bytes(const void *data, size_t size);
bool sha256_hash_file(const char *path, Sha256 *digest, GError **error);
bool sha256_equal(const Sha256 *a, const Sha256 *b);

/* Whether the file at `path` is readable and has the digest `hex`. */
bool sha256_verify_file(const char *path, const char *hex);
