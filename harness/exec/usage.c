#include "exec/usage.h"

#include <sys/statvfs.h>

void plan_trace_usage(BuildPlan *plan, const char *file_system_path)
{
    struct statvfs status;
    plan->controls.traces_usage = true;
    plan->controls.traces_opens |=
        statvfs(file_system_path, &status) < 0 || (status.f_flag & ST_NOATIME);
}

void plan_track_executable(BuildPlan *plan, const Sha256 *hash, int64_t size)
{
    g_array_append_vals(plan->tracking.files, &(FileContents){.hash = *hash, .size = size}, 1);
}

void plan_trace_process_tree(BuildPlan *plan, const char *root, const char *directory)
{
    plan->tracking.root = g_strdup(root);
    plan->tracking.directory = g_strdup(directory);
}

static void record_reads(const BuildPlan *plan, const GPtrArray *sources, const char *directory,
                         BuildTrace *trace)
{
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        g_autofree char *build_path = g_build_filename(directory, source->path, nullptr);
        g_autofree char *host_path = plan_get_host_path(plan, build_path);
        struct stat status;
        if (S_ISREG(source->status.st_mode) &&
            (lstat(host_path, &status) < 0 || status.st_atime != plan->checkout.mtime))
            trace_add_path(trace, TRACE_OPENED, 0, build_path);
    }
}

void usage_record_reads(const BuildPlan *plan, BuildTrace *trace)
{
    record_reads(plan, plan->sources, plan->directory, trace);
    record_reads(plan, plan->scratch_sources, plan->scratch_directory, trace);
}
