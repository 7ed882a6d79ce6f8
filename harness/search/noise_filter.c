#include "search/noise_filter.h"

#include "util/text.h"

struct NoiseFilter {
    GHashTable *expanded; /* locations of files and leaves */
    GHashTable *ignored;  /* noise keys of words */
    GHashTable *features; /* each run's GArray, while `expanded` stays the same */
};

static NoiseFilter *create_filter(GHashTable *ignored)
{
    NoiseFilter *filter = g_new(NoiseFilter, 1);
    *filter = (NoiseFilter){
        hash_set_new(), ignored,
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref)};
    return filter;
}

NoiseFilter *noise_filter_new()
{
    return create_filter(hash_set_new());
}

void noise_filter_free(NoiseFilter *filter)
{
    g_hash_table_unref(filter->expanded);
    g_hash_table_unref(filter->ignored);
    g_hash_table_unref(filter->features);
    g_free(filter);
}

static const GArray *get_features(NoiseFilter *filter, const BuildRun *run)
{
    GArray *features = g_hash_table_lookup(filter->features, run);
    if (!features) {
        features = features_extract(run, filter->expanded);
        g_hash_table_insert(filter->features, (BuildRun *)run, features);
    }
    return features;
}

static guint count_runs_with(NoiseFilter *filter, const GPtrArray *runs, uint64_t id)
{
    guint count = 0;
    for (guint i = 0; i < runs->len; i++)
        count += features_contain(get_features(filter, runs->pdata[i]), id);
    return count;
}

/* Adds the noise key of each feature that only some of the runs have: to `expanded` for files and
 * leaves, and to `words`, if that is given, for words. Returns whether it added any. */
static bool mark_unequal_features(NoiseFilter *filter, const GPtrArray *runs, GHashTable *words)
{
    bool has_marked = false;
    for (bool has_expanded = true; has_expanded;) {
        has_expanded = false;
        for (guint i = 0; i < runs->len; i++)
            get_features(filter, runs->pdata[i]);
        for (guint i = 0; i < runs->len; i++) {
            const GArray *features = get_features(filter, runs->pdata[i]);
            for (guint k = 0; k < features->len; k++) {
                const Feature *feature = &g_array_index(features, Feature, k);
                GHashTable *keys = feature->depth == DEPTH_WORD ? words : filter->expanded;
                if (!keys || hash_set_contains(keys, feature->noise_key) ||
                    count_runs_with(filter, runs, feature->id) == runs->len)
                    continue;
                has_marked = hash_set_add(keys, feature->noise_key);
                has_expanded |= feature->depth != DEPTH_WORD;
            }
        }
        if (has_expanded)
            g_hash_table_remove_all(filter->features);
    }
    return has_marked;
}

bool noise_filter_learn(NoiseFilter *filter, const GPtrArray *runs)
{
    return runs->len > 1 && mark_unequal_features(filter, runs, filter->ignored);
}

void feature_delta_clear(FeatureDelta *delta)
{
    g_clear_pointer(&delta->lost, g_array_unref);
    g_clear_pointer(&delta->gained, g_array_unref);
}

/* Those of the features that all of `including` have, and at most `max_exceptions` of `excluding`.
 */
static GArray *select_exclusive(NoiseFilter *filter, const GArray *features,
                                const GPtrArray *including, const GPtrArray *excluding,
                                guint max_exceptions)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Feature));
    for (guint i = 0; i < features->len; i++) {
        const Feature *feature = &g_array_index(features, Feature, i);
        if (!hash_set_contains(filter->ignored, feature->noise_key) &&
            count_runs_with(filter, excluding, feature->id) <= max_exceptions &&
            count_runs_with(filter, including, feature->id) == including->len)
            g_array_append_vals(found, feature, 1);
    }
    return found;
}

FeatureDelta noise_filter_compare(NoiseFilter *filter, const GPtrArray *from, const GPtrArray *to)
{
    const bool repeats = assignment_is_repeatable(&((const BuildRun *)to->pdata[0])->assignment);
    /* If there is noise, a feature that only some runs lose is more likely to be noise too. */
    const bool is_lenient = !repeats && g_hash_table_size(filter->expanded) == 0;
    return (FeatureDelta){
        select_exclusive(filter, get_features(filter, from->pdata[0]), from, to,
                         is_lenient ? to->len - 1 : 0),
        select_exclusive(filter, get_features(filter, to->pdata[0]), to, from, 0)};
}

static void copy_location(void *location, void *, void *keys)
{
    g_hash_table_add(keys, location);
}

/* A copy that is expanded to words wherever the first of `from`, that of `to`, and `others` differ.
 */
static NoiseFilter *copy_expanded(const NoiseFilter *filter, const GPtrArray *from,
                                  const GPtrArray *to, const GPtrArray *others)
{
    NoiseFilter *word_filter = create_filter(g_hash_table_ref(filter->ignored));
    g_hash_table_foreach(filter->expanded, copy_location, word_filter->expanded);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, from->pdata[0]);
    g_ptr_array_add(all, to->pdata[0]);
    if (others)
        g_ptr_array_extend(all, (GPtrArray *)others, nullptr, nullptr);
    mark_unequal_features(word_filter, all, nullptr);
    return word_filter;
}

FeatureDelta noise_filter_compare_words(const NoiseFilter *filter, const GPtrArray *from,
                                        const GPtrArray *to)
{
    g_autoptr(NoiseFilter) word_filter = copy_expanded(filter, from, to, nullptr);
    return noise_filter_compare(word_filter, from, to);
}

bool noise_filter_loses_more(const NoiseFilter *filter, const GPtrArray *held,
                             const GPtrArray *changed, const GPtrArray *others)
{
    g_autoptr(NoiseFilter) word_filter = copy_expanded(filter, held, changed, others);
    g_auto(FeatureDelta) delta = noise_filter_compare(word_filter, held, changed);
    GArray *lost = delta.lost;
    for (guint i = 0; i <= others->len; i++) {
        const bool must_survive = i < others->len;
        const GArray *features =
            get_features(word_filter, must_survive ? others->pdata[i] : changed->pdata[0]);
        g_autoptr(GHashTable) values = hash_set_new();
        for (guint k = 0; k < features->len; k++)
            hash_set_add(values, g_array_index(features, Feature, k).value);
        for (guint k = lost->len; k-- > 0;)
            if (hash_set_contains(values, g_array_index(lost, Feature, k).value) != must_survive)
                g_array_remove_index_fast(lost, k);
    }
    return lost->len > 0;
}

bool noise_filter_matches(NoiseFilter *filter, const FeatureDelta *delta, const BuildRun *run)
{
    const GArray *features = get_features(filter, run);
    for (guint i = 0; i < delta->lost->len; i++)
        if (!features_contain(features, g_array_index(delta->lost, Feature, i).id))
            return true;
    for (guint i = 0; i < delta->gained->len; i++)
        if (features_contain(features, g_array_index(delta->gained, Feature, i).id))
            return true;
    return false;
}

bool feature_delta_is_empty(const FeatureDelta *delta)
{
    return delta->lost->len == 0 && delta->gained->len == 0;
}

bool feature_delta_has_sentinel(const FeatureDelta *delta, InputId id)
{
    for (guint i = 0; i < delta->gained->len; i++)
        if (g_array_index(delta->gained, Feature, i).sentinel_input == id)
            return true;
    return false;
}

bool feature_deltas_overlap(const FeatureDelta *a, const FeatureDelta *b)
{
    g_autoptr(GHashTable) locations = hash_set_new();
    const GArray *const a_lists[] = {a->lost, a->gained};
    const GArray *const b_lists[] = {b->lost, b->gained};
    for (size_t k = 0; k < G_N_ELEMENTS(a_lists); k++)
        for (guint i = 0; i < a_lists[k]->len; i++)
            hash_set_add(locations, g_array_index(a_lists[k], Feature, i).location);
    for (size_t k = 0; k < G_N_ELEMENTS(b_lists); k++)
        for (guint i = 0; i < b_lists[k]->len; i++)
            if (hash_set_contains(locations, g_array_index(b_lists[k], Feature, i).location))
                return true;
    return false;
}

GPtrArray *feature_delta_list_artifacts(const FeatureDelta *delta)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *names = g_ptr_array_new();
    const GArray *const lists[] = {delta->lost, delta->gained};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
        for (guint i = 0; i < lists[k]->len; i++) {
            char *name = (char *)g_array_index(lists[k], Feature, i).artifact;
            if (g_hash_table_add(seen, name))
                g_ptr_array_add(names, name);
        }
    }
    g_ptr_array_sort(names, text_compare_elements);
    return names;
}
