#include "check/request.h"

#include "build/output_set.h"
#include "exec/forbidden_tools.h"
#include "util/error.h"
#include "util/json.h"
#include "util/schema.h"

#include <stdlib.h>
#include <string.h>

void request_clear(CheckRequest *request)
{
    g_strfreev(request->command);
    g_strfreev(request->artifacts);
    g_strfreev(request->sources);
    g_strfreev(request->forbid);
    g_strfreev(request->writable);
    g_clear_pointer(&request->forbidden, g_ptr_array_unref);
    for (size_t i = 0; i < request->accepted_count; i++)
        g_strfreev(request->accepted[i].artifacts);
    g_free(request->accepted);
    g_free(request->replay);
    g_free(request->output_directory);
}

bool request_set_varied_inputs(CheckRequest *request, const char *list, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(list, ", \t", -1);
    for (char **item = items; *item; item++) {
        const char *name = *item + (**item && strchr("+-@", **item));
        const bool is_all = strcmp(name, "all") == 0;
        InputId named_id = INPUT_COUNT;
        if (**item && !is_all && !input_find(name, &named_id, error))
            return false;
        for (InputId id = 0; id < INPUT_COUNT; id++)
            if (is_all || id == named_id)
                request->is_excluded[id] = **item == '-';
    }
    return true;
}

bool request_set_free_inputs(CheckRequest *request, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(list, ", \t", -1);
    for (char **name = names; *name; name++) {
        InputId id;
        if (!**name)
            continue;
        if (!input_find(*name, &id, error))
            return false;
        request->is_free[id] = true;
    }
    return true;
}

/* Converts a string, or an array of strings, to a list. */
static GStrv parse_string_list(const json_t *value)
{
    if (!json_is_string(value))
        return json_to_strv(value);
    return g_strdupv((char *[]){(char *)json_string_value(value), nullptr});
}

static bool read_accepted(CheckRequest *request, const json_t *list, GError **error)
{
    request->accepted = g_new(AcceptedCause, json_array_size(list));
    size_t i;
    const json_t *item;
    json_array_foreach (list, i, item) {
        const char *name =
            json_is_string(item) ? json_string_value(item) : json_get_string(item, "input");
        const bool is_noise = g_str_equal(name, NONDETERMINISTIC);
        InputId id = 0;
        if (!is_noise && !input_find(name, &id, error)) {
            g_prefix_error(error, "accept[%zu]: ", i);
            return false;
        }
        request->accepted[request->accepted_count++] =
            (AcceptedCause){.input = is_noise ? NONDETERMINISTIC : inputs[id]->name,
                            .artifacts = json_to_strv(json_object_get(item, "artifacts"))};
    }
    return true;
}

static bool read_inputs(CheckRequest *request, const json_t *file, const char *key,
                        bool (*apply_list)(CheckRequest *, const char *, GError **), GError **error)
{
    g_auto(GStrv) lists = parse_string_list(json_object_get(file, key));
    g_autofree char *joined = g_strjoinv(",", lists);
    if (apply_list(request, joined, error))
        return true;
    g_prefix_error(error, "%s: ", key);
    return false;
}

bool request_read_file(CheckRequest *request, const char *path, GError **error)
{
    g_autoptr(json_t) file = schema_read("project", path, error);
    if (!file)
        return false;
    const char *script = json_get_string(file, "command");
    request->command =
        script ? g_strdupv((char *[]){(char *)"sh", (char *)"-c", (char *)script, nullptr})
               : json_to_strv(json_object_get(file, "command"));
    request->artifacts = parse_string_list(json_object_get(file, "artifacts"));
    request->sources = parse_string_list(json_object_get(file, "sources"));
    request->forbid = parse_string_list(json_object_get(file, "forbid"));
    request->writable = parse_string_list(json_object_get(file, "writable"));
    request->compares_modes = json_get_boolean(file, "modes");
    request->max_builds = (unsigned)json_get_integer(file, "max_builds");
    request->repeat = (unsigned)json_get_integer(file, "repeat");
    request->timeout = json_number_value(json_object_get(file, "timeout"));
    if (read_inputs(request, file, "vary", request_set_varied_inputs, error) &&
        read_inputs(request, file, "free", request_set_free_inputs, error) &&
        read_accepted(request, json_object_get(file, "accept"), error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

/* "./out/", "out" and "$PWD/out" all become "out". */
static char *normalize_pattern(const char *pattern)
{
    g_autofree char *current_directory = g_get_current_dir();
    g_autofree char *resolved_directory = realpath(".", nullptr);
    g_autofree char *absolute_path = g_canonicalize_filename(pattern, current_directory);
    g_autofree char *prefix =
        g_strconcat(resolved_directory ? resolved_directory : current_directory, "/", nullptr);
    return g_str_has_prefix(absolute_path, prefix)
               ? g_strdup(absolute_path + strlen(prefix))
               : output_file_get_name(current_directory + 1, absolute_path + 1);
}

/* A project file has no shell to expand "~/". */
static bool resolve_writable(char **path, GError **error)
{
    const bool is_in_home = g_str_equal(*path, "~") || g_str_has_prefix(*path, "~/");
    g_autofree char *expanded =
        g_strconcat(is_in_home ? g_get_home_dir() : "", *path + is_in_home, nullptr);
    g_autofree char *resolved = realpath(expanded, nullptr);
    if (!resolved)
        return fail_errno(error, "cannot use '%s' for --writable", *path);
    g_free(*path);
    *path = g_strdup(resolved);
    return true;
}

bool request_finalize(CheckRequest *request, GError **error)
{
    static const char example[] = "rcec check --artifacts build/app -- make";
    if (!request->command || !*request->command)
        return fail(error, "name the build command after --, or in " PROJECT_FILE ": %s", example);
    if (!request->artifacts || !*request->artifacts)
        return fail(error,
                    "name what the build writes with --artifacts, or in " PROJECT_FILE ": %s",
                    example);
    for (char **pattern = request->artifacts; *pattern; pattern++) {
        if (!**pattern)
            return fail(error, "an artifact pattern is empty");
        g_autofree char *original = *pattern;
        *pattern = normalize_pattern(original);
    }
    for (char **path = request->writable; path && *path; path++)
        if (!resolve_writable(path, error))
            return false;
    request->forbidden = forbidden_tools_resolve((const char *const *)request->forbid,
                                                 plan_get_caller_path(), error);
    return request->forbidden != nullptr;
}
