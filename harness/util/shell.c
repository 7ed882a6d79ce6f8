#include "util/shell.h"

#include "util/text.h"

#include <string.h>

/* Command substitution strips trailing newlines, and dash lacks $'...'. */
#define NEWLINE_ASSIGNMENT "rcec_newline=$(printf '\\n.'); "
#define NEWLINE_EXPANSION "\"${rcec_newline%.}\""

static bool is_printable(const char *text)
{
    g_autofree char *escaped = text_escape_string(text);
    g_autofree char *printable = text_make_printable(escaped);
    return g_str_equal(text, printable);
}

static void append_printf_call(GString *line, const char *text)
{
    g_string_append(line, "\"$(printf '");
    for (const char *character = text; *character; character++) {
        /* A leading '-' is an option of printf, and '!' may start a history expansion. */
        const bool needs_octal = !g_ascii_isprint(*character) || strchr("\\'!", *character) ||
                                 (character == text && *character == '-');
        if (*character == '\n' || *character == '\t' || *character == '%')
            g_string_append(line, *character == '\n' ? "\\n" : *character == '\t' ? "\\t" : "%%");
        else if (needs_octal)
            g_string_append_printf(line, "\\%03o", (unsigned char)*character);
        else
            g_string_append_c(line, *character);
    }
    g_string_append(line, "')\"");
}

void shell_append_literal(GString *line, const char *data, size_t size)
{
    size_t body_size = size;
    while (body_size > 0 && data[body_size - 1] == '\n')
        body_size--;
    g_autofree char *body = g_strndup(data, body_size);
    if (!is_printable(body)) {
        append_printf_call(line, body);
    } else if (*body) {
        g_autofree char *quoted = text_quote_argv((const char *const[]){body, nullptr});
        g_string_append(line, quoted);
    }
    for (size_t i = body_size; i < size; i++)
        g_string_append(line, NEWLINE_EXPANSION);
}

char *shell_finish_line(GString *line)
{
    if (strstr(line->str, NEWLINE_EXPANSION))
        g_string_prepend(line, NEWLINE_ASSIGNMENT);
    return g_string_free(line, FALSE);
}
