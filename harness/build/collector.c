#include "build/collector.h"

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int64_t MAX_STORED_INTERMEDIATE_SIZE = 16 * 1024 * 1024;
constexpr size_t OUTPUT_HEADER_SIZE = 16;
constexpr guint NO_ENTRY = G_MAXUINT;

typedef struct {
    const BuildPlan *plan;
    const BuildResult *result;
    const OutputRules *rules;
    const char *root; /* the host path that is searched: the build directory or an ancestor */
    const char *working_directory; /* to which names are relative; itself relative to `root` */
    GPtrArray *entries;            /* of TreeEntry */
    GHashTable *index_by_path;     /* into `entries` */
    GHashTable *written;           /* the entries that are regular files which the build wrote */
    GHashTable *artifact_names;
    OutputSet *outputs;
} OutputCollector;

static void output_file_free(void *data)
{
    g_free(((OutputFile *)data)->name);
    g_free(((OutputFile *)data)->link_target);
    g_free(data);
}

typedef struct {
    const char *root;
    const char *git_directory; /* the path of the copy's .git, which is skipped; or nullptr */
} WalkContext;

/* A build may leave files that not even their owner can read. */
static bool make_readable(const char *path, const struct stat *status, void *data)
{
    const WalkContext *context = data;
    const mode_t required_mode = S_ISDIR(status->st_mode) ? S_IRWXU : S_IRUSR;
    g_autofree char *absolute_path = g_build_filename(context->root, path, nullptr);
    if (!S_ISLNK(status->st_mode) && (status->st_mode & required_mode) != required_mode)
        chmod(absolute_path, (status->st_mode & 07777) | required_mode);
    return g_strcmp0(path, context->git_directory) != 0;
}

/* Resolves symbolic links in `path`. Returns the index of its entry, or NO_ENTRY if the target is
 * missing, outside the root, or in the skipped .git directory. */
static guint resolve_index(const OutputCollector *collector, const char *path)
{
    g_autofree char *absolute_path = g_build_filename(collector->root, path, nullptr);
    g_autofree char *target = g_file_read_link(absolute_path, nullptr);
    g_autofree char *host_target =
        target && *target == '/' ? plan_get_host_path(collector->plan, target) : nullptr;
    g_autofree char *resolved = realpath(host_target ? host_target : absolute_path, nullptr);
    g_autofree char *root_prefix = g_strconcat(collector->root, "/", nullptr);
    void *index;
    return resolved && g_str_has_prefix(resolved, root_prefix) &&
                   g_hash_table_lookup_extended(collector->index_by_path,
                                                resolved + strlen(root_prefix), nullptr, &index)
               ? GPOINTER_TO_UINT(index)
               : NO_ENTRY;
}

/* The entry of the regular file to which `path` resolves, or nullptr. */
static const TreeEntry *resolve_file(const OutputCollector *collector, const char *path)
{
    const guint index = resolve_index(collector, path);
    const TreeEntry *entry = index != NO_ENTRY ? collector->entries->pdata[index] : nullptr;
    return entry && S_ISREG(entry->status.st_mode) ? entry : nullptr;
}

/* A build may rewrite a source and restore its mtime, as it does if it clamps mtimes to
 * SOURCE_DATE_EPOCH. Marks each such source that a pattern covers as written. */
static void mark_rewritten_sources(const OutputCollector *collector, const char *prefix)
{
    const GPtrArray *sources = collector->plan->sources;
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        g_autofree char *path = g_build_filename(prefix, source->path, nullptr);
        g_autofree char *name = output_file_get_name(collector->working_directory, path);
        if (!source->origin || !patterns_cover((GStrv)collector->rules->patterns, name))
            continue;
        const TreeEntry *entry = resolve_file(collector, path);
        g_autofree char *copy_path = g_build_filename(collector->root, path, nullptr);
        Sha256 hash;
        if (entry && !(sha256_hash_file(source->origin, &hash, nullptr) &&
                       sha256_verify_file(copy_path, hash.hex)))
            g_hash_table_add(collector->written, (TreeEntry *)entry);
    }
}

/* A corpus has no symbolic links, so the build created each one. */
static bool is_link_or_written(const OutputCollector *collector, const TreeEntry *entry)
{
    return S_ISLNK(entry->status.st_mode) || g_hash_table_contains(collector->written, entry);
}

static bool can_be_artifact(const OutputCollector *collector, const TreeEntry *entry)
{
    return collector->rules->needs_written_files
               ? is_link_or_written(collector, entry)
               : !S_ISDIR(entry->status.st_mode) || collector->plan->compares_modes;
}

static bool has_contents(const OutputCollector *collector, const TreeEntry *entry)
{
    static const char zero_header[OUTPUT_HEADER_SIZE];
    g_autofree char *path =
        entry ? g_build_filename(collector->root, entry->path, nullptr) : nullptr;
    g_autoptr(GBytes) bytes = path ? file_map(path, nullptr) : nullptr;
    size_t size = 0;
    const void *data = bytes ? g_bytes_get_data(bytes, &size) : nullptr;
    return size > 0 && !(collector->result->failure &&
                         memcmp(data, zero_header, MIN(size, sizeof zero_header)) == 0);
}

/* Adds `entry` under `name`. */
static bool store_file(const OutputCollector *collector, const TreeEntry *entry, const char *name,
                       bool is_artifact, GError **error)
{
    g_autofree char *path = g_build_filename(collector->root, entry->path, nullptr);
    g_autofree char *target = g_file_read_link(path, nullptr);
    g_autofree char *text = S_ISREG(entry->status.st_mode)   ? nullptr
                            : S_ISDIR(entry->status.st_mode) ? g_strdup("a directory\n")
                            : target ? g_strdup_printf("a link to %s\n", target)
                                     : g_strdup("a special file\n");
    OutputFile file = {.size = entry->status.st_size,
                       .mtime_ns = timespec_to_ns(entry->status.st_mtim)};
    if (text)
        file.hash = sha256_hash_bytes(text, strlen(text));
    else if (!sha256_hash_file(path, &file.hash, error))
        return false;
    const char *sandbox_path = path + strlen(collector->plan->sandbox.root);
    file.is_read_later =
        trace_find_path(&collector->result->trace, TRACE_READ_BACK, sandbox_path) != nullptr;
    file.mode = entry->status.st_mode;
    file.compared_mode = is_artifact && collector->plan->compares_modes ? file.mode : 0;
    file.link_target = g_steal_pointer(&target);
    file.name = g_strdup(name);
    g_autofree char *own_name = output_file_get_name(collector->working_directory, entry->path);
    file.is_alias = !g_str_equal(name, own_name);
    OutputSet *outputs = collector->outputs;
    OutputFile *copy = g_memdup2(&file, sizeof file);
    g_ptr_array_add(is_artifact ? outputs->artifacts : outputs->intermediates, copy);
    g_ptr_array_add(outputs->files, copy);

    if (!collector->rules->store || (!is_artifact && file.size > MAX_STORED_INTERMEDIATE_SIZE))
        return true;
    g_autofree char *store_path = output_file_get_store_path(&file, collector->rules->store);
    if (text)
        return g_file_set_contents_full(store_path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                        error);
    return link(path, store_path) == 0 || errno == EEXIST ||
           fail_errno(error, "cannot link %s into the output store", path);
}

static bool add_artifact(const OutputCollector *collector, const TreeEntry *entry, const char *name,
                         GError **error)
{
    return !g_hash_table_add(collector->artifact_names, g_strdup(name)) ||
           store_file(collector, entry, name, true, error);
}

/* Selects the entry at index `first`, if any, and its descendants, and likewise the targets of the
 * links among them. */
static void select_tree(const OutputCollector *collector, guint first, bool *is_selected)
{
    if (first == NO_ENTRY || is_selected[first])
        return;
    const TreeEntry *subtree = collector->entries->pdata[first];
    for (guint i = first; i < collector->entries->len; i++) {
        const TreeEntry *entry = collector->entries->pdata[i];
        if (!text_path_is_within(entry->path, subtree->path))
            return;
        const bool is_new_link = S_ISLNK(entry->status.st_mode) && !is_selected[i];
        is_selected[i] = true;
        if (is_new_link)
            select_tree(collector, resolve_index(collector, entry->path), is_selected);
    }
}

/* Returns whether `pattern` covers a file that can be an artifact. */
static bool select_by_pattern(const OutputCollector *collector, const char *pattern,
                              bool *is_selected)
{
    bool is_matched = false;
    bool has_external_link = false;
    for (guint i = 0; i < collector->entries->len; i++) {
        const TreeEntry *entry = collector->entries->pdata[i];
        g_autofree char *name = output_file_get_name(collector->working_directory, entry->path);
        if (!can_be_artifact(collector, entry) || !pattern_covers(pattern, name))
            continue;
        is_matched |= !S_ISDIR(entry->status.st_mode);
        select_tree(collector, i, is_selected);
        if (!S_ISLNK(entry->status.st_mode))
            continue;
        g_autofree char *parent = g_path_get_dirname(name);
        /* In a directory of artifacts, an external link is itself the output. */
        if (resolve_index(collector, entry->path) == NO_ENTRY && !pattern_covers(pattern, parent)) {
            g_ptr_array_add(collector->outputs->external_links, g_steal_pointer(&name));
            has_external_link = true;
        }
    }
    return is_matched && !(has_external_link && collector->rules->needs_written_files);
}

static bool collect_pattern(const OutputCollector *collector, const char *pattern, bool *is_matched,
                            GError **error)
{
    const OutputRules *rules = collector->rules;
    g_autofree char *literal_path =
        g_build_filename(collector->working_directory, pattern, nullptr);
    g_autofree char *canonical_path = g_canonicalize_filename(literal_path, "/");
    const TreeEntry *literal = resolve_file(collector, literal_path);
    if (literal && rules->needs_written_files) {
        const bool is_written = !g_str_equal(literal->path, canonical_path + 1) ||
                                g_hash_table_contains(collector->written, literal);
        *is_matched = is_written && (!rules->needs_contents || has_contents(collector, literal));
        return !is_written || add_artifact(collector, literal, pattern, error);
    }
    g_autofree bool *is_selected = g_new0(bool, collector->entries->len + 1);
    *is_matched = select_by_pattern(collector, pattern, is_selected);
    /* A literal path may also contain a symbolic link to a directory. */
    if (literal && !*is_matched) {
        select_tree(collector, resolve_index(collector, literal_path), is_selected);
        *is_matched = true;
    }
    bool lacks_contents = rules->needs_contents;
    for (guint i = 0; i < collector->entries->len; i++) {
        const TreeEntry *entry = collector->entries->pdata[i];
        if (!is_selected[i] || !can_be_artifact(collector, entry))
            continue;
        g_autofree char *name = output_file_get_name(collector->working_directory, entry->path);
        if (!add_artifact(collector, entry, name, error))
            return false;
        lacks_contents =
            lacks_contents && !has_contents(collector, resolve_file(collector, entry->path));
    }
    *is_matched &= !lacks_contents;
    return true;
}

static bool collect_files(const OutputCollector *collector, GError **error)
{
    const OutputRules *rules = collector->rules;
    for (size_t i = 0; rules->patterns[i]; i++)
        if (!collect_pattern(collector, rules->patterns[i], &collector->outputs->is_matched[i],
                             error))
            return false;
    for (guint i = 0; i < collector->entries->len; i++) {
        const TreeEntry *entry = collector->entries->pdata[i];
        if (!is_link_or_written(collector, entry) ||
            (S_ISLNK(entry->status.st_mode) && !rules->covers_build_directory))
            continue;
        g_autofree char *name = output_file_get_name(collector->working_directory, entry->path);
        const bool is_skipped = g_hash_table_contains(collector->artifact_names, name) ||
                                patterns_cover((GStrv)rules->ignored, name);
        if (!is_skipped && !store_file(collector, entry, name, false, error))
            return false;
    }
    output_files_sort(collector->outputs->artifacts);
    output_files_sort(collector->outputs->intermediates);
    return true;
}

bool output_set_collect(OutputSet *outputs, const BuildPlan *plan, const BuildResult *result,
                        const OutputRules *rules, GError **error)
{
    *outputs = (OutputSet){
        .artifacts = g_ptr_array_new_with_free_func(output_file_free),
        .intermediates = g_ptr_array_new_with_free_func(output_file_free),
        .external_links = g_ptr_array_new_with_free_func(g_free),
        .files = g_ptr_array_new(),
        .is_matched = g_new0(bool, g_strv_length((GStrv)rules->patterns)),
    };
    g_autofree char *root = plan_get_host_path(plan, plan->directory);
    for (unsigned i = 0; i < plan->parent_count; i++)
        *strrchr(root, '/') = '\0';
    const char *prefix = plan->directory + strlen(root) - strlen(plan->sandbox.root);
    prefix += *prefix == '/';
    g_autofree char *working_directory =
        g_build_filename(prefix, rules->covers_build_directory ? "" : plan->subdirectory, nullptr);
    struct stat status;
    if (lstat(root, &status) < 0 || !S_ISDIR(status.st_mode))
        return true;
    g_autofree char *git_directory = g_build_filename(prefix, ".git", nullptr);
    WalkContext context = {root, rules->covers_build_directory ? nullptr : git_directory};
    make_readable("", &status, &context);
    g_autoptr(GPtrArray) entries = tree_list(root, make_readable, &context, error);
    if (!entries)
        return false;
    g_autoptr(GHashTable) index_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_insert(index_by_path, ((TreeEntry *)entries->pdata[i])->path,
                            GUINT_TO_POINTER(i));
    g_autoptr(GHashTable) written =
        sources_find_written(plan->sources, plan->checkout, prefix, entries);
    g_autoptr(GHashTable) artifact_names =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    const OutputCollector collector = {.plan = plan,
                                       .result = result,
                                       .rules = rules,
                                       .root = root,
                                       .working_directory = working_directory,
                                       .entries = entries,
                                       .index_by_path = index_by_path,
                                       .written = written,
                                       .artifact_names = artifact_names,
                                       .outputs = outputs};
    if (rules->needs_written_files)
        mark_rewritten_sources(&collector, prefix);
    return collect_files(&collector, error);
}
