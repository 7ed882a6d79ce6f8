/* The manifests in which packages record the checksums and sizes of their other members. The whole
 * manifest is a derived part; its text without those values is a content part. */
#include "format/format.h"

#include <string.h>

constexpr size_t MAX_SIZE = 16 << 20;
constexpr size_t MD5_HEX_LENGTH = 32;

static Bytes truncate_at_delimiter(Bytes line, const char *delimiter)
{
    const uint8_t *found = memmem(line.data, line.size, delimiter, strlen(delimiter));
    return found ? bytes_slice(line, 0, (size_t)(found - line.data)) : line;
}

static Bytes strip_derived_values(Bytes line)
{
    size_t digit_count = 0;
    while (digit_count < line.size && g_ascii_isxdigit(line.data[digit_count]))
        digit_count++;
    if (digit_count == MD5_HEX_LENGTH && bytes_match_at(line, digit_count, "  "))
        return bytes_slice_from(line, digit_count + 2);
    if (bytes_match_at(line, 0, "Installed-Size: "))
        return truncate_at_delimiter(line, ": ");
    return truncate_at_delimiter(
        truncate_at_delimiter(truncate_at_delimiter(line, ",sha256="), "-Digest: "),
        "-Digest-Manifest");
}

static bool split_checksums(Layout *layout, GError **)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (size_t offset = 0; offset < layout->bytes.size;) {
        const Bytes line = bytes_slice_until(layout->bytes, offset, '\n');
        const Bytes stripped = strip_derived_values(line);
        g_string_append_c(
            g_string_append_len(text, (const char *)stripped.data, (gssize)stripped.size), '\n');
        offset += line.size + 1;
    }
    layout_add_part(layout, "(checksums)", PART_CHECKSUM_LIST, layout->bytes);
    layout_add_copy(layout, "", PART_TEXT, bytes_wrap(text->str, text->len));
    return true;
}

static bool detect_checksums(Bytes bytes, const char *name)
{
    const bool is_debian =
        g_str_equal(name, "./md5sums") ||
        (g_str_equal(name, "./control") && bytes_match_at(bytes, 0, "Package: "));
    const bool is_java = g_str_has_prefix(name, "META-INF/") &&
                         (g_str_has_suffix(name, ".MF") || g_str_has_suffix(name, ".SF"));
    return bytes.size <= MAX_SIZE &&
           (is_debian || is_java || g_str_has_suffix(name, ".dist-info/RECORD"));
}

const Format format_checksums = {"checksum list", detect_checksums, split_checksums,
                                 .is_object_file = false};
