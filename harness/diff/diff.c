#include "diff/diff.h"

#include "diff/comparison.h"
#include "diff/directory.h"
#include "diff/section_stats.h"
#include "model/record.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"

/* A file of at least this size is hashed on a separate thread during the comparison. */
constexpr size_t MIN_THREADED_HASH_SIZE = 256 << 10;

static void *describe_file(void *file)
{
    const Bytes bytes = bytes_wrap_gbytes(file);
    const Sha256 digest = sha256_hash_bytes(bytes.data, bytes.size);
    return MODEL_NEW(FileDigest, .sha256 = digest.hex, .size = (int64_t)bytes.size);
}

static GThread *start_hash_thread(GBytes *file)
{
    return g_bytes_get_size(file) < MIN_THREADED_HASH_SIZE
               ? nullptr
               : g_thread_try_new("hash", describe_file, file, nullptr);
}

/* The verdict depends only on the digests. */
static DiffRecord *finish_record(DiffRecord *record, const Findings *findings)
{
    findings_write_record(findings, record);
    record->identical =
        g_str_equal(record->a->sha256, record->b->sha256) && record->a->size == record->b->size;
    return record;
}

DiffRecord *diff_bytes(GBytes *a_file, GBytes *b_file, const DiffOptions *options)
{
    DiffRecord *record = MODEL_NEW(DiffRecord, RECORD_HEADER(RECORD_DIFF));
    GThread *a_thread = start_hash_thread(a_file);
    GThread *b_thread = start_hash_thread(b_file);
    const Bytes a = bytes_wrap_gbytes(a_file);
    const Bytes b = bytes_wrap_gbytes(b_file);
    g_autoptr(Findings) findings = findings_new(options);
    DecompressionLimit limits[2];
    g_autoptr(Layout) layout = comparison_diff_files(findings, nullptr, a, b, limits);
    section_stats_describe_files(record, layout, a, b, findings->parts_with_roots);
    record->a = a_thread ? g_thread_join(a_thread) : describe_file(a_file);
    record->b = b_thread ? g_thread_join(b_thread) : describe_file(b_file);
    return finish_record(record, findings);
}

static DiffRecord *diff_directories(const char *a, const char *b, const DiffOptions *options,
                                    GError **error)
{
    g_autoptr(Findings) findings = findings_new(options);
    g_autoptr(DiffRecord) record = MODEL_NEW(DiffRecord, RECORD_HEADER(RECORD_DIFF));
    if (!directory_compare_trees(a, b, findings, record, error))
        return nullptr;
    return finish_record(g_steal_pointer(&record), findings);
}

DiffRecord *diff_paths(const char *a, const char *b, const DiffOptions *options, GError **error)
{
    const bool is_directory = g_file_test(a, G_FILE_TEST_IS_DIR);
    if (is_directory != g_file_test(b, G_FILE_TEST_IS_DIR)) {
        const char *other = is_directory ? b : a;
        if (access(other, F_OK) < 0)
            fail_errno(error, "cannot read %s", other);
        else
            fail(error, "%s is a directory and %s is not; give two files or two directories",
                 is_directory ? a : b, other);
        return nullptr;
    }
    if (is_directory)
        return diff_directories(a, b, options, error);
    g_autoptr(GBytes) a_file = file_map(a, error);
    g_autoptr(GBytes) b_file = a_file ? file_map(b, error) : nullptr;
    return b_file ? diff_bytes(a_file, b_file, options) : nullptr;
}

StringMap diff_hash_sections(GBytes *file)
{
    return section_stats_hash_regions(bytes_wrap_gbytes(file));
}
