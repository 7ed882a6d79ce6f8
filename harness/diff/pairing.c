#include "diff/pairing.h"

#include "util/order.h"

constexpr size_t MAX_CANDIDATES = 4096;   /* beyond this, similar items are found by sorting */
constexpr size_t MAX_COMPARED_SIZE = 512; /* bytes at each end */
constexpr size_t MAX_PATH_PREFIX_SIZE = 8;

static guint hash_item(const void *item)
{
    const uint64_t hash = bytes_hash(((const TextItem *)item)->text, 0);
    return (guint)(hash ^ hash >> 32);
}

static gboolean are_items_equal(const void *a, const void *b)
{
    return bytes_equal(((const TextItem *)a)->text, ((const TextItem *)b)->text);
}

static void link_items(TextItem *a, TextItem *b)
{
    a->match = b;
    b->match = a;
}

size_t pairing_match_equal(TextItems a, TextItems b)
{
    /* Maps a text to the first unmatched item of B that has it; `next` chains the others. */
    g_autoptr(GHashTable) first_by_text = g_hash_table_new(hash_item, are_items_equal);
    g_autofree TextItem **next = g_new(TextItem *, b.count);
    for (size_t i = b.count; i-- > 0;) {
        b.items[i].match = nullptr;
        b.items[i].is_unchanged = false;
        next[i] = g_hash_table_lookup(first_by_text, &b.items[i]);
        g_hash_table_insert(first_by_text, &b.items[i], &b.items[i]);
    }
    size_t match_count = 0;
    for (size_t i = 0; i < a.count; i++) {
        TextItem *match = g_hash_table_lookup(first_by_text, &a.items[i]);
        a.items[i].match = nullptr;
        a.items[i].is_unchanged = match != nullptr;
        if (!match)
            continue;
        link_items(&a.items[i], match);
        match->is_unchanged = true;
        g_hash_table_insert(first_by_text, match, next[match - b.items]);
        match_count++;
    }
    return match_count;
}

static GPtrArray *collect_unmatched(TextItems items)
{
    GPtrArray *unmatched = g_ptr_array_new();
    for (size_t i = 0; i < items.count; i++)
        if (!items.items[i].match)
            g_ptr_array_add(unmatched, &items.items[i]);
    return unmatched;
}

/* A length, a tag or a word may precede a path. */
static Bytes skip_to_slash(Bytes text)
{
    const size_t slash_offset =
        bytes_slice_until(bytes_slice(text, 0, MAX_PATH_PREFIX_SIZE), 0, '/').size;
    return bytes_slice(text, slash_offset,
                       slash_offset < MAX_PATH_PREFIX_SIZE ? MAX_COMPARED_SIZE : 0);
}

/* Returns the size of the common prefix plus suffix; or 0 if that is less than half of the shorter
 * text and the items are not paths with the same basename. */
static size_t score_similarity(const TextItem *a, const TextItem *b)
{
    const size_t prefix_size =
        MAX(bytes_count_common_prefix(bytes_slice(a->text, 0, MAX_COMPARED_SIZE), b->text),
            bytes_count_common_prefix(skip_to_slash(a->text), skip_to_slash(b->text)));
    const size_t suffix_start =
        MAX(prefix_size, a->text.size - MIN(a->text.size, MAX_COMPARED_SIZE));
    const size_t common_size =
        prefix_size + bytes_count_common_suffix(bytes_slice_from(a->text, suffix_start),
                                                bytes_slice_from(b->text, prefix_size));
    const Bytes suffix = bytes_slice_from(a->text, a->text.size - (common_size - prefix_size));
    const bool have_same_basename = bytes_match_at(a->text, 0, "/") &&
                                    bytes_match_at(b->text, 0, "/") && suffix.size > 2 &&
                                    memchr(suffix.data, '/', suffix.size);
    const bool is_half_common =
        2 * common_size >= MIN(MIN(a->text.size, b->text.size), MAX_COMPARED_SIZE);
    return common_size > 2 && (is_half_common || have_same_basename) ? common_size : 0;
}

typedef struct {
    TextItem *a;
    TextItem *b;
    size_t similarity;
    size_t distance;
} Candidate;

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *x = a;
    const Candidate *y = b;
    if (x->similarity != y->similarity)
        return x->similarity > y->similarity ? -1 : 1;
    return THREE_WAY_COMPARE(x->distance, y->distance);
}

/* Matches the most similar items first, and breaks ties by the smallest index distance. */
static void match_by_similarity(const GPtrArray *a, const GPtrArray *b)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (size_t i = 0; i < a->len; i++) {
        for (size_t j = 0; j < b->len; j++) {
            const Candidate candidate = {a->pdata[i], b->pdata[j],
                                         score_similarity(a->pdata[i], b->pdata[j]),
                                         MAX(i, j) - MIN(i, j)};
            if (candidate.similarity > 0)
                g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, compare_candidates);
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (!candidate->a->match && !candidate->b->match)
            link_items(candidate->a, candidate->b);
    }
}

/* Compares from the last byte backwards, since moved paths keep their suffix. */
static int compare_by_suffix(const void *a, const void *b)
{
    const Bytes x = (*(const TextItem *const *)a)->text;
    const Bytes y = (*(const TextItem *const *)b)->text;
    const size_t suffix_size = bytes_count_common_suffix(x, y);
    return (suffix_size < x.size ? x.data[x.size - suffix_size - 1] : -1) -
           (suffix_size < y.size ? y.data[y.size - suffix_size - 1] : -1);
}

static void match_by_sorting(GPtrArray *a, GPtrArray *b)
{
    g_ptr_array_sort(a, compare_by_suffix);
    g_ptr_array_sort(b, compare_by_suffix);
    for (size_t i = 0, j = 0; i < a->len && j < b->len;) {
        const TextItem *a_item = a->pdata[i];
        const TextItem *b_item = b->pdata[j];
        if (score_similarity(a_item, b_item) &&
            bytes_count_common_suffix(a_item->text, b_item->text) > 4)
            link_items(a->pdata[i++], b->pdata[j++]);
        else if (compare_by_suffix(&a_item, &b_item) < 0)
            i++;
        else
            j++;
    }
}

static size_t count_block_items(const GPtrArray *items, size_t start, size_t block)
{
    size_t end = start;
    while (end < items->len && ((const TextItem *)items->pdata[end])->block == block)
        end++;
    return end - start;
}

/* With `must_be_similar`, matches only similar items, in blocks with equal counts on both sides. */
static void match_by_position(TextItems a_items, TextItems b_items, bool must_be_similar)
{
    g_autoptr(GPtrArray) a = collect_unmatched(a_items);
    g_autoptr(GPtrArray) b = collect_unmatched(b_items);
    for (size_t i = 0, j = 0; i < a->len && j < b->len;) {
        const size_t block =
            MIN(((const TextItem *)a->pdata[i])->block, ((const TextItem *)b->pdata[j])->block);
        const size_t a_count = count_block_items(a, i, block);
        const size_t b_count = count_block_items(b, j, block);
        for (size_t k = 0; k < MIN(a_count, b_count); k++)
            if (!must_be_similar ||
                (a_count == b_count && score_similarity(a->pdata[i + k], b->pdata[j + k])))
                link_items(a->pdata[i + k], b->pdata[j + k]);
        i += a_count;
        j += b_count;
    }
}

/* Returns the unmatched item that is an absolute path, if there is exactly one; otherwise
 * nullptr. */
static TextItem *find_sole_unmatched_path(const GPtrArray *items)
{
    TextItem *path = nullptr;
    for (size_t i = 0; i < items->len; i++) {
        TextItem *item = items->pdata[i];
        if (item->match || !bytes_match_at(item->text, 0, "/") ||
            !g_ascii_isalnum(bytes_read_le(item->text, 1, 1)))
            continue;
        if (path)
            return nullptr;
        path = item;
    }
    return path;
}

void pairing_match_similar(TextItems a_items, TextItems b_items)
{
    g_autoptr(GPtrArray) a = collect_unmatched(a_items);
    g_autoptr(GPtrArray) b = collect_unmatched(b_items);
    if ((uint64_t)a->len * b->len <= MAX_CANDIDATES)
        match_by_similarity(a, b);
    else
        match_by_sorting(a, b);
    /* Two directory paths may have nothing in common, and a linker may store them far apart. */
    TextItem *a_path = find_sole_unmatched_path(a);
    TextItem *b_path = find_sole_unmatched_path(b);
    if (a_path && b_path)
        link_items(a_path, b_path);
}

void pairing_match_remaining(TextItems a, TextItems b)
{
    if ((uint64_t)a.count * b.count > MAX_CANDIDATES)
        match_by_position(a, b, true);
    pairing_match_similar(a, b);
    match_by_position(a, b, false);
}

const TextItem *pairing_find_moved(TextItems a, size_t *count)
{
    const TextItem *first = nullptr;
    const TextItem *previous = nullptr;
    *count = 0;
    for (size_t i = 0; i < a.count; i++) {
        const TextItem *item = &a.items[i];
        if (!item->is_unchanged)
            continue;
        const bool is_out_of_order = previous && item->match < previous->match;
        if (is_out_of_order || item->block != item->match->block) {
            first = first ? first : is_out_of_order ? previous : item;
            ++*count;
        } else {
            previous = item;
        }
    }
    return first;
}
