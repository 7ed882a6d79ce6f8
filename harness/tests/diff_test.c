/* Property tests of the diff engine, on a small sample of every format. */
#include "diff/alignment.h"
#include "diff/diff.h"
#include "tests/support/diff_invariants.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"

#include <string.h>

constexpr uint32_t SEED = 20240229;

static const char *const samples[] = {
    "elf-object",      "elf-zlib",         "elf-zstd",         "elf-shared",      "elf-32-big",
    "elf-32-little",   "elf-64-big",       "ar-library",       "ar-deb",          "tar-gnu",
    "tar-pax",         "cpio-new",         "cpio-portable",    "cpio-binary",     "zip-plain",
    "zip-streamed",    "zip-64",           "zip-wheel",        "compressed-gzip", "compressed-xz",
    "compressed-zstd", "compressed-bzip2", "compressed-twice", "wasm-object",     "wasm-module",
    "beam-module",     "plain-pyc",        "plain-text",       "plain-bytes",
};

/* Returns nullptr, and skips the test, if the tool that generates the sample is missing. */
static GBytes *load_sample(const char *directory, const char *side)
{
    g_autofree char *path = g_build_filename(directory, side, nullptr);
    GBytes *file = file_map(path, nullptr);
    if (!file)
        g_test_skip("the tool that makes this sample is not installed");
    return file;
}

static void run_command(const char *const *argv)
{
    g_autoptr(GError) error = nullptr;
    int status = 0;
    g_spawn_sync(nullptr, (char **)argv, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, nullptr,
                 nullptr, &status, &error);
    g_assert_no_error(error);
    g_assert_cmpint(status, ==, 0);
}

/* Returns the row of "layout" that contains `offset`. */
static const SectionRow *find_layout_row(const DiffRecord *record, size_t offset)
{
    FOR_EACH (row, record->layout) {
        if (offset < (size_t)row->size)
            return row;
        offset -= (size_t)row->size;
    }
    return nullptr;
}

static void test_each_flipped_byte_is_located(const void *directory)
{
    g_autoptr(GBytes) file = load_sample(directory, "a");
    if (!file)
        return;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree char *leaf_digest = diff_check_walk(file);
    const size_t size = g_bytes_get_size(file);
    for (size_t offset = 0; offset < size; offset++) {
        uint8_t *copy = g_memdup2(g_bytes_get_data(file, nullptr), size);
        copy[offset] ^= (uint8_t)g_rand_int_range(random, 1, 256);
        g_autoptr(GBytes) flipped = g_bytes_new_take(copy, size);
        g_autoptr(DiffRecord) record = diff_check_comparison(file, flipped);
        const SectionRow *row = find_layout_row(record, offset);
        g_assert_cmpint(row->differing_bytes, ==, 1);
        g_assert_cmpint(MAP_GET(record->sections, row->name), ==, 1);
        const Root *root = record->roots.items[0];
        if (g_str_equal(root->a, root->b))
            g_error("byte %zu shows as two equal values: %s", offset,
                    json_format(model_encode(root)));

        g_autofree char *flipped_digest = diff_check_walk(flipped);
        g_assert_cmpstr(leaf_digest, !=, flipped_digest);
    }
}

static void test_truncated_files_are_compared(const void *directory)
{
    g_autoptr(GBytes) file = load_sample(directory, "a");
    for (size_t size = 0; file && size < g_bytes_get_size(file); size += 1 + size / 16) {
        g_autoptr(GBytes) truncated = g_bytes_new(g_bytes_get_data(file, nullptr), size);
        g_autoptr(DiffRecord) record = diff_check_comparison(file, truncated);
        if (size == 0)
            g_assert_cmpint(record->changed_bytes, <=, (int64_t)g_bytes_get_size(file));
        model_unref(diff_check_comparison(truncated, file));
    }
}

typedef struct {
    const json_t *path;
    bool is_found;
} LeafSearch;

static void match_leaf_path(const DiffLeaf *leaf, void *user_data)
{
    LeafSearch *search = user_data;
    g_autoptr(json_t) path = json_from_strv(leaf->path);
    search->is_found |= json_equal(path, search->path) && leaf->role != DIFF_DERIVED &&
                        memmem(leaf->data, leaf->size, "/b-in-a-longer-folder", 21);
}

static void test_build_path_is_first_root(const void *directory)
{
    g_autoptr(GBytes) a = load_sample(directory, "a");
    g_autoptr(GBytes) b = load_sample(directory, "b");
    if (!a)
        return;
    g_autoptr(DiffRecord) record = diff_check_comparison(a, b);
    const Root *root = record->roots.items[0];
    g_assert_cmpuint(record->notes.count, ==, 0);
    g_assert_cmpstr(ENUM_NAME(root->kind), ==, "path");
    g_assert_nonnull(strstr(root->b, "/b-in-a-longer-folder"));

    g_autoptr(json_t) path = MODEL_ENCODE_VALUE(root->path);
    LeafSearch search = {path, false};
    diff_walk_bytes(b, nullptr, match_leaf_path, &search);
    g_assert_true(search.is_found);
}

static void test_digests_match_sections(const void *directory)
{
    g_autoptr(GBytes) a = load_sample(directory, "a");
    if (!a)
        return;
    g_auto(StringMap) digests = diff_hash_sections(a);
    g_autoptr(GBytes) empty = g_bytes_new("", 0);
    g_autoptr(DiffRecord) record = diff_check_comparison(a, empty);
    g_assert_cmpuint(digests.count, ==, record->sections.count);
    const SectionRow *first_row = find_layout_row(record, 0);
    const Sha256 digest = sha256_hash_bytes(g_bytes_get_data(a, nullptr), (size_t)first_row->size);
    g_assert_cmpstr(MAP_GET(digests, first_row->name), ==, digest.hex);
}

typedef struct {
    Bytes a;
    Bytes b;
    size_t copied_size;
    GByteArray *result;
    size_t changed_bytes;
} Patch;

static void apply_hunk(const Hunk *hunk, void *user_data)
{
    Patch *patch = user_data;
    g_assert_cmpuint(hunk->a_offset, >=, patch->copied_size);
    g_byte_array_append(patch->result, patch->a.data + patch->copied_size,
                        (guint)(hunk->a_offset - patch->copied_size));
    g_byte_array_append(patch->result, patch->b.data + hunk->b_offset, (guint)hunk->b_size);
    patch->copied_size = hunk->a_offset + hunk->a_size;
    patch->changed_bytes += MAX(hunk->a_size, hunk->b_size);
}

static void append_random(GByteArray *bytes, GRand *random, int count, int alphabet_size)
{
    for (int i = 0; i < count; i++)
        g_byte_array_append(bytes, &(uint8_t){(uint8_t)g_rand_int_range(random, 0, alphabet_size)},
                            1);
}

static void test_hunks_transform_a_into_b()
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int iteration = 0; iteration < 400; iteration++) {
        const int alphabet_size = iteration % 2 ? 256 : 2;
        const int max_edit_size = iteration % 20 == 1 ? 20000 : 40;
        g_autoptr(GByteArray) a = g_byte_array_sized_new(1);
        g_autoptr(GByteArray) b = g_byte_array_sized_new(1);
        size_t edited_bytes = 0;
        for (int edit = 0; edit < 6; edit++) {
            const int removed_bytes = g_rand_int_range(random, 0, max_edit_size);
            const int added_bytes = g_rand_int_range(random, 0, max_edit_size);
            append_random(a, random, removed_bytes + 2000, alphabet_size);
            append_random(b, random, added_bytes, alphabet_size);
            g_byte_array_append(b, a->data + a->len - 2000, 2000);
            edited_bytes += (size_t)MAX(removed_bytes, added_bytes);
        }
        g_autoptr(GByteArray) result = g_byte_array_new();
        Patch patch = {bytes_wrap(a->data, a->len), bytes_wrap(b->data, b->len), 0, result, 0};
        alignment_find_hunks(patch.a, patch.b, hunk_span_all(patch.a, patch.b),
                             &(AlignVisitor){apply_hunk, nullptr, &patch});
        apply_hunk(&(Hunk){a->len, 0, b->len, 0}, &patch);
        g_assert_true(bytes_equal(bytes_wrap(result->data, result->len), patch.b));
        if (alphabet_size == 256)
            g_assert_cmpuint(patch.changed_bytes, <=, edited_bytes);
    }
}

static void test_text_classification()
{
    static const char *const cases[][3] = {
        {"path", "dir=/home/a/src", "dir=/srv/build/src"},
        {"path", "cc -I/tmp/a/include", "cc -I/tmp/b/include"},
        {"path", "/home/my files/a", "/home/my files/b"},
        {"path", ".", "/build"},
        {"path", "//tmp/one/p@", "\t&/tmp/a-longer-folder/project@"},
        {"path", "n < 9.[/tmp/abc/m.rs:1]", "n < 9,[/tmp/x/m.rs:1]"},
        {"unknown", "n < 8 [/tmp/abc/m.rs:1]", "n < 9 [/tmp/x/m.rs:1]"},
        {"unknown", "1/tmp/one", "2/tmp/one"},
        {"timestamp", "Jan  2 2024", "Feb 12 2025"},
        {"timestamp", "at 09:15:01", "at 09:15:02"},
        {"timestamp", "Tue Jan  2 09:15:01 2024", "Wed Jan  3 09:15:01 2024"},
        {"timestamp", "2024-01-02T03:04:05.123Z", "2024-01-02T03:04:05.456Z"},
        {"timestamp", "epoch 1700000000", "epoch 1700000123"},
        {"timestamp", "v1-20240102", "v1-20240103"},
        {"address", "<f at 0x7f3a10c04e80>", "<f at 0x7f99e2b15e80>"},
        {"address", "<f at 0xffffa2e6e040>", "<f at 0xffff9b1c7040>"},
        {"address", "heap 0xaaaad1c1a2a0", "heap 0xc3f1e07b52a0"},
        {"unknown", "id 0x7f3a10c04e80", "id 0xffff9b1c7040"},
        {"unknown", "id 0x9f3a10c04e80", "id 0x9f99e2b15e80"},
        {"unknown", "mask 0xffffffffffff", "mask 0xffffff000000"},
        {"order", "libs: m, z, c", "libs: z, c, m"},
        {"unknown", "version 1.2", "version 1.3"},
        {"unknown", "<b>x</b>", "<b>x</i>"},
        {"unknown", "// one", "// two"},
        {"unknown", "see https://example.org/a/b", "see https://example.org/a/c"},
        {"unknown", "/usr/bin/cc -O1", "/usr/bin/cc -O2"},
        {"unknown", "2024-01-02 seed 17", "2024-01-02 seed 18"},
        {"unknown", "hash 0x1f3a10c04e80aa01", "hash 0x9999e2b15e80bb02"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) a = g_bytes_new(cases[i][1], strlen(cases[i][1]));
        g_autoptr(GBytes) b = g_bytes_new(cases[i][2], strlen(cases[i][2]));
        g_autoptr(DiffRecord) record = diff_check_comparison(a, b);
        const Root *root = record->roots.items[0];
        g_assert_cmpstr(root->a, ==, cases[i][1]);
        g_test_message("%s", cases[i][1]);
        g_assert_cmpstr(ENUM_NAME(root->kind), ==, cases[i][0]);
    }
}

static void test_decompression_limit_adds_note(const void *directory)
{
    g_autoptr(GBytes) a = load_sample(directory, "compressed-gzip/a");
    g_autoptr(GBytes) b = load_sample(directory, "compressed-gzip/b");
    if (!a)
        return;
    g_autoptr(DiffRecord) record = diff_bytes(a, b, &(DiffOptions){.max_decompressed_size = 100});
    g_assert_cmpuint(record->notes.count, >, 0);
    const DiffNote *note = record->notes.items[0];
    g_assert_nonnull(strstr(note->text, "expands past the limit"));
    g_assert_false(record->identical);
    g_assert_cmpuint(record->roots.count, >, 0);
}

static void *compare_all_samples(void *samples_directory)
{
    json_t *records = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *a = g_build_filename(samples_directory, samples[i], "a", nullptr);
        g_autofree char *b = g_build_filename(samples_directory, samples[i], "b", nullptr);
        g_autoptr(DiffRecord) record = diff_paths(a, b, nullptr, nullptr);
        if (record)
            json_array_append_new(records, model_encode(record));
    }
    return records;
}

static void test_threads_produce_equal_records(const void *samples_directory)
{
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("diff", compare_all_samples, (void *)samples_directory);
    g_autoptr(json_t) expected = compare_all_samples((void *)samples_directory);
    g_assert_cmpuint(json_array_size(expected), >, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autoptr(json_t) records = g_thread_join(threads[i]);
        g_assert_true(json_equal(records, expected));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc test;
    } properties[] = {
        {"first-root", test_build_path_is_first_root},
        {"flip", test_each_flipped_byte_is_located},
        {"truncate", test_truncated_files_are_compared},
        {"digests", test_digests_match_sections},
    };
    g_test_init(&argc, &argv, nullptr);
    g_autofree char *samples_directory = g_dir_make_tmp("rcec-samples-XXXXXX", nullptr);
    run_command((const char *const[]){"harness/tests/make-samples", samples_directory, nullptr});
    g_test_add_data_func("/diff/threads", samples_directory, test_threads_produce_equal_records);
    g_test_add_data_func("/diff/limit", samples_directory, test_decompression_limit_adds_note);
    g_test_add_func("/diff/hunks", test_hunks_transform_a_into_b);
    g_test_add_func("/diff/kinds", test_text_classification);
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(samples); j++) {
            g_autofree char *name = g_strdup_printf("/diff/%s/%s", properties[i].name, samples[j]);
            g_test_add_data_func_full(name,
                                      g_build_filename(samples_directory, samples[j], nullptr),
                                      properties[i].test, g_free);
        }
    }
    const int status = g_test_run();
    run_command((const char *const[]){"rm", "-rf", samples_directory, nullptr});
    return status;
}
