#include "config/version.h"

#include "util/json.h"

#include <string.h>

/* The characters that delimit a program's name inside an argument. */
#define SEPARATORS "\\s=;&|()<>'\"`"

/* Matches a whole name that consists of the pattern `prefix`, the tool and the pattern `suffix`. */
static GRegex *create_name_regex(const char *prefix, const char *tool, const char *suffix)
{
    g_autofree char *escaped = g_regex_escape_string(tool, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![^" SEPARATORS "])%s%s%s(?![^" SEPARATORS "])",
                                               prefix, escaped, suffix);
    return g_regex_new(pattern, G_REGEX_RAW, 0, nullptr);
}

GPtrArray *version_find_tool_names(const char *const *argv, const char *tool)
{
    g_autofree char *name = g_path_get_basename(tool);
    g_autoptr(GRegex) regex =
        create_name_regex("(?!-)([^" SEPARATORS "]*/)?([\\w.]+-)*", name, "(-?[0-9][0-9.]*)?");
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (; *argv; argv++) {
        g_autoptr(GMatchInfo) match = nullptr;
        for (g_regex_match(regex, *argv, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, nullptr))
            g_ptr_array_add(names, g_match_info_fetch(match, 0));
    }
    return names;
}

json_t *version_replace_tool(const json_t *command, const char *tool, const char *program)
{
    g_autoptr(GRegex) regex = create_name_regex("", tool, "");
    g_autoptr(json_t) replaced = json_array();
    g_auto(GStrv) argv = json_to_strv(command);
    for (char **argument = argv; *argument; argument++) {
        g_autofree char *text =
            g_regex_replace_literal(regex, *argument, -1, 0, program, 0, nullptr);
        json_array_append_new(replaced, json_string_nocheck(text));
    }
    return json_equal(replaced, command) ? nullptr : g_steal_pointer(&replaced);
}

char *version_get_first_line(const char *output)
{
    const char *start = output + strspn(output, " \t\r\n");
    return g_strchomp(g_strndup(start, strcspn(start, "\r\n")));
}

char *version_parse(const char *output)
{
    g_autofree char *first_line = version_get_first_line(output);
    if (g_regex_match_simple("\\b[vV]?[0-9]+\\b|[0-9][.][0-9]", first_line, G_REGEX_RAW, 0))
        return g_steal_pointer(&first_line);
    g_auto(GStrv) lines = g_strsplit_set(output, "\r\n", -1);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("[0-9][.][0-9]", *line, G_REGEX_RAW, 0))
            return g_strconcat(first_line, "; ", g_strstrip(*line), nullptr);
    return g_steal_pointer(&first_line);
}
