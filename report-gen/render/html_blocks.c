#include "report-gen/render/html_blocks.h"

#include "report-gen/render/markup.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_PLAIN_ROWS = 1000;     /* more are unreadable and slow to lay out */
constexpr size_t MAX_UNWRAPPED_LENGTH = 26; /* of a cell's text, in bytes */
constexpr size_t SECTION_MAP_UNITS = 1000;
constexpr size_t MIN_SEGMENT_UNITS = 6; /* smaller unchanged sections are merged */
constexpr int MIN_LABELLED_UNITS = 70;

/* Returns the class of `style` in page.css. */
static const char *get_css_class(CellStyle style)
{
    static const char *const classes[] = {
        [STYLE_PLAIN] = "plain",     [STYLE_SUCCESS] = "good", [STYLE_FAILURE] = "bad",
        [STYLE_WARNING] = "trouble", [STYLE_MUTED] = "muted",  [STYLE_CODE] = "code",
    };
    return classes[style];
}

static void append_element(GString *out, const char *tag, const char *text, size_t length)
{
    g_autofree char *prefix = g_strndup(text, length);
    g_string_append_c(g_string_append(g_string_append_c(out, '<'), tag), '>');
    markup_append_text(out, prefix);
    g_string_append_c(g_string_append(g_string_append(out, "</"), tag), '>');
}

static void append_cell_text(GString *out, const TableCell *cell)
{
    if (cell->bar_height > 0) {
        g_string_append_printf(out,
                               "<span class=\"bar\" role=\"img\" aria-label=\"%u of %d\" "
                               "style=\"height:%upx\"></span>",
                               cell->bar_height, TABLE_BAR_MAX_HEIGHT, 3 * cell->bar_height);
        markup_append_text(out, cell->text + cell->label_length);
    } else if (cell->note) {
        append_element(out, "b", cell->text, cell->label_length);
        append_element(g_string_append_c(out, ' '), "small", cell->note, strlen(cell->note));
    } else if (cell->highlight.end > cell->highlight.start) {
        append_element(out, "span", cell->text, cell->highlight.start);
        append_element(out, "mark", cell->text + cell->highlight.start,
                       cell->highlight.end - cell->highlight.start);
        markup_append_text(out, cell->text + cell->highlight.end);
    } else {
        markup_append_text(out, cell->text);
    }
}

static void append_cell(const HtmlWriter *writer, const Table *table, size_t row, size_t column)
{
    GString *out = writer->out;
    const TableCell *cell = table_get_cell(table, row, column);
    const bool is_row_header = column == 0;
    const bool is_repeated = is_row_header && row > 0 &&
                             g_str_equal(cell->text, table_get_cell(table, row - 1, 0)->text);
    g_string_append(out, is_row_header ? "<th scope=\"row\" class=\"" : "<td class=\"");
    g_string_append(out, *cell->text ? get_css_class(cell->style) : get_css_class(STYLE_PLAIN));
    g_string_append(out, table_is_numeric(table, column) ? " number" : "");
    g_string_append(out, strlen(cell->text) > MAX_UNWRAPPED_LENGTH ? " long" : "");
    g_string_append(out, is_repeated ? " ditto\">" : "\">");
    const guint panel_number =
        writer->panel_numbers ? GPOINTER_TO_UINT(g_hash_table_lookup(writer->panel_numbers, cell))
                              : 0;
    if (panel_number)
        g_string_append_printf(out, "<a id=\"cell-%u\" href=\"#evidence-%u\">", panel_number,
                               panel_number);
    append_cell_text(out, cell);
    g_string_append(g_string_append(out, panel_number ? "</a>" : ""),
                    is_row_header ? "</th>" : "</td>");
}

/* A table uses at most three quarters of the remaining size limit. */
static void append_table(const HtmlWriter *writer, const Table *table)
{
    GString *out = writer->out;
    const size_t max_length = (out->len + 3 * writer->max_length) / 4;
    const bool is_grid = table->role == TABLE_GRID;
    g_string_append_printf(
        out, "<div class=\"scroll\"><table class=\"%s%s%s%s\"><thead><tr>",
        is_grid ? "grid" : "list", table_has_many_columns(table) ? " crowded" : "",
        table->has_value_pairs ? " pairs" : "", table->has_optional_notes ? " terse" : "");
    for (size_t column = 0; column < table->headers->len; column++) {
        const char *header = table->headers->pdata[column];
        g_string_append(out, table_is_numeric(table, column) ? "<th class=\"number\">" : "<th>");
        append_element(out, "span", header, strlen(header));
        g_string_append(out, "</th>");
    }
    g_string_append(out, "</tr></thead><tbody>\n");
    const size_t row_count =
        is_grid ? table_count_rows(table) : MIN(table_count_rows(table), MAX_PLAIN_ROWS);
    size_t row = 0;
    for (; row < row_count && out->len < max_length; row++) {
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < table->headers->len; column++)
            append_cell(writer, table, row, column);
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>");
    g_autofree char *note =
        row < table_count_rows(table) ? table_format_truncation_note(table, row) : nullptr;
    if (note)
        append_element(out, "p", note, strlen(note));
}

static void append_segment(GString *out, const SectionRow *part, int units)
{
    const char *name = part->name;
    g_autofree char *size_text = text_format_count((uint64_t)part->size, "byte");
    g_autofree char *differing_text = text_format_number((uint64_t)part->differing_bytes);
    g_autofree char *title =
        g_strdup_printf("%s%s: %s of %s differ", name, part->count > 1 ? " and more" : "",
                        differing_text, size_text);
    markup_append_text(g_string_append(out, "<i class=\""), ENUM_NAME(part->state));
    g_string_append_printf(out, "\" style=\"flex:%d\" title=\"", MAX(units, 1));
    markup_append_text(out, title);
    g_string_append(out, "\">");
    if (units >= MIN_LABELLED_UNITS && part->count <= 1)
        append_element(out, "span", name, strlen(name));
    g_string_append(out, "</i>");
}

static void append_section_map(GString *out, SectionRowArray layout)
{
    double total_size = 1;
    FOR_EACH (part, layout)
        total_size += (double)part->size;
    g_string_append(out, "<figure><div class=\"strip\" role=\"img\" "
                         "aria-label=\"The sections of the first file, in order\">");
    double merged_units = 0;
    for (size_t i = 0; i < layout.count; i++) {
        const SectionRow *part = layout.items[i];
        const double units = (double)part->size * SECTION_MAP_UNITS / total_size;
        const bool is_small = units < MIN_SEGMENT_UNITS && part->state == SECTION_SAME;
        merged_units += is_small ? units : 0;
        if (merged_units >= 1 && (!is_small || i + 1 == layout.count)) {
            g_string_append_printf(out, "<i style=\"flex:%d\"></i>", (int)merged_units);
            merged_units = 0;
        }
        if (!is_small)
            append_segment(out, part, (int)units);
    }
    g_string_append(out, "</div><figcaption><i class=\"root\"></i>holds a root "
                         "<i class=\"consequence\"></i>consequence only <i></i>same"
                         "</figcaption></figure>");
}

static bool is_finding(const Document *document, guint index)
{
    return index < document->blocks->len &&
           ((const Block *)document->blocks->pdata[index])->kind == BLOCK_FINDING;
}

static void append_block(const HtmlWriter *writer, const Document *document, guint index)
{
    GString *out = writer->out;
    const Block *block = document->blocks->pdata[index];
    const char heading_tag[] = {'h', (char)('0' + MIN(block->level + writer->heading_offset, 6)),
                                '\0'};
    switch (block->kind) {
    case BLOCK_HEADING:
        append_element(out, heading_tag, block->text, strlen(block->text));
        break;
    case BLOCK_PARAGRAPH:
        append_element(out, "p", block->text, strlen(block->text));
        break;
    case BLOCK_SUMMARY:
        g_string_append_printf(out, "<p class=\"lead %s\">", get_css_class(block->style));
        markup_append_text(out, block->text);
        g_string_append(out, "</p>");
        break;
    case BLOCK_FINDING:
        g_string_append(out, index > 0 && is_finding(document, index - 1) ? "" : "<ul>");
        append_element(out, "li", block->text, strlen(block->text));
        g_string_append(out, is_finding(document, index + 1) ? "" : "</ul>");
        break;
    case BLOCK_CODE:
        markup_append_lines(g_string_append(out, "<pre><code>"), block->text);
        g_string_append(out, "</code></pre>");
        break;
    case BLOCK_TABLE:
        if (block->table->role != TABLE_DATA)
            append_table(writer, block->table);
        break;
    case BLOCK_SECTION_MAP:
        append_section_map(out, block->layout);
        break;
    }
    g_string_append_c(out, '\n');
}

bool html_append_block(const HtmlWriter *writer, const Document *document, guint index)
{
    const size_t start_length = writer->out->len;
    append_block(writer, document, index);
    if (writer->out->len <= writer->max_length)
        return true;
    g_string_append(g_string_truncate(writer->out, start_length),
                    "<p>" DOCUMENT_TRUNCATION_NOTE "</p>\n");
    return false;
}
