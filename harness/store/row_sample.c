#include "store/row_sample.h"

#include "model/matrix.h"
#include "util/text.h"

static const Cell missing_cell;

static void free_sample(void *sample)
{
    model_clear_CellArray(&((RowSample *)sample)->cells);
    g_free(sample);
}

static RowSample *create_sample(size_t run_index, const RunRecord *record,
                                const RecordedConfiguration *configuration, const char *program)
{
    const StringMapMap corpus = MAP_GET(record->corpora, configuration->corpus);
    const StringMapMapEntry *sources = MAP_FIND(corpus, program);
    RowSample *sample = g_new(RowSample, 1);
    *sample = (RowSample){.run_index = run_index,
                          .record = record,
                          .configuration = configuration,
                          .program = program,
                          .source_hashes = sources ? &sources->value : nullptr};
    return sample;
}

static bool has_remapping(const RowSample *sample)
{
    return sample->configuration->definition->remap != nullptr;
}

/* Returns the number of cells if there is none in `column`. */
static size_t find_cell_index(const RowSample *sample, const char *column)
{
    size_t index = 0;
    while (index < sample->cells.count &&
           !g_str_equal(cell_get_column(sample->cells.items[index]), column))
        index++;
    return index;
}

const Cell *row_sample_find_cell(const RowSample *sample, const char *column)
{
    const size_t index = find_cell_index(sample, column);
    return index < sample->cells.count ? sample->cells.items[index] : &missing_cell;
}

/* A later cell supersedes an earlier one in its column. */
static void add_cell(RowSample *sample, const Cell *cell)
{
    const size_t index = find_cell_index(sample, cell_get_column(cell));
    if (index < sample->cells.count)
        ARRAY_REMOVE(&sample->cells, index);
    ARRAY_INSERT(&sample->cells, index, MODEL_REF(cell));
    const bool is_audit = sample->record->hypothesis != HYPOTHESIS_NONE;
    const PairKind pair = pair_kind_get_compared(has_remapping(sample));
    sample->cell = row_sample_find_cell(sample, is_audit ? sample->program : ENUM_NAME(pair));
}

static void add_run_samples(GHashTable *rows, size_t run_index, const RunRecord *record)
{
    g_autoptr(GHashTable) configurations = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (configuration, record->configurations)
        g_hash_table_insert(configurations, (char *)configuration->name, configuration);
    FOR_EACH (cell, record->cells) {
        g_autofree char *key = g_strconcat(cell->configuration, "\t", cell->program, nullptr);
        GPtrArray *row = g_hash_table_lookup(rows, key);
        if (!row) {
            row = g_ptr_array_new_with_free_func(free_sample);
            g_hash_table_insert(rows, g_steal_pointer(&key), row);
        }
        if (row->len == 0 || ((RowSample *)row->pdata[row->len - 1])->run_index != run_index)
            g_ptr_array_add(row,
                            create_sample(run_index, record,
                                          g_hash_table_lookup(configurations, cell->configuration),
                                          cell->program));
        add_cell(row->pdata[row->len - 1], cell);
    }
}

GPtrArray *row_sample_group_by_row(const GPtrArray *runs)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < runs->len; i++)
        add_run_samples(rows, i, ((const StoredRun *)runs->pdata[i])->record);
    g_autofree const char **keys = text_get_sorted_keys(rows);
    GPtrArray *sorted = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (const char **key = keys; *key; key++)
        g_ptr_array_add(sorted, g_hash_table_lookup(rows, *key));
    return sorted;
}

const char *row_sample_get_exclusion_reason(const RowSample *sample)
{
    const Cell *cell = sample->cell;
    if (!sample->configuration->installed)
        return "the toolchain is not installed";
    if (cell->verdict == VERDICT_BUILD_FAILED)
        return "a build failed";
    if (cell->outputs.count + cell->unpaired_outputs.count == 0 && !cell->digest)
        return "the record holds no hashes of outputs";
    return sample->source_hashes ? nullptr : "the record holds no hashes of sources";
}

static bool have_equal_first_builds(const Cell *cell, const Cell *other)
{
    bool is_equal = cell->outputs.count >= other->outputs.count;
    for (size_t i = 0; is_equal && i < other->outputs.count; i++)
        is_equal =
            g_str_equal(cell->outputs.items[i]->a->sha256, other->outputs.items[i]->a->sha256);
    return is_equal;
}

bool row_sample_is_nondeterministic(const RowSample *sample)
{
    const Cell *same_dir_cell = row_sample_find_cell(sample, ENUM_NAME(PAIR_KIND_SAME_DIR));
    /* Remapped builds may differ only because their directories do. */
    return sample->cell->verdict == VERDICT_DIFFERS &&
           (sample->cell->intermittent || same_dir_cell->verdict == VERDICT_DIFFERS);
}

bool row_sample_is_intermittent(const RowSample *sample)
{
    FOR_EACH (cell, sample->cells)
        if (cell->intermittent)
            return true;
    return false;
}

/* Each cell of each run has unique directories, so outputs that depend on them always differ. */
const char *row_sample_get_unstable_reason(const RowSample *sample)
{
    const Cell *cell = sample->cell;
    const Cell *two_dirs_cell = has_remapping(sample)
                                    ? &missing_cell
                                    : row_sample_find_cell(sample, ENUM_NAME(PAIR_KIND_TWO_DIRS));
    bool embeds_build_directory = false;
    bool embeds_scratch_directory = false;
    FOR_EACH (output, cell->outputs) {
        embeds_build_directory |= output->a->build_dir_copies > 0;
        embeds_scratch_directory |= output->a->scratch_dir_copies > 0;
    }
    if (cell->verdict == VERDICT_DIFFERS)
        return has_remapping(sample) ? "its two remapped builds differ"
                                     : "its two builds in one directory differ";
    if (OR_EMPTY(cell->runs)->distinct > 1)
        return "its results vary between runs of one program";
    if (two_dirs_cell->verdict == VERDICT_DIFFERS || embeds_build_directory)
        return "its bytes follow the build directory";
    if (embeds_scratch_directory || !have_equal_first_builds(cell, two_dirs_cell))
        return "its bytes follow the scratch directory";
    return sample->configuration->flaky ? "it is known to be flaky" : nullptr;
}
