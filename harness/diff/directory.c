#include "diff/directory.h"

#include "diff/comparison.h"
#include "diff/metadata.h"
#include "diff/section_stats.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

typedef struct {
    char *name; /* relative to the tree's root */
    mode_t mode;
    uint64_t size;
    char *value; /* a file's digest, a link's target or a device's number */
} DirectoryEntry;

typedef struct {
    const char *root;
    const DiffOptions *options;
    GArray *entries; /* of DirectoryEntry, sorted by name */
    GError *error;
} DirectoryTree;

static void entry_clear(void *entry)
{
    g_free(((DirectoryEntry *)entry)->name);
    g_free(((DirectoryEntry *)entry)->value);
}

static void tree_clear(DirectoryTree *tree)
{
    g_array_unref(tree->entries);
    g_clear_error(&tree->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DirectoryTree, tree_clear)

static char *read_entry_value(const char *path, const struct stat *status, GError **error)
{
    Sha256 digest;
    if (S_ISREG(status->st_mode))
        return sha256_hash_file(path, &digest, error) ? g_strdup(digest.hex) : nullptr;
    if (S_ISLNK(status->st_mode))
        return g_file_read_link(path, error);
    return g_strdup_printf("%u:%u", major(status->st_rdev), minor(status->st_rdev));
}

static bool is_included(const char *name, const struct stat *, void *tree)
{
    return !findings_is_path_excluded(&(MemberPath){nullptr, name},
                                      ((const DirectoryTree *)tree)->options);
}

static void *read_tree(void *user_data)
{
    DirectoryTree *tree = user_data;
    tree->entries = g_array_new(FALSE, FALSE, sizeof(DirectoryEntry));
    g_array_set_clear_func(tree->entries, entry_clear);
    g_autoptr(GPtrArray) listing = tree_list(tree->root, is_included, tree, &tree->error);
    for (size_t i = 0; listing && i < listing->len && !tree->error; i++) {
        TreeEntry *listed_entry = listing->pdata[i];
        const struct stat *status = &listed_entry->status;
        g_autofree char *path = g_build_filename(tree->root, listed_entry->path, nullptr);
        const DirectoryEntry entry = {g_steal_pointer(&listed_entry->path), status->st_mode,
                                      S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0,
                                      read_entry_value(path, status, &tree->error)};
        g_array_append_val(tree->entries, entry);
    }
    g_array_sort(tree->entries, text_compare_elements);
    return nullptr;
}

static uint64_t sum_file_sizes(const DirectoryTree *tree)
{
    uint64_t size = 0;
    for (size_t i = 0; i < tree->entries->len; i++)
        size += g_array_index(tree->entries, DirectoryEntry, i).size;
    return size;
}

static FileDigest *describe_tree(const DirectoryTree *tree)
{
    Hasher *hasher = hasher_new();
    for (size_t i = 0; i < tree->entries->len; i++) {
        const DirectoryEntry *entry = &g_array_index(tree->entries, DirectoryEntry, i);
        char mode[16];
        g_snprintf(mode, sizeof mode, "%o", entry->mode);
        const char *const fields[] = {entry->name, mode, entry->value};
        for (size_t j = 0; j < G_N_ELEMENTS(fields); j++)
            hasher_update(hasher, fields[j], strlen(fields[j]) + 1);
    }
    const Sha256 digest = hasher_finish(hasher);
    FileDigest *description =
        MODEL_NEW(FileDigest, .sha256 = digest.hex, .size = (int64_t)sum_file_sizes(tree));
    MODEL_SET(description, entries, tree->entries->len);
    return description;
}

static char *describe_type(const DirectoryEntry *entry)
{
    if (S_ISREG(entry->mode))
        return text_format_count(entry->size, "byte");
    if (S_ISLNK(entry->mode))
        return g_strconcat("a link to ", entry->value, nullptr);
    return g_strdup(S_ISDIR(entry->mode)    ? "a folder"
                    : S_ISFIFO(entry->mode) ? "a FIFO"
                    : S_ISSOCK(entry->mode) ? "a socket"
                    : S_ISBLK(entry->mode)  ? "a block device"
                                            : "a character device");
}

static void compare_field(Findings *findings, const MemberPath *path, const char *name,
                          PartKind part_kind, const char *a, const char *b)
{
    const LeafPair leaf = {findings, &(MemberPath){path, name}, bytes_wrap_string(a),
                           .b = bytes_wrap_string(b)};
    if (!g_str_equal(a, b))
        metadata_compare_values(&leaf, part_kind, "folder", 0);
}

static bool compare_regular_files(Findings *findings, const MemberPath *path,
                                  const DirectoryTree trees[2], uint64_t *differing_bytes,
                                  GError **error)
{
    g_autofree char *a_path = g_build_filename(trees[0].root, path->name, nullptr);
    g_autofree char *b_path = g_build_filename(trees[1].root, path->name, nullptr);
    g_autoptr(GBytes) a_file = file_map(a_path, error);
    g_autoptr(GBytes) b_file = a_file ? file_map(b_path, error) : nullptr;
    if (!b_file)
        return false;
    const Bytes a = bytes_wrap_gbytes(a_file);
    const Bytes b = bytes_wrap_gbytes(b_file);
    DecompressionLimit limits[2];
    layout_free(comparison_diff_files(findings, path, a, b, limits));
    *differing_bytes = bytes_count_differing(a, b);
    return true;
}

/* Either entry may be nullptr. */
static bool compare_entries(Findings *findings, const DirectoryTree trees[2],
                            const DirectoryEntry *a, const DirectoryEntry *b, SectionStats *stats,
                            GError **error)
{
    const MemberPath root_path = {nullptr, ""};
    g_assert(a || b);
    const MemberPath path = {&root_path, a ? a->name : b->name};
    const uint64_t initial_root_count = findings->totals.root_count;
    g_autofree char *a_type = a ? describe_type(a) : nullptr;
    g_autofree char *b_type = b ? describe_type(b) : nullptr;
    uint64_t differing_bytes = MAX(a ? a->size : 0, b ? b->size : 0);
    if (!a || !b) {
        findings_add_unpaired(findings, &path, !a, a ? a_type : b_type, differing_bytes);
    } else if ((a->mode ^ b->mode) & S_IFMT) {
        compare_field(findings, &path, "(type)", PART_MODE, a_type, b_type);
    } else {
        char modes[2][8];
        g_snprintf(modes[0], sizeof modes[0], "%04o", a->mode & ALLPERMS);
        g_snprintf(modes[1], sizeof modes[1], "%04o", b->mode & ALLPERMS);
        compare_field(findings, &path, "(mode)", PART_MODE, modes[0], modes[1]);
        differing_bytes = 0;
        if (!S_ISREG(a->mode))
            compare_field(findings, &path, S_ISLNK(a->mode) ? "(link target)" : "(device)",
                          PART_VALUE, a->value, b->value);
        else if (!g_str_equal(a->value, b->value) &&
                 !compare_regular_files(findings, &path, trees, &differing_bytes, error))
            return false;
    }
    section_stats_add(stats, path.name, a ? a->size : 0, differing_bytes,
                      findings->totals.root_count > initial_root_count);
    return true;
}

bool directory_compare_trees(const char *a, const char *b, Findings *findings, DiffRecord *record,
                             GError **error)
{
    DirectoryTree trees[] = {{a, .options = &findings->options},
                             {b, .options = &findings->options}};
    GThread *reader_thread = g_thread_new("folder", read_tree, &trees[1]);
    read_tree(&trees[0]);
    g_thread_join(reader_thread);
    g_auto(DirectoryTree) a_tree = trees[0];
    g_auto(DirectoryTree) b_tree = trees[1];
    if (a_tree.error || b_tree.error)
        return fail(error, "%s", (a_tree.error ? a_tree.error : b_tree.error)->message);

    g_auto(SectionStats) stats = section_stats_create(a_tree.entries->len, sum_file_sizes(&a_tree));
    for (size_t i = 0, j = 0; i < a_tree.entries->len || j < b_tree.entries->len;) {
        const DirectoryEntry *a_entry =
            i < a_tree.entries->len ? &g_array_index(a_tree.entries, DirectoryEntry, i) : nullptr;
        const DirectoryEntry *b_entry =
            j < b_tree.entries->len ? &g_array_index(b_tree.entries, DirectoryEntry, j) : nullptr;
        const int order = !a_entry ? 1 : !b_entry ? -1 : strcmp(a_entry->name, b_entry->name);
        if (!compare_entries(findings, trees, order <= 0 ? a_entry : nullptr,
                             order >= 0 ? b_entry : nullptr, &stats, error))
            return false;
        i += order <= 0;
        j += order >= 0;
    }
    section_stats_write_record(&stats, record);
    record->a = describe_tree(&a_tree);
    record->b = describe_tree(&b_tree);
    return true;
}
