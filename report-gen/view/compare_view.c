/* The report of rcec compare: the rows, the changed verdicts, and each difference. */
#include "report-gen/view/cause_view.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

constexpr size_t MAX_BRIEF_NAMES = 6;
constexpr size_t MAX_FULL_NAMES = 40;

typedef struct {
    Document *document;
    const CompareRecord *record;
    DetailLevel detail;
    size_t max_names;
} CompareView;

static const char *get_run_name(const CompareView *view, int64_t run_index)
{
    const ComparedRunArray runs = view->record->runs;
    return (size_t)run_index < runs.count ? runs.items[run_index]->name : "an unknown run";
}

static const char *get_side_name(const CompareView *view, IntegerArray run_indices, size_t side)
{
    return get_run_name(view, side < run_indices.count ? run_indices.items[side] : 0);
}

static const char *describe_reason(DifferenceReason reason)
{
    static const char *const descriptions[] = {
        [REASON_NONE] = "",
        [REASON_TOOLCHAIN] = "the toolchains differ",
        [REASON_UNSTABLE] = "unstable on one machine anyway",
        [REASON_MACHINE] = "the toolchains are the same, and the machines differ",
        [REASON_NO_FINGERPRINT] = "a run has no whole fingerprint, so the toolchains may differ",
        [REASON_UNEXPLAINED] = "all recorded inputs are equal, and the bytes still differ",
    };
    return descriptions[reason];
}

static GString *append_separator(GString *text)
{
    return g_string_append(text, text->len > 0 ? "; " : "");
}

static char *format_notes(const CompareView *view, const ComparedRow *row)
{
    GString *notes = g_string_new(describe_reason(row->reason));
    g_autofree char *file_count_text =
        text_format_count(row->toolchain_differences.count, "toolchain file");
    if (row->toolchain_differences.count > 0 && row->verdict == COMPARE_IDENTICAL)
        g_string_append_printf(notes, "despite a change in %s", file_count_text);
    if (row->undeclared_outputs_differ)
        g_string_append(append_separator(notes), "undeclared files differ");
    g_auto(NameGroups) by_reason = {};
    FOR_EACH (omitted, row->left_out)
        ARRAY_APPEND(name_groups_ensure(&by_reason, omitted->reason),
                     get_run_name(view, omitted->run));
    FOR_EACH (reason, by_reason.keys) {
        g_autofree char *names =
            phrase_format_list(MAP_GET(by_reason.names, reason), MAX_BRIEF_NAMES);
        g_string_append_printf(append_separator(notes), "%s: %s", names, reason);
    }
    return g_string_free(notes, FALSE);
}

static void append_changes(GString *text, ValueChangeArray changes)
{
    static const char *const long_fields[] = {"sources", "flags", "cpu_features", nullptr};
    FOR_EACH (change, changes) {
        g_autofree char *a = model_format_scalar(change->a);
        g_autofree char *b = model_format_scalar(change->b);
        append_separator(text);
        g_string_append(text, change->what);
        if (change->name)
            g_string_append_printf(text, " %s", change->name);
        else if (!g_strv_contains(long_fields, change->what))
            g_string_append_printf(text, " (%s → %s)", a ? a : "none", b ? b : "none");
    }
}

static char *describe_changes(const MovedVerdict *moved)
{
    GString *text = g_string_new(moved->flaky ? "chance: the row is flaky" : "");
    append_changes(text, moved->changes);
    g_autofree char *files = phrase_format_list(moved->toolchain_differences, MAX_BRIEF_NAMES);
    if (*files || !moved->toolchains_known) {
        append_separator(text);
        g_string_append(text, *files ? files : "perhaps the toolchain: a fingerprint is missing");
    }
    return g_string_free(g_string_append(text, text->len ? "" : "nothing that was recorded"),
                         FALSE);
}

static void add_verdict_changes(const CompareView *view)
{
    if (view->record->moved.count == 0)
        return;
    document_add_heading(view->document, 2, "Verdicts that moved");
    Table *table = document_add_table(
        view->document, "moved",
        HEADERS("Configuration", "Program", "Cell", "From", "To", "What changed with it"));
    FOR_EACH (moved, view->record->moved) {
        const char *const verdicts[] = {moved->from, moved->to};
        TABLE_ADD_TEXTS(table, moved->configuration, moved->program, moved->column);
        for (size_t side = 0; side < G_N_ELEMENTS(verdicts); side++)
            table_add_cellf(table, run_view_get_verdict_style(ENUM_PARSE(Verdict, verdicts[side])),
                            "%s in %s", verdicts[side], get_side_name(view, moved->runs, side));
        g_autofree char *changes = describe_changes(moved);
        table_add_cell(table, STYLE_PLAIN, changes);
    }
}

static void add_toolchain_file(Table *table, const CompareView *view,
                               const RowDifference *difference, const ToolchainFileChange *file)
{
    table_add_cell(table, STYLE_PLAIN, ENUM_NAME(file->role));
    table_add_cell(table, STYLE_CODE, file->path);
    if (file->change == FILE_CHANGE_ONLY_FIRST || file->change == FILE_CHANGE_ONLY_SECOND)
        table_add_cellf(
            table, STYLE_PLAIN, "only in %s",
            get_side_name(view, difference->runs, file->change == FILE_CHANGE_ONLY_SECOND));
    else
        table_add_cellf(table, STYLE_PLAIN, "%s%s%s", ENUM_NAME(file->change),
                        file->other_path ? ", as " : "", file->other_path ? file->other_path : "");
}

/* The roles that contribute bytes to the output come first, since the table may be truncated. */
static void add_toolchain_files(const CompareView *view, const RowDifference *difference)
{
    static const ToolchainFileRole roles[] = {FILE_ROLE_START_FILE, FILE_ROLE_PROGRAM,
                                              FILE_ROLE_HEADER, FILE_ROLE_LIBRARY, FILE_ROLE_OTHER};
    if (difference->toolchain_files.count == 0)
        return;
    Table *table =
        document_add_table(view->document, nullptr, HEADERS("Role", "Toolchain file", "Change"));
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        FOR_EACH (file, difference->toolchain_files)
            if (file->role == roles[i] && table_count_rows(table) < view->max_names)
                add_toolchain_file(table, view, difference, file);
    const size_t omitted_count = difference->toolchain_files.count - table_count_rows(table);
    g_autofree char *omitted_text = text_format_count(omitted_count, "more file");
    if (omitted_count > 0)
        document_add_paragraph(view->document, "And %s, which the JSON record lists.",
                               omitted_text);
}

static void add_output(const CompareView *view, const ComparedOutput *output)
{
    g_autofree char *sections = phrase_format_list(output->sections, view->max_names);
    if (!output->a || !output->b)
        document_add_paragraph(view->document, "Only one run has %s.", output->path);
    else
        document_add_paragraph(view->document, "%s differs%s%s.", output->path,
                               *sections ? " in " : "", sections);
    document_add_section_map(view->document, output->layout);
    cause_view_add_roots(view->document, output->roots, output->roots_left_out, view->detail);
}

static void add_difference(const CompareView *view, const ComparedRow *row,
                           const RowDifference *difference)
{
    document_add_heading(view->document, 3, "%s, %s: %s against %s", row->configuration,
                         row->program, get_side_name(view, difference->runs, 0),
                         get_side_name(view, difference->runs, 1));
    document_add_paragraph(view->document, "Finding: %s%s%s.", describe_reason(difference->reason),
                           difference->unstable ? "; " : "",
                           difference->unstable ? difference->unstable : "");
    FOR_EACH (output, difference->outputs)
        add_output(view, output);
    add_toolchain_files(view, difference);
    g_autofree char *variables =
        phrase_format_list(difference->inherited_variables, view->max_names);
    if (*variables)
        document_add_paragraph(
            view->document, "These inherited variables differ, or only one run records them: %s.",
            variables);
    g_autoptr(GString) machines = g_string_new(nullptr);
    append_changes(machines, difference->machine_changes);
    if (machines->len > 0)
        document_add_paragraph(view->document, "The machines differ in: %s.", machines->str);
}

typedef struct {
    const CompareRecord *record;
    const ComparedRow *row;
} RowPanel;

static void write_row_panel(Document *document, const void *context)
{
    const RowPanel *panel = context;
    const ComparedRow *row = panel->row;
    const CompareView view = {document, panel->record, DETAIL_FULL, MAX_FULL_NAMES};
    document_add_heading(document, 1, "%s, %s", row->configuration, row->program);
    document_add_summary(document, STYLE_FAILURE, "differs: %s", describe_reason(row->reason));
    FOR_EACH (difference, row->differences)
        add_difference(&view, row, difference);
}

static void add_rows(const CompareView *view)
{
    static const CellStyle styles[] = {[COMPARE_IDENTICAL] = STYLE_SUCCESS,
                                       [COMPARE_DIFFERS] = STYLE_FAILURE,
                                       [COMPARE_NOT_COMPARABLE] = STYLE_MUTED};
    Table *table = document_add_grid(view->document, "rows",
                                     HEADERS("Configuration", "Program", "Verdict", "Notes"));
    FOR_EACH (row, view->record->rows) {
        const RowPanel panel = {view->record, row};
        g_autofree char *notes = format_notes(view, row);
        TABLE_ADD_TEXTS(table, row->configuration, row->program);
        table_add_cell(table, styles[row->verdict], ENUM_NAME(row->verdict));
        if (row->differences.count > 0)
            table_link_panel(table,
                             (Panel){write_row_panel, g_memdup2(&panel, sizeof panel), g_free});
        table_add_cell(table, STYLE_PLAIN, notes);
    }
}

/* An unstable row differs between any two runs, so one pair of runs is enough. DETAIL_BRIEF shows
 * one difference for each configuration, and no unstable ones. */
static void add_differences(const CompareView *view)
{
    const char *last_configuration = nullptr;
    FOR_EACH (row, view->record->rows) {
        FOR_EACH (difference, row->differences) {
            const bool is_unstable = difference->reason == REASON_UNSTABLE;
            const bool is_first = difference == row->differences.items[0];
            const bool is_primary = difference->reason == row->reason &&
                                    g_strcmp0(row->configuration, last_configuration) != 0;
            if (view->detail == DETAIL_BRIEF ? is_unstable || !is_primary
                                             : is_unstable && !is_first)
                continue;
            if (!last_configuration)
                document_add_heading(view->document, 2, "Differences");
            last_configuration = row->configuration;
            add_difference(view, row, difference);
        }
    }
}

static void add_h1(Document *document, ComparedH1Array h1)
{
    if (h1.count == 0)
        return;
    document_add_heading(document, 2, "H1 across machines");
    Table *table = document_add_table(document, "h1", HEADERS("Configuration", "H1", "Why"));
    FOR_EACH (entry, h1) {
        table_add_cell(table, STYLE_PLAIN, entry->configuration);
        table_add_cell(table, run_view_get_hypothesis_style(entry->verdict),
                       ENUM_NAME(entry->verdict));
        table_add_cell(table, STYLE_PLAIN, entry->reason);
    }
}

static void add_runs(Document *document, ComparedRunArray runs)
{
    document_add_heading(document, 2, "Runs");
    Table *table = document_add_table(document, "runs", HEADERS("Run", "Started", MACHINE_HEADERS));
    FOR_EACH (run, runs) {
        FOR_EACH (machine, run->machines) {
            TABLE_ADD_TEXTS(table, run->name, run->started);
            run_view_add_machine_cells(table, machine);
        }
    }
}

static void add_title(Document *document, ComparedRunArray runs)
{
    g_auto(StringArray) names = {};
    FOR_EACH (run, runs)
        ARRAY_APPEND(&names, run->name);
    g_autofree char *name_list = phrase_format_list(names, MAX_BRIEF_NAMES);
    document_add_heading(document, 1, "Comparison of %s", name_list);
}

static void add_summary(Document *document, const CompareRecord *record)
{
    size_t counts[COMPARE_NOT_COMPARABLE + 1] = {};
    FOR_EACH (row, record->rows)
        counts[row->verdict]++;
    g_autofree char *change_count_text = text_format_count(record->moved.count, "verdict");
    const CellStyle style = counts[COMPARE_DIFFERS] > 0 || record->moved.count > 0 ? STYLE_FAILURE
                            : counts[COMPARE_IDENTICAL] > 0                        ? STYLE_SUCCESS
                                                                                   : STYLE_WARNING;
    document_add_summary(document, style,
                         "Rows: %zu identical, %zu different, %zu not comparable. %s moved.",
                         counts[COMPARE_IDENTICAL], counts[COMPARE_DIFFERS],
                         counts[COMPARE_NOT_COMPARABLE], change_count_text);
}

static void add_findings(Document *document, ComparedRowArray rows)
{
    g_auto(NameGroups) by_reason = {};
    FOR_EACH (row, rows)
        if (row->reason)
            names_append_unless_last(name_groups_ensure(&by_reason, describe_reason(row->reason)),
                                     row->configuration);
    FOR_EACH (reason, by_reason.keys) {
        g_autofree char *names =
            phrase_format_list(MAP_GET(by_reason.names, reason), MAX_FULL_NAMES);
        document_add_finding(document, "For %s: %s.", names, reason);
    }
}

void compare_view_write_report(Document *document, const CompareRecord *record, DetailLevel detail)
{
    const CompareView view = {document, record, detail,
                              detail == DETAIL_BRIEF ? MAX_BRIEF_NAMES : MAX_FULL_NAMES};
    if (detail == DETAIL_FULL) {
        add_title(document, record->runs);
        add_summary(document, record);
    }
    add_rows(&view);
    if (detail == DETAIL_FULL)
        add_findings(document, record->rows);
    add_verdict_changes(&view);
    document_start_appendix(document);
    add_differences(&view);
    if (detail == DETAIL_BRIEF) {
        add_summary(document, record);
        return;
    }
    add_h1(document, record->h1);
    add_runs(document, record->runs);
}
