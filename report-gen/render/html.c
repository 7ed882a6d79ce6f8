#include "report-gen/render/renderers.h"

#include "report-gen/render/html_blocks.h"
#include "report-gen/render/markup.h"
#include "util/embedded.h"
#include "util/text.h"

/* These limits, plus page.css and page.js, keep the page under 5 MB. */
constexpr size_t MAX_BODY_BYTES = 2600 * 1000;
constexpr size_t MAX_TOTAL_PANEL_BYTES = 2000 * 1000;
constexpr size_t MAX_PANEL_BYTES = 200 * 1000;

typedef struct {
    GString *out;
    GHashTable *numbers; /* TableCell * -> the number of its panel, if that fits */
} PanelSet;

static void add_panel(PanelSet *panels, const TableCell *cell)
{
    const guint number = g_hash_table_size(panels->numbers) + 1;
    g_hash_table_insert(panels->numbers, (TableCell *)cell, GUINT_TO_POINTER(number));
    g_string_append_printf(panels->out,
                           "<aside id=\"evidence-%u\" tabindex=\"-1\" aria-label=\"Evidence\">"
                           "<a class=\"close\" href=\"#cell-%u\">Close</a>\n",
                           number, number);
    g_autoptr(Document) document = panel_build_document(&cell->panel);
    const HtmlWriter writer = {panels->out, panels->out->len + MAX_PANEL_BYTES, nullptr, 1};
    for (guint i = 0; i < document->blocks->len && html_append_block(&writer, document, i);)
        i++;
    g_string_append(panels->out, "</aside>\n");
}

/* Adds the panels of tables[start, end), most severe first, in case not all fit. */
static void add_panels(PanelSet *panels, const GPtrArray *tables, guint start, guint end)
{
    static const CellStyle styles_by_severity[] = {STYLE_WARNING, STYLE_FAILURE, STYLE_PLAIN,
                                                   STYLE_SUCCESS, STYLE_MUTED};
    for (size_t rank = 0; rank < G_N_ELEMENTS(styles_by_severity); rank++) {
        for (guint i = start; i < MIN(end, tables->len); i++) {
            const GArray *cells = ((const Table *)tables->pdata[i])->cells;
            for (guint k = 0; k < cells->len; k++) {
                const TableCell *cell = &g_array_index(cells, TableCell, k);
                if (cell->panel.write && cell->style == styles_by_severity[rank] &&
                    panels->out->len <= MAX_TOTAL_PANEL_BYTES)
                    add_panel(panels, cell);
            }
        }
    }
}

/* The Content-Security-Policy forbids all loads, and all scripts except `script`. */
static void append_head(GString *out, const Document *document, const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *hash = g_base64_encode(digest, size);
    const Block *heading = document_find_block(document, BLOCK_HEADING);
    g_autofree char *title = g_strndup(heading ? heading->text : "rcec", 200);
    g_string_append_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
        "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n<title>",
        hash);
    markup_append_text(out, title);
    g_string_append_printf(out, "</title>\n<style>\n%s</style></head>\n",
                           embedded_get_text("page.css"));
}

static void append_omission_note(GString *out, const PanelSet *panels, const Table *table)
{
    size_t omitted_count = 0;
    for (guint i = 0; table && i < table->cells->len; i++) {
        const TableCell *cell = &g_array_index(table->cells, TableCell, i);
        omitted_count += cell->panel.write && !g_hash_table_contains(panels->numbers, cell);
    }
    g_autofree char *cell_count_text = text_format_count(omitted_count, "cell");
    if (omitted_count > 0)
        g_string_append_printf(out,
                               "<p class=\"hint\">In this table, the evidence of %s did not fit; "
                               "the record has it all.</p>\n",
                               cell_count_text);
}

static void append_main(GString *out, const Document *document, const PanelSet *panels)
{
    const HtmlWriter writer = {out, out->len + MAX_BODY_BYTES, panels->numbers, 0};
    bool is_details_open = false;
    bool needs_hint = g_hash_table_size(panels->numbers) > 0;
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        const bool opens_details = i >= document->appendix_index && block->level == 2;
        if (opens_details)
            g_string_append(out, is_details_open ? "</details><details><summary>"
                                                 : "<details><summary>");
        is_details_open |= opens_details;
        const bool fits = html_append_block(&writer, document, i);
        g_string_append(out, opens_details ? "</summary>" : "");
        if (!fits)
            break;
        if (needs_hint && block->table && block->table->role == TABLE_GRID) {
            g_string_append(out, "<p class=\"hint\">Choose a cell to see its evidence.</p>\n");
            needs_hint = false;
        }
        append_omission_note(out, panels, block->table);
    }
    g_string_append(out, is_details_open ? "</details>\n" : "");
}

char *html_render(const Document *document)
{
    g_autoptr(GString) panel_html = g_string_new(nullptr);
    g_autoptr(GHashTable) numbers = g_hash_table_new(nullptr, nullptr);
    PanelSet panels = {panel_html, numbers};
    g_autoptr(GPtrArray) tables = document_list_tables(document);
    /* The panels of the first table have priority over all others. */
    add_panels(&panels, tables, 0, 1);
    add_panels(&panels, tables, 1, tables->len);

    const char *script = embedded_get_text("page.js");
    GString *out = g_string_new(nullptr);
    append_head(out, document, script);
    append_main(g_string_append(out, "<body><main>\n"), document, &panels);
    g_string_append(g_string_append(out, "</main>\n"), panel_html->str);
    g_string_append_printf(out, "<script>%s</script></body></html>\n", script);
    return g_string_free(out, FALSE);
}
