#include "store/bundle.h"

#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

typedef struct archive ArchiveWriter;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveWriter, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)

constexpr int64_t MEMBER_MTIME = 1735689600;
constexpr int COMPRESSION_LEVEL = 9;
constexpr int WINDOW_LOG = 25; /* large enough to match an output against a similar one */

static la_ssize_t append_block(ArchiveWriter *, void *tar, const void *data, size_t size)
{
    g_string_append_len(tar, data, (gssize)size);
    return (la_ssize_t)size;
}

static bool add_member(ArchiveWriter *writer, const char *name, GBytes *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    g_autoptr(ArchiveEntry) entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_mtime(entry, MEMBER_MTIME, 0);
    archive_entry_set_size(entry, (la_int64_t)size);
    return archive_write_header(writer, entry) == ARCHIVE_OK &&
           (size == 0 || archive_write_data(writer, data, size) == (la_ssize_t)size);
}

static GBytes *format_checksums_file(GHashTable *files, const char *const *names, GError **error)
{
    g_autoptr(GString) checksums = g_string_new(nullptr);
    size_t total_size = 0;
    for (; *names; names++) {
        if (!bundle_is_valid_name(*names)) {
            fail(error, "'%s' is not a valid member name; rename or remove that file", *names);
            return nullptr;
        }
        size_t size;
        const void *data = g_bytes_get_data(g_hash_table_lookup(files, *names), &size);
        g_string_append_printf(checksums, "%s  %s\n", sha256_hash_bytes(data, size).hex, *names);
        total_size += size;
    }
    if (total_size + checksums->len > BUNDLE_MAX_SIZE ||
        g_hash_table_size(files) >= BUNDLE_MAX_MEMBERS) {
        fail(error, "a bundle is limited to %d GiB and %d files; omit --outputs",
             (int)(BUNDLE_MAX_SIZE >> 30), BUNDLE_MAX_MEMBERS);
        return nullptr;
    }
    return g_string_free_to_bytes(g_steal_pointer(&checksums));
}

static bool write_tar(GString *tar, GHashTable *files, GError **error)
{
    g_autofree const char **names = text_get_sorted_keys(files);
    g_autoptr(GBytes) checksums = format_checksums_file(files, names, error);
    if (!checksums)
        return false;
    g_autoptr(ArchiveWriter) writer = archive_write_new();
    bool is_ok = archive_write_set_format_gnutar(writer) == ARCHIVE_OK &&
                 archive_write_open(writer, tar, nullptr, append_block, nullptr) == ARCHIVE_OK &&
                 add_member(writer, BUNDLE_CHECKSUMS, checksums);
    for (guint i = 0; is_ok && names[i]; i++)
        is_ok = add_member(writer, names[i], g_hash_table_lookup(files, names[i]));
    return (is_ok && archive_write_close(writer) == ARCHIVE_OK) ||
           fail(error, "%s", archive_error_string(writer));
}

/* libarchive's zstd filter writes no checksum, so corruption between members would go
 * undetected. */
bool bundle_write(const char *path, GHashTable *files, GError **error)
{
    g_autoptr(GString) tar = g_string_new(nullptr);
    if (!write_tar(tar, files, error)) {
        g_prefix_error(error, "cannot write %s: ", path);
        return false;
    }
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_LOG);
    const size_t capacity = ZSTD_compressBound(tar->len);
    g_autofree void *compressed = g_malloc(capacity);
    const size_t size = ZSTD_compress2(context, compressed, capacity, tar->str, tar->len);
    if (ZSTD_isError(size))
        return fail(error, "cannot write %s: %s", path, ZSTD_getErrorName(size));
    return file_write(path, compressed, size, error);
}
