/* Detects stale outputs inside the project. */
#include "check/reuse.h"

#include "check/stale_outputs.h"
#include "util/text.h"

#include <stdio.h>

constexpr size_t MAX_PROBE_BUILDS = 8;

typedef struct {
    Task *task;
    const BuildRunner *runner;
    const Project *project;
    GPtrArray *reused_files;
    GPtrArray *untested_files;
    unsigned build_count;
} ReuseProbe;

static GPtrArray *filter_sources(const Project *project, const StaleCandidate *candidates,
                                 size_t count)
{
    g_autoptr(GHashTable) excluded = g_hash_table_new(nullptr, nullptr);
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(excluded, (Source *)candidates[i].source);
    GPtrArray *sources = g_ptr_array_new();
    for (guint i = 0; i < project->sources->len; i++)
        if (!g_hash_table_contains(excluded, project->sources->pdata[i]))
            g_ptr_array_add(sources, project->sources->pdata[i]);
    return sources;
}

typedef enum {
    PROBE_IDENTICAL,
    PROBE_DIFFERENT,
    PROBE_FAILED,
} ProbeResult;

/* Builds without the `count` candidates, and appends those that the build writes to
 * `regenerated`. */
static bool build_without_candidates(ReuseProbe *probe, const StaleCandidate *candidates,
                                     size_t count, GPtrArray *regenerated, ProbeResult *result,
                                     GError **error)
{
    g_autoptr(GPtrArray) sources = filter_sources(probe->project, candidates, count);
    Project reduced_project = *probe->project;
    reduced_project.sources = sources;
    BuildTarget build_target = probe->runner->target;
    build_target.data = &reduced_project;
    g_autoptr(BuildRunner) runner =
        build_runner_new(probe->runner->host, &build_target, probe->runner->redactor);
    const BuildRun *reference = probe->runner->runs->pdata[0];
    probe->build_count++;
    g_autofree char *count_text = text_format_count(count, "file");
    g_autofree char *first_path = text_make_printable(candidates[0].source->path);
    fprintf(stderr, "trying without %s that may be old outputs, such as %s\n", count_text,
            first_path);
    if (!build_runner_run(probe->task, runner, &reference->assignment, 1, error))
        return false;
    const BuildRun *run = runner->runs->pdata[0];
    *result = run->result.failure                 ? PROBE_FAILED
              : build_runs_differ(reference, run) ? PROBE_DIFFERENT
                                                  : PROBE_IDENTICAL;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name =
            output_file_get_name(reduced_project.subdirectory, candidates[i].source->path);
        g_autofree char *build_path =
            g_build_filename(run->values[INPUT_BUILD_PATH], candidates[i].source->path, nullptr);
        /* make deletes the intermediate files of a rule chain after they are read. If only this
         * build tried to run a forbidden tool, it did so to regenerate the candidates. */
        if (trace_has_event(&run->result.trace, TRACE_FORBIDDEN) ||
            output_files_find(run->outputs.intermediates, name) ||
            output_files_find(run->outputs.artifacts, name) ||
            trace_find_path(&run->result.trace, TRACE_READ_BACK, build_path))
            g_ptr_array_add(regenerated, g_steal_pointer(&name));
    }
    return true;
}

/* If the build fails, one of the candidates is a required source, so each half is probed
 * separately. */
static bool bisect_candidates(ReuseProbe *probe, const StaleCandidate *candidates, size_t count,
                              GError **error)
{
    if (count == 0 || probe->reused_files->len + probe->untested_files->len > 0)
        return true;
    if (probe->build_count == MAX_PROBE_BUILDS) {
        for (size_t i = 0; i < count && (candidates[i].evidence == STALE_EVIDENCE_BINARY ||
                                         probe->project->removed_artifact_count > 0);
             i++)
            g_ptr_array_add(
                probe->untested_files,
                output_file_get_name(probe->project->subdirectory, candidates[i].source->path));
        return true;
    }
    ProbeResult result;
    if (!build_without_candidates(probe, candidates, count, probe->reused_files, &result, error))
        return false;
    if (result != PROBE_FAILED || count == 1)
        return true;
    size_t split_index = 0;
    while (split_index < count && candidates[split_index].evidence == STALE_EVIDENCE_BINARY)
        split_index++;
    split_index = split_index > 0 && split_index < count ? split_index : count / 2;
    return bisect_candidates(probe, candidates, split_index, error) &&
           bisect_candidates(probe, candidates + split_index, count - split_index, error);
}

/* A build's outputs are newer than its inputs, so this probes from newest to oldest until removing
 * a file has affected the build twice; once is not enough, since files with equal mtimes are
 * unordered. The batch size grows while removals have no effect. */
static bool probe_recent_files(ReuseProbe *probe, const GArray *recent, GError **error)
{
    size_t step = 1;
    for (size_t tested_count = 0, required_count = 0;
         tested_count < recent->len && required_count < 2 && probe->reused_files->len == 0;) {
        const size_t count = MIN(step, recent->len - tested_count);
        ProbeResult result;
        if (!build_without_candidates(probe, &g_array_index(recent, StaleCandidate, tested_count),
                                      count, probe->reused_files, &result, error))
            return false;
        required_count += result != PROBE_IDENTICAL && count == 1;
        tested_count += result == PROBE_IDENTICAL || count == 1 ? count : 0;
        step = result == PROBE_IDENTICAL ? 4 * count : 1;
    }
    return true;
}

/* A build may also update a stale output in place, as `ar r` and `zip -u` do. */
static bool probe_rewritten_files(ReuseProbe *probe, const GArray *rewritten, GError **error)
{
    if (rewritten->len == 0 || probe->reused_files->len > 0)
        return true;
    g_autoptr(GPtrArray) regenerated = g_ptr_array_new_with_free_func(g_free);
    ProbeResult result;
    if (!build_without_candidates(probe, (const StaleCandidate *)rewritten->data, rewritten->len,
                                  regenerated, &result, error))
        return false;
    if (result == PROBE_DIFFERENT)
        g_ptr_array_extend_and_steal(probe->reused_files, g_steal_pointer(&regenerated));
    return true;
}

bool reuse_find_in_tree(Task *task, const BuildRunner *runner, const Project *project,
                        GPtrArray *reused_files, GPtrArray *untested_files, GError **error)
{
    const BuildRun *reference = runner->runs->pdata[0];
    g_autoptr(GArray) candidates =
        stale_outputs_find_candidates(project, reference->outputs.artifacts);
    g_autoptr(GArray) likely = g_array_new(FALSE, FALSE, sizeof(StaleCandidate));
    g_autoptr(GArray) recent = g_array_new(FALSE, FALSE, sizeof(StaleCandidate));
    g_autoptr(GArray) rewritten = g_array_new(FALSE, FALSE, sizeof(StaleCandidate));
    for (guint i = 0; i < candidates->len; i++) {
        const StaleCandidate *candidate = &g_array_index(candidates, StaleCandidate, i);
        g_autofree char *name =
            output_file_get_name(project->subdirectory, candidate->source->path);
        const OutputFile *artifact = output_files_find(reference->outputs.artifacts, name);
        const bool is_rewritten = output_files_find(reference->outputs.intermediates, name) ||
                                  (artifact && artifact->mtime_ns >= reference->result.start_ns);
        g_array_append_vals(is_rewritten                                  ? rewritten
                            : candidate->evidence == STALE_EVIDENCE_MTIME ? recent
                                                                          : likely,
                            candidate, 1);
    }
    ReuseProbe probe = {task, runner, project, reused_files, untested_files, 0};
    return bisect_candidates(&probe, (const StaleCandidate *)likely->data, likely->len, error) &&
           probe_recent_files(&probe, recent, error) &&
           probe_rewritten_files(&probe, rewritten, error);
}
