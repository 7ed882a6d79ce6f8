#include "report-gen/view/e1_search.h"

#include "report-gen/view/cause_view.h"
#include "report-gen/view/findings.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

#define HOLDS_LOCALLY "holds on this machine"

constexpr size_t MAX_LISTED_NAMES = 30;

/* Records of version 0.1.0 have no "builds" count. */
static char *describe_reason(const H1Result *h1)
{
    GString *text = g_string_new(h1->reason);
    g_autofree char *builds = text_format_count((uint64_t)h1->builds, "build");
    if (MODEL_HAS(h1, ruled_out_percent))
        g_string_append_printf(text, " (%s rule out a rate of %" G_GINT64_FORMAT "%% or more)",
                               builds, h1->ruled_out_percent);
    else if (h1->builds > 0)
        g_string_append_printf(text, " (%s)", builds);
    return g_string_free(text, FALSE);
}

static void add_h1_row(Table *table, const char *name, const H1Result *h1)
{
    static const CellStyle held_styles[] = {[HELD_HOLDS] = STYLE_SUCCESS,
                                            [HELD_HOLDS_ONCE_DECLARED] = STYLE_PLAIN,
                                            [HELD_NONDETERMINISTIC] = STYLE_FAILURE,
                                            [HELD_UNDECIDED] = STYLE_MUTED};
    g_autofree char *inputs = phrase_format_list(h1->declare, MAX_LISTED_NAMES);
    g_autofree char *reason = describe_reason(h1);
    table_add_cell(table, STYLE_PLAIN, name);
    table_add_cell(table, run_view_get_hypothesis_style(h1->registered),
                   h1->registered == HYPOTHESIS_HOLDS ? HOLDS_LOCALLY : ENUM_NAME(h1->registered));
    table_add_cell(table, STYLE_PLAIN, reason);
    if (MODEL_HAS(h1, declare))
        table_add_cellf(table, STYLE_PLAIN, "holds once %s %s declared", inputs,
                        h1->declare.count == 1 ? "is" : "are");
    else
        table_add_cell(table, held_styles[h1->with_inputs_held],
                       h1->with_inputs_held == HELD_HOLDS ? HOLDS_LOCALLY
                                                          : ENUM_NAME(h1->with_inputs_held));
}

void e1_search_add_h1_verdicts(Document *document, const RunRecord *record, DetailLevel detail)
{
    g_auto(StringArray) redundant_names = {};
    Table *table = nullptr;
    FOR_EACH (configuration, record->configurations) {
        const H1Result *h1 = configuration->h1;
        if (h1 && h1->clock_free_repeats_same_dir)
            ARRAY_APPEND(&redundant_names, configuration->name);
        /* DETAIL_BRIEF shows only the installed configurations for which H1 does not hold. */
        if (!h1 || (detail == DETAIL_BRIEF &&
                    (h1->registered == HYPOTHESIS_HOLDS || !configuration->installed)))
            continue;
        if (!table && detail == DETAIL_FULL)
            document_add_heading(document, 2, "Verdicts on H1");
        if (!table)
            table = document_add_table(
                document, "h1",
                HEADERS("Configuration", "H1 as registered", "Why", "With further inputs held"));
        add_h1_row(table, configuration->name, h1);
    }
    const size_t passed_count = findings_count_h1(record, HYPOTHESIS_HOLDS);
    g_autofree char *count_text = text_format_count(passed_count, "configuration");
    g_autofree char *confidence = findings_describe_confidence(record);
    if (passed_count > 0)
        document_add_paragraph(
            document,
            "H1 holds on this machine for %s; 'rcec compare' tests it across machines.%s%s",
            count_text, *confidence ? " " : "", confidence);
    g_autofree char *names = phrase_format_list(redundant_names, MAX_LISTED_NAMES);
    if (*names)
        document_add_paragraph(
            document, "For %s, the clock-free pair only repeats what same-dir showed.", names);
}

static void add_cause_row(Table *table, const Cell *cell, const RecordedCause *cause)
{
    const Root *root = cause->roots.count > 0 ? cause->roots.items[0] : nullptr;
    g_autofree char *location = root ? cause_view_format_location(root) : nullptr;
    TABLE_ADD_TEXTS(table, cell->configuration, cell_get_column(cell), cause->input);
    table_add_cell(table, cause->status == CAUSE_CONFIRMED ? STYLE_PLAIN : STYLE_WARNING,
                   ENUM_NAME(cause->status));
    table_add_cell(table, STYLE_PLAIN, location ? location : cause->doubt);
    cause_view_add_values(table, OR_EMPTY(root), DETAIL_BRIEF);
}

static void add_explanation(Document *document, const Cell *cell)
{
    g_auto(StringArray) lines = {};
    FOR_EACH (line, cell->explanation->a)
        ARRAY_APPEND(&lines, line);
    FOR_EACH (line, cell->explanation->b)
        ARRAY_APPEND(&lines, line);
    g_autofree char *text = string_array_join(lines, "\n");
    if (!*text)
        return;
    document_add_paragraph(
        document, "%s, %s, %s: the compiler's own account names the directory in these lines.",
        cell->configuration, cell->program, cell_get_column(cell));
    document_add_code(document, text);
}

/* Adds the cell's configuration and column, with `name` and `status`, to the set `seen_keys`.
 * Returns whether that key is new. */
static bool add_seen_key(GHashTable *seen_keys, const Cell *cell, const char *name,
                         const char *status)
{
    return g_hash_table_add(seen_keys, g_strjoin("\t", cell->configuration, cell_get_column(cell),
                                                 name, status, nullptr));
}

void e1_search_add_causes(Document *document, CellArray cells)
{
    g_autoptr(GHashTable) seen_keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Table *table = nullptr;
    FOR_EACH (cell, cells) {
        FOR_EACH (cause, cell->causes) {
            if (!add_seen_key(seen_keys, cell, cause->input, ENUM_NAME(cause->status)))
                continue;
            if (!table) {
                document_add_heading(document, 2, "Causes");
                document_add_paragraph(
                    document,
                    "Each cause once, with its first root in the first program that has it.");
                table = document_add_table(document, "causes",
                                           HEADERS("Configuration", cell->pair ? "Pair" : "Varied",
                                                   "Input", "Status", "Place", "First", "Second"));
            }
            add_cause_row(table, cell, cause);
        }
    }
    FOR_EACH (cell, cells)
        if (cell->explanation)
            add_explanation(document, cell);
}

static void add_remedy_row(Table *table, CellArray cells, const Remedy *remedy)
{
    size_t tried_count = 0;
    size_t failed_count = 0;
    RemedyOutcome outcome = REMEDY_WORKS;
    FOR_EACH (cell, cells) {
        const Remedy *tried = ARRAY_FIND(cell->remedies, name, remedy->name);
        tried_count += tried != nullptr;
        if (tried && tried->outcome != REMEDY_WORKS) {
            failed_count++;
            outcome = tried->outcome;
        }
    }
    g_autofree char *change = run_view_format_change(remedy->environment, remedy->flags);
    g_autofree char *pinned_inputs = phrase_format_list(remedy->hold, MAX_LISTED_NAMES);
    g_autofree char *programs = text_format_count(tried_count, "program");
    TABLE_ADD_TEXTS(table, cells.items[0]->configuration, cell_get_column(cells.items[0]),
                    remedy->name);
    table_add_cell(table, STYLE_CODE, change);
    table_add_cell(table, STYLE_PLAIN, pinned_inputs);
    table_add_cellf(table, failed_count > 0 ? STYLE_FAILURE : STYLE_SUCCESS, "%s, %zu of %s",
                    ENUM_NAME(outcome), failed_count > 0 ? failed_count : tried_count, programs);
}

void e1_search_add_remedies(Document *document, CellArray cells)
{
    g_auto(CellMatrix) matrix = cells_group(cells);
    g_autoptr(GHashTable) seen_keys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    Table *table = nullptr;
    FOR_EACH (cell, cells) {
        FOR_EACH (remedy, cell->remedies) {
            if (!add_seen_key(seen_keys, cell, remedy->name, ""))
                continue;
            if (!table) {
                document_add_heading(document, 2, "Remedies");
                table = document_add_table(
                    document, "remedies",
                    HEADERS("Configuration", "Pair", "Remedy", "Change", "Held", "Outcome"));
            }
            add_remedy_row(
                table, cells_get_from_matrix(matrix, cell->configuration, cell_get_column(cell)),
                remedy);
        }
    }
}
