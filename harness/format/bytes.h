/* A non-owning view of bytes, with bounds-checked reads. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A mapped temporary file. Its pages are released with madvise() as they are read, so its resident
 * size stays small at any file size. Only one thread at a time may read it. */
typedef struct {
    void *base;
    size_t size;
    size_t resident_size; /* estimated bytes read since the last madvise() */
    size_t last_block;    /* index of the block in which the last read ended */
} SpillFile;

typedef struct {
    const uint8_t *data; /* never nullptr */
    size_t size;
    SpillFile *spill; /* the file that `data` points into, or nullptr */
} Bytes;

/* The number of bytes that a long scan reads between calls of bytes_mark_read. */
constexpr size_t BYTES_WINDOW_SIZE = 1 << 20;

/* Return a view without copying. The argument must outlive it. */
Bytes bytes_wrap(const void *data, size_t size);
Bytes bytes_wrap_string(const char *text);
Bytes bytes_wrap_gbytes(GBytes *mapping);

/* Whether [offset, offset + size) is within bounds. */
static inline bool bytes_has_range(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset <= bytes.size && size <= bytes.size - offset;
}

/* Returns [offset, offset + size), clamped to the bounds of `bytes`. */
static inline Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size)
{
    const size_t start = (size_t)MIN(offset, bytes.size);
    return (Bytes){bytes.data + start, (size_t)MIN(size, bytes.size - start), bytes.spill};
}

static inline Bytes bytes_slice_from(Bytes bytes, uint64_t offset)
{
    return bytes_slice(bytes, offset, UINT64_MAX);
}

/* Reads an unsigned integer of `width` bytes, at most 8. Returns 0 if it is out of bounds. */
static inline uint64_t bytes_read_uint(Bytes bytes, uint64_t offset, size_t width,
                                       bool is_big_endian)
{
    uint64_t number = 0;
    if (bytes_has_range(bytes, offset, width))
        for (size_t i = 0; i < width; i++)
            number = number << 8 | bytes.data[offset + (is_big_endian ? i : width - 1 - i)];
    return number;
}

static inline uint64_t bytes_read_le(Bytes bytes, uint64_t offset, size_t width)
{
    return bytes_read_uint(bytes, offset, width, false);
}

/* Returns the bytes from `offset` to just before the next `delimiter`, or to the end. */
Bytes bytes_slice_until(Bytes bytes, uint64_t offset, uint8_t delimiter);

/* Whether `text`, without its NUL, occurs at `offset`. */
bool bytes_match_at(Bytes bytes, uint64_t offset, const char *text);

/* Whether the address range of `inner` is within that of `outer`. */
bool bytes_is_subrange(Bytes inner, Bytes outer);

/* Whether every byte equals `value`. True for an empty view. */
bool bytes_is_filled(Bytes bytes, uint8_t value);

bool bytes_equal(Bytes a, Bytes b);
size_t bytes_count_common_prefix(Bytes a, Bytes b);
size_t bytes_count_common_suffix(Bytes a, Bytes b);

/* Removes the common prefix and suffix from `a` and `b`. */
void bytes_trim_to_difference(Bytes *a, Bytes *b);

/* A non-cryptographic hash for tables and grouping. Never use it for a verdict. */
uint64_t bytes_hash(Bytes bytes, uint64_t seed);

/* Counts the offsets at which `a` and `b` differ, plus the difference of their sizes. */
uint64_t bytes_count_differing(Bytes a, Bytes b);

/* Accounts for a read of `bytes` in its SpillFile, if any. The scanning functions above call it. */
void bytes_mark_read(Bytes bytes);

/* A sequential reader. An out-of-bounds read returns zero or an empty view, and sets
 * `has_failed`. */
typedef struct {
    Bytes bytes;
    size_t offset;
    bool is_big_endian;
    bool has_failed;
} Cursor;

Bytes cursor_read_bytes(Cursor *cursor, uint64_t size);
uint64_t cursor_read_uint(Cursor *cursor, size_t width);
/* Reads an unsigned LEB128 number. It also skips a signed one correctly. */
uint64_t cursor_read_leb128(Cursor *cursor);
/* Reads a NUL-terminated string, and returns it without the NUL. */
Bytes cursor_read_string(Cursor *cursor);
/* Whether unread bytes remain and no read has failed. */
bool cursor_has_more(const Cursor *cursor);
