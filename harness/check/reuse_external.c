/* Detects stale outputs outside the copy. */
#include "check/reuse.h"
#include "check/stale_outputs.h"
#include "util/file.h"
#include "util/text.h"

/* Builds write only to the --writable paths, so any other file was changed by another program. Even
 * there, interpreters write bytecode caches, and another rcec process links to the compiled
 * locale's files. */
static bool may_be_output(const Project *project, const HostCapabilities *host, const char *path)
{
    if (g_str_has_suffix(path, ".pyc") ||
        (host->locale_directory && text_path_is_within(path, host->locale_directory)))
        return false;
    for (char **writable = project->request->writable; *writable; writable++)
        if (g_str_equal(*writable, "/") || text_path_is_within(path, *writable))
            return true;
    return false;
}

/* Whether every artifact is identical to one of `paths`, which indicates a cache. One identical
 * file may be a legitimate dependency. */
static bool contains_all_artifacts(const GPtrArray *paths, const GPtrArray *artifacts,
                                   GPtrArray *matching_paths)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) unmatched_hashes = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < artifacts->len; i++) {
        g_hash_table_add(sizes, &((OutputFile *)artifacts->pdata[i])->size);
        g_hash_table_add(unmatched_hashes, ((OutputFile *)artifacts->pdata[i])->hash.hex);
    }
    for (guint i = 0; i < paths->len; i++) {
        struct stat status;
        Sha256 hash;
        if (stat(paths->pdata[i], &status) == 0 && status.st_size > 0 &&
            g_hash_table_contains(sizes, &(int64_t){status.st_size}) &&
            sha256_hash_file(paths->pdata[i], &hash, nullptr) &&
            g_hash_table_remove(unmatched_hashes, hash.hex))
            g_ptr_array_add(matching_paths, g_strdup(paths->pdata[i]));
    }
    return g_hash_table_size(unmatched_hashes) == 0;
}

static void inspect_run(const BuildRunner *runner, const BuildRun *run, const Project *project,
                        GPtrArray *reused_files)
{
    const int64_t first_start_time = ((const BuildRun *)runner->runs->pdata[0])->result.start_ns;
    g_autoptr(GPtrArray) preexisting_paths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_EVENT (event, &run->result.trace, TRACE_STATTED) {
        struct stat status;
        if (stat(event->path, &status) < 0 ||
            text_matches_any(event->path, (const char *const *)project->request->sources))
            continue;
        const bool is_from_earlier_build = timespec_to_ns(status.st_ctim) >= first_start_time &&
                                           may_be_output(project, runner->host, event->path);
        const bool is_from_original_tree =
            stale_outputs_is_object_file(event->path) &&
            text_path_is_within_any(event->path, project->read_only_paths) &&
            !text_path_is_within_any(event->path, project->tool_directories);
        g_ptr_array_add(is_from_earlier_build || is_from_original_tree ? reused_files
                                                                       : preexisting_paths,
                        g_strdup(event->path));
    }
    g_autoptr(GPtrArray) matching_paths = g_ptr_array_new_with_free_func(g_free);
    if (contains_all_artifacts(preexisting_paths, run->outputs.artifacts, matching_paths))
        g_ptr_array_extend_and_steal(reused_files, g_steal_pointer(&matching_paths));
}

void reuse_find_external(const BuildRunner *runner, const Project *project, GPtrArray *reused_files)
{
    for (guint i = 0; i < runner->runs->len && reused_files->len == 0; i++)
        inspect_run(runner, runner->runs->pdata[i], project, reused_files);
}
