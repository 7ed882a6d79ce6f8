#include "report-gen/render/renderers.h"

#include "report-gen/render/markup.h"

/* Once the test cases exceed this size, further failures omit their evidence. */
constexpr size_t MAX_EVIDENCE_BYTES = 1000 * 1000;

typedef struct {
    GString *cases;
    size_t case_count;
    size_t counts_by_style[STYLE_CODE + 1];
} TestSuite;

static void add_test_case(TestSuite *suite, const char *class_name, const char *name,
                          const TableCell *cell)
{
    static const char *const elements[STYLE_CODE + 1] = {
        [STYLE_FAILURE] = "failure", [STYLE_WARNING] = "error", [STYLE_MUTED] = "skipped"};
    const char *element = elements[cell->style];
    GString *out = suite->cases;
    suite->case_count++;
    suite->counts_by_style[cell->style]++;
    markup_append_text(g_string_append(out, "    <testcase classname=\""), class_name);
    markup_append_text(g_string_append(out, "\" name=\""), name);
    if (!element) {
        g_string_append(out, "\"/>\n");
        return;
    }
    g_string_append_printf(out, "\"><%s message=\"", element);
    markup_append_text(out, cell->text);
    g_string_append(out, "\">");
    if (cell->panel.write && cell->style != STYLE_MUTED && out->len < MAX_EVIDENCE_BYTES) {
        g_autoptr(Document) evidence = panel_build_document(&cell->panel);
        g_autofree char *text = terminal_render(evidence, false);
        markup_append_lines(out, text);
    }
    g_string_append_printf(out, "</%s></testcase>\n", element);
}

static void add_grid_cases(TestSuite *suite, const Table *table)
{
    for (size_t row = 0; table->headers->len > 1 && row < table_count_rows(table); row++) {
        /* Two cells may identify a row, e.g. a configuration and a program. */
        const TableCell *second_cell = table_get_cell(table, row, 1);
        const bool has_two_names =
            second_cell->style == STYLE_PLAIN && *second_cell->text && !table_is_numeric(table, 1);
        for (size_t column = 1; column < table->headers->len; column++) {
            const TableCell *cell = table_get_cell(table, row, column);
            const char *header = table->headers->pdata[column];
            g_autofree char *qualified_name = g_strdup_printf("%s, %s", second_cell->text, header);
            if (cell->style != STYLE_PLAIN && cell->style != STYLE_CODE)
                add_test_case(suite, table_get_cell(table, row, 0)->text,
                              !has_two_names                 ? header
                              : table->has_multiple_verdicts ? qualified_name
                                                             : second_cell->text,
                              cell);
        }
    }
}

char *junit_render(const Document *document)
{
    g_autoptr(GString) cases = g_string_new(nullptr);
    TestSuite suite = {.cases = cases};
    for (guint i = 0; i < document->blocks->len; i++) {
        const Block *block = document->blocks->pdata[i];
        if (block->kind == BLOCK_SUMMARY && block->style != STYLE_PLAIN)
            add_test_case(&suite, "rcec", "verdict",
                          &(TableCell){.text = block->text, .style = block->style});
        if (block->table && block->table->role == TABLE_GRID)
            add_grid_cases(&suite, block->table);
    }
    g_autofree char *count_attributes =
        g_strdup_printf("tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"",
                        suite.case_count, suite.counts_by_style[STYLE_FAILURE],
                        suite.counts_by_style[STYLE_WARNING], suite.counts_by_style[STYLE_MUTED]);
    const Block *title = document_find_block(document, BLOCK_HEADING);
    GString *out = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(out, "<testsuites %s>\n  <testsuite name=\"", count_attributes);
    markup_append_text(out, title ? title->text : "rcec");
    g_string_append_printf(out, "\" %s>\n%s  </testsuite>\n</testsuites>\n", count_attributes,
                           cases->str);
    return g_string_free(out, FALSE);
}
