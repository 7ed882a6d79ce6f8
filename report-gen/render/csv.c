#include "report-gen/render/renderers.h"

#include "util/text.h"

#include <string.h>

static bool is_number(const char *text)
{
    const char *digits = text + (*text == '-');
    return g_ascii_isdigit(*digits) && digits[strspn(digits, G_CSET_DIGITS ",.")] == '\0';
}

static void append_field(GString *out, const char *text, bool is_numeric)
{
    g_autofree char *printable = text_make_printable(text);
    g_autoptr(GString) field = g_string_new(printable);
    const char first_char = printable[strspn(printable, " ")];
    if (is_numeric && is_number(printable))
        g_string_replace(field, ",", "", 0);
    else if (first_char && strchr("=+-@", first_char))
        g_string_prepend_c(field, '\'');
    g_string_replace(field, "\"", "\"\"", 0);
    /* In locales with a decimal comma, spreadsheets split fields at semicolons. */
    const char *quote = strpbrk(field->str, "\",;") ? "\"" : "";
    g_string_append(g_string_append(g_string_append(out, quote), field->str), quote);
}

char *csv_render(const Table *table)
{
    GString *out = g_string_new(nullptr);
    const size_t column_count = table->headers->len;
    for (size_t row = 0; row <= table_count_rows(table); row++) {
        for (size_t column = 0; column < column_count; column++) {
            if (row == 0)
                append_field(out, table->headers->pdata[column], false);
            else
                append_field(out, table_get_cell(table, row - 1, column)->text,
                             table_is_numeric(table, column));
            g_string_append(out, column + 1 < column_count ? "," : "\r\n");
        }
    }
    return g_string_free(out, FALSE);
}
