/* zip, including jar and wheel. libarchive does not expose the extra fields and the central
 * directory, so they are parsed here. A member's `format_data` is the offset of its directory
 * entry. */
#include "format/container/archive.h"
#include "format/format.h"
#include "util/error.h"
#include "util/order.h"

#include <inttypes.h>

constexpr size_t LOCAL_HEADER_SIZE = 30;
constexpr size_t DIRECTORY_ENTRY_SIZE = 46;
constexpr size_t END_RECORD_SIZE = 22;
constexpr size_t ZIP64_LOCATOR_SIZE = 20;
constexpr size_t MAX_COMMENT_SIZE = 65535;
constexpr uint32_t HAS_DESCRIPTOR = 1 << 3;
constexpr uint32_t IS_ENCRYPTED = 1;
constexpr uint16_t EXTRA_ZIP64 = 1;

/* A member, as the central directory describes it. */
typedef struct {
    Bytes bytes;
    Bytes name;
    Bytes extra;
    Bytes comment;
    uint64_t compressed_size;
    uint64_t offset;
    bool is_zip64;
} DirectoryEntry;

static Bytes read_extra_field(Cursor *extras, uint64_t *id)
{
    *id = cursor_read_uint(extras, 2);
    return cursor_read_bytes(extras, cursor_read_uint(extras, 2));
}

static Bytes find_extra_field(Bytes extra, uint64_t target_id)
{
    for (Cursor extras = {.bytes = extra}; cursor_has_more(&extras);) {
        uint64_t id;
        const Bytes field = read_extra_field(&extras, &id);
        if (id == target_id)
            return field;
    }
    return bytes_wrap_string("");
}

static bool parse_directory_entry(Bytes bytes, DirectoryEntry *entry)
{
    Cursor cursor = {.bytes = bytes};
    cursor_read_bytes(&cursor, DIRECTORY_ENTRY_SIZE);
    entry->name = cursor_read_bytes(&cursor, bytes_read_le(bytes, 28, 2));
    entry->extra = cursor_read_bytes(&cursor, bytes_read_le(bytes, 30, 2));
    entry->comment = cursor_read_bytes(&cursor, bytes_read_le(bytes, 32, 2));
    entry->bytes = bytes_slice(bytes, 0, cursor.offset);

    Cursor zip64 = {.bytes = find_extra_field(entry->extra, EXTRA_ZIP64)};
    uint64_t values[] = {bytes_read_le(bytes, 24, 4), bytes_read_le(bytes, 20, 4),
                         bytes_read_le(bytes, 42, 4)};
    entry->is_zip64 = values[0] == UINT32_MAX || values[1] == UINT32_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i] == UINT32_MAX)
            values[i] = cursor_read_uint(&zip64, 8);
    entry->compressed_size = values[1];
    entry->offset = values[2];
    return !cursor.has_failed && !zip64.has_failed && bytes_match_at(bytes, 0, "PK\1\2");
}

static Bytes get_local_extra(Bytes local)
{
    return bytes_slice(local, LOCAL_HEADER_SIZE + bytes_read_le(local, 26, 2),
                       bytes_read_le(local, 28, 2));
}

static size_t get_local_header_size(Bytes local)
{
    return LOCAL_HEADER_SIZE + (size_t)bytes_read_le(local, 26, 2) +
           (size_t)bytes_read_le(local, 28, 2);
}

/* Returns the local header, data and data descriptor of a member; empty if they are corrupt. */
static Bytes get_member_bytes(Bytes local, const DirectoryEntry *entry)
{
    Cursor cursor = {.bytes = local, .has_failed = !bytes_match_at(local, 0, "PK\3\4")};
    bytes_mark_read(cursor_read_bytes(&cursor, get_local_header_size(local)));
    cursor_read_bytes(&cursor, entry->compressed_size);
    if (bytes_read_le(local, 6, 2) & HAS_DESCRIPTOR) {
        const bool is_zip64 =
            entry->is_zip64 || find_extra_field(get_local_extra(local), EXTRA_ZIP64).size;
        cursor_read_bytes(&cursor, bytes_match_at(local, cursor.offset, "PK\7\10") ? 4 : 0);
        cursor_read_bytes(&cursor, is_zip64 ? 20 : 12);
    }
    return bytes_slice(local, 0, cursor.has_failed ? 0 : cursor.offset);
}

static void add_extra_field(Layout *member_layout, uint64_t id, Bytes field)
{
    static const HeaderField unix_time_fields[] = {
        {nullptr, 0, 1, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {"(mtime)", 1, 4, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(atime)", 5, 4, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(ctime)", 9, 4, FIELD_LITTLE_ENDIAN, PART_TIME},
        {}};
    static const HeaderField ntfs_time_fields[] = {
        {"(NTFS mtime)", 8, 8, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(NTFS atime)", 16, 8, FIELD_LITTLE_ENDIAN, PART_TIME},
        {"(NTFS ctime)", 24, 8, FIELD_LITTLE_ENDIAN, PART_TIME},
        {}};
    static const HeaderField owner_fields[] = {{"(uid)", 2, 4, FIELD_LITTLE_ENDIAN, PART_OWNER},
                                               {"(gid)", 7, 4, FIELD_LITTLE_ENDIAN, PART_OWNER},
                                               {}};
    const HeaderField *fields = id == 0x5455 && field.size <= 13   ? unix_time_fields
                                : id == 0x000a && field.size == 32 ? ntfs_time_fields
                                : id == 0x7875 && field.size == 11 ? owner_fields
                                                                   : nullptr;
    char name[32];
    g_snprintf(name, sizeof name, "(extra field 0x%04" PRIx64 ")", id);
    if (fields)
        header_add_fields(member_layout, field, fields, name);
    else if (id != EXTRA_ZIP64)
        layout_add_part(member_layout, name, PART_DATA, field);
}

/* Adds the fields of `extra`, except those that are a prefix of a field in `already_added`. */
static void add_extra_fields(Layout *member_layout, Bytes extra, Bytes already_added)
{
    for (Cursor extras = {.bytes = extra}; cursor_has_more(&extras);) {
        const Bytes remaining = bytes_slice_from(extra, extras.offset);
        uint64_t id;
        const Bytes field = read_extra_field(&extras, &id);
        const Bytes counterpart = find_extra_field(bytes_slice(already_added, 0, 256), id);
        if (extras.has_failed || id == 0) {
            layout_add_part(member_layout, "(extra padding)",
                            bytes_is_filled(remaining, 0) ? PART_PADDING : PART_DATA, remaining);
            return;
        }
        if (already_added.size == 0 || bytes_count_common_prefix(field, counterpart) < field.size)
            add_extra_field(member_layout, id, field);
    }
}

static void add_entry_fields(Layout *member_layout, Bytes entry)
{
    static const HeaderField fields[] = {
        {"(zip version)", 4, 1, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {"(zip system)", 5, 1, FIELD_LITTLE_ENDIAN, PART_VALUE},
        {"(zip version needed)", 6, 2, FIELD_LITTLE_ENDIAN, PART_CODEC_OPTION},
        {"(zip flags)", 8, 2, FIELD_LITTLE_ENDIAN, PART_CODEC_OPTION},
        {nullptr, 10, 20, FIELD_LITTLE_ENDIAN, PART_OFFSETS},
        {nullptr, 30, 4, FIELD_LITTLE_ENDIAN, PART_OFFSETS},
        {"(zip text flag)", 36, 2, FIELD_LITTLE_ENDIAN, PART_CODEC_OPTION},
        {"(DOS attributes)", 38, 2, FIELD_LITTLE_ENDIAN, PART_MODE},
        {"(mode)", 40, 2, FIELD_LITTLE_ENDIAN, PART_MODE},
        {nullptr, 42, 4, FIELD_LITTLE_ENDIAN, PART_OFFSETS},
        {},
    };
    const unsigned time = (unsigned)bytes_read_le(entry, 12, 2);
    const unsigned date = (unsigned)bytes_read_le(entry, 14, 2);
    layout_add_text(member_layout, "(zip time)", PART_TIME, "%u-%02u-%02u %02u:%02u:%02u",
                    1980 + (date >> 9), date >> 5 & 15, date & 31, time >> 11, time >> 5 & 63,
                    (time & 31) * 2);
    header_add_fields(member_layout, bytes_slice(entry, 0, DIRECTORY_ENTRY_SIZE), fields,
                      "(other header fields)");
}

static Codec get_codec(Bytes entry)
{
    if (bytes_read_le(entry, 8, 2) & IS_ENCRYPTED)
        return CODEC_NONE;
    switch (bytes_read_le(entry, 10, 2)) {
    case 8:
        return CODEC_DEFLATE;
    case 12:
        return CODEC_BZIP2;
    case 93:
        return CODEC_ZSTD;
    case 95:
        return CODEC_XZ;
    default:
        return CODEC_NONE;
    }
}

static Bytes get_member_entry(const Layout *layout, const Part *member)
{
    DirectoryEntry entry;
    parse_directory_entry(bytes_slice_from(layout->bytes, member->format_data), &entry);
    return entry.bytes;
}

static void split_member(const Layout *layout, const Part *member, Layout *member_layout)
{
    DirectoryEntry entry;
    parse_directory_entry(bytes_slice_from(layout->bytes, member->format_data), &entry);
    const Bytes local = member->bytes;
    const size_t body_offset = get_local_header_size(local);
    add_entry_fields(member_layout, entry.bytes);
    add_extra_fields(member_layout, get_local_extra(local), bytes_wrap_string(""));
    add_extra_fields(member_layout, entry.extra, get_local_extra(local));
    if (entry.comment.size > 0)
        layout_add_part(member_layout, "(member comment)", PART_VALUE, entry.comment);
    const Bytes local_name = bytes_slice(local, LOCAL_HEADER_SIZE, bytes_read_le(local, 26, 2));
    if (!bytes_equal(local_name, entry.name))
        layout_add_part(member_layout, "(local name)", PART_VALUE, local_name);
    layout_add_part(member_layout, "(member header)", PART_OFFSETS,
                    bytes_slice(local, 0, body_offset));
    layout_add_part(member_layout, "", PART_FILE,
                    bytes_slice(local, body_offset, entry.compressed_size))
        ->codec = get_codec(entry.bytes);
    layout_add_part(member_layout, "(data descriptor)", PART_CHECKSUM,
                    bytes_slice_from(local, body_offset + entry.compressed_size));
}

/* Returns the offset of the end-of-central-directory record, or `bytes.size` if there is none. */
static size_t find_end_record(Bytes bytes)
{
    for (size_t distance = END_RECORD_SIZE;
         distance <= MIN(bytes.size, END_RECORD_SIZE + MAX_COMMENT_SIZE); distance++) {
        const size_t offset = bytes.size - distance;
        if (bytes.data[offset] == 'P' && bytes_match_at(bytes, offset, "PK\5\6") &&
            END_RECORD_SIZE + bytes_read_le(bytes, offset + 20, 2) <= distance)
            return offset;
    }
    return bytes.size;
}

/* Sets `*base` to the origin of the archive's offsets, which is after any prepended launcher. */
static bool find_directory(Bytes bytes, size_t end_offset, Bytes *directory, uint64_t *base)
{
    uint64_t size = bytes_read_le(bytes, end_offset + 12, 4);
    uint64_t offset = bytes_read_le(bytes, end_offset + 16, 4);
    if (end_offset >= ZIP64_LOCATOR_SIZE &&
        bytes_match_at(bytes, end_offset - ZIP64_LOCATOR_SIZE, "PK\6\7")) {
        end_offset =
            (size_t)MIN(end_offset, bytes_read_le(bytes, end_offset - ZIP64_LOCATOR_SIZE + 8, 8));
        size = bytes_read_le(bytes, end_offset + 40, 8);
        offset = bytes_read_le(bytes, end_offset + 48, 8);
    }
    *directory = bytes_slice(bytes, end_offset - size, size);
    *base = end_offset - size - offset;
    return end_offset < bytes.size && size <= end_offset && offset <= end_offset - size;
}

static int compare_by_data_offset(const void *a, const void *b)
{
    const uint8_t *data_a = ((const Part *)a)->bytes.data;
    const uint8_t *data_b = ((const Part *)b)->bytes.data;
    return THREE_WAY_COMPARE(data_a, data_b);
}

/* Parts are in central directory order, so the data order is listed only if it differs. */
static void add_data_order(Layout *layout)
{
    bool is_directory_order = true;
    for (size_t i = 1; i < layout->parts->len; i++)
        is_directory_order &=
            compare_by_data_offset(layout_get_part(layout, i - 1), layout_get_part(layout, i)) < 0;
    g_autoptr(GString) names = g_string_new(is_directory_order ? "that of the directory" : nullptr);
    g_autoptr(GArray) members = is_directory_order ? nullptr : g_array_copy(layout->parts);
    if (members)
        g_array_sort(members, compare_by_data_offset);
    for (size_t i = 0; members && i < members->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", g_array_index(members, Part, i).name);
    layout_add_copy(layout, "(order of data)", PART_ORDER, bytes_wrap(names->str, names->len));
}

static bool split_zip(Layout *layout, GError **error)
{
    const Bytes bytes = layout->bytes;
    const size_t end_offset = find_end_record(bytes);
    Bytes directory;
    uint64_t base;
    if (end_offset == bytes.size || !find_directory(bytes, end_offset, &directory, &base))
        return fail(error, "it is truncated: its central directory is missing");
    const size_t directory_offset = (size_t)(directory.data - bytes.data);
    DirectoryEntry entry;
    for (size_t offset = 0; offset < directory.size; offset += entry.bytes.size) {
        if (!parse_directory_entry(bytes_slice_from(directory, offset), &entry))
            return fail(error, "its central directory is corrupt");
        const Bytes member_data = get_member_bytes(
            bytes_slice_from(bytes_slice_from(bytes_slice(bytes, 0, directory_offset), base),
                             entry.offset),
            &entry);
        if (member_data.size == 0)
            return fail(error, "the member at byte %" PRIu64 " is corrupt", entry.offset);
        layout_add_named(layout, entry.name, PART_MEMBER, member_data)->format_data =
            directory_offset + offset;
        if (!layout_check_limits(layout, error))
            return false;
    }
    add_data_order(layout);
    layout_add_part(
        layout, "(central directory)", PART_OFFSETS,
        bytes_slice(bytes, directory_offset, end_offset + END_RECORD_SIZE - directory_offset));
    layout_add_part(
        layout, "(zip comment)", PART_VALUE,
        bytes_slice(bytes, end_offset + END_RECORD_SIZE, bytes_read_le(bytes, end_offset + 20, 2)));
    return true;
}

static bool detect_zip(Bytes bytes, const char *)
{
    if (bytes_match_at(bytes, 0, "PK\3\4") || bytes_match_at(bytes, 0, "PK\5\6"))
        return true;
    /* The archive may follow a launcher script, or the header of a Java module. */
    return (bytes_match_at(bytes, 0, "#!") || bytes_match_at(bytes, 0, "JM")) &&
           bytes.size > END_RECORD_SIZE &&
           bytes_match_at(bytes, bytes.size - END_RECORD_SIZE, "PK\5\6");
}

const Format format_zip = {"zip", detect_zip, split_zip, split_member,
                           .get_member_entry = get_member_entry};
