/* The report of rcec diff. */
#include "report-gen/view/cause_view.h"
#include "report-gen/view/output_view.h"
#include "report-gen/view/phrase.h"
#include "report-gen/view/report_internal.h"
#include "util/text.h"

constexpr size_t MAX_OTHER_LOCATIONS = 200;

static CellStyle get_root_style(const Root *root)
{
    return root->kind == KIND_UNDECIDED ? STYLE_MUTED : STYLE_FAILURE;
}

static void add_value(Document *document, const Root *root, const char *label, const char *value)
{
    document_add_heading(document, 3, "%s%s%s", label, root->hex ? ", in hexadecimal" : "",
                         root->cut ? " (a stretch of it)" : "");
    document_add_code(document, value);
}

static void write_root_panel(Document *document, const void *context)
{
    const Root *root = context;
    g_autofree char *location = cause_view_format_location(root);
    g_autofree char *bytes = text_format_count((uint64_t)root->bytes, "changed byte");
    document_add_heading(document, 1, "%s", location);
    document_add_summary(document, get_root_style(root), "%s, %s", ENUM_NAME(root->kind), bytes);
    if (MODEL_HAS(root, offset))
        document_add_paragraph(document,
                               "At offset 0x%" G_GINT64_MODIFIER "x of the first file's part.",
                               root->offset);
    if (root->note)
        document_add_paragraph(document, "%s", root->note);
    add_value(document, root, "First", root->a);
    add_value(document, root, "Second", root->b);
    for (size_t i = 0; i < MIN(root->also.count, MAX_OTHER_LOCATIONS); i++) {
        g_autofree char *other_location =
            cause_view_format_location(&(Root){.path = root->also.items[i]});
        document_add_paragraph(document, "Also in %s.", other_location);
    }
}

static void add_roots(Document *document, RootArray roots)
{
    if (roots.count == 0)
        return;
    Table *table =
        document_add_grid(document, "roots", HEADERS("Place", "Root", "First", "Second"));
    FOR_EACH (root, roots) {
        g_autofree char *location = cause_view_format_location(root);
        table_add_cell(table, STYLE_PLAIN, location);
        table_add_cell(table, get_root_style(root), ENUM_NAME(root->kind));
        table_link_panel(table, (Panel){.write = write_root_panel, .context = root});
        cause_view_add_values(table, root, DETAIL_FULL);
    }
}

static void add_findings(Document *document, const DiffRecord *record)
{
    g_autofree char *unlisted_text =
        text_format_count((uint64_t)record->unlisted_roots, "more root");
    g_autofree char *excluded_text = text_format_count((uint64_t)record->excluded, "difference");
    if (record->unlisted_roots > 0)
        document_add_finding(document, "Not listed: %s.", unlisted_text);
    if (record->excluded > 0)
        document_add_finding(document, "--exclude hides %s; the files still differ.",
                             excluded_text);
    FOR_EACH (note, record->notes) {
        g_autofree char *location = cause_view_format_location(&(Root){.path = note->path});
        document_add_finding(document, "%s: %s.", location, note->text);
    }
    g_autofree char *unlisted_note_text =
        text_format_count((uint64_t)record->unlisted_notes, "more note");
    if (record->unlisted_notes > 0)
        document_add_finding(document, "Not listed: %s.", unlisted_note_text);
}

static void add_consequences(Document *document, IntegerMap consequences)
{
    if (consequences.count == 0)
        return;
    document_add_heading(document, 2, "Consequences");
    Table *table =
        document_add_table(document, "consequences", HEADERS("Follows from the roots", "#Bytes"));
    g_auto(StringArray) names = phrase_sort_by_count(consequences);
    FOR_EACH (name, names) {
        table_add_cell(table, STYLE_PLAIN, name);
        table_add_number(table, MAP_GET(consequences, name));
    }
}

void diff_view_write_report(Document *document, const DiffRecord *record)
{
    const char *operand_kind = MODEL_HAS(record->a, entries) ? "directories" : "files";
    g_autofree char *differing_text = text_format_count((uint64_t)record->differing_bytes, "byte");
    g_autofree char *changed_text = text_format_number((uint64_t)record->changed_bytes);
    document_add_heading(document, 1, "rcec diff");
    if (record->identical)
        document_add_summary(document, STYLE_SUCCESS, "The two %s are identical.", operand_kind);
    else
        document_add_summary(document, STYLE_FAILURE,
                             "The two %s differ: %s by position, %s really changed.", operand_kind,
                             differing_text, changed_text);
    add_roots(document, record->roots);
    add_findings(document, record);
    if (record->sections.count > 0)
        document_add_heading(document, 2, "Sections");
    output_view_add_sections(document, record->sections, record->layout, "sections");
    document_start_appendix(document);
    add_consequences(document, record->consequences);
    document_add_heading(document, 2, "Sizes and hashes");
    output_view_add_hashes(document, record->a, record->b, "files");
}
