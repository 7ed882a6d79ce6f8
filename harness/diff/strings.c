#include "diff/strings.h"

#include "diff/options.h"

/* Returns the size of the printable UTF-8 character at the start of `bytes`, or 0. */
static size_t get_printable_char_size(Bytes bytes)
{
    if (bytes.data[0] < 0x80)
        return g_ascii_isprint(bytes.data[0]) || bytes.data[0] == '\t';
    const gunichar character =
        g_utf8_get_char_validated((const char *)bytes.data, (gssize)MIN(bytes.size, 4));
    return g_unichar_validate(character) && g_unichar_isprint(character)
               ? (size_t)g_unichar_to_utf8(character, nullptr)
               : 0;
}

static bool may_be_printable(uint8_t byte)
{
    return (byte >= ' ' && byte != 0x7f && byte < 0xf5) || byte == '\t';
}

Bytes strings_find_run(Bytes bytes, size_t offset, Bytes cached_run)
{
    if (bytes_is_subrange(bytes_slice(bytes, offset, 0), cached_run))
        return cached_run;
    size_t start = offset;
    size_t end = offset;
    for (; start > 0 && may_be_printable(bytes.data[start - 1]); start--)
        if (start % BYTES_WINDOW_SIZE == 0)
            bytes_mark_read(bytes_slice(bytes, start, BYTES_WINDOW_SIZE));
    for (; end < bytes.size && may_be_printable(bytes.data[end]); end++)
        if (end % BYTES_WINDOW_SIZE == 0 && end > offset)
            bytes_mark_read(bytes_slice(bytes, end - BYTES_WINDOW_SIZE, BYTES_WINDOW_SIZE));
    return bytes_slice(bytes, start, end - start);
}

/* Returns the range, extended over the adjacent text on both sides. */
static Bytes extend_over_text(Bytes bytes, size_t offset, size_t size)
{
    size_t start = offset;
    size_t end = offset + size;
    while (start > 0 && offset - start <= DIFF_MAX_VALUE_SIZE &&
           may_be_printable(bytes.data[start - 1]))
        start--;
    while (end < bytes.size && end - offset - size <= DIFF_MAX_VALUE_SIZE &&
           may_be_printable(bytes.data[end]))
        end++;
    return bytes_slice(bytes, start, end - start);
}

/* A path may be between a length prefix and a tag, either of which may be printable by chance. */
static Bytes extract_length_prefixed_path(Bytes bytes, Bytes run)
{
    constexpr size_t MAX_TAG_SIZE = 4;
    const Bytes path = bytes_slice_from(run, bytes_match_at(run, 1, "/"));
    const size_t length = path.data > bytes.data ? path.data[-1] : 0;
    const bool has_length_prefix = bytes_match_at(path, 0, "/") && length >= STRINGS_MIN_SIZE &&
                                   length <= path.size + 1 && path.size <= length + MAX_TAG_SIZE;
    return has_length_prefix ? bytes_slice(path, 0, length) : run;
}

StringStats strings_find_in_range(Bytes bytes, size_t offset, size_t size, GArray *strings)
{
    const Bytes window = extend_over_text(bytes, offset, size);
    const Bytes range = bytes_slice(bytes, offset, size);
    StringStats stats = {};
    g_array_set_size(strings, 0);
    for (size_t start = 0; start < window.size;) {
        size_t end = start;
        for (size_t char_size; end < window.size && (char_size = get_printable_char_size(
                                                         bytes_slice_from(window, end)));)
            end += char_size;
        const Bytes run =
            extract_length_prefixed_path(bytes, bytes_slice(window, start, MAX(end - start, 1)));
        start = (size_t)(run.data - window.data) + run.size;
        if (run.data > range.data + range.size || run.data + run.size < range.data)
            continue;
        if (run.size >= STRINGS_MIN_SIZE) {
            g_array_append_val(strings, ((TextItem){.text = run}));
            stats.text_size += run.size;
            stats.max_string_size = MAX(stats.max_string_size, run.size);
        } else if (run.data[0] != 0 && run.data + run.size > range.data &&
                   run.data < range.data + range.size) {
            stats.binary_size += run.size;
        }
    }
    bytes_mark_read(window);
    return stats;
}
