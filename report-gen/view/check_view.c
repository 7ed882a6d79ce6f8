/* The report of rcec check. */
#include "report-gen/view/build_view.h"
#include "report-gen/view/cause_view.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

constexpr size_t MAX_LISTED_NAMES = 20;
constexpr size_t MAX_HOST_FACTS = 4;

/* Lists the input of each cause, the confirmed ones first. */
static char *format_cause_inputs(RecordedCauseArray causes)
{
    g_auto(StringArray) names = {};
    size_t confirmed_count = 0;
    FOR_EACH (cause, causes) {
        if (cause->status == CAUSE_CONFIRMED)
            ARRAY_INSERT(&names, confirmed_count++, cause->input);
        else
            names_appendf(&names, "perhaps %s", cause->input);
    }
    return phrase_format_list(names, MAX_LISTED_NAMES);
}

static char *format_verdict_line(const CheckRecord *record)
{
    const bool is_unreproducible = record->verdict == CHECK_UNREPRODUCIBLE;
    g_autofree char *builds = text_format_count((uint64_t)record->compared_builds, "build");
    g_autofree char *seeds = text_format_count((uint64_t)record->seeds, "seed");
    g_autofree char *artifacts = text_format_count(record->artifacts.count, "artifact");
    g_autofree char *causes = format_cause_inputs(record->causes);
    GString *line = g_string_new(ENUM_NAME(record->verdict));
    if (record->failure)
        g_string_append_printf(line, ": %s.", record->failure->reason);
    else if (record->replayed)
        g_string_append(line, is_unreproducible ? ": the two builds differ." : ".");
    else if (*causes)
        g_string_append_printf(line, ": %s, after %s.", causes, builds);
    else if (is_unreproducible)
        g_string_append_printf(line, ": no cause was traced, after %s.", builds);
    else if (record->compared_builds < 2)
        g_string_append(line, ": no two builds were compared.");
    else
        g_string_append_printf(line, ": %s identical in %s, with %s.", artifacts, builds, seeds);
    /* The line lists the inputs that were not varied, so it cannot be read as a full pass. */
    g_autofree char *not_varied = build_view_format_reasons(record->not_varied, "Not varied");
    if (!record->failure)
        g_string_append(line, not_varied);
    return g_string_free(line, FALSE);
}

static void add_failure(Document *document, const Failure *failure)
{
    run_view_add_log_tail(document, failure);
    g_autofree char *input_list = string_array_join(failure->works_if_free, ",");
    const bool is_plural = failure->works_if_free.count > 1;
    if (*input_list) {
        document_add_paragraph(
            document, "A rebuild with --free %s worked. That leaves %s as the machine has %s.",
            input_list, is_plural ? "those inputs" : "that input", is_plural ? "them" : "it");
        return;
    }
    if (failure->ignored_files > 0)
        document_add_paragraph(
            document,
            "Of the files that git ignores, the build got only those that it looked for.");
    if (failure->removed_artifacts > 0)
        document_add_paragraph(document,
                               "The files that match --artifacts were left out of the copy; "
                               "check that no source is among them.");
    if (failure->denies_outside_writes)
        document_add_paragraph(
            document, "Without user namespaces, a write outside the copy, HOME and TMPDIR is "
                      "denied, unless --writable names its path.");
    if (failure->timed_out)
        document_add_paragraph(
            document,
            "--timeout sets that limit. A clock that --vary leaves out moves only by sleeps.");
}

/* Adds one paragraph on the coverage and the confidence of the verdict. */
static void add_coverage(Document *document, const CheckRecord *record)
{
    if (!MODEL_HAS(record, varied))
        return;
    const bool has_rate = MODEL_HAS(record, rate_ruled_out);
    const char *epoch = record->source_date_epoch;
    g_autofree char *inputs = text_format_count(record->varied.count, "input");
    g_autoptr(GString) line = g_string_new(nullptr);
    g_string_printf(line, "Covers %s with this toolchain, and SOURCE_DATE_EPOCH%s%s.", inputs,
                    epoch ? "=" : " unset", epoch ? epoch : "");
    if (has_rate && record->rate_ruled_out < 1)
        g_string_append_printf(
            line, " A difference in more than %.3g%% of builds is ruled out, at 95%% confidence.",
            100 * record->rate_ruled_out);
    g_auto(StringArray) facts = {};
    FOR_EACH (fact, record->host_facts)
        names_appendf(&facts, "%s (by %s)", fact->path, fact->program);
    g_autofree char *fact_list = phrase_format_list(facts, MAX_HOST_FACTS);
    if (has_rate && *fact_list)
        g_string_append_printf(line, " Read, and not varied: %s.", fact_list);
    document_add_paragraph(document, "%s", line->str);
}

static void add_conditions(Document *document, const CheckRecord *record)
{
    g_autofree char *supplied = phrase_format_list(record->supplied, MAX_LISTED_NAMES);
    if (*supplied)
        document_add_paragraph(
            document, "Ignored by git, and supplied because the build looks for it: %s.", supplied);
    FOR_EACH (entry, record->milder)
        document_add_paragraph(document, "Not tested: %s. %s.", entry->untested, entry->reason);
}

static void add_inconclusive_reasons(Document *document, const CheckRecord *record)
{
    FOR_EACH (entry, record->not_varied) {
        if (!entry->failure)
            continue;
        document_add_paragraph(document,
                               "Varying %s breaks the build: %s. To leave it out: --vary=-%s",
                               entry->input, entry->failure->reason, entry->input);
        run_view_add_log_tail(document, entry->failure);
    }
    FOR_EACH (doubt, record->doubts) {
        g_autofree char *files = phrase_format_list(doubt->files, MAX_LISTED_NAMES);
        document_add_paragraph(document, "%s", doubt->text);
        if (*files)
            document_add_code(document, files);
        run_view_add_log_tail(document, doubt->failure);
    }
    g_autofree char *obsolete_causes =
        phrase_format_list(record->accepted_but_gone, MAX_LISTED_NAMES);
    if (*obsolete_causes)
        document_add_paragraph(
            document, "Accepted, but no longer a cause: %s. Remove that from the project file.",
            obsolete_causes);
}

static void write_cause_panel(Document *document, const void *context)
{
    const RecordedCause *cause = context;
    cause_view_add_cause(document, cause, 1, DETAIL_FULL);
    build_view_add_files(document, cause->files, 2);
}

static void add_cause_grid(Document *document, RecordedCauseArray causes)
{
    g_auto(StringArrayMap) inputs_by_artifact = {};
    FOR_EACH (cause, causes)
        FOR_EACH (artifact, cause->artifacts)
            ARRAY_APPEND(MAP_ENSURE(&inputs_by_artifact, artifact), cause->input);
    if (inputs_by_artifact.count == 0)
        return;
    Table *table = document_add_grid(document, "matrix", HEADERS("Artifact"));
    FOR_EACH (cause, causes)
        table_add_column(table, cause->input);
    FOR_EACH (row, inputs_by_artifact) {
        table_add_cell(table, STYLE_PLAIN, row.key);
        FOR_EACH (cause, causes) {
            if (!string_array_contains(row.value, cause->input)) {
                table_add_cell(table, STYLE_PLAIN, "");
                continue;
            }
            table_add_annotated_cell(table, cause->accepted ? STYLE_MUTED : STYLE_FAILURE,
                                     "differs",
                                     cause->accepted ? "accepted" : ENUM_NAME(cause->status));
            table_link_panel(table, (Panel){.write = write_cause_panel, .context = cause});
        }
    }
}

/* Matches the exit status: an accepted cause is not a failure, and a record with doubts is not a
 * success. */
static CellStyle get_verdict_style(const CheckRecord *record)
{
    const bool is_unreproducible = record->verdict == CHECK_UNREPRODUCIBLE;
    bool is_accepted = record->causes.count > 0;
    FOR_EACH (cause, record->causes)
        is_accepted &= cause->accepted;
    if (MODEL_HAS(record, forbidden_used) || (is_unreproducible && !is_accepted))
        return STYLE_FAILURE;
    bool is_complete = record->doubts.count == 0;
    FOR_EACH (entry, record->not_varied)
        is_complete &= entry->chosen;
    if (is_complete && is_unreproducible)
        return STYLE_MUTED;
    return is_complete && record->verdict == CHECK_REPRODUCIBLE ? STYLE_SUCCESS : STYLE_WARNING;
}

static void add_differences(Document *document, const CheckRecord *record, DetailLevel detail)
{
    const Difference *replayed = OR_EMPTY(record->replayed);
    const Difference *untraced = OR_EMPTY(record->untraced);
    cause_view_add_roots(document, replayed->roots, replayed->roots_left_out, DETAIL_FULL);
    cause_view_add_roots(document, untraced->roots, untraced->roots_left_out, detail);
    FOR_EACH (cause, record->causes)
        if (!cause->through)
            cause_view_add_cause(document, cause, 2, detail);
    FOR_EACH (cause, record->causes)
        if (cause->through)
            document_add_paragraph(document, "%s (suspected): %s", cause->input, cause->doubt);
}

void check_view_write_report(Document *document, const CheckRecord *record, DetailLevel detail)
{
    g_autofree char *line = format_verdict_line(record);
    g_autofree char *command =
        record->command.count > 0 ? text_quote_argv(record->command.items) : g_strdup("");
    if (detail == DETAIL_FULL)
        document_add_heading(document, 1, "rcec check: %s", command);
    document_add_summary(document, get_verdict_style(record), "%s", line);
    if (record->verdict != CHECK_UNREPRODUCIBLE)
        add_coverage(document, record);
    add_conditions(document, record);
    if (detail == DETAIL_FULL)
        add_cause_grid(document, record->causes);
    build_view_add_forbidden_uses(document, record->forbidden_used);
    if (MODEL_HAS(record, forbidden_used))
        run_view_add_log_tail(document, record->failure);
    else if (record->failure)
        add_failure(document, record->failure);
    else if (!ARRAY_FIND(record->doubts, kind, "forbid"))
        build_view_add_unused_tools(document, "No build", record->forbidden);
    add_differences(document, record, detail);
    add_inconclusive_reasons(document, record);
    if (record->verdict == CHECK_UNREPRODUCIBLE)
        add_coverage(document, record);
    if (detail == DETAIL_FULL) {
        if (record->causes.count > 0)
            document_start_appendix(document);
        build_view_add_artifacts(document, record->artifacts, "Artifacts of the reference build");
        run_view_add_machines(document, record->machines, record->times);
    }
}
