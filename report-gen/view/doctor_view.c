/* The report of rcec doctor: the available toolchains and inputs, and installation commands. */
#include "report-gen/view/report_internal.h"

void doctor_view_write_report(Document *document, const DoctorRecord *record)
{
    Table *table =
        document_add_table(document, "toolchains", HEADERS("Configuration", "State", "Version"));
    FOR_EACH (status, record->configurations) {
        table_add_cell(table, STYLE_PLAIN, status->name);
        table_add_cell(table, status->installed ? STYLE_SUCCESS : STYLE_WARNING,
                       status->installed ? "found" : "not-installed");
        table_add_cell(table, STYLE_PLAIN, status->installed ? status->version : status->problem);
    }
    table = document_add_table(document, "inputs", HEADERS("Input", "State", "Why"));
    FOR_EACH (status, record->inputs) {
        table_add_cell(table, STYLE_PLAIN, status->input);
        table_add_cell(table, status->varied ? STYLE_SUCCESS : STYLE_WARNING,
                       status->varied ? "held and varied"
                       : status->held ? "only held"
                                      : "free");
        table_add_cell(table, STYLE_PLAIN, status->reason);
    }
    g_autoptr(GHashTable) seen_toolchains = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (status, record->configurations) {
        if (status->install && g_hash_table_add(seen_toolchains, (char *)status->toolchain)) {
            document_add_paragraph(document, "To get %s:", status->toolchain);
            document_add_code(document, status->install);
        }
    }
}
