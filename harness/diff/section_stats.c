#include "diff/section_stats.h"

#include "format/format.h"
#include "util/hash.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_ROWS = 128;

SectionStats section_stats_create(size_t section_count, uint64_t size)
{
    return (SectionStats){.sections = g_array_new(FALSE, FALSE, sizeof(IntegerMapEntry)),
                          .merge_threshold =
                              section_count > MAX_ROWS ? (int64_t)(2 * size / MAX_ROWS + 1) : 0};
}

void section_stats_clear(SectionStats *stats)
{
    for (size_t i = 0; i < stats->sections->len; i++)
        g_free((char *)g_array_index(stats->sections, IntegerMapEntry, i).key);
    g_array_unref(stats->sections);
    model_clear_SectionRowArray(&stats->rows);
}

/* Adds `row`, whose name is not escaped, or merges it into the last row. */
static void add_row(SectionStats *stats, SectionRow row)
{
    SectionRow *last = stats->rows.count && stats->merge_threshold
                           ? stats->rows.items[stats->rows.count - 1]
                           : nullptr;
    if (last && ((last->size < stats->merge_threshold && row.size < stats->merge_threshold) ||
                 (last->state == SECTION_SAME && row.state == SECTION_SAME))) {
        last->state = MAX(last->state, row.state);
        last->size += row.size;
        last->differing_bytes += row.differing_bytes;
        last->count = MAX(last->count, 1) + 1;
        return;
    }
    g_autofree char *name = text_escape_string(row.name);
    ARRAY_APPEND(&stats->rows, MODEL_NEW(SectionRow, .name = name, .state = row.state,
                                         .size = row.size, .differing_bytes = row.differing_bytes));
}

void section_stats_add(SectionStats *stats, const char *name, uint64_t size,
                       uint64_t differing_bytes, bool is_root)
{
    const SectionState state = is_root           ? SECTION_ROOT
                               : differing_bytes ? SECTION_CONSEQUENCE
                                                 : SECTION_SAME;
    if (size > 0)
        add_row(stats, (SectionRow){.name = name,
                                    .state = state,
                                    .size = (int64_t)size,
                                    .differing_bytes = (int64_t)MIN(size, differing_bytes)});
    if (differing_bytes == 0)
        return;
    const IntegerMapEntry section = {text_escape_string(name), (int64_t)differing_bytes};
    g_array_append_val(stats->sections, section);
}

void section_stats_write_record(SectionStats *stats, DiffRecord *record)
{
    /* A map is filled in key order, since an insertion before its end takes linear time. */
    g_array_sort(stats->sections, text_compare_elements);
    for (size_t i = 0; i < stats->sections->len; i++) {
        const IntegerMapEntry *section = &g_array_index(stats->sections, IntegerMapEntry, i);
        *MAP_ENSURE(&record->sections, section->key) += section->value;
        record->differing_bytes += section->value;
    }
    MODEL_SET(record, layout, stats->rows);
}

static GArray *get_regions(const Layout *layout, Bytes bytes)
{
    if (layout)
        return layout_list_regions(layout);
    const Region whole_file = {"(whole file)", 0, bytes.size, nullptr};
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Region)), whole_file);
}

void section_stats_describe_files(DiffRecord *record, const Layout *layout, Bytes a, Bytes b,
                                  GHashTable *parts_with_roots)
{
    g_autoptr(GArray) regions = get_regions(layout, a);
    g_auto(SectionStats) stats = section_stats_create(regions->len, a.size);
    /* A root in a header field, or in unparsable bytes, belongs to no region. */
    bool has_root_region = false;
    for (size_t i = 0; i < regions->len; i++) {
        const Part *part = g_array_index(regions, Region, i).part;
        has_root_region |= part && g_hash_table_contains(parts_with_roots, part->name);
    }
    for (size_t i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        const uint64_t differing_bytes =
            bytes_count_differing(bytes_slice(a, region->offset, region->size),
                                  bytes_slice(b, region->offset, region->size));
        const bool is_root = has_root_region && region->part
                                 ? g_hash_table_contains(parts_with_roots, region->part->name)
                                 : differing_bytes > 0 && g_hash_table_size(parts_with_roots) > 0;
        section_stats_add(&stats, region->name, region->size, differing_bytes, is_root);
    }
    section_stats_add(&stats, "(beyond end)", 0, bytes_slice_from(b, a.size).size, false);
    section_stats_write_record(&stats, record);
}

static int compare_names(const void *a, const void *b, void *)
{
    return strcmp(a, b);
}

StringMap section_stats_hash_regions(Bytes bytes)
{
    DecompressionLimit limit = decompression_limit_create(bytes.size, 0);
    const Format *format = format_detect(bytes, "");
    g_autoptr(Layout) layout = format ? layout_open(format, bytes, &limit, nullptr) : nullptr;
    g_autoptr(GArray) regions = get_regions(layout, bytes);

    g_autoptr(GTree) hashers = g_tree_new_full(compare_names, nullptr, g_free, nullptr);
    for (size_t i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        g_autofree char *key = text_escape_string(region->name);
        Hasher *hasher = g_tree_lookup(hashers, key);
        if (!hasher) {
            hasher = hasher_new();
            g_tree_insert(hashers, g_steal_pointer(&key), hasher);
        }
        hasher_update(hasher, bytes.data + region->offset, region->size);
    }
    StringMap digests = {};
    for (GTreeNode *node = g_tree_node_first(hashers); node; node = g_tree_node_next(node)) {
        const Sha256 digest = hasher_finish(g_tree_node_value(node));
        MAP_PUT(&digests, g_tree_node_key(node), digest.hex);
    }
    return digests;
}
