#include "tests/support/diff_invariants.h"

#include "diff/diff.h"
#include "util/json.h"

#include <string.h>

/* The limit is small, so that a fuzzer spends no time on decompression bombs. */
static const DiffOptions options = {.max_decompressed_size = 16 << 20};

static int64_t count_differing_bytes(GBytes *a, GBytes *b)
{
    size_t a_size;
    size_t b_size;
    const char *a_data = g_bytes_get_data(a, &a_size);
    const char *b_data = g_bytes_get_data(b, &b_size);
    int64_t count = 0;
    for (size_t i = 0; i < MAX(a_size, b_size); i++)
        count += i >= a_size || i >= b_size || a_data[i] != b_data[i];
    return count;
}

DiffRecord *diff_check_comparison(GBytes *a, GBytes *b)
{
    DiffRecord *record = diff_bytes(a, b, &options);
    const int64_t differing_bytes = count_differing_bytes(a, b);
    g_assert_cmpint(record->identical, ==, differing_bytes == 0);
    g_assert_cmpint(record->differing_bytes, ==, differing_bytes);
    g_assert_cmpint(record->roots.count > 0, ==, differing_bytes > 0);

    int64_t sum = 0;
    FOR_EACH (section, record->sections)
        sum += section.value;
    g_assert_cmpint(sum, ==, differing_bytes);

    int64_t size = 0;
    FOR_EACH (row, record->layout)
        size += row->size;
    g_assert_cmpint(size, ==, (int64_t)g_bytes_get_size(a));
    return record;
}

typedef struct {
    GHashTable *paths;
    GChecksum *digest;
} WalkState;

static void record_leaf(const DiffLeaf *leaf, void *user_data)
{
    WalkState *state = user_data;
    g_autoptr(json_t) names = json_from_strv(leaf->path);
    char *path = json_format(names);
    g_checksum_update(state->digest, (const guchar *)path, -1);
    g_checksum_update(state->digest, leaf->data, (gssize)leaf->size);
    g_assert_true(g_hash_table_add(state->paths, path));
}

char *diff_check_walk(GBytes *file)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    diff_walk_bytes(file, &options, record_leaf, &(WalkState){paths, digest});
    return g_strdup(g_checksum_get_string(digest));
}
