#include "store/bundle.h"

#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <zstd.h>

typedef struct archive ArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveReader, archive_read_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)

#define CORRUPT_PREFIX "the bundle is damaged: "
#define CORRUPT_HINT "; fetch it or make it again"

constexpr size_t BLOCK_SIZE = 128 * 1024;
constexpr int64_t MAX_MEMBER_OVERHEAD = 4096; /* bytes of tar header and padding */

/* The zstd layer, which is read to its end so that its checksum is verified. */
typedef struct {
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    char *block;
    int64_t decompressed_size;
    bool is_frame_complete;
    const char *error_message;
} ZstdStream;

GHashTable *bundle_files_new()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

bool bundle_detect_file(const char *path)
{
    const uint32_t magic = GUINT32_TO_LE(ZSTD_MAGICNUMBER);
    g_autoptr(GBytes) bytes = file_map(path, nullptr);
    return bytes && (g_str_has_suffix(path, BUNDLE_SUFFIX) ||
                     (g_bytes_get_size(bytes) >= sizeof magic &&
                      memcmp(g_bytes_get_data(bytes, nullptr), &magic, sizeof magic) == 0));
}

bool bundle_is_valid_name(const char *name)
{
    g_auto(GStrv) components = g_strsplit(name, "/", -1);
    for (char **component = components; *component; component++)
        if (!**component || g_str_equal(*component, ".") || g_str_equal(*component, ".."))
            return false;
    return *name && !strpbrk(name, "\\\r\n");
}

static la_ssize_t read_next_block(ArchiveReader *reader, void *data, const void **block)
{
    ZstdStream *stream = data;
    ZSTD_outBuffer output = {stream->block, BLOCK_SIZE, 0};
    while (output.pos == 0 && !stream->error_message &&
           !(stream->is_frame_complete && stream->input.pos == stream->input.size)) {
        const size_t result = ZSTD_decompressStream(stream->context, &output, &stream->input);
        stream->is_frame_complete = result == 0;
        if (ZSTD_isError(result))
            stream->error_message = ZSTD_getErrorName(result);
        else if (result > 0 && output.pos == 0 && stream->input.pos == stream->input.size)
            stream->error_message = "the zstd stream is truncated";
    }
    stream->decompressed_size += (int64_t)output.pos;
    if (stream->decompressed_size >
        BUNDLE_MAX_SIZE + (int64_t)BUNDLE_MAX_MEMBERS * MAX_MEMBER_OVERHEAD)
        stream->error_message = "the decompressed size exceeds the limit";
    if (stream->error_message)
        archive_set_error(reader, EINVAL, "%s", stream->error_message);
    *block = stream->block;
    return stream->error_message ? ARCHIVE_FATAL : (la_ssize_t)output.pos;
}

static bool fail_corrupt_bundle(ArchiveReader *reader, const ZstdStream *stream, GError **error)
{
    const char *error_message =
        stream->error_message ? stream->error_message : archive_error_string(reader);
    return fail(error, CORRUPT_PREFIX "%s" CORRUPT_HINT,
                error_message ? error_message : "a member is truncated");
}

static bool validate_member(struct archive_entry *entry, const char *name, GHashTable *files,
                            GError **error)
{
    if (!bundle_is_valid_name(name))
        return fail(error, "the member '%s' points outside the bundle, or has an invalid name",
                    name);
    if (archive_entry_symlink(entry) || archive_entry_hardlink(entry))
        return fail(error, "the member '%s' is a link, which may point outside the bundle", name);
    if (archive_entry_filetype(entry) != AE_IFREG && archive_entry_filetype(entry) != AE_IFDIR)
        return fail(error, "the member '%s' is not a regular file", name);
    return !g_hash_table_contains(files, name) ||
           fail(error, CORRUPT_PREFIX "the member %s occurs twice" CORRUPT_HINT, name);
}

/* Strips the "./" prefix that `tar -C RUN .` writes, and a directory's trailing slash. */
static char *get_member_name(struct archive_entry *entry)
{
    const char *stored_name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    char *name = g_strdup(g_str_has_prefix(stored_name, "./") ? stored_name + 2 : stored_name);
    if (strlen(name) > 1 && g_str_has_suffix(name, "/"))
        name[strlen(name) - 1] = '\0';
    return name;
}

static bool read_members(ArchiveReader *reader, ZstdStream *stream, GHashTable *files,
                         GError **error)
{
    int64_t remaining_size = BUNDLE_MAX_SIZE;
    struct archive_entry *entry;
    for (int status, member_count = 1;
         (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF; member_count++) {
        if (status != ARCHIVE_OK)
            return fail_corrupt_bundle(reader, stream, error);
        const int64_t size = archive_entry_size(entry);
        if (size < 0 || size > remaining_size || member_count > BUNDLE_MAX_MEMBERS)
            return fail(error, "it is larger than the limit of %d GiB in %d members",
                        (int)(BUNDLE_MAX_SIZE >> 30), BUNDLE_MAX_MEMBERS);
        remaining_size -= size;
        g_autofree char *name = get_member_name(entry);
        const bool is_directory = archive_entry_filetype(entry) == AE_IFDIR;
        if (!(is_directory && !*name) && !validate_member(entry, name, files, error))
            return false;
        if (is_directory)
            continue;
        g_autofree void *data = g_try_malloc((size_t)size + 1);
        if (!data)
            return fail(error, "there is not enough memory for the member '%s'", name);
        if (archive_read_data(reader, data, (size_t)size) != size)
            return fail_corrupt_bundle(reader, stream, error);
        g_hash_table_insert(files, g_steal_pointer(&name),
                            g_bytes_new_take(g_steal_pointer(&data), (size_t)size));
    }
    for (const void *block; read_next_block(reader, stream, &block) > 0;)
        ;
    return !stream->error_message || fail_corrupt_bundle(reader, stream, error);
}

static bool verify_checksum_line(const char *line, GHashTable *files, GHashTable *verified,
                                 GError **error)
{
    const size_t name_start = SHA256_HEX_LENGTH + 2;
    if (strlen(line) <= name_start)
        return fail(error, CORRUPT_PREFIX BUNDLE_CHECKSUMS
                    " has a line that is not a hash and a file name" CORRUPT_HINT);
    const char *name = line + name_start + (g_str_has_prefix(line + name_start, "./") ? 2 : 0);
    GBytes *bytes = g_hash_table_lookup(files, name);
    if (!bytes)
        return fail(error, CORRUPT_PREFIX "%s is missing" CORRUPT_HINT, name);
    if (!g_hash_table_add(verified, g_strdup(name)))
        return fail(error, CORRUPT_PREFIX BUNDLE_CHECKSUMS " lists %s twice" CORRUPT_HINT, name);
    const Sha256 digest =
        sha256_hash_bytes(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes));
    return g_str_has_prefix(line, digest.hex) ||
           fail(error, CORRUPT_PREFIX "%s does not match " BUNDLE_CHECKSUMS CORRUPT_HINT, name);
}

static bool verify_checksums(GHashTable *files, GError **error)
{
    GBytes *checksums = g_hash_table_lookup(files, BUNDLE_CHECKSUMS);
    if (!checksums)
        return fail(error, "it has no " BUNDLE_CHECKSUMS "; make a bundle with 'rcec bundle'");
    g_autofree char *text =
        g_strndup(g_bytes_get_data(checksums, nullptr), g_bytes_get_size(checksums));
    g_hash_table_remove(files, BUNDLE_CHECKSUMS);
    g_autoptr(GHashTable) verified =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    char *remaining = text;
    for (const char *line; (line = strsep(&remaining, "\n"));)
        if (*line && !verify_checksum_line(line, files, verified, error))
            return false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, files);
    for (void *name; g_hash_table_iter_next(&iterator, &name, nullptr);)
        if (!g_hash_table_contains(verified, name))
            return fail(error, CORRUPT_PREFIX BUNDLE_CHECKSUMS " does not list %s" CORRUPT_HINT,
                        (char *)name);
    return true;
}

GHashTable *bundle_read(const char *path, GError **error)
{
    g_autoptr(GBytes) compressed = file_map(path, error);
    if (!compressed)
        return nullptr;
    g_autoptr(ZSTD_DCtx) context = ZSTD_createDCtx();
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    ZstdStream stream = {context,
                         {g_bytes_get_data(compressed, nullptr), g_bytes_get_size(compressed), 0},
                         .block = block};
    g_autoptr(GHashTable) files = bundle_files_new();
    g_autoptr(ArchiveReader) reader = archive_read_new();
    archive_read_support_format_tar(reader);
    const bool is_open =
        archive_read_open(reader, &stream, nullptr, read_next_block, nullptr) == ARCHIVE_OK ||
        fail_corrupt_bundle(reader, &stream, error);
    if (is_open && read_members(reader, &stream, files, error) && verify_checksums(files, error))
        return g_steal_pointer(&files);
    g_prefix_error(error, "%s: ", path);
    return nullptr;
}
