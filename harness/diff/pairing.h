/* Matches each line or string of A to its counterpart in B. */
#pragma once

#include "format/bytes.h"

typedef struct TextItem {
    Bytes text;
    uint64_t line;
    const char *part;       /* the part's name, if the items come from several parts */
    size_t block;           /* shared by the items of one differing range */
    struct TextItem *match; /* on the other side, or nullptr */
    bool is_unchanged;      /* `match` has the same text */
} TextItem;

typedef struct {
    TextItem *items;
    size_t count;
} TextItems;

static inline TextItems pairing_view_items(const GArray *array)
{
    return (TextItems){(TextItem *)array->data, array->len};
}

/* Clears all matches, then matches items with equal text. Returns the number of matches. */
size_t pairing_match_equal(TextItems a, TextItems b);

/* Matches the unmatched items that are similar, and then the absolute paths if exactly one remains
 * on each side. */
void pairing_match_similar(TextItems a, TextItems b);

/* Matches the unmatched items by similarity, then by position in their block. */
void pairing_match_remaining(TextItems a, TextItems b);

/* Returns the first unchanged item of A that has moved in B, or nullptr. Sets `count` to the number
 * of moved items. */
const TextItem *pairing_find_moved(TextItems a, size_t *count);
