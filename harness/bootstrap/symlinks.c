#include "bootstrap/symlinks.h"

#include "exec/sources.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_FOLLOWED_LINKS = 40; /* per path, as in the kernel */

/* A file tree in which paths are resolved without file system access. */
typedef struct {
    const char *root;
    GHashTable *targets; /* the target of each symlink, keyed by its path relative to `root` */
    unsigned followed_count;
} SymlinkTree;

/* Resolves `target` from `base_directory` to an absolute path; nullptr on a symlink loop. */
static char *resolve_path(SymlinkTree *tree, const char *base_directory, const char *target)
{
    if (++tree->followed_count > MAX_FOLLOWED_LINKS)
        return nullptr;
    char *resolved = g_strdup(*target == '/' ? "/" : base_directory);
    g_auto(GStrv) components = g_strsplit(target, "/", -1);
    for (char **component = components; resolved && *component; component++) {
        g_autofree char *directory = resolved;
        g_autofree char *next = g_canonicalize_filename(*component, directory);
        const char *link = text_path_is_within(next, tree->root) && strcmp(next, tree->root) != 0
                               ? g_hash_table_lookup(tree->targets, next + strlen(tree->root) + 1)
                               : nullptr;
        resolved = link ? resolve_path(tree, directory, link) : g_steal_pointer(&next);
    }
    return resolved;
}

/* Resolves the symlink `name` to a path relative to the root; nullptr if it leaves `tree`. */
static char *resolve_link(SymlinkTree *tree, const char *name)
{
    tree->followed_count = 0;
    g_autofree char *resolved = resolve_path(tree, tree->root, name);
    if (!resolved || !text_path_is_within(resolved, tree->root))
        return nullptr;
    const char *relative_path = resolved + strlen(tree->root);
    return g_strdup(relative_path + (*relative_path == '/'));
}

GHashTable *symlinks_find_escaping(const GPtrArray *sources)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (S_ISLNK(source->status.st_mode))
            g_hash_table_insert(targets, source->path, source->text);
    }
    /* The copy has a different path than the source, so no symlink can re-enter it by name. */
    SymlinkTree tree = {"/a copy of the source", targets, 0};
    GHashTable *escaping_links = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < sources->len; i++) {
        Source *source = sources->pdata[i];
        g_autofree char *resolved =
            S_ISLNK(source->status.st_mode) ? resolve_link(&tree, source->path) : g_strdup("");
        if (!resolved)
            g_hash_table_add(escaping_links, source);
    }
    return escaping_links;
}

const OutputFile *symlinks_find_unverified(const GPtrArray *outputs, const char *build_directory,
                                           GStrv prebuilt)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) files = sources_new();
    for (guint i = 0; i < outputs->len; i++) {
        const OutputFile *output = outputs->pdata[i];
        sources_add_text(files, output->name, "");
        if (output->link_target)
            g_hash_table_insert(targets, output->name, output->link_target);
    }
    sources_add_missing_directories(files);
    g_autoptr(GHashTable) output_paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < files->len; i++)
        g_hash_table_add(output_paths, ((Source *)files->pdata[i])->path);
    SymlinkTree tree = {build_directory, targets, 0};
    for (guint i = 0; i < outputs->len; i++) {
        const OutputFile *output = outputs->pdata[i];
        if (!output->link_target || patterns_cover(prebuilt, output->name))
            continue;
        g_autofree char *resolved = resolve_link(&tree, output->name);
        if (!resolved || !g_hash_table_contains(output_paths, resolved))
            return output;
    }
    return nullptr;
}
