#include "report-gen/render/renderers.h"

#include "util/text.h"

#include <string.h>

constexpr int WRAP_WIDTH = 22;             /* a column with longer text is wrapped */
constexpr size_t MAX_UNBROKEN_LENGTH = 10; /* longer words, e.g. paths and hashes, may be broken */

static const char *find_command(gunichar character)
{
    static const struct {
        gunichar character;
        const char *command;
    } commands[] = {
        {'\\', "\\textbackslash{}"},  {'~', "\\textasciitilde{}"},
        {'^', "\\textasciicircum{}"}, {'|', "\\textbar{}"},
        {'<', "\\textless{}"},        {'>', "\\textgreater{}"},
        {'"', "\\textquotedbl{}"},    {'\'', "\\textquotesingle{}"},
        {'`', "\\textasciigrave{}"},  {u'…', "\\dots{}"},
        {u'–', "\\textendash{}"},     {u'›', "\\guilsinglright{}"},
        {u'→', "\\textrightarrow{}"}, {u'×', "\\texttimes{}"},
        {u'µ', "\\textmu{}"},         {u'ß', "\\ss{}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].character == character)
            return commands[i].command;
    return nullptr;
}

/* Writes a letter with one common accent as a TeX accent, and any other character as its code
 * point. */
static void append_non_ascii(GString *out, gunichar character)
{
    /* TeX's accents for the combining marks from U+0300 on. */
    static const char accents[] = "`'^~= u.\" rHv";
    gunichar letter;
    gunichar combining_mark;
    g_unichar_decompose(character, &letter, &combining_mark);
    combining_mark -= 0x300;
    if (letter < 0x80 && combining_mark < strlen(accents) && accents[combining_mark] != ' ')
        g_string_append_printf(out, "\\%c{%c}", accents[combining_mark], (char)letter);
    else
        g_string_append_printf(out, "{[U+%04X]}", character);
}

static void append_text(GString *out, const char *text)
{
    g_autofree char *printable = text_make_printable(text);
    size_t word_length = 0;
    for (const char *cursor = printable; *cursor; cursor = g_utf8_next_char(cursor)) {
        const gunichar character = g_utf8_get_char(cursor);
        const char *command = find_command(character);
        if (command)
            g_string_append(out, command);
        else if (character >= 0x80)
            append_non_ascii(out, character);
        else if (strchr("#$%&_{}", *cursor))
            g_string_append_printf(out, "\\%c", *cursor);
        else if (strchr("[*", *cursor)) /* the preceding \\ would parse either as an argument */
            g_string_append_printf(out, "{%c}", *cursor);
        else
            g_string_append_c(out, *cursor);
        word_length = *cursor == ' ' ? 0 : word_length + 1;
        if (strchr("-,", *cursor) && cursor[1] == *cursor) /* prevent a ligature */
            g_string_append(out, "{}");
        else if (word_length > MAX_UNBROKEN_LENGTH && cursor[1] &&
                 (word_length > WRAP_WIDTH || !g_ascii_isalnum(*cursor)))
            g_string_append(out, "\\allowbreak{}");
    }
}

static void append_styled(GString *out, const char *prefix, const char *text)
{
    g_string_append(out, *text ? prefix : "");
    append_text(out, text);
    g_string_append(out, *text && *prefix ? "}" : "");
}

static void append_cell(GString *out, const TableCell *cell)
{
    static const char *const style_prefixes[] = {
        [STYLE_PLAIN] = "",
        [STYLE_SUCCESS] = "",
        [STYLE_FAILURE] = "\\textbf{",
        [STYLE_WARNING] = "\\textit{",
        [STYLE_MUTED] = "",
        [STYLE_CODE] = "\\texttt{",
    };
    if (cell->bar_height > 0) {
        g_string_append_printf(out, "\\rule{6pt}{%upt}", cell->bar_height);
        append_styled(out, style_prefixes[cell->style], cell->text + cell->label_length);
        return;
    }
    g_autofree char *label = table_cell_dup_label(cell);
    append_styled(out, style_prefixes[cell->style], label);
    if (cell->note) {
        append_text(g_string_append(out, " ("), cell->latex_note ? cell->latex_note : cell->note);
        g_string_append_c(out, ')');
    }
}

static const char *get_separator(const Table *table, size_t column)
{
    return column + 1 < table->headers->len ? " & " : " \\\\\n";
}

static const char *get_column_type(const Table *table, size_t column)
{
    if (table_is_numeric(table, column))
        return "r";
    for (size_t row = 0; row < table_count_rows(table); row++)
        if (g_utf8_strlen(table_get_cell(table, row, column)->text, -1) > WRAP_WIDTH)
            return ">{\\raggedright\\arraybackslash}X";
    return "l";
}

char *latex_render(const Table *table)
{
    const size_t column_count = table->headers->len;
    const bool has_many_columns = table_has_many_columns(table);
    g_autoptr(GString) column_types = g_string_new(nullptr);
    for (size_t column = 0; column < column_count; column++)
        g_string_append(column_types, get_column_type(table, column));
    const bool has_wrapped_column = strchr(column_types->str, 'X');

    GString *out = g_string_new(
        "% Needs \\usepackage[T1]{fontenc} \\usepackage{booktabs,graphicx,tabularx}\n");
    g_string_append_printf(out, "{\\footnotesize\\setlength{\\tabcolsep}{%dpt}\n",
                           has_many_columns ? 2 : 4);
    g_string_append_printf(out, "\\begin%s{@{}%s@{}}\n\\toprule\n",
                           has_wrapped_column ? "{tabularx}{\\linewidth}" : "{tabular}",
                           column_types->str);
    for (size_t column = 0; column < column_count; column++) {
        append_styled(out, has_many_columns && column > 0 ? "\\rotatebox{90}{" : "",
                      table->headers->pdata[column]);
        g_string_append(out, get_separator(table, column));
    }
    g_string_append(out, "\\midrule\n");
    for (size_t row = 0; row < table_count_rows(table); row++) {
        g_string_append(out, "{}"); /* booktabs rules would parse a leading '(' as an argument */
        for (size_t column = 0; column < column_count; column++) {
            append_cell(out, table_get_cell(table, row, column));
            g_string_append(out, get_separator(table, column));
        }
    }
    g_string_append_printf(out, "\\bottomrule\n\\end{%s}}\n",
                           has_wrapped_column ? "tabularx" : "tabular");
    return g_string_free(out, FALSE);
}
