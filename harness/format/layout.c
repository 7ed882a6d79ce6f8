#include "format/layout.h"

#include "util/error.h"
#include "util/order.h"

#include <string.h>

constexpr size_t HASH_TABLE_THRESHOLD = 24; /* with fewer parts, a linear search is faster */
constexpr size_t MAX_NAME_LENGTH = 4096;
constexpr int MAX_STRING_POOL_SIZE = 512 << 20;
constexpr uint8_t INT3_PADDING = 0xcc; /* linkers pad x86 code with it */

static Layout *create_layout(const Format *format, Bytes bytes, DecompressionLimit *limit)
{
    Layout *layout = g_new0(Layout, 1);
    layout->format = format;
    layout->bytes = bytes;
    layout->decompression_limit = limit;
    layout->parts = g_array_sized_new(FALSE, FALSE, sizeof(Part), 16);
    layout->string_pool = g_string_chunk_new(format ? 16384 : 1024);
    return layout;
}

void layout_free(Layout *layout)
{
    if (!layout)
        return;
    if (layout->state)
        layout->free_state(layout->state);
    for (size_t i = 0; i < layout->parts->len; i++)
        decompressed_data_free(layout_get_part(layout, i)->decompressed);
    g_array_unref(layout->parts);
    g_clear_pointer(&layout->index_by_name, g_hash_table_unref);
    g_clear_pointer(&layout->duplicate_counts, g_hash_table_unref);
    g_string_chunk_free(layout->string_pool);
    g_free(layout);
}

Part *layout_find_part(const Layout *layout, const char *name)
{
    if (layout->index_by_name) {
        const size_t one_based_index =
            GPOINTER_TO_SIZE(g_hash_table_lookup(layout->index_by_name, name));
        return one_based_index ? layout_get_part(layout, one_based_index - 1) : nullptr;
    }
    for (size_t i = 0; i < layout->parts->len; i++)
        if (strcmp(layout_get_part(layout, i)->name, name) == 0)
            return layout_get_part(layout, i);
    return nullptr;
}

static const char *copy_to_pool(Layout *layout, Bytes text)
{
    layout->string_pool_size += text.size;
    return g_string_chunk_insert_len(layout->string_pool, (const char *)text.data,
                                     (gssize)text.size);
}

static const char *make_unique_name(Layout *layout, const char *name)
{
    const Part *first = layout_find_part(layout, name);
    if (!first)
        return copy_to_pool(layout, bytes_wrap_string(name));
    if (!layout->duplicate_counts)
        layout->duplicate_counts = g_hash_table_new(nullptr, nullptr);
    size_t duplicate_count =
        GPOINTER_TO_SIZE(g_hash_table_lookup(layout->duplicate_counts, first->name));
    g_autofree char *numbered_name = nullptr;
    do {
        g_free(numbered_name);
        numbered_name = g_strdup_printf("%s (%zu)", name, ++duplicate_count + 1);
    } while (layout_find_part(layout, numbered_name));
    g_hash_table_insert(layout->duplicate_counts, (char *)first->name,
                        GSIZE_TO_POINTER(duplicate_count));
    return copy_to_pool(layout, bytes_wrap_string(numbered_name));
}

Part *layout_add_part(Layout *layout, const char *name, PartKind kind, Bytes bytes)
{
    const Part part = {.name = make_unique_name(layout, name), .bytes = bytes, .kind = kind};
    g_array_append_val(layout->parts, part);
    const size_t count = layout->parts->len;
    if (count == HASH_TABLE_THRESHOLD)
        layout->index_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    if (layout->index_by_name)
        for (size_t i = g_hash_table_size(layout->index_by_name); i < count; i++)
            g_hash_table_insert(layout->index_by_name, (char *)layout_get_part(layout, i)->name,
                                GSIZE_TO_POINTER(i + 1));
    return layout_get_part(layout, count - 1);
}

Part *layout_add_named(Layout *layout, Bytes name, PartKind kind, Bytes bytes)
{
    /* A leading backslash distinguishes a stored name from a synthetic or empty one. */
    char text[1 + MAX_NAME_LENGTH + 1] = "\\";
    name = bytes_slice_until(bytes_slice(name, 0, MAX_NAME_LENGTH), 0, '\0');
    memcpy(text + 1, name.data, name.size);
    const bool looks_synthetic = name.size == 0 || name.data[0] == '(';
    return layout_add_part(layout, looks_synthetic ? text : text + 1, kind, bytes);
}

bool part_has_stored_name(const Part *part)
{
    return part->name[0] != '\0' && part->name[0] != '(';
}

bool part_is_compressed_body(const Part *part)
{
    return part->name[0] == '\0' && part->codec >= CODEC_GZIP;
}

Part *layout_add_copy(Layout *layout, const char *name, PartKind kind, Bytes bytes)
{
    return layout_add_part(layout, name, kind, bytes_wrap(copy_to_pool(layout, bytes), bytes.size));
}

Part *layout_add_text(Layout *layout, const char *name, PartKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return layout_add_copy(layout, name, kind, bytes_wrap_string(text));
}

void layout_add_header(Layout *layout, size_t offset)
{
    const Part *part = layout_get_part(layout, layout->parts->len - 1);
    g_autofree char *name = g_strdup_printf("(header of %s)", part->name);
    const Bytes preceding =
        bytes_slice(layout->bytes, 0, (size_t)(part->bytes.data - layout->bytes.data));
    layout_add_part(layout, name, PART_OFFSETS, bytes_slice_from(preceding, offset));
}

bool layout_check_limits(const Layout *layout, GError **error)
{
    if (layout->parts->len > LAYOUT_MAX_PARTS)
        return fail(error, "it has more than the limit of %d members", LAYOUT_MAX_PARTS);
    return layout->string_pool_size <= MAX_STRING_POOL_SIZE ||
           fail(error, "its names pass the limit of %d MiB", MAX_STRING_POOL_SIZE >> 20);
}

bool part_get_contents(const Layout *layout, Part *part, Bytes *contents, GError **error)
{
    if (part->codec != CODEC_NONE && !part->decompressed)
        part->decompressed =
            decompress(part->codec, bytes_slice_from(part->bytes, part->prefix_size),
                       layout->decompression_limit, error);
    *contents = part->decompressed ? part->decompressed->bytes : part->bytes;
    return part->codec == CODEC_NONE || part->decompressed;
}

/* Orders by offset, then by size, so that a field inside a larger part keeps its own name. */
static int compare_by_offset(const void *a, const void *b, void *parts)
{
    const Bytes *bytes_a = &((const Part *)parts)[*(const uint32_t *)a].bytes;
    const Bytes *bytes_b = &((const Part *)parts)[*(const uint32_t *)b].bytes;
    if (bytes_a->data != bytes_b->data)
        return bytes_a->data < bytes_b->data ? -1 : 1;
    return THREE_WAY_COMPARE(bytes_a->size, bytes_b->size);
}

/* Returns the indexes of the nonempty parts that point into the file, sorted by offset. */
static GArray *list_stored_parts(const Layout *layout)
{
    GArray *indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < layout->parts->len; i++) {
        const Bytes bytes = layout_get_part(layout, i)->bytes;
        if (bytes.size > 0 && bytes_is_subrange(bytes, layout->bytes))
            g_array_append_val(indexes, i);
    }
    g_array_sort_with_data(indexes, compare_by_offset, layout->parts->data);
    return indexes;
}

static void add_gap(Layout *layout, const char *name, size_t start, size_t end)
{
    const Bytes gap = bytes_slice(layout->bytes, start, end - start);
    const bool is_padding = bytes_is_filled(gap, 0) || bytes_is_filled(gap, INT3_PADDING);
    const PartKind content_kind = gap.size < layout->bytes.size ? PART_FILE : PART_DATA;
    layout_add_part(layout, name, is_padding ? PART_PADDING : content_kind, gap);
}

static bool add_gaps(Layout *layout, GError **error)
{
    g_autoptr(GArray) indexes = list_stored_parts(layout);
    size_t covered_end = 0;
    uint64_t total_part_size = 0;
    for (size_t i = 0; i < indexes->len; i++) {
        const Part part = *layout_get_part(layout, g_array_index(indexes, uint32_t, i));
        const size_t offset = (size_t)(part.bytes.data - layout->bytes.data);
        if (offset > covered_end) {
            g_autofree char *name = g_strdup_printf("(gap before %s)", part.name);
            add_gap(layout, covered_end ? name : "(leading data)", covered_end, offset);
        }
        covered_end = MAX(covered_end, offset + part.bytes.size);
        total_part_size += part.bytes.size;
    }
    /* A wrapper's parts share a MemberPath with those of its body, so the names must differ. */
    g_autofree char *trailer_name = g_strdup_printf("(after the %s data)", layout->format->name);
    if (covered_end < layout->bytes.size)
        add_gap(layout, layout->format->wrapper_codec ? trailer_name : "(trailing data)",
                covered_end, layout->bytes.size);
    return total_part_size / 2 <= layout->bytes.size || fail(error, "its parts overlap");
}

Layout *layout_open(const Format *format, Bytes bytes, DecompressionLimit *limit, GError **error)
{
    g_autoptr(Layout) layout = create_layout(format, bytes, limit);
    if (!format->split(layout, error) || !add_gaps(layout, error))
        return nullptr;
    return g_steal_pointer(&layout);
}

Layout *layout_open_member(const Layout *layout, const Part *member)
{
    Layout *member_layout = create_layout(nullptr, member->bytes, layout->decompression_limit);
    layout->format->split_member(layout, member, member_layout);
    return member_layout;
}

static const char *get_region_name(const Part *part)
{
    if (g_str_has_prefix(part->name, "(gap before "))
        return "(padding)";
    if (g_str_has_prefix(part->name, "(header of "))
        return "(section headers)";
    return part->name[0] ? part->name : codec_get_stream_name(part->codec);
}

GArray *layout_list_regions(const Layout *layout)
{
    g_autoptr(GArray) indexes = list_stored_parts(layout);
    GArray *regions = g_array_sized_new(FALSE, FALSE, sizeof(Region), indexes->len);
    size_t covered_end = 0;
    for (size_t i = 0; i < indexes->len; i++) {
        const Part *part = layout_get_part(layout, g_array_index(indexes, uint32_t, i));
        const size_t end = (size_t)(part->bytes.data - layout->bytes.data) + part->bytes.size;
        if (end > covered_end) {
            const Region region = {get_region_name(part), covered_end, end - covered_end, part};
            g_array_append_val(regions, region);
            covered_end = end;
        }
    }
    return regions;
}
