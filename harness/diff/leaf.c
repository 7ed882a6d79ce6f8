#include "diff/leaf.h"

#include "diff/classifier.h"

constexpr size_t MAX_RESIZES = 16;
constexpr size_t MAX_INSPECTED_ITEMS = 64; /* bounds each scan of changed items */
constexpr size_t TEXT_SAMPLE_SIZE = 8192;

void leaf_add_root(const LeafPair *leaf, RootDifference root)
{
    root.has_offset = bytes_is_subrange(root.a, leaf->a);
    root.offset = root.has_offset ? (uint64_t)(root.a.data - leaf->a.data) : 0;
    if (leaf->annotate && !leaf->annotate(leaf, &root)) {
        findings_add_consequence(leaf->findings, CONSEQUENCE_TABLES, MAX(root.a.size, root.b.size));
        return;
    }
    if (leaf->is_code && root.kind > KIND_TIMESTAMP && root.kind != KIND_UNDECIDED)
        root.kind = KIND_CODE;
    if (leaf->path_changes)
        path_changes_mark_undecided(leaf->path_changes, &root, leaf->a, leaf->b);
    findings_add_root(leaf->findings, leaf->path, &root);
}

void leaf_record_resize(GArray *resizes, Bytes a, Bytes b)
{
    const StringResize resize = {(int64_t)b.size - (int64_t)a.size, a.size + 1};
    if (!resizes || resize.size_delta == 0)
        return;
    for (size_t i = 0; i < resizes->len; i++) {
        StringResize *existing = &g_array_index(resizes, StringResize, i);
        if (existing->size_delta == resize.size_delta) {
            existing->max_length = MAX(existing->max_length, resize.max_length);
            return;
        }
    }
    if (resizes->len < MAX_RESIZES)
        g_array_append_val(resizes, resize);
}

void leaf_add_text_root(const LeafPair *leaf, RootDifference root)
{
    root.kind = classifier_get_text_kind(root.a, root.b);
    leaf_record_resize(leaf->resizes, root.a, root.b);
    leaf_add_root(leaf, root);
}

static bool ends_with_separator(const TextItem *item, int separator)
{
    return !item || (item->text.size > 0 && item->text.data[item->text.size - 1] == separator);
}

static void add_item_root(const LeafPair *leaf, const TextItem *a, const TextItem *b, int separator)
{
    RootDifference root = {.a = a ? a->text : bytes_wrap_string(""),
                           .b = b ? b->text : bytes_wrap_string("")};
    /* An empty line is shown as its separator. */
    const bool is_blank = (!a || !b) && root.a.size + root.b.size == 1;
    if (is_blank && separator == '\0') {
        findings_add_consequence(leaf->findings, CONSEQUENCE_PADDING, 1);
        return;
    }
    if (!is_blank && ends_with_separator(a, separator) && ends_with_separator(b, separator)) {
        root.a.size -= a != nullptr;
        root.b.size -= b != nullptr;
    }
    if (a && b && separator >= 0 && MAX(root.a.size, root.b.size) > DIFF_MAX_VALUE_SIZE) {
        const Hunk range = {(size_t)(root.a.data - leaf->a.data), root.a.size,
                            (size_t)(root.b.data - leaf->b.data), root.b.size};
        leaf_compare_bytes(leaf, &range, 1);
        return;
    }
    if ((!a || !b) && leaf->unmatched_strings && !leaf->path_changes->reordered_symbol &&
        leaf->unmatched_strings[!a]->len < LEAF_MAX_ITEMS) {
        const TextItem unmatched = {.text = a ? root.a : root.b, .part = leaf->path->name};
        g_array_append_val(leaf->unmatched_strings[!a], unmatched);
        return;
    }
    root.kind = a ? KIND_REMOVED : KIND_ADDED;
    root.line = a ? a->line : b->line;
    if (a && b)
        leaf_add_text_root(leaf, root);
    else
        leaf_add_root(leaf, root);
}

/* The root shows the first moved item of A, and the item at its index in B. */
static void add_order_root(const LeafPair *leaf, TextItems a, TextItems b, int separator,
                           size_t changed_count)
{
    size_t moved_count;
    const TextItem *moved = pairing_find_moved(a, &moved_count);
    if (!moved)
        return;
    const TextItem *replacement = &b.items[MIN((size_t)(moved - a.items), b.count - 1)];
    if (replacement == moved->match && b.count > 1)
        replacement += replacement == b.items ? 1 : -1;
    const RootDifference root = {.kind = KIND_ORDER,
                                 .a = bytes_slice_until(moved->text, 0, (uint8_t)separator),
                                 .b = bytes_slice_until(replacement->text, 0, (uint8_t)separator),
                                 .is_summary = true,
                                 .bytes = moved_count * moved->text.size,
                                 .line = moved->line,
                                 .note = separator == '\n'
                                             ? "the same lines stand in another order"
                                             : "the same strings stand in another order"};
    /* A linker orders strings by hash, so one changed string may reorder the rest. */
    if (!leaf->reordering && moved_count >= changed_count)
        findings_add_root(leaf->findings, leaf->path, &root);
    else if (leaf->reordering && !leaf->reordering->part && changed_count == 0)
        *leaf->reordering = (StringReordering){leaf->path->name, root};
}

/* Returns the first few strings, as Bytes, that are matched to a different string on the other
 * side. */
static GArray *find_changed_strings(TextItems items, int separator)
{
    GArray *changed_strings = g_array_new(FALSE, FALSE, sizeof(Bytes));
    for (size_t i = 0;
         separator == '\0' && i < items.count && changed_strings->len < MAX_INSPECTED_ITEMS; i++)
        if (!items.items[i].is_unchanged && items.items[i].match)
            g_array_append_val(changed_strings, items.items[i].text);
    return changed_strings;
}

/* A linker merges a string into a longer one that ends with it, and stores it separately once that
 * one changes. Counts `unmatched` as a consequence, and returns true, if it is such a suffix. */
static bool match_merged_suffix(const LeafPair *leaf, const TextItem *unmatched,
                                const GArray *changed_strings)
{
    for (size_t i = 0; i < changed_strings->len; i++) {
        if (bytes_count_common_suffix(unmatched->text, g_array_index(changed_strings, Bytes, i)) ==
            unmatched->text.size) {
            findings_add_consequence(leaf->findings, CONSEQUENCE_TABLES, unmatched->text.size);
            return true;
        }
    }
    return false;
}

/* Whether a changed item, among the first few, occurs near a changed path in `other_side`. */
static bool has_item_moved_near_path(const PathChangeSet *path_changes, TextItems items,
                                     Bytes other_side)
{
    for (size_t i = 0; i < MIN(items.count, MAX_INSPECTED_ITEMS); i++)
        if (!items.items[i].is_unchanged &&
            path_changes_has_nearby_value(path_changes, items.items[i].text, other_side))
            return true;
    return false;
}

/* Records the symbol that contains the path, if other strings were reordered. */
static void record_reordered_symbol(const LeafPair *leaf, TextItems a, TextItems b,
                                    RootDifference path_root)
{
    size_t moved_count;
    path_root.offset = (uint64_t)(path_root.a.data - leaf->a.data);
    if (!leaf->path_changes->reordered_symbol && leaf->annotate &&
        leaf->annotate(leaf, &path_root) && path_root.symbol &&
        (pairing_find_moved(a, &moved_count) ||
         has_item_moved_near_path(leaf->path_changes, a, leaf->b) ||
         has_item_moved_near_path(leaf->path_changes, b, leaf->a)))
        leaf->path_changes->reordered_symbol = g_strdup(path_root.symbol);
}

void leaf_record_paths(const LeafPair *leaf, TextItems a, TextItems b, int separator)
{
    for (size_t i = 0, inspected_count = 0;
         leaf->path_changes && i < a.count && inspected_count < MAX_INSPECTED_ITEMS; i++) {
        const TextItem *item = &a.items[i];
        if (item->is_unchanged || !item->match)
            continue;
        inspected_count++;
        const uint8_t terminator = (uint8_t)MAX(separator, 0);
        const RootDifference path_root = {.a = bytes_slice_until(item->text, 0, terminator),
                                          .b = bytes_slice_until(item->match->text, 0, terminator)};
        if (path_changes_add_texts(leaf->path_changes, path_root.a, path_root.b) && separator < 0)
            record_reordered_symbol(leaf, a, b, path_root);
    }
}

void leaf_compare_items(const LeafPair *leaf, TextItems a, TextItems b, int separator)
{
    add_order_root(leaf, a, b, separator, MAX(a.count, b.count) - pairing_match_equal(a, b));
    pairing_match_remaining(a, b);
    leaf_record_paths(leaf, a, b, separator);
    g_autoptr(GArray) a_changed = find_changed_strings(a, separator);
    g_autoptr(GArray) b_changed = find_changed_strings(b, separator);
    for (size_t i = 0; i < a.count; i++)
        if (!a.items[i].is_unchanged &&
            (a.items[i].match || !match_merged_suffix(leaf, &a.items[i], b_changed)))
            add_item_root(leaf, &a.items[i], a.items[i].match, separator);
    for (size_t i = 0; i < b.count; i++)
        if (!b.items[i].match && !match_merged_suffix(leaf, &b.items[i], a_changed))
            add_item_root(leaf, nullptr, &b.items[i], separator);
}

static bool is_text(Bytes bytes)
{
    for (size_t i = 0; i < MIN(bytes.size, TEXT_SAMPLE_SIZE); i++)
        if (bytes.data[i] < '\a' || (bytes.data[i] > '\r' && bytes.data[i] < '\033'))
            return false;
    return true;
}

void leaf_compare_contents(const LeafPair *leaf)
{
    const Hunk full_range = hunk_span_all(leaf->a, leaf->b);
    if (is_text(leaf->a) && is_text(leaf->b))
        leaf_compare_lines(leaf, '\n');
    else
        leaf_compare_bytes(leaf, &full_range, 1);
}
