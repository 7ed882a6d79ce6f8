/* Compares unstructured bytes. A hunk within strings is reported as those strings. Other hunks are
 * deferred until the strings are known, since they may be just their lengths and addresses. */
#include "diff/classifier.h"
#include "diff/leaf.h"
#include "diff/strings.h"

#include <string.h>

constexpr size_t MIN_CERTAIN_STRING_SIZE = 16; /* a printable run this long is not random */
constexpr size_t MAX_STRING_HUNK_SIZE = 1 << 20;
constexpr size_t MAX_PADDING_SIZE = 4096;
/* The bytes shown on each side of a difference in a string that is too long to show in full. */
constexpr size_t EXCERPT_CONTEXT = 256;
constexpr size_t MAX_PADDING_RUNS = 8; /* in one hunk */

/* A binary hunk. `text_size` of its bytes are strings, which are reported separately. */
typedef struct {
    Hunk hunk;
    size_t text_size;
} DeferredHunk;

typedef struct {
    LeafPair leaf;
    bool is_standalone; /* its length fields are local, so any may span a string */
    bool has_strings;
    size_t block_count;
    GArray *hunk_strings[2];       /* of TextItem: the strings of the last hunk */
    GArray *pending_strings[2];    /* of TextItem: all strings since the last flush */
    const uint8_t *pending_end[2]; /* the end of the last pending string */
    Bytes text_runs[2];            /* around the last hunk */
    GArray *deferred;              /* of DeferredHunk */
} ByteScan;

static Hunk make_hunk(const LeafPair *leaf, Bytes a, Bytes b)
{
    return (Hunk){(size_t)(a.data - leaf->a.data), a.size, (size_t)(b.data - leaf->b.data), b.size};
}

/* Returns the width of a length field at these offsets that changed by as much as a string's size,
 * or 0. */
static size_t match_length_field(const ByteScan *scan, size_t a_offset, size_t b_offset)
{
    const LeafPair *leaf = &scan->leaf;
    for (size_t i = 0; i < leaf->resizes->len; i++) {
        const StringResize *resize = &g_array_index(leaf->resizes, StringResize, i);
        const uint64_t max_length = scan->is_standalone ? leaf->a.size : resize->max_length;
        for (size_t width = 1; width <= 2; width++) {
            const uint64_t a = bytes_read_uint(leaf->a, a_offset, width, leaf->is_big_endian);
            const uint64_t b = bytes_read_uint(leaf->b, b_offset, width, leaf->is_big_endian);
            if (b - a == (uint64_t)resize->size_delta && a >= STRINGS_MIN_SIZE && a <= max_length)
                return width;
        }
    }
    return 0;
}

static size_t match_address(size_t a_offset, size_t b_offset, void *user_data)
{
    const LeafPair *leaf = &((const ByteScan *)user_data)->leaf;
    const size_t size =
        leaf->match_relocated_bytes ? leaf->match_relocated_bytes(leaf, a_offset, b_offset) : 0;
    if (size > 0)
        findings_add_consequence(leaf->findings, CONSEQUENCE_OFFSETS,
                                 bytes_count_differing(bytes_slice(leaf->a, a_offset, size),
                                                       bytes_slice(leaf->b, b_offset, size)));
    return size;
}

/* Returns how many bytes from these offsets on are equal, or are a consequence. */
static size_t match_derived_bytes(const ByteScan *scan, size_t a_offset, size_t b_offset,
                                  bool should_match_lengths)
{
    const LeafPair *leaf = &scan->leaf;
    if (leaf->a.data[a_offset] == leaf->b.data[b_offset])
        return 1;
    size_t size =
        leaf->match_relocated_bytes ? leaf->match_relocated_bytes(leaf, a_offset, b_offset) : 0;
    if (size == 0 && should_match_lengths)
        size = match_length_field(scan, a_offset, b_offset);
    findings_add_consequence(leaf->findings, CONSEQUENCE_OFFSETS, size > 0);
    return size;
}

/* Removes equal bytes and consequences from both ends of `hunk`. */
static void trim_hunk(const ByteScan *scan, Hunk *hunk, bool should_match_lengths)
{
    for (size_t size; hunk->a_size && hunk->b_size &&
                      (size = match_derived_bytes(scan, hunk->a_offset, hunk->b_offset,
                                                  should_match_lengths));) {
        size = MIN(size, MIN(hunk->a_size, hunk->b_size));
        *hunk = (Hunk){hunk->a_offset + size, hunk->a_size - size, hunk->b_offset + size,
                       hunk->b_size - size};
    }
    while (hunk->a_size && hunk->b_size &&
           match_derived_bytes(scan, hunk->a_offset + hunk->a_size - 1,
                               hunk->b_offset + hunk->b_size - 1, should_match_lengths)) {
        hunk->a_size--;
        hunk->b_size--;
    }
}

/* A zero, or in code a byte of a trap or NOP instruction. */
static bool is_padding_byte(const LeafPair *leaf, uint8_t byte)
{
    return byte == 0 ||
           (leaf->is_code && strchr("\xcc\x90\x66\x2e\x0f\x1f\x84\x80\x40\x44\x20\x03\xd5", byte));
}

/* Returns `hunk` without the padding at one end of its longer side, trimmed again by trim_hunk. */
static Hunk trim_padding(const ByteScan *scan, Hunk hunk, bool is_leading)
{
    const LeafPair *leaf = &scan->leaf;
    Bytes a = bytes_slice(leaf->a, hunk.a_offset, hunk.a_size);
    Bytes b = bytes_slice(leaf->b, hunk.b_offset, hunk.b_size);
    Bytes *longer = a.size > b.size ? &a : &b;
    for (size_t i = 0; i < MAX_PADDING_SIZE && a.size != b.size &&
                       is_padding_byte(leaf, longer->data[is_leading ? 0 : longer->size - 1]);
         i++)
        *longer = bytes_slice(*longer, is_leading, longer->size - 1);
    hunk = make_hunk(leaf, a, b);
    trim_hunk(scan, &hunk, true);
    return hunk;
}

/* Whether `hunk` consists only of resized padding and adjacent consequences. */
static bool is_padding(const ByteScan *scan, Hunk hunk)
{
    for (size_t pass = 0; pass < MAX_PADDING_RUNS && hunk.a_size != hunk.b_size; pass++)
        hunk = trim_padding(scan, hunk, pass % 2 == 0);
    return hunk.a_size + hunk.b_size == 0;
}

static RootKind classify_binary_hunk(const LeafPair *leaf, const Hunk *hunk)
{
    if (hunk->a_size == 0 || hunk->b_size == 0)
        return hunk->a_size ? KIND_REMOVED : KIND_ADDED;
    const size_t byte_index = hunk->a_offset % 8;
    if (!leaf->is_code && byte_index < 4 && byte_index <= hunk->b_offset &&
        hunk->a_size == hunk->b_size &&
        classifier_are_stored_pointers(bytes_read_le(leaf->a, hunk->a_offset - byte_index, 8),
                                       bytes_read_le(leaf->b, hunk->b_offset - byte_index, 8),
                                       hunk->a_size))
        return KIND_ADDRESS;
    return KIND_UNKNOWN;
}

/* In unstructured data, lengths and offsets may be anywhere, in any unit from a bit to a word. Only
 * a single byte that changed by less than the path's size change in words, or in the opposite
 * direction, is certainly not one. */
static bool may_be_length(const ByteScan *scan, Bytes a, Bytes b)
{
    constexpr int WORD_SIZE = 8;
    const int64_t size_delta = path_changes_get_size_delta(scan->leaf.path_changes);
    if (!scan->is_standalone || scan->leaf.resizes->len == 0 || size_delta == 0)
        return false;
    return a.size != 1 || b.size != 1 ||
           (size_delta > 0 ? b.data[0] - a.data[0] : a.data[0] - b.data[0]) >=
               MAX(ABS(size_delta) / WORD_SIZE, 1);
}

static const char *find_undecided_reason(const ByteScan *scan, const Hunk *hunk, Bytes a, Bytes b)
{
    const LeafPair *leaf = &scan->leaf;
    if (!leaf->path_changes)
        return nullptr;
    if (may_be_length(scan, a, b))
        return UNDECIDED_NOTE_PREFIX "the structure around it is not known";
    if (leaf->may_be_relocated && leaf->may_be_relocated(leaf, hunk))
        return UNDECIDED_NOTE_PREFIX "it may be the address of something that moved";
    return nullptr;
}

static void add_binary_root(const ByteScan *scan, const Hunk *hunk, Bytes a, Bytes b,
                            size_t text_size)
{
    const size_t size = MAX(a.size, b.size);
    RootDifference root = {classify_binary_hunk(&scan->leaf, hunk),
                           a,
                           b,
                           .is_binary = true,
                           .is_summary = text_size > 0,
                           .bytes = size - MIN(size, text_size)};
    root.note = root.kind == KIND_ADDRESS ? nullptr : find_undecided_reason(scan, hunk, a, b);
    if (root.note)
        root.kind = KIND_UNDECIDED;
    leaf_add_root(&scan->leaf, root);
}

static void report_deferred_hunk(const ByteScan *scan, DeferredHunk deferred)
{
    const LeafPair *leaf = &scan->leaf;
    Hunk hunk = deferred.hunk;
    trim_hunk(scan, &hunk, true);
    const Bytes a = bytes_slice(leaf->a, hunk.a_offset, hunk.a_size);
    const Bytes b = bytes_slice(leaf->b, hunk.b_offset, hunk.b_size);
    const size_t size = MAX(a.size, b.size);
    if (size == 0 || leaf->is_derived || (leaf->has_lengths && leaf->resizes->len > 0))
        findings_add_consequence(leaf->findings, CONSEQUENCE_OFFSETS, size);
    else if ((scan->has_strings || leaf->match_relocated_bytes) && is_padding(scan, hunk))
        findings_add_consequence(leaf->findings, CONSEQUENCE_PADDING, size);
    else
        add_binary_root(scan, &hunk, a, b, deferred.text_size);
}

static void flush_pending(ByteScan *scan)
{
    leaf_compare_items(&scan->leaf, pairing_view_items(scan->pending_strings[0]),
                       pairing_view_items(scan->pending_strings[1]), -1);
    for (size_t i = 0; i < scan->deferred->len; i++)
        report_deferred_hunk(scan, g_array_index(scan->deferred, DeferredHunk, i));
    g_array_set_size(scan->pending_strings[0], 0);
    g_array_set_size(scan->pending_strings[1], 0);
    g_array_set_size(scan->deferred, 0);
}

static bool is_among_strings(const ByteScan *scan, const Hunk *hunk, StringStats a, StringStats b)
{
    const size_t binary_size = a.binary_size + b.binary_size;
    /* A hash may be adjacent to a string, and some of its bytes are printable. */
    if (binary_size / 2 >= STRINGS_MIN_SIZE &&
        path_changes_are_hashes(bytes_slice(scan->leaf.a, hunk->a_offset, hunk->a_size),
                                bytes_slice(scan->leaf.b, hunk->b_offset, hunk->b_size)))
        return false;
    if (scan->leaf.is_code)
        return binary_size == 0 && scan->hunk_strings[0]->len == 1 &&
               scan->hunk_strings[1]->len == 1 && hunk->a_size > 0 && hunk->b_size > 0;
    return MAX(a.max_string_size, b.max_string_size) >=
               MIN_CERTAIN_STRING_SIZE + g_bit_storage(binary_size) ||
           (a.text_size + b.text_size > 4 * binary_size &&
            ((a.text_size && b.text_size) || hunk->a_size != hunk->b_size));
}

/* Appends `hunk_strings` to `pending_strings`. Returns the gaps of `range` between them that are
 * not all zeros, as Bytes. The caller owns the array. */
static GArray *queue_strings(ByteScan *scan, size_t side, Bytes range)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(Bytes));
    const TextItems strings = pairing_view_items(scan->hunk_strings[side]);
    for (size_t i = 0; i <= strings.count; i++) {
        const Bytes text =
            i < strings.count ? strings.items[i].text : bytes_slice_from(range, range.size);
        const ptrdiff_t start = text.data - range.data;
        const Bytes gap = bytes_slice(range, 0, (size_t)MAX(start, 0));
        range = bytes_slice_from(range, (size_t)MAX(start + (ptrdiff_t)text.size, 0));
        if (!bytes_is_filled(gap, 0))
            g_array_append_val(gaps, gap);
        if (i < strings.count && text.data >= scan->pending_end[side]) {
            g_array_append_val(scan->pending_strings[side],
                               ((TextItem){.text = text, .block = scan->block_count}));
            scan->pending_end[side] = text.data + text.size;
        }
    }
    return gaps;
}

/* Whether only this side has gaps, and the value of the first is too small to be a length. A length
 * field exists on both sides, though on one it may be printable. */
static bool has_non_length_gap(const GArray *gaps, const GArray *other_gaps, TextItems strings)
{
    if (gaps->len == 0 || other_gaps->len > 0)
        return false;
    const Bytes gap = g_array_index(gaps, Bytes, 0);
    size_t sum = 0;
    for (size_t i = 0; i < gap.size; i++)
        sum += gap.data[i];
    for (size_t i = 0; i < strings.count; i++)
        if (sum >= MIN(strings.items[i].text.size, (size_t)' ') - 1)
            return false;
    return true;
}

/* Returns false, and queues nothing, if `hunk` is not within strings. */
static bool queue_string_hunk(ByteScan *scan, const Hunk *hunk)
{
    const LeafPair *leaf = &scan->leaf;
    if (MAX(hunk->a_size, hunk->b_size) > MAX_STRING_HUNK_SIZE)
        return false;
    const StringStats a =
        strings_find_in_range(leaf->a, hunk->a_offset, hunk->a_size, scan->hunk_strings[0]);
    const StringStats b =
        strings_find_in_range(leaf->b, hunk->b_offset, hunk->b_size, scan->hunk_strings[1]);
    if (!is_among_strings(scan, hunk, a, b))
        return false;
    const TextItems a_strings = pairing_view_items(scan->hunk_strings[0]);
    const TextItems b_strings = pairing_view_items(scan->hunk_strings[1]);
    size_t moved_count;
    if (pairing_match_equal(a_strings, b_strings) == MAX(a_strings.count, b_strings.count) &&
        !pairing_find_moved(a_strings, &moved_count))
        return false;

    scan->has_strings = true;
    scan->block_count++;
    g_autoptr(GArray) a_gaps =
        queue_strings(scan, 0, bytes_slice(leaf->a, hunk->a_offset, hunk->a_size));
    g_autoptr(GArray) b_gaps =
        queue_strings(scan, 1, bytes_slice(leaf->b, hunk->b_offset, hunk->b_size));
    /* Each resized string may have an adjacent length field. */
    if (a.text_size != b.text_size && !has_non_length_gap(a_gaps, b_gaps, a_strings) &&
        !has_non_length_gap(b_gaps, a_gaps, b_strings) &&
        MAX(a.binary_size, b.binary_size) <= 2 * MAX(a_strings.count, b_strings.count))
        return true;
    for (size_t i = 0; a_gaps->len == b_gaps->len && i < a_gaps->len; i++) {
        const Hunk gap =
            make_hunk(leaf, g_array_index(a_gaps, Bytes, i), g_array_index(b_gaps, Bytes, i));
        g_array_append_val(scan->deferred, ((DeferredHunk){gap, 0}));
    }
    if (a_gaps->len != b_gaps->len)
        g_array_append_val(scan->deferred, ((DeferredHunk){*hunk, MAX(a.text_size, b.text_size)}));
    return true;
}

/* In a string that is too long to show in full, each hunk is a separate root. Returns false if
 * `hunk` is not within such a string. */
static bool report_long_string_hunk(ByteScan *scan, const Hunk *hunk)
{
    const LeafPair *leaf = &scan->leaf;
    const Bytes a_run = scan->text_runs[0] =
        strings_find_run(leaf->a, hunk->a_offset, scan->text_runs[0]);
    const Bytes b_run = scan->text_runs[1] =
        strings_find_run(leaf->b, hunk->b_offset, scan->text_runs[1]);
    if (MAX(a_run.size, b_run.size) <= DIFF_MAX_VALUE_SIZE ||
        !bytes_is_subrange(bytes_slice(leaf->a, hunk->a_offset, hunk->a_size), a_run) ||
        !bytes_is_subrange(bytes_slice(leaf->b, hunk->b_offset, hunk->b_size), b_run))
        return false;
    const size_t a_run_offset = (size_t)(leaf->a.data + hunk->a_offset - a_run.data);
    const size_t b_run_offset = (size_t)(leaf->b.data + hunk->b_offset - b_run.data);
    const size_t max_prefix_size = MIN(a_run_offset, EXCERPT_CONTEXT);
    const size_t prefix_size = bytes_count_common_suffix(
        bytes_slice(a_run, a_run_offset - max_prefix_size, max_prefix_size),
        bytes_slice(b_run, 0, b_run_offset));
    const size_t suffix_size =
        bytes_count_common_prefix(bytes_slice(a_run, a_run_offset + hunk->a_size, EXCERPT_CONTEXT),
                                  bytes_slice_from(b_run, b_run_offset + hunk->b_size));
    const Bytes a =
        bytes_slice(a_run, a_run_offset - prefix_size, prefix_size + hunk->a_size + suffix_size);
    const Bytes b =
        bytes_slice(b_run, b_run_offset - prefix_size, prefix_size + hunk->b_size + suffix_size);
    scan->has_strings = true;
    leaf_add_text_root(leaf, (RootDifference){.a = a, .b = b, .is_truncated = true});
    return true;
}

static void visit_hunk(const Hunk *untrimmed, void *user_data)
{
    ByteScan *scan = user_data;
    Hunk hunk = *untrimmed;
    trim_hunk(scan, &hunk, false);
    if (hunk.a_size + hunk.b_size > 0 && !report_long_string_hunk(scan, &hunk) &&
        !queue_string_hunk(scan, &hunk))
        g_array_append_val(scan->deferred, ((DeferredHunk){hunk, 0}));
    if (MAX(scan->deferred->len,
            MAX(scan->pending_strings[0]->len, scan->pending_strings[1]->len)) >= LEAF_MAX_ITEMS)
        flush_pending(scan);
}

void leaf_compare_bytes(const LeafPair *leaf, const Hunk *ranges, size_t range_count)
{
    g_autoptr(GArray) resizes = g_array_new(FALSE, FALSE, sizeof(StringResize));
    g_autoptr(GArray) deferred = g_array_new(FALSE, FALSE, sizeof(DeferredHunk));
    ByteScan scan = {*leaf, .is_standalone = !leaf->resizes, .deferred = deferred};
    if (scan.is_standalone)
        scan.leaf.resizes = resizes;
    for (size_t side = 0; side < 2; side++) {
        scan.hunk_strings[side] = g_array_new(FALSE, FALSE, sizeof(TextItem));
        scan.pending_strings[side] = g_array_new(FALSE, FALSE, sizeof(TextItem));
    }
    for (size_t i = 0; i < range_count; i++) {
        scan.pending_end[0] = leaf->a.data;
        scan.pending_end[1] = leaf->b.data;
        alignment_find_hunks(leaf->a, leaf->b, ranges[i],
                             &(AlignVisitor){visit_hunk, match_address, &scan});
    }
    flush_pending(&scan);
    for (size_t side = 0; side < 2; side++) {
        g_array_unref(scan.hunk_strings[side]);
        g_array_unref(scan.pending_strings[side]);
    }
}
