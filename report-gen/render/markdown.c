#include "report-gen/render/renderers.h"

#include "util/text.h"

#include <string.h>

/* GitHub rejects a job summary over 1 MiB. The margin is for the job's other output. */
constexpr size_t MAX_OUTPUT_BYTES = 1000 * 1000;

/* Escapes every character that could start markup, a link, a formula, an emoji or a mention. */
static void append_text(GString *out, const char *text)
{
    /* Leading spaces would start a code block, and a space at either end would disable bold. */
    g_autofree char *printable = g_strstrip(text_make_printable(text));
    const size_t digit_count = strspn(printable, G_CSET_DIGITS);
    for (const char *cursor = printable; *cursor; cursor++) {
        const size_t index = (size_t)(cursor - printable);
        const bool starts_list =
            (index == 0 && strchr("-+=", *cursor)) ||
            (index > 0 && index == digit_count && strchr(".)", *cursor) && cursor[1] == ' ');
        const bool starts_link = (*cursor == ':' && cursor[1] && cursor[1] != ' ') ||
                                 (*cursor == '.' && index >= 3 && !strncmp(cursor - 3, "www", 3));
        if (strchr("\\`*_[]<>|~&$#@", *cursor) || starts_list || starts_link)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *cursor);
    }
}

/* Returns at least `min_length` backticks, and more than any run of backticks in `text`. */
static char *make_fence(const char *text, size_t min_length)
{
    size_t length = min_length;
    for (const char *cursor = text; (cursor = strchr(cursor, '`')); cursor += strspn(cursor, "`"))
        length = MAX(length, strspn(cursor, "`") + 1);
    return g_strnfill(length, '`');
}

static void append_code_cell(GString *out, const char *text)
{
    g_autofree char *printable = text_make_printable(text);
    g_autoptr(GString) code = g_string_new(printable);
    g_string_replace(code, "|", "\\|", 0);
    g_autofree char *fence = make_fence(code->str, 1);
    const char *padding = strlen(fence) > 1 || *text == ' ' ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}

static void append_cell(GString *out, const TableCell *cell)
{
    const char *emphasis = cell->style == STYLE_FAILURE || cell->style == STYLE_WARNING ? "**" : "";
    g_string_append(out, "| ");
    /* In a table, a code span cannot represent a backslash followed by '|'. */
    if (*cell->text && cell->style == STYLE_CODE && !strstr(cell->text, "\\|")) {
        append_code_cell(out, cell->text);
    } else if (*cell->text) {
        g_string_append(out, emphasis);
        append_text(out, cell->text);
        g_string_append(out, emphasis);
    }
    g_string_append_c(out, ' ');
}

/* A table uses at most half of the remaining size limit, so that later blocks fit too. */
static void append_table(GString *out, const Table *table)
{
    const size_t max_length = (out->len + MAX_OUTPUT_BYTES) / 2;
    const size_t column_count = table->headers->len;
    for (size_t column = 0; column < column_count; column++)
        append_cell(out, &(TableCell){.text = table->headers->pdata[column]});
    g_string_append(out, "|\n");
    for (size_t column = 0; column < column_count; column++)
        g_string_append(out, table_is_numeric(table, column) ? "|--:" : "|---");
    g_string_append(out, "|");
    size_t row = 0;
    for (; row < table_count_rows(table) && out->len < max_length; row++) {
        g_string_append_c(out, '\n');
        for (size_t column = 0; column < column_count; column++)
            append_cell(out, table_get_cell(table, row, column));
        g_string_append_c(out, '|');
    }
    g_autofree char *note =
        row < table_count_rows(table) ? table_format_truncation_note(table, row) : nullptr;
    if (note)
        append_text(g_string_append(out, "\n\n"), note);
}

static void append_code(GString *out, const char *text)
{
    g_autofree char *fence = make_fence(text, 3);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_string_append_printf(out, "%stext\n", fence);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_make_printable(g_strdelimit(*line, "\t", ' '));
        g_string_append_printf(out, "%s\n", printable);
    }
    g_string_append(out, fence);
}

static void append_block(GString *out, const Block *block)
{
    if (block->kind == BLOCK_HEADING)
        g_string_append_printf(out, "%.*s ", block->level, "######");
    if (block->kind == BLOCK_FINDING)
        g_string_append(out, "- ");
    if (block->kind == BLOCK_TABLE)
        append_table(out, block->table);
    else if (block->kind == BLOCK_CODE)
        append_code(out, block->text);
    else
        append_text(out, block->text);
    g_string_append_c(out, '\n');
}

char *markdown_render(const Document *document)
{
    GString *out = g_string_new(nullptr);
    const Block *previous = nullptr;
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        if (!block_is_text(block))
            continue;
        if (previous && !(previous->kind == BLOCK_FINDING && block->kind == BLOCK_FINDING))
            g_string_append_c(out, '\n');
        const size_t start_length = out->len;
        append_block(out, block);
        if (out->len > MAX_OUTPUT_BYTES) {
            g_string_append(g_string_truncate(out, start_length),
                            "\n" DOCUMENT_TRUNCATION_NOTE "\n");
            break;
        }
        previous = block;
    }
    return g_string_free(out, FALSE);
}
