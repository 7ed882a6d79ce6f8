/* Detects that the build executes or reads a forbidden tool. Reading counts, because that is how an
 * interpreter or the loader runs a file, and how a modified copy is made. */
#include "trace/state.h"

static bool has_matching_contents(const ForbiddenTool *tool, const char *path, int64_t size)
{
    for (guint i = 0; i < tool->files->len; i++) {
        const FileContents *file = &g_array_index(tool->files, FileContents, i);
        if (file->size == size && sha256_verify_file(path, file->hash.hex))
            return true;
    }
    return false;
}

bool forbidden_tool_check(Tracer *tracer, const Process *process, const char *path,
                          const char *requested_path, bool is_exec)
{
    const GPtrArray *tools = tracer->options.forbidden_tools;
    struct stat status;
    if (tools->len == 0 || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    g_autofree char *name = g_path_get_basename(requested_path);
    bool is_forbidden = false;
    for (guint i = 0; i < tools->len; i++) {
        const ForbiddenTool *tool = tools->pdata[i];
        if (!(is_exec && g_str_equal(tool->name, name)) &&
            !has_matching_contents(tool, path, status.st_size))
            continue;
        is_forbidden = true;
        if (!trace_has_name(tracer->trace, TRACE_FORBIDDEN, tool->name))
            trace_append(tracer->trace, (TraceEvent){.kind = TRACE_FORBIDDEN,
                                                     .is_exec = is_exec,
                                                     .process = process->number,
                                                     .path = g_strdup(requested_path),
                                                     .name = g_strdup(tool->name)});
    }
    return is_forbidden;
}
