/* BEAM modules: a part for each chunk. */
#include "format/format.h"
#include "util/error.h"

constexpr size_t HEADER_SIZE = 12;
constexpr size_t TERM_PREFIX_SIZE = 6; /* version, compressed-term tag and size */
constexpr size_t LITERALS_PREFIX_SIZE = 4;

static void add_chunk(Layout *layout, Bytes id, Bytes data)
{
    Part *part =
        layout_add_named(layout, id, bytes_match_at(id, 0, "Code") ? PART_CODE : PART_DATA, data);
    if (bytes_match_at(data, 0, "\x83P"))
        part->prefix_size = TERM_PREFIX_SIZE;
    else if (bytes_match_at(id, 0, "LitT") && bytes_read_le(data, 0, LITERALS_PREFIX_SIZE) != 0)
        part->prefix_size = LITERALS_PREFIX_SIZE;
    part->codec = part->prefix_size ? CODEC_ZLIB : CODEC_NONE;
}

static bool split_beam(Layout *layout, GError **error)
{
    const uint64_t size = 8 + bytes_read_uint(layout->bytes, 4, 4, true);
    Cursor cursor = {bytes_slice(layout->bytes, 0, size), 0, true, size > layout->bytes.size};
    layout->is_big_endian = true;
    layout_add_part(layout, "(module header)", PART_OFFSETS,
                    cursor_read_bytes(&cursor, HEADER_SIZE));
    while (cursor_has_more(&cursor)) {
        const size_t start = cursor.offset;
        const Bytes id = cursor_read_bytes(&cursor, 4);
        add_chunk(layout, id, cursor_read_bytes(&cursor, cursor_read_uint(&cursor, 4)));
        layout_add_header(layout, start);
        cursor_read_bytes(&cursor, MIN(-cursor.offset % 4, cursor.bytes.size - cursor.offset));
        if (!layout_check_limits(layout, error))
            return false;
    }
    return !cursor.has_failed ||
           fail(error, "it is truncated or corrupt after byte %zu", cursor.offset);
}

static bool detect_beam(Bytes bytes, const char *)
{
    return bytes_match_at(bytes, 0, "FOR1") && bytes_match_at(bytes, 8, "BEAM");
}

const Format format_beam = {"BEAM", detect_beam, split_beam, .is_object_file = false};
