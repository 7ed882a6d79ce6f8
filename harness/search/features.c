#include "search/features.h"

#include "diff/diff.h"
#include "util/order.h"

#include <stdlib.h>
#include <string.h>

/* Shorter runs of printable bytes are common in machine code. */
constexpr size_t MIN_STRING_LENGTH = 6;
constexpr size_t MIN_LONG_WORD_LENGTH = 12;
constexpr size_t MAX_EXPANDED_LEAF_BYTES = 64 * 1024 * 1024;

typedef struct {
    GArray *features;
    GHashTable *expanded;
    const char *artifact;
    uint64_t artifact_location;
    const HostCapabilities *host;
} FeatureExtractor;

GHashTable *hash_set_new()
{
    return g_hash_table_new(nullptr, nullptr);
}

bool hash_set_add(GHashTable *set, uint64_t hash)
{
    return g_hash_table_add(set, GSIZE_TO_POINTER(hash));
}

bool hash_set_contains(GHashTable *set, uint64_t hash)
{
    return g_hash_table_contains(set, GSIZE_TO_POINTER(hash));
}

/* FNV-1a, continued from `hash`. Features only steer the search; SHA-256 decides the verdict. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text));
}

static Feature *add_feature(const FeatureExtractor *extractor, FeatureDepth depth,
                            uint64_t location, uint64_t value, InputId sentinel_input)
{
    const Feature feature = {hash_bytes(location, &value, sizeof value),
                             location,
                             value,
                             location,
                             extractor->artifact,
                             depth,
                             sentinel_input};
    g_array_append_vals(extractor->features, &feature, 1);
    return &g_array_index(extractor->features, Feature, extractor->features->len - 1);
}

static size_t skip_characters(const char *text, size_t from, size_t end, bool of_word)
{
    while (from < end && g_ascii_isalnum(text[from]) == of_word)
        from++;
    return from;
}

/* A word's location is the word before it; for the first, the word after it; for a lone one, its
 * length. So noise in "tmp_123" hides every number after "tmp_", and no other word. */
static void add_words(const FeatureExtractor *extractor, uint64_t leaf, const char *text,
                      size_t size)
{
    size_t previous = 0;
    bool is_first = true;
    for (size_t start = skip_characters(text, 0, size, false); start < size; is_first = false) {
        const size_t end = skip_characters(text, start, size, true);
        const size_t next = skip_characters(text, end, size, false);
        const size_t length = end - start;
        uint64_t location;
        if (!is_first)
            location = hash_bytes(leaf, text + previous, start - previous);
        else if (next < size)
            location = hash_bytes(~leaf, text + end, skip_characters(text, next, size, true) - end);
        else
            location = hash_bytes(~leaf, &length, sizeof length);
        Feature *word = add_feature(extractor, DEPTH_WORD, location,
                                    hash_bytes(0, text + previous, end - previous), INPUT_COUNT);
        word->noise_key = length >= MIN_LONG_WORD_LENGTH ? word->id : location;
        previous = start;
        start = next;
    }
}

static void add_sentinels(const FeatureExtractor *extractor, uint64_t leaf, const char *data,
                          size_t size)
{
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        for (InputLevel level = 1; level < LEVEL_COUNT; level++) {
            for (char **sentinel = extractor->host->sentinel_values[id][level];
                 sentinel && *sentinel; sentinel++)
                if (memmem(data, size, *sentinel, strlen(*sentinel)))
                    add_feature(extractor, DEPTH_WORD, hash_text(leaf + 1, *sentinel),
                                hash_text(0, *sentinel), id);
        }
    }
}

/* The bytes outside strings count as one more word. So does the whole leaf, to catch a reordering.
 */
static void expand_leaf(const FeatureExtractor *extractor, uint64_t leaf, const char *data,
                        size_t size)
{
    const uint64_t rest_location = hash_text(leaf, "rest");
    uint64_t rest = 0;
    size_t rest_start = 0;
    for (size_t start = 0; start < size && size <= MAX_EXPANDED_LEAF_BYTES;) {
        size_t end = start;
        while (end < size && (g_ascii_isprint(data[end]) || data[end] == '\t'))
            end++;
        if (end - start >= MIN_STRING_LENGTH) {
            add_words(extractor, leaf, data + start, end - start);
            rest = hash_bytes(rest, data + rest_start, start - rest_start);
            rest_start = end;
        }
        start = end + 1;
    }
    const Sha256 tail = sha256_hash_bytes(data + rest_start, size - rest_start);
    add_feature(extractor, DEPTH_WORD, rest_location, hash_text(rest, tail.hex), INPUT_COUNT);
    add_feature(extractor, DEPTH_WORD, hash_text(leaf, "whole"),
                hash_text(0, sha256_hash_bytes(data, size).hex), INPUT_COUNT);
    if (size > 0 && size <= MAX_EXPANDED_LEAF_BYTES)
        add_sentinels(extractor, leaf, data, size);
}

static void visit_leaf(const DiffLeaf *leaf, void *data)
{
    const FeatureExtractor *extractor = data;
    if (leaf->role == DIFF_DERIVED)
        return;
    uint64_t location = hash_text(extractor->artifact_location, "leaf");
    for (const char *const *name = leaf->path; *name; name++)
        location = hash_text(location, *name);
    if (hash_set_contains(extractor->expanded, location))
        expand_leaf(extractor, location, leaf->size ? leaf->data : "", leaf->size);
    else
        add_feature(extractor, DEPTH_LEAF, location,
                    hash_text(0, sha256_hash_bytes(leaf->data, leaf->size).hex), INPUT_COUNT);
}

static int compare_ids(const void *a, const void *b)
{
    return THREE_WAY_COMPARE(((const Feature *)a)->id, ((const Feature *)b)->id);
}

static void sort_unique(GArray *features)
{
    g_array_sort(features, compare_ids);
    Feature *all = (Feature *)features->data;
    guint unique_count = 0;
    for (guint i = 0; i < features->len; i++)
        if (unique_count == 0 || all[unique_count - 1].id != all[i].id)
            all[unique_count++] = all[i];
    g_array_set_size(features, unique_count);
}

GArray *features_extract(const BuildRun *run, GHashTable *expanded)
{
    GArray *features = g_array_new(FALSE, FALSE, sizeof(Feature));
    for (guint i = 0; i < run->outputs.artifacts->len; i++) {
        const OutputFile *file = run->outputs.artifacts->pdata[i];
        const uint64_t location = hash_text(0, file->name);
        FeatureExtractor extractor = {features, expanded, file->name, location, run->host};
        if (file->compared_mode)
            add_feature(&extractor, DEPTH_WORD, hash_text(location, "mode"), file->compared_mode,
                        INPUT_COUNT);
        g_autofree char *path = hash_set_contains(expanded, location)
                                    ? output_file_get_store_path(file, run->store)
                                    : nullptr;
        if (!path || !diff_walk_file(path, visit_leaf, &extractor, nullptr))
            add_feature(&extractor, DEPTH_FILE, location, hash_text(0, file->hash.hex),
                        INPUT_COUNT);
    }
    sort_unique(features);
    return features;
}

bool features_contain(const GArray *features, uint64_t id)
{
    return features->len > 0 && bsearch(&(Feature){.id = id}, features->data, features->len,
                                        sizeof(Feature), compare_ids);
}
