#include "report-gen/view/cause_view.h"

#include "report-gen/view/phrase.h"
#include "util/text.h"

constexpr size_t BRIEF_VALUE_WIDTH = 36;
constexpr size_t FULL_VALUE_WIDTH = 120;
constexpr size_t MAX_BRIEF_ROOTS = 4;
constexpr size_t MAX_BRIEF_NAMES = 4;
constexpr size_t MAX_FULL_NAMES = 50;

char *cause_view_format_inputs(CellArray cells, const char *excluded_input)
{
    g_auto(IntegerMap) confirmed_counts = {};
    FOR_EACH (cell, cells)
        FOR_EACH (cause, cell->causes)
            if (g_strcmp0(cause->input, excluded_input) != 0)
                *MAP_ENSURE(&confirmed_counts, cause->input) += cause->status == CAUSE_CONFIRMED;
    GString *text = g_string_new(nullptr);
    FOR_EACH (entry, confirmed_counts)
        g_string_append_printf(text, "%s%s%s", text->len ? ", " : "", entry.key,
                               entry.value > 0 ? "" : "?");
    return g_string_free(text, FALSE);
}

char *cause_view_format_location(const Root *root)
{
    g_autofree char *path = string_array_join(root->path, " > ");
    GString *location = g_string_new(*path ? path : "(whole file)");
    const char *member_name = root->attribute ? root->attribute : root->symbol;
    if (member_name)
        g_string_append_printf(location, " (%s)", member_name);
    else if (root->line > 0)
        g_string_append_printf(location, " (line %" G_GINT64_FORMAT ")", root->line);
    g_autofree char *other_count_text = text_format_number((uint64_t)root->count - 1);
    if (root->count > 1)
        g_string_append_printf(location, " and %s more", other_count_text);
    return g_string_free(location, FALSE);
}

static char *truncate_value(const char *value, const char *other, glong width)
{
    if (!value)
        return g_strdup("");
    const glong length = g_utf8_strlen(value, -1);
    glong prefix_length = 0;
    for (const char *cursor = value;
         other && *cursor && g_utf8_get_char(cursor) == g_utf8_get_char(other);
         cursor = g_utf8_next_char(cursor), other = g_utf8_next_char(other))
        prefix_length++;
    /* Both excerpts start at the same index; otherwise their common text would appear to differ. */
    const glong max_length = MAX(length, other ? prefix_length + g_utf8_strlen(other, -1) : 0);
    const glong start = CLAMP(prefix_length - width / 3, 0, MAX(max_length - width, 0));
    const glong end = MIN(length, start + width);
    g_autofree char *excerpt = g_utf8_substring(value, start, end);
    return g_strconcat(start > 0 ? "…" : "", excerpt, end < length ? "…" : "", nullptr);
}

void cause_view_add_values(Table *table, const Root *root, DetailLevel detail)
{
    const glong width = detail == DETAIL_BRIEF ? BRIEF_VALUE_WIDTH : FULL_VALUE_WIDTH;
    g_autofree char *a = truncate_value(root->a, root->b, width);
    g_autofree char *b = truncate_value(root->b, root->a, width);
    table_add_value_pair(table, a, b);
}

void cause_view_add_roots(Document *document, RootArray roots, int64_t left_out_count,
                          DetailLevel detail)
{
    const size_t shown_count =
        detail == DETAIL_BRIEF ? MIN(roots.count, MAX_BRIEF_ROOTS) : roots.count;
    if (roots.count == 0)
        return;
    Table *table =
        document_add_table(document, nullptr, HEADERS("Place", "Kind", "First", "Second"));
    for (size_t i = 0; i < shown_count; i++) {
        g_autofree char *location = cause_view_format_location(roots.items[i]);
        /* A kind that only a newer rcec knows is decoded as KIND_NONE. */
        const RootKind kind = roots.items[i]->kind ? roots.items[i]->kind : KIND_UNKNOWN;
        TABLE_ADD_TEXTS(table, location, ENUM_NAME(kind));
        cause_view_add_values(table, roots.items[i], detail);
    }
    const uint64_t omitted_count = roots.count - shown_count + (uint64_t)left_out_count;
    g_autofree char *omitted_text = text_format_count(omitted_count, "more place");
    if (omitted_count > 0)
        document_add_paragraph(document, "And %s.", omitted_text);
}

void cause_view_add_earliest_file(Document *document, const EarliestFile *earliest,
                                  DetailLevel detail)
{
    if (earliest) {
        document_add_paragraph(document, "The earliest file that differs is %s.", earliest->path);
        cause_view_add_roots(document, earliest->roots, earliest->roots_left_out, detail);
    }
}

static char *describe_proof(const RecordedCause *cause)
{
    const Proof *proof = cause->proof;
    if (cause->doubt)
        return g_strdup(cause->doubt);
    if (!proof)
        return g_strdup("Two builds with every input the same differ.");
    if (proof->value_in_bytes)
        return g_strdup("Its value appears in the output when it alone is changed.");
    g_autofree char *shared_text = g_strdup_printf(
        " Of these, %" G_GINT64_FORMAT " were made with a like command, and show the same change.",
        proof->shared_builds);
    return g_strdup_printf(
        "The %" G_GINT64_FORMAT " builds without the change agree, and %" G_GINT64_FORMAT
        " with it depart from them.%s",
        proof->held_builds, proof->varied_builds, proof->shared_builds ? shared_text : "");
}

static void add_remedy(Document *document, const Remedy *remedy)
{
    if (remedy->outcome == REMEDY_WORKS)
        document_add_paragraph(document,
                               "Verified remedy: builds with %s=%s no longer depend on it.",
                               remedy->name, MAP_GET(remedy->environment, remedy->name));
    else
        document_add_paragraph(document, "Setting %s does not remove it.", remedy->name);
}

void cause_view_add_cause(Document *document, const RecordedCause *cause, int level,
                          DetailLevel detail)
{
    const size_t max_names = detail == DETAIL_BRIEF ? MAX_BRIEF_NAMES : MAX_FULL_NAMES;
    g_autofree char *artifacts = phrase_format_list(cause->artifacts, max_names);
    g_autofree char *interacting_inputs = phrase_format_list(cause->only_with, MAX_FULL_NAMES);
    g_autofree char *proof = describe_proof(cause);
    document_add_heading(document, level, "%s (%s%s) changes %s%s%s", cause->input,
                         ENUM_NAME(cause->status), cause->accepted ? ", accepted" : "", artifacts,
                         *interacting_inputs ? ", only together with " : "", interacting_inputs);
    if (cause->values)
        document_add_paragraph(document, "First: %s. Second: %s. %s", cause->values->a,
                               cause->values->b, proof);
    else
        document_add_paragraph(document, "%s", proof);
    if (cause->detail)
        document_add_paragraph(document, "%s", cause->detail);
    cause_view_add_roots(document, cause->roots, cause->roots_left_out, detail);
    cause_view_add_earliest_file(document, cause->earliest, detail);
    if (MODEL_HAS(cause, disturbed_by))
        document_add_paragraph(
            document, "Other inputs change the same bytes, and may do so only through this one. "
                      "Fix it, and check again.");
    FOR_EACH (remedy, cause->remedies)
        add_remedy(document, remedy);
    if (cause->fix)
        document_add_paragraph(document, "Usual fix: %s", cause->fix);
    if (cause->replay) {
        document_add_paragraph(document, "To replay the two builds:");
        document_add_code(document, cause->replay);
    }
}
