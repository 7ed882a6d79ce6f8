#include "exec/forbidden_tools.h"

#include "exec/launcher.h"
#include "util/error.h"
#include "util/text.h"

#include <string.h>

static bool add_program(ForbiddenTool *tool, const char *program, const char *search_path,
                        GError **error);

static bool add_file(ForbiddenTool *tool, const char *path, const char *search_path, GError **error)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    FileContents file = {.size = status.st_size};
    if (!sha256_hash_file(path, &file.hash, error))
        return false;
    for (guint i = 0; i < tool->files->len; i++)
        if (sha256_equal(&g_array_index(tool->files, FileContents, i).hash, &file.hash))
            return true;
    g_array_append_val(tool->files, file);
    g_autoptr(GPtrArray) launched_programs = g_ptr_array_new_with_free_func(g_free);
    tool->launches_unknown |= !launcher_find_targets(path, launched_programs);
    for (guint i = 0; i < launched_programs->len; i++)
        if (!add_program(tool, launched_programs->pdata[i], search_path, error))
            return false;
    return true;
}

static bool add_program(ForbiddenTool *tool, const char *program, const char *search_path,
                        GError **error)
{
    if (strchr(program, '/'))
        return add_file(tool, program, search_path, error);
    g_auto(GStrv) directories = g_strsplit(search_path, ":", -1);
    for (char **directory = directories; *directory; directory++) {
        g_autofree char *path = g_build_filename(*directory, program, nullptr);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
            !add_file(tool, path, search_path, error))
            return false;
    }
    return true;
}

static bool add_files(ForbiddenTool *tool, const char *search_path, GError **error)
{
    if (!*tool->name)
        return fail(error, "the name is empty");
    if (!add_program(tool, tool->name, search_path, error))
        return false;
    if (!strchr(tool->name, '/'))
        return true;
    /* An explicit path identifies the file, so an unresolved launcher is no ambiguity. */
    tool->launches_unknown = false;
    return tool->files->len > 0 || fail(error, "there is no program at that path");
}

GPtrArray *forbidden_tools_resolve(const char *const *tools, const char *search_path,
                                   GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(forbidden_tool_free);
    for (; tools && *tools; tools++) {
        ForbiddenTool *tool = g_new(ForbiddenTool, 1);
        *tool = (ForbiddenTool){.name = g_strdup(*tools),
                                .files = g_array_new(FALSE, FALSE, sizeof(FileContents))};
        g_ptr_array_add(list, tool);
        if (!add_files(tool, search_path, error)) {
            g_prefix_error(error, "cannot forbid '%s': ", *tools);
            return nullptr;
        }
    }
    return g_steal_pointer(&list);
}

void plan_forbid_tools(BuildPlan *plan, const GPtrArray *list)
{
    for (guint i = 0; list && i < list->len; i++) {
        ForbiddenTool *copy = g_memdup2(list->pdata[i], sizeof *copy);
        copy->name = g_strdup(copy->name);
        g_array_ref(copy->files);
        g_ptr_array_add(plan->forbidden_tools, copy);
        plan->controls.traces_opens = true;
    }
}

static ForbiddenAct get_act(const TraceEvent *attempt)
{
    return attempt->is_exec ? FORBIDDEN_RUN : FORBIDDEN_READ;
}

char *forbidden_tools_describe_failure(const BuildTrace *trace)
{
    if (!trace_has_event(trace, TRACE_FORBIDDEN))
        return nullptr;
    const TraceEvent *attempt = trace_get_events(trace, TRACE_FORBIDDEN)->pdata[0];
    g_autofree char *tool = text_escape_string(attempt->name);
    return g_strdup_printf("it tried to %s the forbidden tool %s", ENUM_NAME(get_act(attempt)),
                           tool);
}

void forbidden_tools_record_attempts(ForbiddenUseArray *uses, const BuildTrace *trace,
                                     const Redactor *redactor)
{
    FOR_EACH_EVENT (attempt, trace, TRACE_FORBIDDEN) {
        g_autofree char *tool = redact_text(redactor, attempt->name);
        g_autofree char *path = redact_text(redactor, attempt->path);
        if (!ARRAY_FIND(*uses, tool, tool))
            ARRAY_INSERT_SORTED(
                uses, tool,
                MODEL_NEW(ForbiddenUse, .tool = tool, .act = get_act(attempt), .path = path));
    }
}

static char *find_inconclusive_reason(const GPtrArray *list, bool is_traced,
                                      const Redactor *redactor)
{
    if (list && list->len > 0 && !is_traced)
        return g_strdup("No tool could be forbidden, since builds cannot be traced here. Allow "
                        "ptrace and seccomp.");
    for (guint i = 0; list && i < list->len; i++) {
        const ForbiddenTool *tool = list->pdata[i];
        g_autofree char *name = redact_text(redactor, tool->name);
        if (tool->files->len == 0)
            return g_strdup_printf(
                "The forbidden tool '%s' is no program on PATH, so that nothing ran under that "
                "name proves little. Correct the name, or give the tool's path.",
                name);
        if (tool->launches_unknown)
            return g_strdup_printf(
                "The forbidden tool '%s' is a script that may start another program, which a build "
                "could reach without it. Instead of the name, give the paths of both.",
                name);
    }
    return nullptr;
}

void forbidden_tools_add_inconclusive_reason(InconclusiveReasonArray *doubts, const GPtrArray *list,
                                             bool is_traced, const Redactor *redactor)
{
    g_autofree char *reason = find_inconclusive_reason(list, is_traced, redactor);
    if (reason)
        inconclusive_reasons_add(doubts, "forbid", reason);
}

StringArray forbidden_tools_list_names(const GPtrArray *list, const Redactor *redactor)
{
    StringArray names = {};
    for (guint i = 0; list && i < list->len; i++)
        string_array_take(&names,
                          redact_text(redactor, ((const ForbiddenTool *)list->pdata[i])->name));
    return names;
}
