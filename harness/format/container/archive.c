#include "format/container/archive.h"

#include "util/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <string.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

constexpr size_t MAX_HEADER_SIZE = 512;

bool archive_add_members(Layout *layout, const ArchiveFormat *format, GError **error)
{
    const Bytes bytes = layout->bytes;
    g_autoptr(Archive) archive = archive_read_new();
    format->enable(archive);
    size_t start = format->first_member_offset;
    int status = archive_read_open_memory(archive, bytes.data, bytes.size);
    struct archive_entry *entry;
    while (status == ARCHIVE_OK) {
        if (format->get_declared_size &&
            !bytes_has_range(bytes, start,
                             format->get_declared_size(bytes_slice_from(bytes, start))))
            break;
        /* ARCHIVE_WARN means that the locale cannot encode the name; its bytes are still read. */
        status = archive_read_next_header(archive, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            break;
        const size_t body_offset = (size_t)archive_filter_bytes(archive, 0);
        status = archive_read_data_skip(archive);
        const size_t end = (size_t)archive_filter_bytes(archive, 0);
        if (status != ARCHIVE_OK || body_offset <= start || end < body_offset)
            break;
        const char *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
        const char *synthetic_name =
            format->get_synthetic_name ? format->get_synthetic_name(name) : nullptr;
        const Bytes member_bytes = bytes_slice(bytes, start, end - start);
        bytes_mark_read(bytes_slice(bytes, start, body_offset - start));
        Part *member =
            synthetic_name
                ? layout_add_part(layout, synthetic_name, PART_MEMBER, member_bytes)
                : layout_add_named(layout, bytes_wrap_string(name), PART_MEMBER, member_bytes);
        member->format_data = body_offset - start;
        if (!layout_check_limits(layout, error))
            return false;
        start = end;
    }
    return status == ARCHIVE_EOF ||
           fail(error, "it is truncated or corrupt after byte %zu", MIN(start, bytes.size));
}

uint64_t field_read_number(const HeaderField *field, Bytes header)
{
    const Bytes digits = bytes_slice(header, field->offset, field->size);
    if (field->encoding == FIELD_LITTLE_ENDIAN)
        return bytes_read_le(digits, 0, digits.size);
    if (field->encoding == FIELD_PDP_ENDIAN)
        return bytes_read_le(digits, 0, 2) << 16 | bytes_read_le(digits, 2, 2);
    /* In tar, a set high bit in the first byte marks a base-256 number. */
    if (field->encoding == FIELD_OCTAL && digits.size >= 8 && digits.data[0] > INT8_MAX)
        return bytes_read_uint(digits, digits.size - 7, 7, true);
    char text[24] = {};
    memcpy(text, digits.data, MIN(digits.size, sizeof text - 1));
    static const guint bases[] = {[FIELD_OCTAL] = 8, [FIELD_DECIMAL] = 10, [FIELD_HEX] = 16};
    return g_ascii_strtoull(text, nullptr, bases[field->encoding]);
}

static void add_field(Layout *layout, Bytes header, const HeaderField *field)
{
    if (field->encoding == FIELD_TEXT) {
        layout_add_copy(
            layout, field->name, field->kind,
            bytes_slice_until(bytes_slice(header, field->offset, field->size), 0, '\0'));
        return;
    }
    char text[24];
    g_snprintf(text, sizeof text, field->kind == PART_MODE ? "%04" PRIo64 : "%" PRIu64,
               field_read_number(field, header));
    layout_add_copy(layout, field->name, field->kind, bytes_wrap_string(text));
}

void header_add_fields(Layout *layout, Bytes header, const HeaderField *fields,
                       const char *remainder_name)
{
    uint8_t remainder[MAX_HEADER_SIZE];
    header = bytes_slice(header, 0, sizeof remainder);
    memcpy(remainder, header.data, header.size);
    for (const HeaderField *field = fields; field->size; field++) {
        if (!bytes_has_range(header, field->offset, field->size))
            continue;
        if (field->name)
            add_field(layout, header, field);
        memset(remainder + field->offset, 0, field->size);
    }
    if (!bytes_is_filled(bytes_wrap(remainder, header.size), 0))
        layout_add_copy(layout, remainder_name, PART_DATA, bytes_wrap(remainder, header.size));
}

void member_add_body(Layout *member_layout, const Part *member, uint64_t size)
{
    const Bytes body = bytes_slice(member->bytes, member->format_data, size);
    const Bytes padding = bytes_slice_from(member->bytes, member->format_data + body.size);
    const bool is_padding = bytes_is_filled(padding, 0) || bytes_is_filled(padding, '\n');
    layout_add_part(member_layout, "(member header)", PART_OFFSETS,
                    bytes_slice(member->bytes, 0, member->format_data));
    layout_add_part(member_layout, "", PART_FILE, body);
    layout_add_part(member_layout, "(member padding)", is_padding ? PART_PADDING : PART_DATA,
                    padding);
}
