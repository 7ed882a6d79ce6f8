/* Records which programs a build executed, and which of its copied files it read, without a ptrace
 * stop at each open. A copy starts with an atime no later than its mtime, so the first read updates
 * the atime. */
#pragma once

#include "exec/plan.h"
#include "trace/build_trace.h"

/* Makes the build's trace list those as TRACE_EXECUTED and TRACE_OPENED. `file_system_path` is on
 * the build's file system; if that is mounted noatime, every open is traced instead. */
void plan_trace_usage(BuildPlan *plan, const char *file_system_path);

/* Makes such a build record each execution of a file with this `hash` and `size`, under any name,
 * and even if it then replaces or removes that file. */
void plan_track_executable(BuildPlan *plan, const Sha256 *hash, int64_t size);

/* Makes such a build record the processes that ProgramTracking describes. `directory` may be
 * nullptr. */
void plan_trace_process_tree(BuildPlan *plan, const char *root, const char *directory);

/* After such a build, adds the copied files that it read to `trace`. A file that it moved or
 * removed may have been read, and counts as read. */
void usage_record_reads(const BuildPlan *plan, BuildTrace *trace);
