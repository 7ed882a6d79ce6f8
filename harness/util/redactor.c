/* Writes redacted text, JSON and shell commands. */
#include "util/redactor_internal.h"
#include "util/shell.h"
#include "util/text.h"

#include <string.h>

static bool is_partial_match(const Match *match)
{
    return match->rule && match->end - match->start < match->rule->size;
}

static char *replace_matches(const Redactor *redactor, const char *text, size_t size, TextForm form,
                             const GArray *spans)
{
    const bool is_name = form != FORM_HEX_DUMP && redactor_is_public_name(redactor, text, size);
    g_autoptr(GArray) matches =
        redactor_find_matches(redactor, text, size, is_name ? FORM_NAME : form, spans);
    g_autoptr(GString) output = g_string_sized_new(size);
    size_t offset = 0;
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        g_string_append_len(output, text + offset, (gssize)(match->start - offset));
        g_string_append(output, match->rule ? match->rule->placeholder : SECRET_PLACEHOLDER);
        g_string_append(output, is_partial_match(match) ? "[part]" : "");
        offset = match->end;
    }
    if (offset < size)
        g_string_append_len(output, text + offset, (gssize)(size - offset));
    return text_escape(output->str, output->len);
}

static char *redact_output(const Redactor *redactor, const char *text, size_t size, bool is_excerpt)
{
    g_autoptr(GArray) spans =
        redactor_is_public_name(redactor, text, size)
            ? nullptr
            : credentials_find(text, size,
                               is_excerpt ? CREDENTIALS_IN_EXCERPT : CREDENTIALS_IN_OUTPUT);
    return replace_matches(redactor, text, size, is_excerpt ? FORM_EXCERPT : FORM_TEXT, spans);
}

char *redact_bytes(const Redactor *redactor, const void *data, size_t size)
{
    return redact_output(redactor, data, size, false);
}

char *redact_text(const Redactor *redactor, const char *text)
{
    return redact_bytes(redactor, text, strlen(text));
}

char *redact_excerpt(const Redactor *redactor, const void *data, size_t size)
{
    return redact_output(redactor, data, size, true);
}

char *redact_name(const Redactor *redactor, const char *name)
{
    return replace_matches(redactor, name, strlen(name), FORM_NAME, nullptr);
}

char *redact_hex_dump(const Redactor *redactor, const char *digits)
{
    return replace_matches(redactor, digits, strlen(digits), FORM_HEX_DUMP, nullptr);
}

char *redact_escaped_text(const Redactor *redactor, const char *text, bool is_excerpt)
{
    if (!text)
        return nullptr;
    g_autoptr(GString) bytes = text_unescape(text);
    return redact_output(redactor, bytes->str, bytes->len, is_excerpt);
}

void redact_json(const Redactor *redactor, json_t *value)
{
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        redact_json(redactor, member);
    for (size_t i = 0; i < json_array_size(value); i++)
        redact_json(redactor, json_array_get(value, i));
    if (!json_is_string(value))
        return;
    g_autofree char *text = redact_escaped_text(redactor, json_string_value(value), false);
    json_string_set(value, text);
}

GStrv redact_argv(const Redactor *redactor, const char *const *argv)
{
    GStrv redacted = g_new0(char *, g_strv_length((GStrv)argv) + 1);
    for (size_t i = 0; argv[i]; i++) {
        g_autoptr(GArray) spans = credentials_find_in_argument(argv, i);
        redacted[i] = replace_matches(redactor, argv[i], strlen(argv[i]), FORM_TEXT, spans);
    }
    return redacted;
}

/* Appends a reference to the variable for `secret`. Index i of `secrets` is RCEC_SECRET_<i + 1>; a
 * variable that the environment sets to another value is skipped. */
static void append_secret_variable(GString *line, GPtrArray *secrets, const char *secret)
{
    for (guint i = 0;; i++) {
        g_autofree char *name = g_strdup_printf("RCEC_SECRET_%u", i + 1);
        if (i == secrets->len)
            g_ptr_array_add(secrets, g_strdup(g_getenv(name) ? g_getenv(name) : secret));
        if (g_str_equal(secrets->pdata[i], secret)) {
            g_string_append_printf(line, "\"${%s:?}\"", name);
            return;
        }
    }
}

static void append_argument(GString *line, GPtrArray *secrets, const char *argument,
                            const GArray *matches)
{
    size_t offset = 0;
    for (guint i = 0; i < matches->len; i++) {
        const Match *match = &g_array_index(matches, Match, i);
        g_autofree char *value = g_strndup(argument + match->start, match->end - match->start);
        shell_append_literal(line, argument + offset, match->start - offset);
        if (match->rule && match->rule->expansion && !is_partial_match(match))
            g_string_append_printf(line, "\"%s\"", match->rule->expansion);
        else
            append_secret_variable(line, secrets, value);
        offset = match->end;
    }
    shell_append_literal(line, argument + offset, strlen(argument) - offset);
    if (!*argument)
        g_string_append(line, "''");
}

char *redact_command(const Redactor *redactor, const char *const *argv)
{
    GString *line = g_string_new(nullptr);
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; argv[i]; i++) {
        const size_t size = strlen(argv[i]);
        const bool is_name = redactor_is_public_name(redactor, argv[i], size);
        g_autoptr(GArray) spans = credentials_find_in_argument(argv, i);
        g_autoptr(GArray) matches = redactor_find_matches(
            redactor, argv[i], size, is_name ? FORM_NAME : FORM_SHELL_WORD, spans);
        append_argument(g_string_append(line, i > 0 ? " " : ""), secrets, argv[i], matches);
    }
    return shell_finish_line(line);
}
