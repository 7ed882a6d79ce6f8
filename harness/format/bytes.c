#include "format/bytes.h"

#include <string.h>
#include <sys/mman.h>

constexpr size_t FAULT_AROUND_SIZE = 64 << 10; /* the kernel maps this much on a page fault */
constexpr size_t MAX_RESIDENT_SIZE = 8 << 20;
constexpr size_t CHUNK_SIZE = 4096;

Bytes bytes_wrap(const void *data, size_t size)
{
    return (Bytes){data ? data : (const void *)"", size, nullptr};
}

Bytes bytes_wrap_string(const char *text)
{
    return bytes_wrap(text, strlen(text));
}

Bytes bytes_wrap_gbytes(GBytes *mapping)
{
    return bytes_wrap(g_bytes_get_data(mapping, nullptr), g_bytes_get_size(mapping));
}

void bytes_mark_read(Bytes bytes)
{
    SpillFile *spill = bytes.spill;
    if (!spill)
        return;
    const size_t start = (size_t)(bytes.data - (const uint8_t *)spill->base);
    spill->resident_size +=
        bytes.size + (start / FAULT_AROUND_SIZE == spill->last_block ? 0 : FAULT_AROUND_SIZE);
    spill->last_block = (start + bytes.size) / FAULT_AROUND_SIZE;
    if (spill->resident_size > MAX_RESIDENT_SIZE) {
        madvise(spill->base, spill->size, MADV_DONTNEED);
        spill->resident_size = 0;
    }
}

Bytes bytes_slice_until(Bytes bytes, uint64_t offset, uint8_t delimiter)
{
    const Bytes remaining = bytes_slice_from(bytes, offset);
    for (size_t window_offset = 0; window_offset < remaining.size;
         window_offset += BYTES_WINDOW_SIZE) {
        const Bytes window = bytes_slice(remaining, window_offset, BYTES_WINDOW_SIZE);
        const uint8_t *found = memchr(window.data, delimiter, window.size);
        bytes_mark_read(found ? bytes_slice(window, 0, (size_t)(found - window.data)) : window);
        if (found)
            return bytes_slice(remaining, 0, (size_t)(found - remaining.data));
    }
    return remaining;
}

bool bytes_match_at(Bytes bytes, uint64_t offset, const char *text)
{
    const size_t size = strlen(text);
    return bytes_has_range(bytes, offset, size) && memcmp(bytes.data + offset, text, size) == 0;
}

bool bytes_is_subrange(Bytes inner, Bytes outer)
{
    return bytes_has_range(outer, (uintptr_t)inner.data - (uintptr_t)outer.data, inner.size);
}

bool bytes_is_filled(Bytes bytes, uint8_t value)
{
    return bytes.size == 0 ||
           (bytes.data[0] == value &&
            bytes_count_common_prefix(bytes, bytes_slice_from(bytes, 1)) == bytes.size - 1);
}

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && bytes_count_common_prefix(a, b) == a.size;
}

static bool is_chunk_equal(Bytes a, size_t a_offset, Bytes b, size_t b_offset, size_t size)
{
    bytes_mark_read(bytes_slice(a, a_offset, size));
    bytes_mark_read(bytes_slice(b, b_offset, size));
    return memcmp(a.data + a_offset, b.data + b_offset, size) == 0;
}

size_t bytes_count_common_prefix(Bytes a, Bytes b)
{
    const size_t size = MIN(a.size, b.size);
    size_t offset = 0;
    while (size - offset >= CHUNK_SIZE && is_chunk_equal(a, offset, b, offset, CHUNK_SIZE))
        offset += CHUNK_SIZE;
    const size_t start = offset;
    while (size - offset >= 8 && memcmp(a.data + offset, b.data + offset, 8) == 0)
        offset += 8;
    while (offset < size && a.data[offset] == b.data[offset])
        offset++;
    bytes_mark_read(bytes_slice(a, start, offset - start));
    bytes_mark_read(bytes_slice(b, start, offset - start));
    return offset;
}

size_t bytes_count_common_suffix(Bytes a, Bytes b)
{
    const size_t size = MIN(a.size, b.size);
    size_t suffix_size = 0;
    while (size - suffix_size >= CHUNK_SIZE &&
           is_chunk_equal(a, a.size - suffix_size - CHUNK_SIZE, b,
                          b.size - suffix_size - CHUNK_SIZE, CHUNK_SIZE))
        suffix_size += CHUNK_SIZE;
    while (suffix_size < size &&
           a.data[a.size - suffix_size - 1] == b.data[b.size - suffix_size - 1])
        suffix_size++;
    return suffix_size;
}

void bytes_trim_to_difference(Bytes *a, Bytes *b)
{
    const size_t prefix_size = bytes_count_common_prefix(*a, *b);
    const size_t suffix_size = bytes_count_common_suffix(bytes_slice_from(*a, prefix_size),
                                                         bytes_slice_from(*b, prefix_size));
    *a = bytes_slice(*a, prefix_size, a->size - prefix_size - suffix_size);
    *b = bytes_slice(*b, prefix_size, b->size - prefix_size - suffix_size);
}

static uint64_t count_differing_in_chunk(const uint8_t *a, const uint8_t *b, size_t size)
{
    const uint64_t low_bit_mask = UINT64_MAX / 0xff;
    const uint64_t low_seven_mask = low_bit_mask * 0x7f;
    uint64_t count = 0;
    size_t offset = 0;
    for (; offset + 8 <= size; offset += 8) {
        uint64_t x;
        uint64_t y;
        memcpy(&x, a + offset, 8);
        memcpy(&y, b + offset, 8);
        x ^= y;
        /* Sets one bit for each nonzero byte; the multiplication sums them in the high byte. */
        count +=
            (((((x & low_seven_mask) + low_seven_mask) | x) >> 7) & low_bit_mask) * low_bit_mask >>
            56;
    }
    for (; offset < size; offset++)
        count += a[offset] != b[offset];
    return count;
}

uint64_t bytes_count_differing(Bytes a, Bytes b)
{
    const size_t common_size = MIN(a.size, b.size);
    uint64_t count = MAX(a.size, b.size) - common_size;
    for (size_t offset = 0; offset < common_size; offset += CHUNK_SIZE) {
        const size_t size = MIN(common_size - offset, CHUNK_SIZE);
        if (!is_chunk_equal(a, offset, b, offset, size))
            count += count_differing_in_chunk(a.data + offset, b.data + offset, size);
    }
    return count;
}

uint64_t bytes_hash(Bytes bytes, uint64_t seed)
{
    uint64_t hash = seed + bytes.size;
    for (size_t offset = 0; offset < bytes.size; offset += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + offset, MIN(bytes.size - offset, 8));
        hash = (hash ^ hash >> 31 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
        if (offset % CHUNK_SIZE == 0)
            bytes_mark_read(bytes_slice(bytes, offset, CHUNK_SIZE));
    }
    return hash;
}

Bytes cursor_read_bytes(Cursor *cursor, uint64_t size)
{
    cursor->has_failed |= !bytes_has_range(cursor->bytes, cursor->offset, size);
    const Bytes slice = bytes_slice(cursor->bytes, cursor->offset, cursor->has_failed ? 0 : size);
    cursor->offset += slice.size;
    return slice;
}

uint64_t cursor_read_uint(Cursor *cursor, size_t width)
{
    return bytes_read_uint(cursor_read_bytes(cursor, width), 0, width, cursor->is_big_endian);
}

uint64_t cursor_read_leb128(Cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 70 && cursor_has_more(cursor); shift += 7) {
        const uint8_t byte = cursor->bytes.data[cursor->offset++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->has_failed = true;
    return 0;
}

Bytes cursor_read_string(Cursor *cursor)
{
    const size_t size = bytes_slice_until(cursor->bytes, cursor->offset, '\0').size;
    return bytes_slice(cursor_read_bytes(cursor, size + 1), 0, size);
}

bool cursor_has_more(const Cursor *cursor)
{
    return !cursor->has_failed && cursor->offset < cursor->bytes.size;
}
