#include "report-gen/render/markup.h"

#include "util/text.h"

void markup_append_text(GString *out, const char *text)
{
    g_autofree char *printable = text_make_printable(text);
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(out, escaped);
}

void markup_append_lines(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append(out, line == lines ? "" : "\n");
        markup_append_text(out, g_strdelimit(*line, "\t", ' '));
    }
}
