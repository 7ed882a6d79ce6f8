#include "util/hash.h"

#include "util/file.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <string.h>

static void *fetch_algorithm(void *)
{
    /* A host's FIPS setting would otherwise fail the fetch. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
    return EVP_MD_fetch(nullptr, "SHA256", nullptr);
}

/* Aborts on failure: an ignored error could give different files the same digest. */
static void require_success(bool is_ok)
{
    if (!is_ok)
        g_error("OpenSSL cannot compute SHA-256");
}

Hasher *hasher_new()
{
    static GOnce algorithm = G_ONCE_INIT;
    Hasher *hasher = EVP_MD_CTX_new();
    require_success(
        hasher && EVP_DigestInit_ex(hasher, g_once(&algorithm, fetch_algorithm, nullptr), nullptr));
    return hasher;
}

void hasher_update(Hasher *hasher, const void *data, size_t size)
{
    require_success(EVP_DigestUpdate(hasher, data, size));
}

Sha256 hasher_finish(Hasher *hasher)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char binary_digest[SHA256_HEX_LENGTH / 2];
    require_success(EVP_DigestFinal_ex(hasher, binary_digest, nullptr));
    EVP_MD_CTX_free(hasher);

    Sha256 digest = {};
    for (size_t i = 0; i < sizeof binary_digest; i++) {
        digest.hex[2 * i] = digits[binary_digest[i] >> 4];
        digest.hex[2 * i + 1] = digits[binary_digest[i] & 0xf];
    }
    return digest;
}

Sha256 sha256_hash_bytes(const void *data, size_t size)
{
    Hasher *hasher = hasher_new();
    hasher_update(hasher, data, size);
    return hasher_finish(hasher);
}

bool sha256_hash_file(const char *path, Sha256 *digest, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, error);
    if (!bytes)
        return false;
    *digest = sha256_hash_bytes(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes));
    return true;
}

bool sha256_equal(const Sha256 *a, const Sha256 *b)
{
    return strcmp(a->hex, b->hex) == 0;
}

bool sha256_verify_file(const char *path, const char *hex)
{
    Sha256 digest;
    return sha256_hash_file(path, &digest, nullptr) && g_str_equal(digest.hex, hex);
}
