#include "experiment/e1/output_comparison.h"

#include "diff/diff.h"
#include "locate/published_roots.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_UNDECLARED_NAMES = 20;

static int64_t count_occurrences(GBytes *bytes, const char *text)
{
    size_t size;
    const char *cursor = g_bytes_get_data(bytes, &size);
    const char *const end = cursor + size;
    int64_t count = 0;
    for (; cursor && text && (cursor = memmem(cursor, (size_t)(end - cursor), text, strlen(text)));
         cursor++)
        count++;
    return count;
}

/* Redaction depends on the machine, so a redacted name also gets a digest for comparisons. */
static OutputPair *create_output(const char *name, const Redactor *redactor)
{
    g_autofree char *unredacted = text_escape_string(name);
    g_autofree char *path = redact_text(redactor, name);
    OutputPair *output = MODEL_NEW(OutputPair, .path = path);
    if (!g_str_equal(unredacted, path))
        MODEL_SET(output, path_sha256, sha256_hash_bytes(unredacted, strlen(unredacted)).hex);
    return output;
}

/* Returns nullptr if `file` is nullptr. */
static FileDigest *describe_file(const OutputComparison *comparison, BuildSide side,
                                 const OutputFile *file, GBytes *bytes)
{
    if (!file)
        return nullptr;
    FileDigest *digest =
        MODEL_NEW(FileDigest, .sha256 = file->hash.hex, .size = (int64_t)g_bytes_get_size(bytes));
    MODEL_SET(digest, build_dir_copies, count_occurrences(bytes, side.directory));
    MODEL_SET(digest, scratch_dir_copies, count_occurrences(bytes, comparison->scratch_directory));
    return digest;
}

static void hash_sections(const OutputComparison *comparison, FileDigest *digest, GBytes *bytes)
{
    if (!comparison->hashes_sections)
        return;
    g_auto(StringMap) hashes = diff_hash_sections(bytes);
    g_auto(StringMap) published = section_digests_publish(hashes, comparison->redactor);
    MODEL_SET(digest, section_sha256, published);
}

static void add_difference(const OutputComparison *comparison, OutputPair *output, GBytes *a,
                           GBytes *b)
{
    g_autoptr(DiffRecord) diff = diff_bytes(a, b, nullptr);
    MODEL_SET(output, identical, diff->identical);
    output->differing_bytes = diff->differing_bytes;
    hash_sections(comparison, output->a, a);
    if (diff->identical)
        return;
    hash_sections(comparison, output->b, b);
    const Redactor *redactor = comparison->redactor;
    g_auto(RootArray) roots = roots_publish(diff->roots, redactor, &output->roots_left_out);
    g_auto(IntegerMap) sections = sections_publish(diff->sections, redactor);
    g_auto(SectionRowArray) layout = layout_publish(diff, redactor);
    MODEL_SET(output, roots, roots);
    MODEL_SET(output, sections, sections);
    MODEL_SET(output, layout, layout);
}

/* One of `a` and `b` is nullptr if its build did not write the file. */
static bool add_output(const OutputComparison *comparison, Cell *cell, const char *name,
                       const OutputFile *a, const OutputFile *b, GError **error)
{
    g_autoptr(GBytes) a_bytes = a ? build_run_map_output(comparison->a.run, a, error) : nullptr;
    if (a && !a_bytes)
        return false;
    g_autoptr(GBytes) b_bytes = b ? build_run_map_output(comparison->b.run, b, error) : nullptr;
    if (b && !b_bytes)
        return false;
    OutputPair *output = create_output(name, comparison->redactor);
    output->a = describe_file(comparison, comparison->a, a, a_bytes);
    output->b = describe_file(comparison, comparison->b, b, b_bytes);
    if (a && b)
        add_difference(comparison, output, a_bytes, b_bytes);
    else
        output->differing_bytes = (int64_t)g_bytes_get_size(a ? a_bytes : b_bytes);
    cell->differing_bytes += output->differing_bytes;
    ARRAY_APPEND(a && b ? &cell->outputs : &cell->unpaired_outputs, output);
    return true;
}

bool output_describe_declared(const OutputComparison *comparison, Cell *cell, GError **error)
{
    const OutputSet *a_outputs = &comparison->a.run->outputs;
    const OutputSet *b_outputs = &comparison->b.run->outputs;
    MODEL_SET(cell, outputs, (OutputPairArray){});
    for (guint i = 0; i < a_outputs->artifacts->len; i++) {
        const OutputFile *a = a_outputs->files->pdata[i];
        const OutputFile *b = output_files_find(b_outputs->artifacts, a->name);
        if (!add_output(comparison, cell, a->name, a, b, error))
            return false;
    }
    for (guint i = 0; i < b_outputs->artifacts->len; i++) {
        const OutputFile *b = b_outputs->files->pdata[i];
        if (!output_files_find(a_outputs->artifacts, b->name) &&
            !add_output(comparison, cell, b->name, nullptr, b, error))
            return false;
    }
    return true;
}

/* A digest of the names and hashes of the undeclared files, in tree order. */
static Sha256 hash_undeclared(const OutputSet *outputs)
{
    Hasher *hasher = hasher_new();
    for (guint i = outputs->artifacts->len; i < outputs->files->len; i++) {
        const OutputFile *file = outputs->files->pdata[i];
        hasher_update(hasher, file->name, strlen(file->name) + 1);
        hasher_update(hasher, file->hash.hex, SHA256_HEX_LENGTH);
    }
    return hasher_finish(hasher);
}

void output_describe_undeclared(const OutputComparison *comparison, Cell *cell)
{
    const GPtrArray *a_files = comparison->a.run->outputs.intermediates;
    const GPtrArray *b_files = comparison->b.run->outputs.intermediates;
    if (a_files->len + b_files->len == 0 || OR_EMPTY(cell->undeclared_outputs)->differing_count > 0)
        return;
    g_autoptr(GPtrArray) names = output_files_list_differing(a_files, b_files);
    const Sha256 digest = hash_undeclared(&comparison->a.run->outputs);
    MODEL_SET(cell, undeclared_outputs,
              MODEL_NEW(UndeclaredOutputs, .count = a_files->len, .sha256 = digest.hex,
                        .differing_count = names->len));
    for (size_t i = 0; i < MIN(names->len, MAX_UNDECLARED_NAMES); i++) {
        g_autofree char *name = redact_text(comparison->redactor, names->pdata[i]);
        ARRAY_APPEND(&cell->undeclared_outputs->differing, name);
    }
}
