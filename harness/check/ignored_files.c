#include "check/ignored_files.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

bool ignored_files_is_written(const Project *project, const BuildRun *run, const char *path)
{
    g_autofree char *name = output_file_get_name(project->subdirectory, path);
    return trace_find_path(&run->result.trace, TRACE_CREATED, path) ||
           output_files_find(run->outputs.intermediates, name) ||
           project_is_artifact(project, path);
}

static bool overlaps_supplied_path(const GPtrArray *supplied_paths, const char *path)
{
    for (guint i = 0; i < supplied_paths->len; i++)
        if (text_path_is_within(path, supplied_paths->pdata[i]) ||
            text_path_is_within(supplied_paths->pdata[i], path))
            return true;
    return false;
}

/* The shortest prefix of `path` that git ignores and that the build did not write, or nullptr. */
static char *find_required_prefix(const Project *project, const BuildRun *run, const char *path)
{
    if (ignored_files_is_written(project, run, path))
        return nullptr;
    bool is_ignored = false;
    for (size_t length = 0; path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        g_autofree char *prefix = g_strndup(path, length);
        is_ignored |= g_hash_table_contains(project->ignored_paths, prefix);
        if (is_ignored && !ignored_files_is_written(project, run, prefix))
            return g_steal_pointer(&prefix);
    }
    return nullptr;
}

/* A path may also reach an ignored file through a symbolic link that git tracks. */
static char *find_required_path(const Project *project, const BuildRun *run, const char *path)
{
    char *required_path = find_required_prefix(project, run, path);
    g_autofree char *origin = g_build_filename(project->root, path, nullptr);
    g_autofree char *resolved = required_path ? nullptr : realpath(origin, nullptr);
    const size_t length = strlen(project->root);
    return resolved && text_path_is_within(resolved, project->root) && resolved[length]
               ? find_required_prefix(project, run, resolved + length + 1)
               : required_path;
}

static void append_required_paths(GPtrArray *paths, const Project *project, const BuildRun *run,
                                  TraceEventKind kind)
{
    g_auto(GStrv) cache_globs = project_get_caller_list("never_supplied");
    FOR_EACH_EVENT (event, &run->result.trace, kind) {
        g_autofree char *required_path = find_required_path(project, run, event->path);
        if (required_path && !text_matches_any(required_path, (const char *const *)cache_globs) &&
            !overlaps_supplied_path(paths, required_path) &&
            !overlaps_supplied_path(project->supplied_paths, required_path))
            g_ptr_array_add(paths, g_steal_pointer(&required_path));
    }
}

GPtrArray *ignored_files_find_required(const Project *project, const BuildRun *run)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    append_required_paths(paths, project, run, TRACE_UNLISTED);
    append_required_paths(paths, project, run, TRACE_MISSED);
    return paths;
}
