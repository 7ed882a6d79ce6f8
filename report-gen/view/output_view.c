#include "report-gen/view/output_view.h"

#include "report-gen/view/phrase.h"

constexpr size_t MAX_UNGROUPED_ROWS = 8;

/* Returns SECTION_NONE if `layout` has no state for `name`: it merges the small parts of a file
 * that has many. */
static SectionState get_section_state(SectionRowArray layout, const char *name)
{
    SectionState state = SECTION_NONE;
    FOR_EACH (part, layout)
        if (g_str_equal(part->name, name) && part->count <= 1 && part->state != SECTION_SAME &&
            state != SECTION_ROOT)
            state = part->state;
    return state;
}

void output_view_add_sections(Document *document, IntegerMap sections, SectionRowArray layout,
                              const char *id)
{
    if (sections.count == 0)
        return;
    document_add_section_map(document, layout);
    Table *table = document_add_table(document, id,
                                      HEADERS("Section", "Holds", "#Differing bytes, by position"));
    g_auto(StringArray) names = phrase_sort_by_count(sections);
    uint64_t grouped_bytes = 0;
    for (size_t i = 0; i < names.count; i++) {
        const SectionState state = get_section_state(layout, names.items[i]);
        const int64_t differing_bytes = MAP_GET(sections, names.items[i]);
        if (!id && i >= MAX_UNGROUPED_ROWS && state != SECTION_ROOT) {
            grouped_bytes += (uint64_t)differing_bytes;
            continue;
        }
        table_add_cell(table, STYLE_PLAIN, names.items[i]);
        table_add_cell(table, state == SECTION_ROOT ? STYLE_FAILURE : STYLE_MUTED,
                       ENUM_NAME(state));
        table_add_number(table, differing_bytes);
    }
    if (grouped_bytes > 0) {
        table_add_cell(table, STYLE_MUTED, "all others");
        table_add_cell(table, STYLE_MUTED, "");
        table_add_number(table, (gint64)grouped_bytes);
    }
}

void output_view_add_digest_row(Table *table, const char *label, const FileDigest *file)
{
    table_add_cell(table, STYLE_PLAIN, label);
    table_add_number(table, file->size);
    table_add_cell(table, STYLE_CODE, file->sha256);
}

void output_view_add_hashes(Document *document, const FileDigest *a, const FileDigest *b,
                            const char *id)
{
    Table *table = document_add_table(document, id, HEADERS("File", "#Size", "SHA-256"));
    output_view_add_digest_row(table, "First", a);
    output_view_add_digest_row(table, "Second", b);
}
