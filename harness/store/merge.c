#include "store/merge.h"

#include "model/matrix.h"
#include "util/error.h"
#include "util/json.h"
#include "util/order.h"
#include "util/text.h"

#include <string.h>

static const RunRecord *get_record(const GPtrArray *runs, guint index)
{
    return ((const StoredRun *)runs->pdata[index])->record;
}

/* Returns a copy with only the members that must be equal in all runs, including unknown ones. */
static RunRecord *copy_shared_members(const RunRecord *record)
{
    RunRecord *copy = MODEL_COPY(record);
    MODEL_SET(copy, cells, {});
    MODEL_SET(copy, configurations, {});
    MODEL_SET(copy, corpora, {});
    MODEL_SET(copy, machines, {});
    MODEL_UNSET(copy, hypothesis);
    MODEL_UNSET(copy, label);
    MODEL_UNSET(copy, only);
    MODEL_UNSET(copy, program_settings);
    MODEL_UNSET(copy, shard);
    MODEL_UNSET(copy, times);
    MODEL_UNSET(copy, toolchain_files);
    return copy;
}

static bool check_shared_members(const StoredRun *a, const StoredRun *b, GError **error)
{
    g_autoptr(RunRecord) shared_a = copy_shared_members(a->record);
    g_autoptr(RunRecord) shared_b = copy_shared_members(b->record);
    g_autoptr(json_t) json_a = model_encode(shared_a);
    g_autoptr(json_t) json_b = model_encode(shared_b);
    g_autoptr(GPtrArray) keys = json_get_sorted_keys(json_a);
    for (guint i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        const json_t *other = json_object_get(json_b, key);
        if (json_equal(json_object_get(json_a, key), other))
            continue;
        g_autofree char *text_a = json_format_line(json_object_get(json_a, key));
        g_autofree char *text_b = other ? json_format_line(other) : g_strdup("none");
        return fail(error, "%s and %s do not match in \"%s\": %s versus %s; use the same options",
                    a->path, b->path, key, text_a, text_b);
    }
    return true;
}

static bool check_compatible(const StoredRun *a, const StoredRun *b, GError **error)
{
    const RecordedShard *shard_a = a->record->shard;
    const RecordedShard *shard_b = b->record->shard;
    if (!check_shared_members(a, b, error) || !check_shared_members(b, a, error))
        return false;
    if (!shard_a != !shard_b)
        return fail(error, "%s is a shard and %s is not; merge the shards first",
                    (shard_a ? a : b)->path, (shard_a ? b : a)->path);
    if (!shard_a)
        return true;
    if (shard_a->count != shard_b->count)
        return fail(error, "%s is one of %d shards and %s one of %d; give the shards of one run",
                    a->path, (int)shard_a->count, b->path, (int)shard_b->count);
    return g_str_equal(shard_a->plan_sha256, shard_b->plan_sha256) ||
           fail(error,
                "%s and %s do not match: their configurations, corpora or --only differ; measure "
                "all shards from one checkout, with the same options",
                a->path, b->path);
}

static char *describe_missing_shard(const RecordedShard *shard, int index)
{
    g_auto(StringArray) names = {};
    FOR_EACH (entry, shard->assignment)
        if (entry.value == index)
            ARRAY_APPEND(&names, entry.key);
    g_autofree char *joined = string_array_join(names, ", ");
    return g_strdup_printf("shard %d/%d is missing (%s)", index, (int)shard->count,
                           *joined ? joined : "empty");
}

static bool check_shards(const GPtrArray *runs, GError **error)
{
    const RecordedShard *first = get_record(runs, 0)->shard;
    const int count = (int)first->count;
    g_autofree const StoredRun **runs_by_shard = g_new0(const StoredRun *, (size_t)count + 1);
    for (guint i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        const int index = (int)run->record->shard->index;
        if (index > count)
            return fail(error, "%s: shard.index: there is no shard %d/%d", run->path, index, count);
        if (runs_by_shard[index])
            return fail(error, "shard %d/%d is repeated: %s and %s; give it once", index, count,
                        runs_by_shard[index]->path, run->path);
        FOR_EACH (entry, run->record->shard->assignment)
            if (entry.value == index && !ARRAY_FIND(run->record->configurations, name, entry.key))
                return fail(error, "%s lacks its configuration %s; measure it again", run->path,
                            entry.key);
        runs_by_shard[index] = run;
    }
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    for (int index = 1; index <= count; index++)
        if (!runs_by_shard[index])
            g_ptr_array_add(missing, describe_missing_shard(first, index));
    g_autofree char *lines = text_join(missing, "\n");
    return missing->len == 0 ||
           fail(error, "%s\nMeasure each with 'rcec run --shard I/%d', and merge again.", lines,
                count);
}

/* The entry of a table that the latest run had. */
typedef struct {
    const char *path;
    json_t *value;
} TableEntry;

static void free_table_entry(void *entry)
{
    json_decref(((TableEntry *)entry)->value);
    g_free(entry);
}

/* Fails if an earlier run has another value for `name` in `table`. Steals `value`. */
static bool check_table_entry(GHashTable *entries, const StoredRun *run, const char *table,
                              const char *name, json_t *value, GError **error)
{
    char *key = g_strconcat(table, ".", name, nullptr);
    const TableEntry *previous = g_hash_table_lookup(entries, key);
    const bool is_equal =
        !previous || json_equal(previous->value, value) ||
        fail(error, "%s and %s do not match in %s; measure both from one checkout", previous->path,
             run->path, key);
    g_hash_table_insert(entries, key, g_memdup2(&(TableEntry){run->path, value}, sizeof *previous));
    return is_equal;
}

static bool merge_tables(RunRecord *merged, const GPtrArray *runs, GError **error)
{
    g_autoptr(GHashTable) entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_table_entry);
/* The tables have different types. */
#define MERGE_TABLE(table)                                                                         \
    for (guint i = 0; i < runs->len; i++) {                                                        \
        FOR_EACH (entry, get_record(runs, i)->table) {                                             \
            if (!check_table_entry(entries, runs->pdata[i], #table, entry.key,                     \
                                   MODEL_ENCODE_VALUE(entry.value), error))                        \
                return false;                                                                      \
            MAP_PUT(&merged->table, entry.key, entry.value);                                       \
        }                                                                                          \
    }
    MERGE_TABLE(corpora)
    MERGE_TABLE(program_settings)
    MERGE_TABLE(toolchain_files)
#undef MERGE_TABLE
    return true;
}

static void add_machines(RunRecord *merged, const RunRecord *record)
{
    FOR_EACH (machine, record->machines) {
        Machine *copy = MODEL_COPY(machine);
        if (!copy->label)
            MODEL_SET(copy, label, record->label);
        if (!MODEL_HAS(copy, shard) && record->shard)
            copy->shard = record->shard->index;
        if (!copy->times)
            copy->times = MODEL_REF(record->times);
        ARRAY_APPEND(&merged->machines, copy);
    }
}

static int compare_by_name(const void *a, const void *b)
{
    return strcmp((*(RecordedConfiguration *const *)a)->name,
                  (*(RecordedConfiguration *const *)b)->name);
}

/* Merges the configurations, sorted by name, with their cells and machines. */
static bool merge_configurations(RunRecord *merged, const GPtrArray *runs, GError **error)
{
    g_auto(StringMap) paths_by_name = {};
    g_auto(CellArrayMap) cells_by_name = {};
    for (guint i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        FOR_EACH (configuration, run->record->configurations) {
            const char *name = configuration->name;
            if (MAP_FIND(paths_by_name, name))
                return fail(error, "%s is repeated: %s and %s both measure it; use 'rcec compare'",
                            name, MAP_GET(paths_by_name, name), run->path);
            MAP_PUT(&paths_by_name, name, run->path);
            RecordedConfiguration *copy = MODEL_COPY(configuration);
            MODEL_SET(copy, machine, copy->machine + (int64_t)merged->machines.count);
            ARRAY_APPEND(&merged->configurations, copy);
        }
        FOR_EACH (cell, run->record->cells)
            ARRAY_APPEND(MAP_ENSURE(&cells_by_name, cell->configuration), MODEL_REF(cell));
        add_machines(merged, run->record);
    }
    if (merged->configurations.count > 0)
        qsort(merged->configurations.items, merged->configurations.count, sizeof(void *),
              compare_by_name);
    FOR_EACH (entry, cells_by_name)
        FOR_EACH (cell, entry.value)
            ARRAY_APPEND(&merged->cells, MODEL_REF(cell));
    return true;
}

/* The runs are taken to be concurrent, so the merged wall time is the maximum. */
static Times *merge_times(const GPtrArray *runs)
{
    Times *total = MODEL_NEW(Times);
    for (guint i = 0; i < runs->len; i++) {
        const Times *times = get_record(runs, i)->times;
        if (!total->started || strcmp(times->started, total->started) < 0)
            MODEL_SET(total, started, times->started);
        total->wall_seconds = MAX(total->wall_seconds, times->wall_seconds);
        total->build_cpu_seconds += times->build_cpu_seconds;
        total->harness_cpu_seconds += times->harness_cpu_seconds;
        total->builds += MIN(times->builds, INT64_MAX - total->builds);
    }
    return total;
}

static void merge_label_and_only(RunRecord *merged, const GPtrArray *runs)
{
    const char *label = get_record(runs, 0)->label;
    g_auto(StringArray) globs = {};
    bool is_partial = true;
    for (guint i = 0; i < runs->len; i++) {
        const RunRecord *record = get_record(runs, i);
        label = g_strcmp0(label, record->label) == 0 ? label : nullptr;
        is_partial &= MODEL_HAS(record, only);
        FOR_EACH (glob, record->only)
            string_array_add_unique(&globs, glob);
    }
    MODEL_SET(merged, label, label);
    if (is_partial)
        MODEL_SET(merged, only, globs);
}

static const char *get_first_configuration_name(const RunRecord *record)
{
    return record->configurations.count > 0 ? record->configurations.items[0]->name : nullptr;
}

static int compare_by_shard_index(const void *left, const void *right)
{
    const RunRecord *a = (*(const StoredRun *const *)left)->record;
    const RunRecord *b = (*(const StoredRun *const *)right)->record;
    const int order = THREE_WAY_COMPARE(OR_EMPTY(a->shard)->index, OR_EMPTY(b->shard)->index);
    return order != 0 ? order
                      : g_strcmp0(get_first_configuration_name(a), get_first_configuration_name(b));
}

RunRecord *merge_records(const GPtrArray *runs, GError **error)
{
    g_autoptr(GPtrArray) sorted_runs = g_ptr_array_new();
    g_ptr_array_extend(sorted_runs, (GPtrArray *)runs, nullptr, nullptr);
    g_ptr_array_sort(sorted_runs, compare_by_shard_index);
    const StoredRun *first = sorted_runs->pdata[0];
    for (guint i = 1; i < sorted_runs->len; i++)
        if (!check_compatible(first, sorted_runs->pdata[i], error))
            return nullptr;
    if (first->record->shard && !check_shards(sorted_runs, error))
        return nullptr;

    g_autoptr(RunRecord) merged = copy_shared_members(first->record);
    merged->times = merge_times(sorted_runs);
    merge_label_and_only(merged, sorted_runs);
    if (!merge_configurations(merged, sorted_runs, error) ||
        !merge_tables(merged, sorted_runs, error))
        return nullptr;
    if (first->record->hypothesis)
        merged->hypothesis = configurations_get_hypothesis(merged->configurations);
    return g_steal_pointer(&merged);
}

bool merge_files(const GPtrArray *runs, RunDirectory *directory, GError **error)
{
    for (guint i = 0; i < runs->len; i++) {
        GHashTable *files = stored_run_get_files(runs->pdata[i], error);
        if (!files)
            return false;
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, files);
        for (void *name, *bytes; g_hash_table_iter_next(&iterator, &name, &bytes);)
            if ((g_str_has_prefix(name, RUN_LOGS "/") || g_str_has_prefix(name, RUN_OUTPUTS "/")) &&
                !run_directory_write_file(directory, name, g_bytes_get_data(bytes, nullptr),
                                          g_bytes_get_size(bytes), error))
                return false;
    }
    return true;
}
