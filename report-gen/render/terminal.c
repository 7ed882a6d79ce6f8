#include "report-gen/render/renderers.h"

#include "util/text.h"

#define SGR_BOLD "1"

constexpr int COLUMN_GAP = 2;

static const char *get_sgr_code(CellStyle style)
{
    static const char *const sgr_codes[] = {
        [STYLE_SUCCESS] = "32", [STYLE_FAILURE] = "31", [STYLE_WARNING] = "33",
        [STYLE_MUTED] = "2",    [STYLE_CODE] = nullptr,
    };
    return sgr_codes[style];
}

static int measure_width(const char *text)
{
    g_autofree char *printable = text_make_printable(text);
    int width = 0;
    for (const char *cursor = printable; *cursor; cursor = g_utf8_next_char(cursor)) {
        const gunichar character = g_utf8_get_char(cursor);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void append_styled(GString *out, const char *text, const char *sgr_code)
{
    g_autofree char *printable = text_make_printable(text);
    if (sgr_code)
        g_string_append_printf(out, "\033[%sm%s\033[0m", sgr_code, printable);
    else
        g_string_append(out, printable);
}

/* Row 0 is the header. */
static TableCell get_cell_or_header(const Table *table, size_t row, size_t column)
{
    return row == 0 ? (TableCell){.text = table->headers->pdata[column]}
                    : *table_get_cell(table, row - 1, column);
}

static void append_table(GString *out, const Table *table, bool use_color)
{
    const size_t column_count = table->headers->len;
    g_autofree int *widths = g_new0(int, column_count);
    for (size_t row = 0; row <= table_count_rows(table); row++)
        for (size_t column = 0; column < column_count; column++)
            widths[column] =
                MAX(widths[column], measure_width(get_cell_or_header(table, row, column).text));
    for (size_t row = 0; row <= table_count_rows(table); row++) {
        int pending_spaces = 0; /* written only if more text follows in the row */
        for (size_t column = 0; column < column_count; column++) {
            const TableCell cell = get_cell_or_header(table, row, column);
            const int padding = widths[column] - measure_width(cell.text);
            const int left_padding = table_is_numeric(table, column) ? padding : 0;
            pending_spaces += left_padding;
            if (*cell.text) {
                g_string_append_printf(out, "%*s", pending_spaces, "");
                append_styled(out, cell.text,
                              !use_color ? nullptr
                              : row == 0 ? SGR_BOLD
                                         : get_sgr_code(cell.style));
                pending_spaces = 0;
            }
            pending_spaces += padding - left_padding + COLUMN_GAP;
        }
        g_string_append_c(out, '\n');
    }
}

static void append_code(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append(out, "    ");
        append_styled(out, g_strdelimit(*line, "\t", ' '), nullptr);
        g_string_append_c(out, '\n');
    }
}

char *terminal_render(const Document *document, bool use_color)
{
    GString *out = g_string_new(nullptr);
    const Block *previous = nullptr;
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        if (!block_is_text(block))
            continue;
        if (previous && block->kind != BLOCK_CODE && previous->kind != BLOCK_HEADING)
            g_string_append_c(out, '\n');
        if (block->kind == BLOCK_TABLE) {
            append_table(out, block->table, use_color);
        } else if (block->kind == BLOCK_CODE) {
            append_code(out, block->text);
        } else {
            append_styled(out, block->text,
                          use_color && block->kind == BLOCK_HEADING ? SGR_BOLD : nullptr);
            g_string_append_c(out, '\n');
        }
        previous = block;
    }
    return g_string_free(out, FALSE);
}
