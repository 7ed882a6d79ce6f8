#include "store/toolchain_diff.h"

#include "util/text.h"

#include <string.h>

/* A file that the other sample lacks at the same path with the same hash. */
typedef struct UnsharedFile UnsharedFile;
struct UnsharedFile {
    const char *hash;
    bool is_matched;
    UnsharedFile *next_candidate; /* with the same match key */
    char path[];
};

typedef struct {
    StringArray programs[2];
    GPtrArray *files[2]; /* of UnsharedFile */
    ToolchainFileChangeArray changes;
} FileMatcher;

/* What two files must have in common to be treated as the same file. */
typedef enum {
    MATCH_BY_PATH,
    MATCH_BY_NAME_AND_HASH,
    MATCH_BY_NAME
} MatchCriterion;

static bool has_file_lists(const RowSample *sample)
{
    return MODEL_HAS(sample->cell->fingerprint, folders);
}

bool toolchain_is_known(const RowSample *sample)
{
    return has_file_lists(sample) && !sample->cell->fingerprint->problem;
}

bool toolchain_is_same(const RowSample *a, const RowSample *b)
{
    return toolchain_is_known(a) && toolchain_is_known(b) && a->cell->fingerprint->sha256 &&
           g_strcmp0(a->cell->fingerprint->sha256, b->cell->fingerprint->sha256) == 0;
}

static StringMap get_directory_files(const RowSample *sample, const char *directory)
{
    const char *file_list_key = MAP_GET(sample->cell->fingerprint->folders, directory);
    return MAP_GET(sample->record->toolchain_files, file_list_key);
}

static GPtrArray *list_unshared_files(const RowSample *sample, const RowSample *other)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (directory, sample->cell->fingerprint->folders) {
        const StringMap own_files = get_directory_files(sample, directory.key);
        const StringMap other_files = get_directory_files(other, directory.key);
        FOR_EACH (entry, own_files) {
            if (g_strcmp0(entry.value, MAP_GET(other_files, entry.key)) == 0)
                continue;
            UnsharedFile *file =
                g_malloc0(sizeof *file + strlen(directory.key) + strlen(entry.key) + 1);
            file->hash = entry.value;
            g_stpcpy(g_stpcpy(file->path, directory.key), entry.key);
            g_ptr_array_add(files, file);
        }
    }
    return files;
}

static ToolchainFileRole get_file_role(const FileMatcher *matcher, const char *path)
{
    static const struct {
        ToolchainFileRole role;
        const char *globs[8];
    } roles[] = {
        {FILE_ROLE_START_FILE, {"*crt*.o", nullptr}},
        {FILE_ROLE_LIBRARY, {"*.so", "*.so.*", "*.a", "*.o", "*.rlib", nullptr}},
        {FILE_ROLE_HEADER, {"*.h", "*.hpp", "*/include/*", nullptr}},
    };
    if (string_array_contains(matcher->programs[0], path) ||
        string_array_contains(matcher->programs[1], path))
        return FILE_ROLE_PROGRAM;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (text_matches_any(path, roles[i].globs))
            return roles[i].role;
    return FILE_ROLE_OTHER;
}

static void add_change(FileMatcher *matcher, const char *path, const char *other_path,
                       ToolchainFileChangeKind kind)
{
    ARRAY_APPEND(&matcher->changes,
                 MODEL_NEW(ToolchainFileChange, .path = path,
                           .other_path = g_strcmp0(path, other_path) == 0 ? nullptr : other_path,
                           .role = get_file_role(matcher, path), .change = kind));
}

static char *make_match_key(const UnsharedFile *file, MatchCriterion criterion)
{
    const char *slash = strrchr(file->path, '/');
    return g_strconcat(slash && criterion != MATCH_BY_PATH ? slash + 1 : file->path,
                       criterion == MATCH_BY_NAME_AND_HASH ? file->hash : "", nullptr);
}

static void match_files(FileMatcher *matcher, MatchCriterion criterion)
{
    g_autoptr(GHashTable) candidates =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = matcher->files[1]->len; i-- > 0;) {
        UnsharedFile *file = matcher->files[1]->pdata[i];
        if (file->is_matched)
            continue;
        char *key = make_match_key(file, criterion);
        file->next_candidate = g_hash_table_lookup(candidates, key);
        g_hash_table_insert(candidates, key, file);
    }
    for (guint i = 0; i < matcher->files[0]->len; i++) {
        UnsharedFile *file = matcher->files[0]->pdata[i];
        g_autofree char *key = make_match_key(file, criterion);
        UnsharedFile *other = g_hash_table_lookup(candidates, key);
        if (file->is_matched || !other)
            continue;
        /* A placeholder depends on the run's environment, so it does not prove a move. */
        if (criterion != MATCH_BY_NAME_AND_HASH)
            add_change(matcher, file->path, other->path, FILE_CHANGE_CHANGED);
        else if (!strchr(file->path, '$') && !strchr(other->path, '$'))
            add_change(matcher, file->path, other->path, FILE_CHANGE_MOVED);
        file->is_matched = other->is_matched = true;
        g_hash_table_insert(candidates, g_steal_pointer(&key), other->next_candidate);
    }
}

/* A placeholder may replace a whole path; such a file can be matched only by its hash. */
static void match_redacted_files(const GPtrArray *files, const GPtrArray *other_files)
{
    for (guint i = 0; i < files->len; i++) {
        UnsharedFile *file = files->pdata[i];
        for (guint k = 0; !file->is_matched && !strchr(file->path, '/') && k < other_files->len;
             k++) {
            UnsharedFile *other = other_files->pdata[k];
            if (!other->is_matched && g_str_equal(file->hash, other->hash))
                file->is_matched = other->is_matched = true;
        }
    }
}

static void add_unmatched_files(FileMatcher *matcher, const GPtrArray *files,
                                ToolchainFileChangeKind kind)
{
    for (guint i = 0; i < files->len; i++) {
        const UnsharedFile *file = files->pdata[i];
        if (!file->is_matched)
            add_change(matcher, file->path, nullptr, kind);
    }
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(UnsharedFile *const *)a)->path, (*(UnsharedFile *const *)b)->path);
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp((*(ToolchainFileChange *const *)a)->path,
                  (*(ToolchainFileChange *const *)b)->path);
}

ToolchainFileChangeArray toolchain_diff_files(const RowSample *a, const RowSample *b)
{
    if (!has_file_lists(a) || !has_file_lists(b) || toolchain_is_same(a, b))
        return (ToolchainFileChangeArray){};
    g_autoptr(GPtrArray) files_a = list_unshared_files(a, b);
    g_autoptr(GPtrArray) files_b = list_unshared_files(b, a);
    FileMatcher matcher = {
        .programs = {a->cell->fingerprint->programs, b->cell->fingerprint->programs},
        .files = {files_a, files_b}};
    match_redacted_files(files_a, files_b);
    match_redacted_files(files_b, files_a);
    g_ptr_array_sort(files_a, compare_files);
    g_ptr_array_sort(files_b, compare_files);
    for (MatchCriterion criterion = MATCH_BY_PATH; criterion <= MATCH_BY_NAME; criterion++)
        match_files(&matcher, criterion);
    add_unmatched_files(&matcher, files_a, FILE_CHANGE_ONLY_FIRST);
    add_unmatched_files(&matcher, files_b, FILE_CHANGE_ONLY_SECOND);
    if (matcher.changes.count > 0)
        qsort(matcher.changes.items, matcher.changes.count, sizeof(void *), compare_changes);
    return matcher.changes;
}

void toolchain_add_paths(StringArray *paths, ToolchainFileChangeArray changes)
{
    g_auto(StringArray) previous_paths = *paths;
    g_autoptr(GHashTable) path_set = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (path, previous_paths)
        g_hash_table_add(path_set, (char *)path);
    FOR_EACH (change, changes) {
        g_hash_table_add(path_set, (char *)change->path);
        if (change->other_path)
            g_hash_table_add(path_set, (char *)change->other_path);
    }
    g_autofree const char **sorted_paths = text_get_sorted_keys(path_set);
    *paths = (StringArray){};
    for (const char **path = sorted_paths; *path; path++)
        ARRAY_APPEND(paths, *path);
}
