#include "build/output_set.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void output_set_clear(OutputSet *outputs)
{
    g_clear_pointer(&outputs->artifacts, g_ptr_array_unref);
    g_clear_pointer(&outputs->intermediates, g_ptr_array_unref);
    g_clear_pointer(&outputs->external_links, g_ptr_array_unref);
    g_clear_pointer(&outputs->files, g_ptr_array_unref);
    g_clear_pointer(&outputs->is_matched, g_free);
}

static int compare_by_name(const void *a, const void *b)
{
    return strcmp((*(OutputFile *const *)a)->name, (*(OutputFile *const *)b)->name);
}

void output_files_sort(GPtrArray *files)
{
    g_ptr_array_sort(files, compare_by_name);
}

const OutputFile *output_files_find(const GPtrArray *files, const char *name)
{
    const OutputFile *key = &(OutputFile){.name = (char *)name};
    OutputFile **found =
        files->len ? bsearch(&key, files->pdata, files->len, sizeof key, compare_by_name) : nullptr;
    return found ? *found : nullptr;
}

GPtrArray *output_files_list_differing(const GPtrArray *a, const GPtrArray *b)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0, k = 0; i < a->len || k < b->len;) {
        const int order = i == a->len   ? 1
                          : k == b->len ? -1
                                        : compare_by_name(&a->pdata[i], &b->pdata[k]);
        const OutputFile *file = order <= 0 ? a->pdata[i] : b->pdata[k];
        const OutputFile *other = order == 0 ? b->pdata[k] : nullptr;
        if (!other || !sha256_equal(&file->hash, &other->hash) ||
            file->compared_mode != other->compared_mode)
            g_ptr_array_add(names, file->name);
        i += order <= 0;
        k += order >= 0;
    }
    return names;
}

char *output_file_get_store_path(const OutputFile *file, const char *store)
{
    return g_build_filename(store, file->hash.hex, nullptr);
}

char *output_file_get_name(const char *working_directory, const char *path)
{
    const size_t length = strlen(working_directory);
    if (length == 0)
        return g_strdup(path);
    if (strncmp(path, working_directory, length) == 0 &&
        (path[length] == '/' || path[length] == '\0'))
        return g_strdup(path[length] ? path + length + 1 : ".");
    const char *slash = strrchr(working_directory, '/');
    g_autofree char *parent =
        g_strndup(working_directory, slash ? (size_t)(slash - working_directory) : 0);
    g_autofree char *from_parent = output_file_get_name(parent, path);
    return g_strconcat("../", from_parent, nullptr);
}

bool pattern_covers(const char *pattern, const char *name)
{
    const size_t length = strlen(pattern);
    if (g_str_has_prefix(name, "../") && !g_str_has_prefix(pattern, ".."))
        return false;
    if (strcmp(pattern, ".") == 0 ||
        (strncmp(pattern, name, length) == 0 && (name[length] == '\0' || name[length] == '/')))
        return true;
    const char *globstar = strstr(pattern, "**");
    if (fnmatch(pattern, name, FNM_LEADING_DIR | (globstar ? 0 : FNM_PATHNAME)) == 0)
        return true;
    /* A globstar and its slash may also match zero directories. */
    g_autofree char *without_globstar =
        globstar && globstar[2] == '/'
            ? g_strdup_printf("%.*s%s", (int)(globstar - pattern), pattern, globstar + 3)
            : nullptr;
    return without_globstar && pattern_covers(without_globstar, name);
}

bool patterns_cover(char *const *patterns, const char *name)
{
    for (; patterns && *patterns; patterns++)
        if (pattern_covers(*patterns, name))
            return true;
    return false;
}
