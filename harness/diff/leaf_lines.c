/* Compares text and string tables. Only the lines that overlap a hunk are buffered. */
#include "diff/leaf.h"

#include <string.h>

/* Up to this many lines are scanned for changed paths before any root is added. */
constexpr size_t MAX_PRESCAN_LINES = 64;

typedef struct {
    Bytes bytes;
    GArray *items;
    size_t start; /* of the open block */
    size_t end;   /* of its last hunk */
    size_t counted_offset;
    uint64_t line; /* the line that contains `counted_offset`, 1-based */
} LineReader;

typedef struct {
    const LeafPair *leaf;
    uint8_t separator;
    LineReader sides[2];
    size_t block;
    bool is_block_open;
} LineDiff;

static TextItems pop_block(TextItems *items, size_t block)
{
    size_t count = 0;
    while (count < items->count && items->items[count].block == block)
        count++;
    const TextItems block_items = {items->items, count};
    *items = (TextItems){count ? items->items + count : items->items, items->count - count};
    return block_items;
}

static void compare_each_block(const LineDiff *diff, TextItems a, TextItems b)
{
    if (MAX(a.count, b.count) <= MAX_PRESCAN_LINES) {
        pairing_match_remaining(a, b);
        leaf_record_paths(diff->leaf, a, b, diff->separator);
    }
    while (a.count > 0 || b.count > 0) {
        const size_t block =
            MIN(a.count ? a.items->block : SIZE_MAX, b.count ? b.items->block : SIZE_MAX);
        const TextItems a_block = pop_block(&a, block);
        const TextItems b_block = pop_block(&b, block);
        leaf_compare_items(diff->leaf, a_block, b_block, diff->separator);
    }
}

static void flush_items(LineDiff *diff)
{
    const TextItems a = pairing_view_items(diff->sides[0].items);
    const TextItems b = pairing_view_items(diff->sides[1].items);
    const size_t changed_count = MAX(a.count, b.count) - pairing_match_equal(a, b);
    size_t moved_count;
    pairing_find_moved(a, &moved_count);
    /* In edited text, a few lines match elsewhere by chance. */
    if (diff->separator == '\0' || moved_count >= MAX(changed_count, 1))
        leaf_compare_items(diff->leaf, a, b, diff->separator);
    else
        compare_each_block(diff, a, b);
    g_array_set_size(diff->sides[0].items, 0);
    g_array_set_size(diff->sides[1].items, 0);
}

static void read_line(const LineDiff *diff, LineReader *side)
{
    if (side->start >= side->end)
        return;
    const Bytes prefix = bytes_slice(side->bytes, 0, side->start);
    for (; diff->separator && side->counted_offset < side->start; side->line++)
        side->counted_offset +=
            bytes_slice_until(prefix, side->counted_offset, diff->separator).size + 1;
    const Bytes block = bytes_slice(side->bytes, 0, side->end);
    const size_t size = bytes_slice_until(block, side->start, diff->separator).size + 1;
    const TextItem item = {.text = bytes_slice(block, side->start, size),
                           .line = diff->separator ? side->line : 0,
                           .block = diff->block};
    g_array_append_val(side->items, item);
    side->start += size;
}

/* Closes the open block `extra_size` bytes after its last hunk. */
static void close_block(LineDiff *diff, size_t extra_size)
{
    LineReader *a = &diff->sides[0];
    LineReader *b = &diff->sides[1];
    a->end = MIN(a->end + extra_size, a->bytes.size);
    b->end = MIN(b->end + extra_size, b->bytes.size);
    while (a->start < a->end || b->start < b->end) {
        read_line(diff, a);
        read_line(diff, b);
        if (MAX(a->items->len, b->items->len) >= LEAF_MAX_ITEMS)
            flush_items(diff);
    }
    diff->block++;
    diff->is_block_open = false;
}

static void add_hunk(const Hunk *hunk, void *user_data)
{
    LineDiff *diff = user_data;
    LineReader *a = &diff->sides[0];
    LineReader *b = &diff->sides[1];
    const Bytes gap = bytes_slice(a->bytes, a->end, hunk->a_offset - a->end);
    const size_t line_remainder = bytes_slice_until(gap, 0, diff->separator).size;
    if (diff->is_block_open && line_remainder < gap.size)
        close_block(diff, line_remainder + 1);
    if (!diff->is_block_open) {
        const uint8_t *last_separator = memrchr(gap.data, diff->separator, gap.size);
        const size_t line_prefix_size =
            last_separator ? (size_t)(gap.data + gap.size - last_separator) - 1 : gap.size;
        a->start = hunk->a_offset - line_prefix_size;
        b->start = hunk->b_offset - line_prefix_size;
        diff->is_block_open = true;
    }
    a->end = hunk->a_offset + hunk->a_size;
    b->end = hunk->b_offset + hunk->b_size;
}

void leaf_compare_lines(const LeafPair *leaf, uint8_t separator)
{
    g_autoptr(GArray) a_items = g_array_new(FALSE, FALSE, sizeof(TextItem));
    g_autoptr(GArray) b_items = g_array_new(FALSE, FALSE, sizeof(TextItem));
    LineDiff diff = {leaf, separator,
                     .sides = {{leaf->a, a_items, .line = 1}, {leaf->b, b_items, .line = 1}}};
    alignment_find_hunks(leaf->a, leaf->b, hunk_span_all(leaf->a, leaf->b),
                         &(AlignVisitor){add_hunk, nullptr, &diff});
    if (diff.is_block_open)
        close_block(&diff, bytes_slice_until(leaf->a, diff.sides[0].end, separator).size + 1);
    flush_items(&diff);
}
