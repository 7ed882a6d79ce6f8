/* Compares the outputs of one row across runs, and lists the inputs that differ along with them. */
#include "store/compare.h"

#include "store/input_changes.h"
#include "store/toolchain_diff.h"
#include "util/hash.h"

#include <jansson.h>
#include <string.h>

/* What one build wrote for an output. */
typedef struct {
    const FileDigest *file;     /* or nullptr */
    const FileDigest *sections; /* the file that has its section hashes; or nullptr */
} BuiltFile;

static const char *get_hash(const FileDigest *file)
{
    return file ? file->sha256 : nullptr;
}

static BuiltFile get_first_build(const OutputPair *output)
{
    return (BuiltFile){output->a, output->a};
}

/* A second build that equals the first has no section hashes of its own. */
static BuiltFile get_second_build(const OutputPair *output)
{
    const bool equals_first = g_strcmp0(get_hash(output->a), get_hash(output->b)) == 0;
    return (BuiltFile){output->b, equals_first ? output->a : output->b};
}

static FileDigest *describe_file(const FileDigest *file)
{
    return file ? MODEL_NEW(FileDigest, .sha256 = file->sha256, .size = file->size) : nullptr;
}

static bool has_section_hashes(const FileDigest *file)
{
    return file && MODEL_HAS(file, section_sha256);
}

static bool add_if_different(ComparedOutputArray *outputs, const char *path, BuiltFile a,
                             BuiltFile b)
{
    if (g_strcmp0(get_hash(a.file), get_hash(b.file)) == 0)
        return false;
    ComparedOutput *output = MODEL_NEW(ComparedOutput, .path = path, .a = describe_file(a.file),
                                       .b = describe_file(b.file));
    if (has_section_hashes(a.sections) && has_section_hashes(b.sections)) {
        g_auto(StringArray) names =
            changes_list_keys(a.sections->section_sha256, b.sections->section_sha256);
        MODEL_SET(output, sections, names);
    }
    ARRAY_APPEND(outputs, output);
    return true;
}

/* Compares each build of a cell with the same build of the other run. `should_cross_compare` also
 * compares the first build of `a` with the second of `b`, since two runs of a nondeterministic row
 * may produce the same two outputs by chance. */
static void compare_outputs(ComparedOutputArray *outputs, const OutputPair *a, const OutputPair *b,
                            bool should_cross_compare)
{
    const char *path = a->path ? a->path : b->path;
    if (!add_if_different(outputs, path, get_first_build(a), get_first_build(b)) &&
        !add_if_different(outputs, path, get_second_build(a), get_second_build(b)) &&
        should_cross_compare)
        add_if_different(outputs, path, get_first_build(a), get_second_build(b));
}

/* Returns the digest of an output's path, which neither redaction nor a leading "./" changes. */
static char *get_output_key(const OutputPair *output)
{
    if (output->path_sha256)
        return g_strdup(output->path_sha256);
    g_autofree char *absolute_path = g_canonicalize_filename(output->path, "/");
    return g_strdup(sha256_hash_bytes(absolute_path + 1, strlen(absolute_path + 1)).hex);
}

/* Steals `output`. */
static void index_output(GHashTable *outputs, GPtrArray *keys, OutputPair *output)
{
    char *key = get_output_key(output);
    g_ptr_array_add(keys, key);
    g_hash_table_insert(outputs, key, output);
}

/* Appends each key to `keys`, which owns it. */
static GHashTable *index_outputs(const Cell *cell, GPtrArray *keys)
{
    GHashTable *outputs =
        g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, (GDestroyNotify)model_unref);
    FOR_EACH (output, cell->outputs)
        index_output(outputs, keys, MODEL_REF(output));
    FOR_EACH (output, cell->unpaired_outputs)
        index_output(outputs, keys, MODEL_REF(output));
    /* An audit's digest is compared as if it were an output file. */
    if (cell->digest) {
        FileDigest *file =
            MODEL_NEW(FileDigest, .sha256 = cell->digest->sha256, .size = cell->digest->size);
        index_output(outputs, keys, MODEL_NEW(OutputPair, .path = cell->digest->of, .a = file));
    }
    return outputs;
}

static void add_differing_outputs(ComparedOutputArray *outputs, const RowSample *a,
                                  const RowSample *b)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) outputs_a = index_outputs(a->cell, keys);
    g_autoptr(GHashTable) outputs_b = index_outputs(b->cell, keys);
    const bool is_nondeterministic =
        row_sample_is_nondeterministic(a) || row_sample_is_nondeterministic(b);
    for (guint i = 0; i < keys->len; i++) {
        const OutputPair *output_a = g_hash_table_lookup(outputs_a, keys->pdata[i]);
        const OutputPair *output_b = g_hash_table_lookup(outputs_b, keys->pdata[i]);
        compare_outputs(outputs, OR_EMPTY(output_a), OR_EMPTY(output_b), is_nondeterministic);
        g_hash_table_remove(outputs_a, keys->pdata[i]);
        g_hash_table_remove(outputs_b, keys->pdata[i]);
    }
}

static DifferenceReason classify_difference(const RowSample *a, const RowSample *b,
                                            const RowDifference *difference)
{
    if (difference->unstable)
        return REASON_UNSTABLE;
    if (difference->toolchain_files.count > 0 || difference->inherited_variables.count > 0)
        return REASON_TOOLCHAIN;
    if (!toolchain_is_known(a) || !toolchain_is_known(b))
        return REASON_NO_FINGERPRINT;
    return difference->machine_changes.count > 0 ? REASON_MACHINE : REASON_UNEXPLAINED;
}

static void compare_samples(ComparedRow *row, const RowSample *a, const RowSample *b)
{
    const char *undeclared_a = OR_EMPTY(a->cell->undeclared_outputs)->sha256;
    const char *undeclared_b = OR_EMPTY(b->cell->undeclared_outputs)->sha256;
    row->undeclared_outputs_differ |=
        undeclared_a && undeclared_b && !g_str_equal(undeclared_a, undeclared_b);
    g_autoptr(RowDifference) difference = MODEL_NEW(RowDifference);
    difference->toolchain_files = toolchain_diff_files(a, b);
    toolchain_add_paths(&row->toolchain_differences, difference->toolchain_files);
    add_differing_outputs(&difference->outputs, a, b);
    if (difference->outputs.count == 0)
        return;
    const char *unstable_reason = row_sample_get_unstable_reason(a);
    MODEL_SET(difference, unstable,
              unstable_reason ? unstable_reason : row_sample_get_unstable_reason(b));
    ARRAY_APPEND(&difference->runs, (int64_t)a->run_index);
    ARRAY_APPEND(&difference->runs, (int64_t)b->run_index);
    changes_add_machine(&difference->machine_changes, a, b);
    difference->inherited_variables = changes_list_inherited(a, b);
    difference->reason = classify_difference(a, b, difference);
    row->reason = MAX(row->reason, difference->reason);
    ARRAY_APPEND(&row->differences, MODEL_REF(difference));
}

/* Compares sample `index` with the most similar earlier sample, and the latest on a tie, so that a
 * third run with another toolchain cannot mask a difference between equal toolchains. */
static void compare_with_earlier(ComparedRow *row, const GPtrArray *samples, guint index,
                                 bool *is_compared)
{
    const RowSample *sample = samples->pdata[index];
    const RowSample *closest = nullptr;
    int max_similarity = 0;
    for (guint i = 0; i < index; i++) {
        const RowSample *earlier = samples->pdata[i];
        if (row_sample_get_exclusion_reason(earlier) || changes_has_declared(earlier, sample))
            continue;
        const bool is_same_machine = changes_is_same_machine(earlier, sample);
        g_auto(StringArray) variables = changes_list_inherited(earlier, sample);
        const bool is_same_toolchain = toolchain_is_same(earlier, sample) && variables.count == 0;
        const int similarity = 2 * is_same_toolchain + is_same_machine;
        row->across_machines |= !is_same_machine;
        is_compared[i] = is_compared[index] = true;
        if (similarity >= max_similarity) {
            closest = earlier;
            max_similarity = similarity;
        }
    }
    if (closest)
        compare_samples(row, closest, sample);
}

static char *describe_exclusion(const GPtrArray *samples, const RowSample *sample)
{
    if (row_sample_get_exclusion_reason(sample))
        return g_strdup(row_sample_get_exclusion_reason(sample));
    for (guint i = 0; i < samples->len; i++) {
        const RowSample *other = samples->pdata[i];
        if (other == sample || row_sample_get_exclusion_reason(other))
            continue;
        /* There is a change, or the two would have been compared. */
        g_auto(ValueChangeArray) changes = {};
        changes_add_declared(&changes, sample, other);
        const ValueChange *change = changes.items[0];
        if (g_str_equal(change->what, "flags") || g_str_equal(change->what, "sources"))
            return g_strdup_printf("other %s", change->what);
        const char *value = json_string_value(change->a);
        return g_strdup_printf("another %s%s%s", change->what, value ? ": " : "",
                               value ? value : "");
    }
    return g_strdup("no other run has bytes for it");
}

static void add_run_lists(ComparedRow *row, const GPtrArray *samples, const bool *is_compared,
                          size_t run_count)
{
    guint sample_index = 0;
    for (size_t run_index = 0; run_index < run_count; run_index++) {
        const RowSample *sample =
            sample_index < samples->len ? samples->pdata[sample_index] : nullptr;
        const bool is_measured = sample && sample->run_index == run_index;
        if (is_measured && is_compared[sample_index++]) {
            ARRAY_APPEND(&row->compared, (int64_t)run_index);
            continue;
        }
        g_autofree char *reason =
            is_measured ? describe_exclusion(samples, sample) : g_strdup("not measured");
        ARRAY_APPEND(&row->left_out,
                     MODEL_NEW(OmittedRun, .run = (int64_t)run_index, .reason = reason));
    }
}

ComparedRow *compare_row(const GPtrArray *samples, size_t run_count)
{
    const RowSample *first = samples->pdata[0];
    ComparedRow *row = MODEL_NEW(ComparedRow, .configuration = first->configuration->name,
                                 .program = first->program);
    MODEL_SET(row, across_machines, false);
    g_autofree bool *is_compared = g_new0(bool, samples->len);
    for (guint i = 0; i < samples->len; i++)
        if (!row_sample_get_exclusion_reason(samples->pdata[i]))
            compare_with_earlier(row, samples, i, is_compared);
    add_run_lists(row, samples, is_compared, run_count);
    row->verdict = row->differences.count > 0 ? COMPARE_DIFFERS
                   : row->compared.count > 0  ? COMPARE_IDENTICAL
                                              : COMPARE_NOT_COMPARABLE;
    return row;
}
