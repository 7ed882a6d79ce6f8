/* ar: static libraries and Debian packages. */
#include "format/container/archive.h"
#include "format/format.h"

#include <archive.h>

#define MAGIC "!<arch>\n"

constexpr size_t HEADER_SIZE = 60;

static const HeaderField fields[] = {
    {nullptr, 48, 10, FIELD_DECIMAL, PART_OFFSETS},
    {nullptr, 0, 16, FIELD_TEXT, PART_OFFSETS},
    {"(mtime)", 16, 12, FIELD_DECIMAL, PART_TIME},
    {"(uid)", 28, 6, FIELD_DECIMAL, PART_OWNER},
    {"(gid)", 34, 6, FIELD_DECIMAL, PART_OWNER},
    {"(mode)", 40, 8, FIELD_OCTAL, PART_MODE},
    {},
};

/* Returns the synthetic name of the symbol index or the long name table, else nullptr. */
static const char *get_index_name(const char *name)
{
    if (g_str_equal(name, "//"))
        return "(long names)";
    const bool is_index = g_str_equal(name, "/") || g_str_equal(name, "/SYM64/") ||
                          g_str_has_prefix(name, "__.SYMDEF");
    return is_index ? "(symbol index)" : nullptr;
}

static void split_member(const Layout *, const Part *member, Layout *member_layout)
{
    header_add_fields(member_layout, bytes_slice(member->bytes, 0, HEADER_SIZE), fields,
                      "(other header fields)");
    /* The size field includes a BSD long name, which follows the header. */
    const uint64_t size = field_read_number(&fields[0], member->bytes) + HEADER_SIZE;
    member_add_body(member_layout, member, size - MIN(size, member->format_data));
    if (!part_has_stored_name(member))
        layout_find_part(member_layout, "")->kind = PART_OFFSETS;
}

static uint64_t get_declared_size(Bytes remaining)
{
    return field_read_number(&fields[0], remaining);
}

static bool split_ar(Layout *layout, GError **error)
{
    static const ArchiveFormat format = {archive_read_support_format_ar, sizeof MAGIC - 1,
                                         get_declared_size, get_index_name};
    layout_add_part(layout, "(ar magic)", PART_DATA,
                    bytes_slice(layout->bytes, 0, format.first_member_offset));
    return archive_add_members(layout, &format, error);
}

static bool detect_ar(Bytes bytes, const char *)
{
    return bytes_match_at(bytes, 0, MAGIC);
}

const Format format_ar = {"ar", detect_ar, split_ar, .split_member = split_member};
