/* gzip, xz, zstd and bzip2 files: a body, and the compressor options that the header records. */
#include "format/container/archive.h"
#include "format/format.h"

constexpr size_t GZIP_HEADER_SIZE = 10;
constexpr uint8_t GZIP_HAS_CRC = 1 << 1;
constexpr uint8_t GZIP_HAS_EXTRA = 1 << 2;
constexpr uint8_t GZIP_HAS_NAME = 1 << 3;
constexpr uint8_t GZIP_HAS_COMMENT = 1 << 4;

/* Decompresses eagerly, since only that finds the end of the stream. The body part starts at
 * `header_size`, but the decoder reads from offset 0. */
static bool add_body(Layout *layout, size_t header_size, GError **error)
{
    const Codec codec = layout->format->wrapper_codec;
    DecompressedData *decompressed =
        decompress(codec, layout->bytes, layout->decompression_limit, error);
    if (!decompressed)
        return false;
    Part *body = layout_add_part(
        layout, "", PART_FILE,
        bytes_slice_from(bytes_slice(layout->bytes, 0, decompressed->consumed_size), header_size));
    body->codec = codec;
    body->decompressed = decompressed;
    return true;
}

static bool split_gzip(Layout *layout, GError **error)
{
    static const HeaderField fields[] = {
        {nullptr, 0, 4, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {"(gzip mtime)", 4, 4, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(gzip level flag)", 8, 1, FIELD_LITTLE_ENDIAN, PART_CODEC_OPTION},
        {"(gzip system)", 9, 1, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {},
    };
    Cursor cursor = {.bytes = layout->bytes};
    header_add_fields(layout, cursor_read_bytes(&cursor, GZIP_HEADER_SIZE), fields, "");
    const uint64_t flags = bytes_read_le(layout->bytes, 3, 1);
    if (flags & GZIP_HAS_EXTRA)
        layout_add_copy(layout, "(gzip extra field)", PART_DATA,
                        cursor_read_bytes(&cursor, cursor_read_uint(&cursor, 2)));
    if (flags & GZIP_HAS_NAME)
        layout_add_copy(layout, "(gzip name)", PART_VALUE, cursor_read_string(&cursor));
    if (flags & GZIP_HAS_COMMENT)
        layout_add_copy(layout, "(gzip comment)", PART_VALUE, cursor_read_string(&cursor));
    cursor_read_bytes(&cursor, flags & GZIP_HAS_CRC ? 2 : 0);
    layout_add_part(layout, "(gzip header)", PART_OFFSETS,
                    bytes_slice(layout->bytes, 0, cursor.offset));
    return add_body(layout, cursor.offset, error);
}

static bool split_xz(Layout *layout, GError **error)
{
    const uint64_t check_type = bytes_read_le(layout->bytes, 7, 1);
    layout_add_text(layout, "(xz check)", PART_CODEC_OPTION, "%s",
                    check_type == 0    ? "none"
                    : check_type == 1  ? "CRC32"
                    : check_type == 4  ? "CRC64"
                    : check_type == 10 ? "SHA-256"
                                       : "reserved");
    return add_body(layout, 0, error);
}

static bool split_zstd(Layout *layout, GError **error)
{
    layout_add_text(layout, "(zstd check)", PART_CODEC_OPTION, "%s",
                    bytes_read_le(layout->bytes, 4, 1) & 4 ? "XXH64" : "none");
    return add_body(layout, 0, error);
}

static bool split_bzip2(Layout *layout, GError **error)
{
    layout_add_copy(layout, "(bzip2 level)", PART_CODEC_OPTION, bytes_slice(layout->bytes, 3, 1));
    return add_body(layout, 0, error);
}

const Format format_gzip = {"gzip", .split = split_gzip, .wrapper_codec = CODEC_GZIP};
const Format format_xz = {"xz", .split = split_xz, .wrapper_codec = CODEC_XZ};
const Format format_zstd = {"zstd", .split = split_zstd, .wrapper_codec = CODEC_ZSTD};
const Format format_bzip2 = {"bzip2", .split = split_bzip2, .wrapper_codec = CODEC_BZIP2};
