/* Tools that a build must not use. The tracer denies each attempt, and the build then counts as
 * failed, whatever its exit status. */
#pragma once

#include "exec/plan.h"
#include "model/common.h"
#include "trace/build_trace.h"
#include "util/redactor.h"

/* Returns an array of ForbiddenTool, which the caller owns. A name in `tools` matches every file
 * of that name in the directories of `search_path`, and any program executed under that name; a
 * path matches that file. Files are identified by their SHA-256, so links and copies match too, as
 * does the program that a launcher script executes. */
GPtrArray *forbidden_tools_resolve(const char *const *tools, const char *search_path,
                                   GError **error);

/* Adds `list`, which may be nullptr, to the plan. */
void plan_forbid_tools(BuildPlan *plan, const GPtrArray *list);

/* Describes the first attempt in `trace`, or returns nullptr if there is none. The caller frees the
 * result. */
char *forbidden_tools_describe_failure(const BuildTrace *trace);

/* Adds the attempts in `trace` to `uses`, which is sorted by tool and has each tool once. */
void forbidden_tools_record_attempts(ForbiddenUseArray *uses, const BuildTrace *trace,
                                     const Redactor *redactor);

/* Adds a doubt if the absence of attempts does not prove the tools in `list` unused. */
void forbidden_tools_add_inconclusive_reason(InconclusiveReasonArray *doubts, const GPtrArray *list,
                                             bool is_traced, const Redactor *redactor);

/* Returns the tools in `list` as the user named them, redacted. The caller clears the array. */
StringArray forbidden_tools_list_names(const GPtrArray *list, const Redactor *redactor);
