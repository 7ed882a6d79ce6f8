/* tar: ustar, GNU and pax. */
#include "format/container/archive.h"
#include "format/format.h"

#include <archive.h>
#include <string.h>

constexpr size_t TAR_BLOCK_SIZE = 512;
constexpr size_t CHECKSUM_OFFSET = 148;
constexpr size_t CHECKSUM_SIZE = 8;
constexpr size_t TYPE_OFFSET = 156;
constexpr size_t MAX_PAX_RECORDS = 4096;

static const HeaderField size_field = {nullptr, 124, 12, FIELD_OCTAL, PART_OFFSETS};
static const HeaderField checksum_field = {nullptr, CHECKSUM_OFFSET, CHECKSUM_SIZE, FIELD_OCTAL,
                                           PART_CHECKSUM};

static const HeaderField fields[] = {
    {nullptr, 0, 100, FIELD_TEXT, PART_VALUE},
    {"(mode)", 100, 8, FIELD_OCTAL, PART_MODE},
    {"(uid)", 108, 8, FIELD_OCTAL, PART_OWNER},
    {"(gid)", 116, 8, FIELD_OCTAL, PART_OWNER},
    {nullptr, 124, 12, FIELD_OCTAL, PART_OFFSETS},
    {"(mtime)", 136, 12, FIELD_OCTAL, PART_TIME},
    {nullptr, CHECKSUM_OFFSET, CHECKSUM_SIZE, FIELD_OCTAL, PART_CHECKSUM},
    {"(member type)", TYPE_OFFSET, 1, FIELD_TEXT, PART_VALUE},
    {"(link target)", 157, 100, FIELD_TEXT, PART_VALUE},
    {"(tar dialect)", 257, 8, FIELD_TEXT, PART_VALUE},
    {"(user)", 265, 32, FIELD_TEXT, PART_OWNER},
    {"(group)", 297, 32, FIELD_TEXT, PART_OWNER},
    {"(device major)", 329, 8, FIELD_OCTAL, PART_VALUE},
    {"(device minor)", 337, 8, FIELD_OCTAL, PART_VALUE},
    {},
};

static PartKind classify_pax_record(const char *key)
{
    if (g_str_has_suffix(key, "time"))
        return PART_TIME;
    if (g_strv_contains((const char *const[]){"uid", "gid", "uname", "gname", nullptr}, key))
        return PART_OWNER;
    return g_str_equal(key, "size") ? PART_OFFSETS : PART_VALUE;
}

/* Each pax record is "LENGTH KEY=VALUE\n". A "size" record overrides the header's size field, and
 * is stored in `*body_size`. */
static void add_pax_records(Layout *member_layout, Bytes records, uint64_t *body_size)
{
    while (member_layout->parts->len < MAX_PAX_RECORDS) {
        const HeaderField length_field = {nullptr, 0, 20, FIELD_DECIMAL, PART_OFFSETS};
        const Bytes record = bytes_slice(records, 0, field_read_number(&length_field, records));
        const size_t key_offset = bytes_slice_until(record, 0, ' ').size + 1;
        const Bytes key_bytes = bytes_slice_until(record, key_offset, '=');
        const size_t value_offset = key_offset + key_bytes.size + 1;
        if (value_offset >= record.size)
            break;
        const Bytes value = bytes_slice(record, value_offset, record.size - value_offset - 1);
        g_autofree char *key = g_strndup((const char *)key_bytes.data, key_bytes.size);
        g_autofree char *name = g_strdup_printf("(pax %s)", key);
        layout_add_part(member_layout, name, classify_pax_record(key), value);
        if (g_str_equal(key, "size"))
            *body_size = field_read_number(&length_field, value);
        records = bytes_slice_from(records, record.size);
    }
    if (records.size > 0)
        layout_add_part(member_layout, "(pax records)", PART_DATA, records);
}

static void split_member(const Layout *, const Part *member, Layout *member_layout)
{
    Bytes header = bytes_slice(member->bytes, 0, member->format_data);
    uint64_t body_size = UINT64_MAX;
    while (header.size > TAR_BLOCK_SIZE && header.data[TYPE_OFFSET] &&
           strchr("xgXLK", header.data[TYPE_OFFSET])) {
        const uint8_t type = header.data[TYPE_OFFSET];
        const Bytes extension =
            bytes_slice(header, TAR_BLOCK_SIZE, field_read_number(&size_field, header));
        if (type == 'K')
            layout_add_part(member_layout, "(long link target)", PART_VALUE,
                            bytes_slice_until(extension, 0, '\0'));
        else if (type != 'L')
            add_pax_records(member_layout, extension, &body_size);
        /* Some writers put their process ID in this name. */
        layout_add_copy(member_layout, "(extension name)", PART_VALUE,
                        bytes_slice_until(bytes_slice(header, 0, fields[0].size), 0, '\0'));
        header = bytes_slice_from(header, TAR_BLOCK_SIZE + (extension.size + TAR_BLOCK_SIZE - 1) /
                                                               TAR_BLOCK_SIZE * TAR_BLOCK_SIZE);
    }
    header_add_fields(member_layout, header, fields, "(other header fields)");
    if (header.size > TAR_BLOCK_SIZE)
        layout_add_part(member_layout, "(sparse map)", PART_DATA,
                        bytes_slice_from(header, TAR_BLOCK_SIZE));
    member_add_body(member_layout, member,
                    body_size == UINT64_MAX ? field_read_number(&size_field, header) : body_size);
}

static bool split_tar(Layout *layout, GError **error)
{
    return archive_add_members(layout, &(ArchiveFormat){.enable = archive_read_support_format_tar},
                               error);
}

static bool detect_tar(Bytes bytes, const char *)
{
    if (bytes.size < TAR_BLOCK_SIZE)
        return false;
    uint64_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        sum += i >= CHECKSUM_OFFSET && i < CHECKSUM_OFFSET + CHECKSUM_SIZE ? ' ' : bytes.data[i];
    return sum == field_read_number(&checksum_field, bytes);
}

const Format format_tar = {"tar", detect_tar, split_tar, .split_member = split_member};
