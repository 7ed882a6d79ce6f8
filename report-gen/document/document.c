#include "report-gen/document/document.h"

#include <string.h>

constexpr size_t MAX_UNROTATED_COLUMNS = 10;

static void cell_clear(void *data)
{
    const TableCell *cell = data;
    g_free(cell->text);
    g_free(cell->note);
    g_free(cell->latex_note);
    if (cell->panel.free_context)
        cell->panel.free_context((void *)cell->panel.context);
}

static void block_free(void *data)
{
    Block *block = data;
    if (block->table) {
        g_free(block->table->id);
        g_ptr_array_unref(block->table->headers);
        g_array_unref(block->table->numeric_flags);
        g_array_unref(block->table->cells);
        g_free(block->table);
    }
    g_free(block->text);
    g_free(block);
}

Document *document_new()
{
    Document *document = g_new(Document, 1);
    document->blocks = g_ptr_array_new_with_free_func(block_free);
    document->appendix_index = G_MAXUINT;
    return document;
}

void document_free(Document *document)
{
    g_ptr_array_unref(document->blocks);
    g_free(document);
}

static void append_block(Document *document, Block block)
{
    g_ptr_array_add(document->blocks, g_memdup2(&block, sizeof block));
}

void document_add_heading(Document *document, int level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_block(document, (Block){.kind = BLOCK_HEADING,
                                   .level = level,
                                   .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void document_add_paragraph(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_block(document,
                 (Block){.kind = BLOCK_PARAGRAPH, .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void document_add_summary(Document *document, CellStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_block(document, (Block){.kind = BLOCK_SUMMARY,
                                   .style = style,
                                   .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void document_add_finding(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_block(document,
                 (Block){.kind = BLOCK_FINDING, .text = g_strdup_vprintf(format, arguments)});
    va_end(arguments);
}

void document_move_last_to_top(Document *document)
{
    g_ptr_array_insert(document->blocks, 1,
                       g_ptr_array_steal_index(document->blocks, document->blocks->len - 1));
}

void document_start_appendix(Document *document)
{
    document->appendix_index = document->blocks->len;
}

void document_add_section_map(Document *document, SectionRowArray layout)
{
    if (layout.count > 0)
        append_block(document, (Block){.kind = BLOCK_SECTION_MAP, .layout = layout});
}

void document_add_code(Document *document, const char *text)
{
    append_block(document, (Block){.kind = BLOCK_CODE, .text = g_strdup(text)});
}

static void add_column(Table *table, const char *header, bool is_numeric)
{
    g_ptr_array_add(table->headers, g_strdup(header));
    g_array_append_vals(table->numeric_flags, &is_numeric, 1);
}

void table_add_column(Table *table, const char *header)
{
    add_column(table, header, false);
}

char *table_sanitize_id(const char *name)
{
    return g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+_-", '-');
}

/* Ids must be unique, since each is a file name, and some come from user input. */
static char *make_unique_id(const Document *document, const char *base_id)
{
    g_autoptr(GPtrArray) tables = document_list_tables(document);
    g_autoptr(GHashTable) used_ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tables->len; i++)
        g_hash_table_add(used_ids, ((Table *)tables->pdata[i])->id);
    char *id = g_strdup(base_id);
    for (unsigned suffix = 2; g_hash_table_contains(used_ids, id); suffix++) {
        g_free(id);
        id = g_strdup_printf("%s-%u", base_id, suffix);
    }
    return id;
}

Table *document_add_table(Document *document, const char *id, const char *const *headers)
{
    Table *table = g_new(Table, 1);
    *table = (Table){
        .id = id ? make_unique_id(document, id) : nullptr,
        .headers = g_ptr_array_new_with_free_func(g_free),
        .numeric_flags = g_array_new(FALSE, FALSE, sizeof(bool)),
        .cells = g_array_new(FALSE, FALSE, sizeof(TableCell)),
    };
    g_array_set_clear_func(table->cells, cell_clear);
    for (; *headers; headers++)
        add_column(table, *headers + (**headers == '#'), **headers == '#');
    append_block(document, (Block){.kind = BLOCK_TABLE, .table = table});
    return table;
}

Table *document_add_grid(Document *document, const char *id, const char *const *headers)
{
    Table *table = document_add_table(document, id, headers);
    table->role = TABLE_GRID;
    return table;
}

const Block *document_find_block(const Document *document, BlockKind kind)
{
    for (guint i = 0; i < document->blocks->len; i++)
        if (((const Block *)document->blocks->pdata[i])->kind == kind)
            return document->blocks->pdata[i];
    return nullptr;
}

GPtrArray *document_list_tables(const Document *document)
{
    GPtrArray *tables = g_ptr_array_new();
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        if (block->table && block->table->id)
            g_ptr_array_add(tables, block->table);
    }
    return tables;
}

void document_filter_blocks(Document *document, const char *id)
{
    for (guint i = document->blocks->len; i-- > 0;) {
        const Block *block = document->blocks->pdata[i];
        const bool is_kept = id ? block->table && g_strcmp0(block->table->id, id) == 0
                                : block->kind == BLOCK_SUMMARY || block->kind == BLOCK_FINDING;
        if (!is_kept)
            g_ptr_array_remove_index(document->blocks, i);
        else if (block->table && block->table->role == TABLE_DATA)
            block->table->role = TABLE_PLAIN;
    }
}

void table_add_cell(Table *table, CellStyle style, const char *text)
{
    const TableCell cell = {.text = g_strdup(text ? text : ""), .style = style};
    g_array_append_vals(table->cells, &cell, 1);
}

void table_add_texts(Table *table, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_add_cell(table, STYLE_PLAIN, texts[i]);
}

void table_add_cellf(Table *table, CellStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const TableCell cell = {.text = g_strdup_vprintf(format, arguments), .style = style};
    va_end(arguments);
    g_array_append_vals(table->cells, &cell, 1);
}

void table_add_number(Table *table, gint64 number)
{
    g_autofree char *text = text_format_number((uint64_t)number);
    table_add_cell(table, STYLE_PLAIN, text);
}

static TableCell *get_last_cell(const Table *table)
{
    return &g_array_index(table->cells, TableCell, table->cells->len - 1);
}

void table_add_annotated_cell(Table *table, CellStyle style, const char *label, const char *note)
{
    table_add_cellf(table, style, "%s%s%s", label, *note ? ", " : "", note);
    get_last_cell(table)->label_length = strlen(label);
    table_set_short_note(table, note);
}

void table_add_bar(Table *table, CellStyle style, unsigned height, const char *suffix)
{
    static const char *const bar_glyphs[TABLE_BAR_MAX_HEIGHT + 1] = {".", "▁", "▂", "▃", "▄",
                                                                     "▅", "▆", "▇", "█"};
    table_add_cellf(table, style, "%s%s", bar_glyphs[height], suffix);
    get_last_cell(table)->label_length = strlen(bar_glyphs[height]);
    get_last_cell(table)->bar_height = height;
}

void table_set_latex_note(Table *table, const char *note)
{
    g_free(get_last_cell(table)->latex_note);
    get_last_cell(table)->latex_note = g_strdup(note);
}

void table_set_short_note(Table *table, const char *note)
{
    g_free(get_last_cell(table)->note);
    get_last_cell(table)->note = *note ? g_strdup(note) : nullptr;
}

void table_add_value_pair(Table *table, const char *a, const char *b)
{
    table->has_value_pairs = true;
    table_add_cell(table, STYLE_CODE, a);
    get_last_cell(table)->highlight = text_find_difference(a, b);
    table_add_cell(table, STYLE_CODE, b);
    get_last_cell(table)->highlight = text_find_difference(b, a);
}

void table_link_panel(Table *table, Panel panel)
{
    get_last_cell(table)->panel = panel;
}

size_t table_count_rows(const Table *table)
{
    return table->cells->len / table->headers->len;
}

const TableCell *table_get_cell(const Table *table, size_t row, size_t column)
{
    return &g_array_index(table->cells, TableCell, row * table->headers->len + column);
}

char *table_cell_dup_label(const TableCell *cell)
{
    return g_strndup(cell->text, cell->note ? cell->label_length : strlen(cell->text));
}

bool table_is_numeric(const Table *table, size_t column)
{
    return g_array_index(table->numeric_flags, bool, column);
}

bool table_has_many_columns(const Table *table)
{
    return table->headers->len > MAX_UNROTATED_COLUMNS;
}

Document *panel_build_document(const Panel *panel)
{
    Document *document = document_new();
    panel->write(document, panel->context);
    return document;
}

bool block_is_text(const Block *block)
{
    return block->kind != BLOCK_SECTION_MAP && !(block->table && block->table->role == TABLE_DATA);
}

char *table_format_truncation_note(const Table *table, size_t shown_count)
{
    g_autofree char *omitted_text =
        text_format_count(table_count_rows(table) - shown_count, "more row");
    return table->id ? g_strdup_printf("%s did not fit; 'rcec report RUN --format csv --table %s' "
                                       "prints them all.",
                                       omitted_text, table->id)
                     : g_strdup_printf("%s did not fit; the record has them all.", omitted_text);
}
