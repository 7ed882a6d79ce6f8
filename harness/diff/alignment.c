#include "diff/alignment.h"

#include <string.h>

constexpr size_t MIN_IN_PLACE_MATCH = 8;  /* equal bytes that end a hunk without a shift */
constexpr size_t NGRAM_SIZE = 16;         /* equal bytes that end a hunk with a shift */
constexpr size_t DENSE_INDEX_SIZE = 4096; /* beyond this, a hunk's n-grams are only sampled */
constexpr size_t SPARSE_BITS = 6;
constexpr size_t MAX_TABLE_BITS = 17;

/* For each side, the last offset of an n-gram, by hash. Stale entries are harmless, since each
 * match is verified against the bytes. */
typedef struct {
    size_t *offsets[2];
    unsigned hash_bits;
} NgramIndex;

static uint64_t load_u64(const uint8_t *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

/* Indexes the n-gram at `offset` of `side`. Returns true, and sets `match_offset`, if the other
 * side has it at or after `min_offset`. */
static bool index_and_find_ngram(NgramIndex *index, const Bytes sides[2], size_t side,
                                 size_t offset, bool is_sparse, size_t min_offset,
                                 size_t *match_offset)
{
    if (!bytes_has_range(sides[side], offset, NGRAM_SIZE))
        return false;
    const uint8_t *ngram = sides[side].data + offset;
    const uint64_t low = load_u64(ngram);
    const uint64_t high = load_u64(ngram + 8);
    const uint64_t hash =
        (low * UINT64_C(0x9e3779b97f4a7c15) + high) * UINT64_C(0xd6e8feb86659fd93);
    /* Padding (low == high) would match anywhere. */
    if ((is_sparse && hash >> (64 - SPARSE_BITS) != 0) || low == high)
        return false;
    const size_t slot = (size_t)(hash << SPARSE_BITS >> (64 - index->hash_bits));
    index->offsets[side][slot] = offset;
    *match_offset = index->offsets[!side][slot];
    if (*match_offset < min_offset || !bytes_has_range(sides[!side], *match_offset, NGRAM_SIZE))
        return false;
    const Bytes other = bytes_slice(sides[!side], *match_offset, NGRAM_SIZE);
    bytes_mark_read(other);
    return memcmp(ngram, other.data, NGRAM_SIZE) == 0;
}

/* Whether the sides match again without a shift. If their remaining sizes differ, a short run of
 * one repeated byte does not count. */
static bool is_in_place_match(const Bytes sides[2], size_t a_offset, size_t b_offset)
{
    if (!bytes_has_range(sides[0], a_offset, MIN_IN_PLACE_MATCH) ||
        !bytes_has_range(sides[1], b_offset, MIN_IN_PLACE_MATCH))
        return false;
    const uint64_t word = load_u64(sides[0].data + a_offset);
    if (word != load_u64(sides[1].data + b_offset))
        return false;
    return sides[0].size - a_offset == sides[1].size - b_offset ||
           word != (word << 8 | word >> 56) ||
           bytes_count_common_prefix(bytes_slice(sides[0], a_offset, 256),
                                     bytes_slice_from(sides[1], b_offset)) == 256;
}

/* Returns the hunk that starts at a pair of differing bytes. */
static Hunk find_hunk(NgramIndex *index, const Bytes sides[2], size_t a_offset, size_t b_offset)
{
    Hunk hunk = {a_offset, sides[0].size - a_offset, b_offset, sides[1].size - b_offset};
    const size_t max_size = MIN(hunk.a_size, hunk.b_size) ? MAX(hunk.a_size, hunk.b_size) : 0;
    for (size_t distance = 0, match_offset; distance < max_size; distance++) {
        if (distance % DENSE_INDEX_SIZE == DENSE_INDEX_SIZE - 1) {
            bytes_mark_read(bytes_slice(sides[0], a_offset + distance, DENSE_INDEX_SIZE));
            bytes_mark_read(bytes_slice(sides[1], b_offset + distance, DENSE_INDEX_SIZE));
        }
        if (is_in_place_match(sides, a_offset + distance, b_offset + distance))
            return (Hunk){a_offset, distance, b_offset, distance};
        /* The n-gram search lags, so that a short in-place change is detected first. */
        if (distance < MIN_IN_PLACE_MATCH)
            continue;
        const size_t ngram_distance = distance - MIN_IN_PLACE_MATCH;
        if (index_and_find_ngram(index, sides, 0, a_offset + ngram_distance,
                                 ngram_distance > DENSE_INDEX_SIZE, b_offset, &match_offset))
            return (Hunk){a_offset, ngram_distance, b_offset, match_offset - b_offset};
        if (index_and_find_ngram(index, sides, 1, b_offset + ngram_distance,
                                 ngram_distance > DENSE_INDEX_SIZE, a_offset, &match_offset))
            return (Hunk){a_offset, match_offset - a_offset, b_offset, ngram_distance};
    }
    return hunk;
}

void alignment_find_hunks(Bytes a, Bytes b, Hunk range, const AlignVisitor *visitor)
{
    Bytes a_range = bytes_slice(a, range.a_offset, range.a_size);
    Bytes b_range = bytes_slice(b, range.b_offset, range.b_size);
    bytes_trim_to_difference(&a_range, &b_range);
    size_t a_offset = (size_t)(a_range.data - a.data);
    size_t b_offset = (size_t)(b_range.data - b.data);
    const Bytes sides[2] = {bytes_slice(a, 0, a_offset + a_range.size),
                            bytes_slice(b, 0, b_offset + b_range.size)};

    const size_t max_size = MAX(a_range.size, b_range.size);
    NgramIndex index = {.hash_bits = MIN(g_bit_storage(max_size) + 1, MAX_TABLE_BITS)};
    g_autofree size_t *offsets = nullptr;
    while (a_offset < sides[0].size || b_offset < sides[1].size) {
        const size_t remaining = MIN(sides[0].size - a_offset, sides[1].size - b_offset);
        size_t equal_size =
            remaining && visitor->match_relocated_bytes
                ? visitor->match_relocated_bytes(a_offset, b_offset, visitor->user_data)
                : 0;
        equal_size = MIN(equal_size, remaining);
        if (equal_size == 0) {
            if (!offsets) {
                index.offsets[0] = offsets = g_new0(size_t, (size_t)2 << index.hash_bits);
                index.offsets[1] = offsets + ((size_t)1 << index.hash_bits);
            }
            Hunk hunk = find_hunk(&index, sides, a_offset, b_offset);
            equal_size = bytes_count_common_suffix(bytes_slice(a, a_offset, hunk.a_size),
                                                   bytes_slice(b, b_offset, hunk.b_size));
            a_offset += hunk.a_size -= equal_size;
            b_offset += hunk.b_size -= equal_size;
            visitor->visit_hunk(&hunk, visitor->user_data);
        }
        equal_size += bytes_count_common_prefix(bytes_slice_from(sides[0], a_offset + equal_size),
                                                bytes_slice_from(sides[1], b_offset + equal_size));
        a_offset += equal_size;
        b_offset += equal_size;
    }
}
