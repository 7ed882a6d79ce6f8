#include "experiment/shard.h"

#include "config/catalog.h"
#include "config/corpus.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/json.h"

#include <math.h>
#include <string.h>

constexpr int MAX_SHARD_COUNT = 10000;
constexpr size_t CELLS_WITH_REMAPPING = 4;
constexpr size_t CELLS_WITHOUT_REMAPPING = 3;

bool shard_parse(const char *text, Shard *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 index;
    guint64 count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARD_COUNT, &count, nullptr) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, nullptr))
        return fail(error, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'",
                    MAX_SHARD_COUNT, text);
    *shard = (Shard){(unsigned)index, (unsigned)count};
    return true;
}

/* In whole milliseconds, so that no rounding can differ between machines. */
static uint64_t estimate_cost(const Configuration *configuration, GHashTable *corpora)
{
    const Corpus *corpus = g_hash_table_lookup(corpora, configuration->corpus);
    const uint64_t cell_count =
        (configuration->declared->remap ? CELLS_WITH_REMAPPING : CELLS_WITHOUT_REMAPPING) +
        2 * configuration->declared->gate_flags.count;
    const uint64_t build_ms =
        (uint64_t)llround(CLAMP(configuration->estimated_seconds * 1000, 1, 1e9));
    return build_ms * cell_count * corpus->programs->len;
}

static int compare_by_descending_cost(const void *left, const void *right, void *corpora)
{
    const Configuration *a = *(const Configuration *const *)left;
    const Configuration *b = *(const Configuration *const *)right;
    const uint64_t a_cost = estimate_cost(a, corpora);
    const uint64_t b_cost = estimate_cost(b, corpora);
    return a_cost != b_cost ? (a_cost > b_cost ? -1 : 1) : strcmp(a->name, b->name);
}

/* Greedy: each configuration, in descending order of cost, goes to the shard with the minimum load.
 */
static IntegerMap assign_shards(const GPtrArray *configurations, unsigned shard_count,
                                GHashTable *corpora)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)configurations, nullptr, nullptr);
    g_ptr_array_sort_with_data(sorted, compare_by_descending_cost, corpora);
    g_autofree uint64_t *loads = g_new0(uint64_t, shard_count);
    IntegerMap assignment = {};
    for (guint i = 0; i < sorted->len; i++) {
        const Configuration *configuration = sorted->pdata[i];
        unsigned min_load_index = 0;
        for (unsigned k = 1; k < shard_count; k++)
            if (loads[k] < loads[min_load_index])
                min_load_index = k;
        loads[min_load_index] += estimate_cost(configuration, corpora);
        MAP_PUT(&assignment, configuration->name, min_load_index + 1);
    }
    return assignment;
}

/* Covers the other shards' configurations too, so that shards of two checkouts do not merge. */
static Sha256 hash_plan(const GPtrArray *configurations, GHashTable *corpora)
{
    g_autoptr(json_t) plan = json_array();
    for (guint i = 0; i < configurations->len; i++) {
        const Configuration *configuration = configurations->pdata[i];
        const Corpus *corpus = g_hash_table_lookup(corpora, configuration->corpus);
        json_array_append_new(
            plan, json_pack("[O, O?, o]", configuration->json,
                            json_object_get(configuration->toolchain->json, "environment"),
                            MODEL_ENCODE_VALUE(corpus->hashes)));
    }
    g_autofree char *line = json_format_line(plan);
    return sha256_hash_bytes(line, strlen(line));
}

RecordedShard *shard_select(Shard shard, GPtrArray *configurations, GHashTable *corpora)
{
    const Sha256 plan_hash = hash_plan(configurations, corpora);
    g_auto(IntegerMap) assignment = assign_shards(configurations, shard.count, corpora);
    for (guint i = configurations->len; i-- > 0;) {
        const Configuration *configuration = configurations->pdata[i];
        if (MAP_GET(assignment, configuration->name) != shard.index)
            g_ptr_array_remove_index(configurations, i);
    }
    return MODEL_NEW(RecordedShard, .index = shard.index, .count = shard.count,
                     .plan_sha256 = plan_hash.hex, .assignment = assignment);
}
