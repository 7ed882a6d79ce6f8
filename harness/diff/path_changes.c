#include "diff/path_changes.h"

#include "diff/classifier.h"
#include "diff/object/symbols.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_PATHS = 16;
constexpr size_t FRAGMENT_SIZE = 6; /* a match this long is unlikely to be random */
/* The maximum distance between a fragment and the instructions that store it. */
constexpr size_t CODE_CONTEXT = 32;
constexpr size_t MAX_SCAN_SIZE = 1024; /* bytes of a value, or around a path */
constexpr size_t MIN_HASH_SIZE = 4;
constexpr size_t MIN_MOVED_SIZE = 4;
constexpr size_t MIN_HASH_HEX_DIGITS = 12;
constexpr size_t MIN_HASH_DECIMAL_DIGITS = 15;
constexpr size_t MAX_HASH_PRINTABLE_RUN = 8;

typedef struct {
    Bytes a;
    Bytes b;
} PathChange;

void path_changes_clear(PathChangeSet *path_changes)
{
    g_clear_pointer(&path_changes->pairs, g_array_unref);
    g_clear_pointer(&path_changes->fragments, g_hash_table_unref);
    g_clear_pointer(&path_changes->reordered_symbol, g_free);
}

static PathChange *find_change(const PathChangeSet *path_changes, Bytes a, Bytes b)
{
    for (size_t i = 0; path_changes->pairs && i < path_changes->pairs->len; i++) {
        PathChange *change = &g_array_index(path_changes->pairs, PathChange, i);
        if (bytes_equal(change->a, a) && bytes_equal(change->b, b))
            return change;
    }
    return nullptr;
}

bool path_changes_add_texts(PathChangeSet *path_changes, Bytes a, Bytes b)
{
    if ((path_changes->pairs && path_changes->pairs->len >= MAX_PATHS) ||
        MAX(a.size, b.size) > DIFF_MAX_VALUE_SIZE ||
        !(memchr(a.data, '/', a.size) || memchr(b.data, '/', b.size)) ||
        classifier_get_text_kind(a, b) != KIND_PATH)
        return false;
    PathChange *existing = find_change(path_changes, a, b);
    /* Keep the latest occurrence: path_changes_has_nearby_value searches around it. */
    if (existing) {
        *existing = (PathChange){a, b};
        return true;
    }
    if (!path_changes->pairs)
        path_changes->pairs = g_array_new(FALSE, FALSE, sizeof(PathChange));
    g_array_append_val(path_changes->pairs, ((PathChange){a, b}));
    g_clear_pointer(&path_changes->fragments, g_hash_table_unref);
    return true;
}

bool path_changes_has_pair(const PathChangeSet *path_changes, Bytes a, Bytes b)
{
    return find_change(path_changes, a, b) != nullptr;
}

static int64_t get_size_delta(const PathChange *change)
{
    return (int64_t)change->b.size - (int64_t)change->a.size;
}

int64_t path_changes_get_size_delta(const PathChangeSet *path_changes)
{
    int64_t min_delta = 0;
    for (size_t i = 0; path_changes->pairs && i < path_changes->pairs->len; i++) {
        const int64_t size_delta =
            get_size_delta(&g_array_index(path_changes->pairs, PathChange, i));
        if (size_delta != 0 && (min_delta == 0 || llabs(size_delta) < llabs(min_delta)))
            min_delta = size_delta;
    }
    return min_delta;
}

static bool is_padding_byte(uint8_t byte)
{
    return byte == 0 || byte == 0xff;
}

bool path_changes_are_hashes(Bytes a, Bytes b)
{
    if (a.size != b.size || a.size < MIN_HASH_SIZE || a.size > MAX_SCAN_SIZE)
        return false;
    size_t nonrandom_count = 0;
    for (size_t i = 0, a_printable_run = 0, b_printable_run = 0; i < a.size; i++) {
        nonrandom_count +=
            a.data[i] == b.data[i] || is_padding_byte(a.data[i]) || is_padding_byte(b.data[i]);
        a_printable_run = g_ascii_isprint(a.data[i]) ? a_printable_run + 1 : 0;
        b_printable_run = g_ascii_isprint(b.data[i]) ? b_printable_run + 1 : 0;
        if (MIN(a_printable_run, b_printable_run) > MAX_HASH_PRINTABLE_RUN)
            return false;
    }
    return nonrandom_count <= a.size / 4;
}

static bool is_textual_hash(Bytes text)
{
    bool has_letter = false;
    for (size_t i = 0; i < text.size; i++) {
        if (!g_ascii_isxdigit(text.data[i]))
            return false;
        has_letter |= g_ascii_isalpha(text.data[i]);
    }
    return text.size >= (has_letter ? MIN_HASH_HEX_DIGITS : MIN_HASH_DECIMAL_DIGITS);
}

static bool differ_in_checksum(Bytes a, Bytes b)
{
    const Bytes stem = symbol_strip_checksum(a);
    return stem.size < a.size && a.size == b.size && bytes_equal(stem, symbol_strip_checksum(b));
}

static void *get_fragment_key(Bytes bytes, size_t offset, size_t side)
{
    return GSIZE_TO_POINTER(bytes_read_le(bytes, offset, FRAGMENT_SIZE) << 1 | side);
}

/* An even `index` selects A's version of a path, and the next odd one B's. */
static Bytes get_path_version(const GArray *changes, size_t index)
{
    const PathChange *change = &g_array_index(changes, PathChange, index / 2);
    return index % 2 ? change->b : change->a;
}

static GHashTable *index_fragments(const GArray *changes)
{
    GHashTable *fragments = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < 2 * (size_t)changes->len; i++) {
        const Bytes text = get_path_version(changes, i);
        for (size_t offset = 0; bytes_has_range(text, offset, FRAGMENT_SIZE); offset++)
            g_hash_table_add(fragments, get_fragment_key(text, offset, i % 2));
    }
    return fragments;
}

/* Counts the bytes that belong to fragments of the paths of `side`. */
static size_t count_fragment_bytes(PathChangeSet *path_changes, Bytes bytes, size_t side)
{
    size_t count = 0;
    for (size_t offset = 0, end = 0, printable_run = 0; offset < MIN(bytes.size, MAX_SCAN_SIZE);
         offset++) {
        printable_run = bytes.data[offset] >= ' ' ? printable_run + 1 : 0;
        if (printable_run < FRAGMENT_SIZE)
            continue;
        if (!path_changes->fragments)
            path_changes->fragments = index_fragments(path_changes->pairs);
        if (g_hash_table_contains(path_changes->fragments,
                                  get_fragment_key(bytes, offset + 1 - FRAGMENT_SIZE, side))) {
            count += MIN(offset + 1 - end, FRAGMENT_SIZE);
            end = offset + 1;
        }
    }
    return count;
}

/* Whether `value` is empty, or consists of path fragments followed by zeros. */
static bool has_only_fragments(PathChangeSet *path_changes, Bytes value, size_t side)
{
    const size_t count = count_fragment_bytes(path_changes, value, side);
    return value.size == 0 || (count > 0 && bytes_slice_until(value, 0, '\0').size == count &&
                               bytes_is_filled(bytes_slice_from(value, count), 0));
}

static Bytes extend_range(Bytes value, Bytes bounds, size_t margin)
{
    if (!bytes_is_subrange(value, bounds))
        return value;
    const size_t offset = (size_t)(value.data - bounds.data);
    return bytes_slice(bounds, offset - MIN(offset, margin),
                       MIN(offset, margin) + value.size + margin);
}

/* A compiler inlines a string copy by storing fragments of it in instructions and constants. */
static bool has_path_fragments(PathChangeSet *path_changes, const RootDifference *root, Bytes a,
                               Bytes b)
{
    if (root->kind != KIND_CODE)
        return root->a.size + root->b.size > 0 && has_only_fragments(path_changes, root->a, 0) &&
               has_only_fragments(path_changes, root->b, 1);
    const size_t margin = root->a.size == root->b.size ? FRAGMENT_SIZE - 1 : CODE_CONTEXT;
    return root->is_binary &&
           (count_fragment_bytes(path_changes, extend_range(root->a, a, margin), 0) > 0 ||
            count_fragment_bytes(path_changes, extend_range(root->b, b, margin), 1) > 0);
}

/* Whether `a` and `b` may be the lengths of a changed path, or of data that contains it. */
static bool matches_size_delta(const PathChangeSet *path_changes, uint64_t a, uint64_t b)
{
    for (size_t i = 0; a != b && i < path_changes->pairs->len; i++) {
        const PathChange *change = &g_array_index(path_changes->pairs, PathChange, i);
        if (b - a == (uint64_t)get_size_delta(change) && a >= change->a.size)
            return true;
    }
    return false;
}

/* Returns the decimal number that contains `offset`, or 0 if it ends before `end`. */
static uint64_t parse_decimal(Bytes text, size_t offset, size_t end)
{
    while (offset > 0 && g_ascii_isdigit(text.data[offset - 1]))
        offset--;
    uint64_t number = 0;
    for (; offset < text.size && g_ascii_isdigit(text.data[offset]); offset++)
        number = 10 * number + (uint64_t)g_ascii_digit_value((char)text.data[offset]);
    return offset >= end ? number : 0;
}

/* `a` and `b` are the values of `root` without their common prefix and suffix. */
static bool may_be_length(const PathChangeSet *path_changes, const RootDifference *root, Bytes a,
                          Bytes b)
{
    const size_t offset = (size_t)(a.data - root->a.data);
    if (!root->is_binary &&
        matches_size_delta(path_changes, parse_decimal(root->a, offset, offset + a.size),
                           parse_decimal(root->b, offset, offset + b.size)))
        return true;
    return MAX(a.size, b.size) <= (root->is_binary ? 2 : 1) &&
           matches_size_delta(path_changes, bytes_read_le(a, 0, a.size),
                              bytes_read_le(b, 0, b.size));
}

bool path_changes_has_nearby_value(const PathChangeSet *path_changes, Bytes value, Bytes part_bytes)
{
    for (size_t i = 0; path_changes->pairs && value.size >= MIN_MOVED_SIZE &&
                       i < 2 * (size_t)path_changes->pairs->len;
         i++) {
        const Bytes path = get_path_version(path_changes->pairs, i);
        const Bytes window = extend_range(path, part_bytes, MAX_SCAN_SIZE);
        if (bytes_is_subrange(path, part_bytes) &&
            memmem(window.data, window.size, value.data, value.size))
            return true;
    }
    return false;
}

static bool starts_in_path(const PathChangeSet *path_changes, Bytes value)
{
    for (size_t i = 0; value.size > 0 && i < 2 * (size_t)path_changes->pairs->len; i++)
        if (bytes_is_subrange(bytes_slice(value, 0, 1), get_path_version(path_changes->pairs, i)))
            return true;
    return false;
}

/* Strings that are ordered by hash are reordered when one of them changes. */
static bool may_be_reordered(const PathChangeSet *path_changes, const RootDifference *root, Bytes a,
                             Bytes b)
{
    const bool is_unpaired = root->a.size == 0 || root->b.size == 0;
    const bool has_moved = path_changes_has_nearby_value(path_changes, root->a, b) ||
                           path_changes_has_nearby_value(path_changes, root->b, a);
    if (root->symbol && g_strcmp0(root->symbol, path_changes->reordered_symbol) == 0)
        return root->is_binary || is_unpaired || has_moved;
    /* Strings too short to be recognised as such are reported as binary roots. */
    return root->is_binary && (is_unpaired ? has_moved
                                           : starts_in_path(path_changes, root->a) ||
                                                 starts_in_path(path_changes, root->b));
}

static const char *find_undecided_reason(PathChangeSet *path_changes, const RootDifference *root,
                                         Bytes a, Bytes b)
{
    Bytes a_trimmed = root->a;
    Bytes b_trimmed = root->b;
    bytes_trim_to_difference(&a_trimmed, &b_trimmed);
    const bool is_hash =
        root->is_binary ? root->kind != KIND_CODE && path_changes_are_hashes(a_trimmed, b_trimmed)
                        : is_textual_hash(a_trimmed) && is_textual_hash(b_trimmed);
    if (is_hash || differ_in_checksum(root->a, root->b))
        return UNDECIDED_NOTE_PREFIX "it may be a hash of it";
    if (may_be_length(path_changes, root, a_trimmed, b_trimmed))
        return UNDECIDED_NOTE_PREFIX "it changed by as much as the path's length";
    if (has_path_fragments(path_changes, root, a, b))
        return UNDECIDED_NOTE_PREFIX "pieces of the path are stored here";
    if (may_be_reordered(path_changes, root, a, b))
        return UNDECIDED_NOTE_PREFIX "the strings around the path changed places";
    return nullptr;
}

void path_changes_mark_undecided(PathChangeSet *path_changes, RootDifference *root, Bytes a,
                                 Bytes b)
{
    const bool is_generic_kind = root->kind >= KIND_CODE && root->kind <= KIND_UNKNOWN;
    const char *reason = path_changes->pairs && is_generic_kind
                             ? find_undecided_reason(path_changes, root, a, b)
                             : nullptr;
    if (reason) {
        root->kind = KIND_UNDECIDED;
        root->note = reason;
    }
}
