#include "util/template.h"

#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

#include <string.h>

/* Returns the name of the placeholder at *cursor, and advances past it; else nullptr. */
static char *read_placeholder_name(const char **cursor)
{
    if (**cursor != '$')
        return nullptr;
    const bool is_braced = (*cursor)[1] == '{';
    const char *name = *cursor + 1 + is_braced;
    const size_t length = strspn(name, G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (!g_ascii_isupper(*name) || (is_braced && name[length] != '}'))
        return nullptr;
    *cursor = name + length + is_braced;
    return g_strndup(name, length);
}

static char read_character(const char **cursor)
{
    *cursor += g_str_has_prefix(*cursor, "$$") ? 2 : 1;
    return (*cursor)[-1];
}

static TemplateTokenKind read_minimal_token(const char **cursor)
{
    g_autofree char *name = read_placeholder_name(cursor);
    if (name)
        return TOKEN_PLACEHOLDER;
    const char *start = *cursor;
    read_character(cursor);
    return *cursor - start > 1 ? TOKEN_ESCAPED_DOLLAR : TOKEN_TEXT;
}

TemplateTokenKind template_read_token(const char **cursor)
{
    const TemplateTokenKind kind = read_minimal_token(cursor);
    for (const char *next = *cursor;
         kind == TOKEN_TEXT && *next && read_minimal_token(&next) == TOKEN_TEXT;)
        *cursor = next;
    return kind;
}

static bool append_value(GString *text, const char *name, const json_t *values, GError **error)
{
    const json_t *value = json_object_get(values, name);
    if (!value) {
        g_autoptr(GPtrArray) names = json_get_sorted_keys(values);
        g_autofree char *name_list = text_join(names, ", $");
        return fail(error, "$%s is not a placeholder; use $%s, or $$%s for a shell's variable",
                    name, name_list, name);
    }
    g_auto(GStrv) elements = json_to_strv(value);
    g_autofree char *joined = text_quote_argv((const char *const *)elements);
    g_string_append(text, json_is_array(value) ? joined : json_string_value(value));
    return true;
}

char *template_expand(const char *text, const json_t *values, GError **error)
{
    g_autoptr(GString) expanded = g_string_new(nullptr);
    while (*text) {
        g_autofree char *name = read_placeholder_name(&text);
        if (!name)
            g_string_append_c(expanded, read_character(&text));
        else if (!append_value(expanded, name, values, error))
            return nullptr;
    }
    return g_string_free(g_steal_pointer(&expanded), FALSE);
}

GStrv template_expand_argv(const json_t *templates, const json_t *values, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(templates); i++) {
        const char *argument = json_string_value(json_array_get(templates, i));
        const char *rest = argument;
        g_autofree char *name = read_placeholder_name(&rest);
        if (name && !*rest && json_is_array(json_object_get(values, name))) {
            g_auto(GStrv) elements = json_to_strv(json_object_get(values, name));
            g_strv_builder_addv(builder, (const char **)elements);
            continue;
        }
        g_autofree char *expanded = template_expand(argument, values, error);
        if (!expanded)
            return nullptr;
        g_strv_builder_add(builder, expanded);
    }
    return g_strv_builder_end(builder);
}

bool template_text_uses(const char *text, const char *name)
{
    for (const char *cursor = text; *cursor;) {
        g_autofree char *placeholder = read_placeholder_name(&cursor);
        if (!placeholder)
            read_character(&cursor);
        else if (strcmp(placeholder, name) == 0)
            return true;
    }
    return false;
}

bool template_uses(const json_t *json, const char *name)
{
    g_autofree char *line = json ? json_format_line(json) : g_strdup("");
    return template_text_uses(line, name);
}

bool template_check(const json_t *json, const char *key, const json_t *values, GError **error)
{
    static const char *const non_template_keys[] = {"note",       "name",  "undeclared",
                                                    "documented", "flaky", nullptr};
    const char *name;
    const json_t *member;
    json_object_foreach ((json_t *)json, name, member) {
        g_autofree char *child_key = g_strconcat(key, *key ? "." : "", name, nullptr);
        if (!g_strv_contains(non_template_keys, name) &&
            !template_check(member, child_key, values, error))
            return false;
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        g_autofree char *child_key = g_strdup_printf("%s[%zu]", key, i);
        if (!template_check(json_array_get(json, i), child_key, values, error))
            return false;
    }
    if (!json_is_string(json))
        return true;
    g_autofree char *expanded = template_expand(json_string_value(json), values, error);
    if (!expanded)
        g_prefix_error(error, "%s: ", key);
    return expanded != nullptr;
}
