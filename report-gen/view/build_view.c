#include "report-gen/view/build_view.h"

#include "report-gen/view/groups.h"
#include "report-gen/view/output_view.h"
#include "report-gen/view/phrase.h"

constexpr size_t MAX_LISTED_NAMES = 20;

void build_view_add_artifacts(Document *document, FileDigestArray artifacts, const char *heading)
{
    if (artifacts.count == 0)
        return;
    document_add_heading(document, 2, "%s", heading);
    Table *table = document_add_table(document, "artifacts", HEADERS("Path", "#Size", "SHA-256"));
    FOR_EACH (artifact, artifacts)
        output_view_add_digest_row(table, artifact->path, artifact);
}

void build_view_add_files(Document *document, FileLayoutArray files, int level)
{
    FOR_EACH (file, files) {
        document_add_heading(document, level, "Sections of %s", file->path);
        output_view_add_sections(document, file->sections, file->layout, nullptr);
    }
}

void build_view_add_forbidden_uses(Document *document, ForbiddenUseArray uses)
{
    FOR_EACH (use, uses)
        document_add_finding(document, "%s is forbidden, and a build tried to %s it as %s.",
                             use->tool, ENUM_NAME(use->act), use->path);
}

void build_view_add_unused_tools(Document *document, const char *label, StringArray tools)
{
    g_autofree char *name_list = phrase_format_list(tools, MAX_LISTED_NAMES);
    if (*name_list)
        document_add_finding(document, "%s ran or read what is forbidden: %s.", label, name_list);
}

char *build_view_format_reasons(InputReasonArray entries, const char *label)
{
    g_auto(NameGroups) by_reason = {};
    FOR_EACH (entry, entries)
        ARRAY_APPEND(name_groups_ensure(&by_reason, entry->reason), entry->input);
    GString *text = g_string_new(nullptr);
    FOR_EACH (reason, by_reason.keys) {
        g_autofree char *inputs =
            phrase_format_list(MAP_GET(by_reason.names, reason), MAX_LISTED_NAMES);
        g_string_append_printf(text, " %s: %s (%s).", label, inputs, reason);
    }
    return g_string_free(text, FALSE);
}
