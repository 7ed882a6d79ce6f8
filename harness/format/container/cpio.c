/* cpio: the newc, odc and old binary formats. */
#include "format/container/archive.h"
#include "format/format.h"

#include <archive.h>
#include <string.h>
#include <sys/stat.h>

constexpr int BINARY_MAGIC = 070707;

static const HeaderField newc_fields[] = {
    {nullptr, 54, 8, FIELD_HEX, PART_OFFSETS},
    {"(mode)", 14, 8, FIELD_HEX, PART_MODE},
    {nullptr, 94, 8, FIELD_HEX, PART_OFFSETS},
    {"(inode)", 6, 8, FIELD_HEX, PART_VALUE},
    {"(uid)", 22, 8, FIELD_HEX, PART_OWNER},
    {"(gid)", 30, 8, FIELD_HEX, PART_OWNER},
    {"(link count)", 38, 8, FIELD_HEX, PART_VALUE},
    {"(mtime)", 46, 8, FIELD_HEX, PART_TIME},
    {"(device major)", 62, 8, FIELD_HEX, PART_VALUE},
    {"(device minor)", 70, 8, FIELD_HEX, PART_VALUE},
    {nullptr, 102, 8, FIELD_HEX, PART_CHECKSUM},
    {},
};

static const HeaderField odc_fields[] = {
    {nullptr, 65, 11, FIELD_OCTAL, PART_OFFSETS}, {"(mode)", 18, 6, FIELD_OCTAL, PART_MODE},
    {nullptr, 59, 6, FIELD_OCTAL, PART_OFFSETS},  {"(device)", 6, 6, FIELD_OCTAL, PART_VALUE},
    {"(inode)", 12, 6, FIELD_OCTAL, PART_VALUE},  {"(uid)", 24, 6, FIELD_OCTAL, PART_OWNER},
    {"(gid)", 30, 6, FIELD_OCTAL, PART_OWNER},    {"(link count)", 36, 6, FIELD_OCTAL, PART_VALUE},
    {"(mtime)", 48, 11, FIELD_OCTAL, PART_TIME},  {},
};

static const HeaderField binary_fields[] = {
    {nullptr, 22, 4, FIELD_PDP_ENDIAN, PART_OFFSETS},
    {"(mode)", 6, 2, FIELD_LITTLE_ENDIAN, PART_MODE},
    {nullptr, 20, 2, FIELD_LITTLE_ENDIAN, PART_OFFSETS},
    {"(device)", 2, 2, FIELD_LITTLE_ENDIAN, PART_VALUE},
    {"(inode)", 4, 2, FIELD_LITTLE_ENDIAN, PART_VALUE},
    {"(uid)", 8, 2, FIELD_LITTLE_ENDIAN, PART_OWNER},
    {"(gid)", 10, 2, FIELD_LITTLE_ENDIAN, PART_OWNER},
    {"(link count)", 12, 2, FIELD_LITTLE_ENDIAN, PART_VALUE},
    {"(mtime)", 16, 4, FIELD_PDP_ENDIAN, PART_TIME},
    {},
};

/* Returns nullptr for an unknown magic number. Fields 0, 1 and 2 of each table are the body size,
 * the mode and the name size. */
static const HeaderField *get_header_fields(Bytes header)
{
    if (bytes_match_at(header, 0, "070701") || bytes_match_at(header, 0, "070702"))
        return newc_fields;
    if (bytes_match_at(header, 0, "070707"))
        return odc_fields;
    return bytes_read_le(header, 0, 2) == BINARY_MAGIC ? binary_fields : nullptr;
}

static void split_member(const Layout *, const Part *member, Layout *member_layout)
{
    const Bytes header = bytes_slice(member->bytes, 0, member->format_data);
    const HeaderField *fields = get_header_fields(header);
    if (!fields) {
        layout_add_part(member_layout, "", PART_DATA, member->bytes);
        return;
    }
    const uint64_t size = field_read_number(&fields[0], header);
    const bool is_link = S_ISLNK(field_read_number(&fields[1], header));
    const Bytes target =
        bytes_slice_from(header, header.size - (is_link ? MIN(size, header.size) : 0));
    header_add_fields(member_layout, bytes_slice(header, 0, header.size - target.size), fields,
                      "(other header fields)");
    if (is_link)
        layout_add_part(member_layout, "(link target)", PART_VALUE, target);
    member_add_body(member_layout, member, is_link ? 0 : size);
}

static uint64_t get_declared_size(Bytes remaining)
{
    const HeaderField *fields = get_header_fields(remaining);
    /* On a non-digit in the header, libarchive would scan forward for the next header. */
    const size_t digit_count = fields == newc_fields ? 110 : fields == odc_fields ? 76 : 0;
    for (size_t i = 0; i < digit_count; i++) {
        const int value = g_ascii_xdigit_value((char)bytes_read_le(remaining, i, 1));
        if (value < 0 || (fields == odc_fields && value > 7))
            return UINT64_MAX;
    }
    return fields
               ? field_read_number(&fields[0], remaining) + field_read_number(&fields[2], remaining)
               : UINT64_MAX;
}

static bool split_cpio(Layout *layout, GError **error)
{
    static const char trailer_name[] = "TRAILER!!!";
    if (!archive_add_members(layout,
                             &(ArchiveFormat){archive_read_support_format_cpio,
                                              .get_declared_size = get_declared_size},
                             error))
        return false;
    const Bytes last_member = layout->parts->len
                                  ? layout_get_part(layout, layout->parts->len - 1)->bytes
                                  : bytes_slice(layout->bytes, 0, 0);
    const Bytes remaining = bytes_slice_from(
        layout->bytes, (size_t)(last_member.data - layout->bytes.data) + last_member.size);
    const uint8_t *name = memmem(remaining.data, remaining.size, trailer_name, sizeof trailer_name);
    layout_add_part(
        layout, "(cpio trailer)", PART_DATA,
        bytes_slice(remaining, 0,
                    name ? (size_t)(name - remaining.data) + sizeof trailer_name : remaining.size));
    return true;
}

static bool detect_cpio(Bytes bytes, const char *)
{
    return get_header_fields(bytes) != nullptr;
}

const Format format_cpio = {"cpio", detect_cpio, split_cpio, .split_member = split_member};
