/* Python bytecode, whose header contains the mtime or the hash of its source. */
#include "format/container/archive.h"
#include "format/format.h"

constexpr size_t HEADER_SIZE = 16;
constexpr int MIN_MAGIC = 3392; /* of the versions that have this header */
constexpr int MAX_MAGIC = 3999;
constexpr uint32_t FLAG_HASH_BASED = 1;

static bool split_pyc(Layout *layout, GError **)
{
    static const HeaderField timestamp_fields[] = {
        {"(source mtime)", 8, 4, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(source size)", 12, 4, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {}};
    static const HeaderField hash_fields[] = {
        {"(source hash)", 8, 8, FIELD_LITTLE_ENDIAN, PART_VALUE}, {}};
    const Bytes header = bytes_slice(layout->bytes, 0, HEADER_SIZE);
    header_add_fields(layout, header,
                      header.data[4] & FLAG_HASH_BASED ? hash_fields : timestamp_fields,
                      "(pyc version)");
    layout_add_part(layout, "(pyc header)", PART_OFFSETS, header);
    layout_add_part(layout, "(bytecode)", PART_DATA, bytes_slice_from(layout->bytes, HEADER_SIZE));
    return true;
}

static bool detect_pyc(Bytes bytes, const char *)
{
    const uint64_t magic = bytes_read_le(bytes, 0, 2);
    return bytes.size > HEADER_SIZE && magic >= MIN_MAGIC && magic <= MAX_MAGIC &&
           bytes_match_at(bytes, 2, "\r\n") && bytes_read_le(bytes, 4, 4) <= 3;
}

const Format format_pyc = {"Python bytecode", detect_pyc, split_pyc, .is_object_file = false};
