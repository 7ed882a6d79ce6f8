/* The report of rcec bootstrap. */
#include "report-gen/view/build_view.h"
#include "report-gen/view/cause_view.h"
#include "report-gen/view/run_view.h"
#include "util/text.h"

constexpr size_t STAGE_COUNT = 3;
constexpr int SHORT_HASH_LENGTH = 16;
constexpr size_t MAX_LISTED_NAMES = 20;

static const char *select_text(Answer answer, const char *if_yes, const char *if_no,
                               const char *if_unknown)
{
    return answer == ANSWER_YES ? if_yes : answer == ANSWER_NO ? if_no : if_unknown;
}

static void add_answer(Table *table, Answer answer, const char *if_yes, const char *if_no)
{
    static const CellStyle styles[] = {
        [ANSWER_UNKNOWN] = STYLE_MUTED, [ANSWER_NO] = STYLE_FAILURE, [ANSWER_YES] = STYLE_SUCCESS};
    table_add_cell(table, styles[answer], select_text(answer, if_yes, if_no, "no verdict"));
}

static void add_summary(Document *document, const BootstrapRecord *record)
{
    const bool has_failed =
        record->verdict == BOOTSTRAP_DIFFERS || record->verdict == BOOTSTRAP_FORBIDDEN;
    document_add_summary(
        document,
        record->verdict == BOOTSTRAP_PASSED ? STYLE_SUCCESS
        : has_failed                        ? STYLE_FAILURE
                                            : STYLE_WARNING,
        "%s. Fixpoint: %s. Diverse double-compiling: %s.%s", ENUM_NAME(record->verdict),
        select_text(record->fixpoint, "holds", "fails", "no verdict"),
        select_text(record->diverse, "holds", "fails",
                    record->parents.count == 1 ? "no verdict from one parent" : "no verdict"),
        select_text(OR_EMPTY(record->shipped)->matches, " Stage 2 is what was shipped.",
                    " Stage 2 is not what was shipped.", ""));
}

static void add_difference(Document *document, const Difference *difference, int level,
                           DetailLevel detail)
{
    g_autofree char *names = phrase_format_list(difference->artifacts, MAX_LISTED_NAMES);
    g_autofree char *second_label =
        difference->other
            ? g_strconcat("stage 2 from ", difference->other, nullptr)
            : g_strdup(difference->gate == GATE_FIXPOINT ? "its stage 3" : "what was shipped");
    document_add_heading(document, level, "Stage 2 from %s (first) and %s (second) differ in %s",
                         difference->parent, second_label, names);
    cause_view_add_roots(document, difference->roots, difference->roots_left_out, detail);
    const Root *first_root = difference->roots.count > 0 ? difference->roots.items[0] : nullptr;
    if (first_root && MODEL_HAS(first_root, offset)) {
        g_autofree char *location = cause_view_format_location(first_root);
        g_autofree char *offset = text_format_number((uint64_t)first_root->offset);
        document_add_paragraph(document, "The first root lies at offset %s of %s.", offset,
                               location);
    }
    cause_view_add_earliest_file(document, difference->earliest, detail);
    if (detail == DETAIL_FULL)
        build_view_add_files(document, difference->files, level + 1);
}

static void write_difference_panel(Document *document, const void *difference)
{
    add_difference(document, difference, 1, DETAIL_FULL);
}

/* Links the first difference at `gate` in the row of `parent`, which is nullptr for the row of the
 * shipped compiler. */
static void link_difference(Table *table, const BootstrapRecord *record, BootstrapGate gate,
                            const BootstrapParent *parent)
{
    FOR_EACH (difference, record->differences) {
        const char *name = gate == GATE_DIVERSE ? difference->other : difference->parent;
        if (difference->gate == gate && (!parent || g_strcmp0(name, parent->name) == 0)) {
            table_link_panel(table,
                             (Panel){.write = write_difference_panel, .context = difference});
            return;
        }
    }
}

static const char *get_stage_hash(const BootstrapParent *parent, size_t stage)
{
    return stage <= parent->stages.count ? parent->stages.items[stage - 1]->sha256 : nullptr;
}

static void add_hash(Table *table, const char *hash, const char *fallback)
{
    if (hash)
        table_add_cellf(table, STYLE_CODE, "%.*s", SHORT_HASH_LENGTH, hash);
    else
        table_add_cell(table, *fallback ? STYLE_WARNING : STYLE_PLAIN, fallback);
}

/* Whether `parent` has a common origin with another ("kin"), or one of the record's doubts applies
 * to it. A doubt that lists no parents applies to all. */
static bool is_inconclusive(const BootstrapRecord *record, const BootstrapParent *parent)
{
    FOR_EACH (doubt, record->doubts)
        if (!g_str_equal(doubt->kind, "forbid") &&
            (doubt->parents.count == 0 || string_array_contains(doubt->parents, parent->name)))
            return true;
    return parent->kin != nullptr;
}

/* Returns the first parent that has a stage 2, or nullptr. */
static const BootstrapParent *find_reference_parent(const BootstrapRecord *record)
{
    FOR_EACH (parent, record->parents)
        if (get_stage_hash(parent, 2))
            return parent;
    return nullptr;
}

/* Appends the cell that compares stage 2 of `parent` with stage 2 of the reference parent. */
static void add_agreement(Table *table, const BootstrapRecord *record,
                          const BootstrapParent *parent)
{
    const BootstrapParent *reference = find_reference_parent(record);
    if (!reference || !get_stage_hash(parent, 2) || parent == reference) {
        table_add_cell(table, STYLE_PLAIN, "");
        return;
    }
    const bool is_identical =
        g_strcmp0(get_stage_hash(parent, 2), get_stage_hash(reference, 2)) == 0;
    const bool is_unproven =
        is_identical && (is_inconclusive(record, parent) || is_inconclusive(record, reference));
    g_autofree char *label =
        g_strconcat(is_identical ? "same as " : "differs from ", reference->name, nullptr);
    table_add_annotated_cell(table,
                             is_unproven    ? STYLE_MUTED
                             : is_identical ? STYLE_SUCCESS
                                            : STYLE_FAILURE,
                             label, is_unproven ? "which proves nothing" : "");
    link_difference(table, record, GATE_DIVERSE, parent);
}

static void add_stages(Document *document, const BootstrapRecord *record)
{
    Table *table = document_add_grid(
        document, "stages",
        HEADERS("Parent", "Stage 1", "Stage 2", "Stage 3", "Fixpoint", "Comparison"));
    FOR_EACH (parent, record->parents) {
        table_add_cell(table, STYLE_PLAIN, parent->name);
        for (size_t stage = 1; stage <= STAGE_COUNT; stage++)
            add_hash(table, get_stage_hash(parent, stage),
                     stage <= parent->stages.count ? "failed" : "");
        add_answer(table, parent->fixpoint, "holds", "fails");
        link_difference(table, record, GATE_FIXPOINT, parent);
        add_agreement(table, record, parent);
    }
    if (!record->shipped)
        return;
    TABLE_ADD_TEXTS(table, "(shipped)", "");
    add_hash(table, record->shipped->sha256, "");
    TABLE_ADD_TEXTS(table, "", "");
    add_answer(table, record->shipped->matches, "matches", "differs");
    link_difference(table, record, GATE_SHIPPED, nullptr);
}

static void add_failure(Document *document, const BootstrapParent *parent)
{
    const BootstrapStage *stage = parent->stages.items[parent->stages.count - 1];
    if (!stage->failure)
        return;
    document_add_paragraph(
        document, "Stage %" G_GINT64_FORMAT " from %s failed: %s.%s", stage->stage, parent->name,
        stage->failure->reason,
        stage->failure->timed_out
            ? " Raise --timeout; or, if it waits for the wall clock to move, list "
              "\"clock\" under \"free\"."
            : "");
    run_view_add_log_tail(document, stage->failure);
}

static void add_excluded_files(Document *document, StringArray paths, const char *label)
{
    g_autofree char *names = phrase_format_list(paths, MAX_LISTED_NAMES);
    if (*names)
        document_add_paragraph(
            document,
            "%s were left out of the source: %s. List any that a stage needs under "
            "\"prebuilt\".",
            label, names);
}

static void add_problems(Document *document, const BootstrapRecord *record)
{
    FOR_EACH (parent, record->parents) {
        add_failure(document, parent);
        if (parent->kin)
            document_add_paragraph(document, "%s and %s count as one parent.", parent->kin,
                                   parent->name);
    }
    if (record->verdict == BOOTSTRAP_BUILD_FAILED && record->recipe->outputs_left_out > 0)
        document_add_paragraph(document, "The files that match \"outputs\" were left out of the "
                                         "source; check that no stage needs them.");
    add_excluded_files(document, record->recipe->compiled_left_out, "Compiled files");
    add_excluded_files(document, record->recipe->links_left_out, "Links to outside files");
    FOR_EACH (doubt, record->doubts) {
        g_autofree char *parents = phrase_format_list(doubt->parents, MAX_LISTED_NAMES);
        document_add_paragraph(document, "%s%s%s%s", *parents ? "From " : "", parents,
                               *parents ? ": " : "", doubt->text);
    }
    g_autofree char *unpinned_text = build_view_format_reasons(record->not_held, "Not held");
    if (*unpinned_text)
        document_add_paragraph(document, "%s", unpinned_text + 1);
}

static void add_appendix(Document *document, const BootstrapRecord *record)
{
    const BootstrapParent *reference = find_reference_parent(record);
    g_autofree char *heading =
        g_strconcat("Outputs of stage 2 from ", OR_EMPTY(reference)->name, nullptr);
    document_start_appendix(document);
    build_view_add_artifacts(document, record->artifacts, heading);
    document_add_heading(document, 2, "Recipe and parents");
    document_add_paragraph(document, "The recipe has the SHA-256 %s, and its source %s.",
                           record->recipe->sha256, record->recipe->source_sha256);
    Table *table = document_add_table(document, "parents",
                                      HEADERS("Parent", "Command", "SHA-256", "Compiled by"));
    FOR_EACH (parent, record->parents) {
        g_autofree char *command = string_array_join(parent->command, " ");
        g_autofree char *compilers = phrase_format_list(parent->compilers, MAX_LISTED_NAMES);
        table_add_cell(table, STYLE_PLAIN, parent->name);
        table_add_cell(table, STYLE_CODE, command);
        table_add_cell(table, STYLE_CODE, parent->sha256);
        table_add_cell(table, STYLE_PLAIN, compilers);
    }
    run_view_add_machines(document, record->machines, record->times);
}

void bootstrap_view_write_report(Document *document, const BootstrapRecord *record,
                                 DetailLevel detail)
{
    if (detail == DETAIL_FULL)
        document_add_heading(document, 1, "rcec bootstrap: %s", record->recipe->name);
    add_summary(document, record);
    add_stages(document, record);
    FOR_EACH (difference, record->differences)
        add_difference(document, difference, 2, detail);
    build_view_add_forbidden_uses(document, record->forbidden_used);
    add_problems(document, record);
    if (record->verdict == BOOTSTRAP_PASSED) {
        build_view_add_unused_tools(document, "No stage", record->forbidden);
        build_view_add_unused_tools(document, "No stage after the first", record->forbidden_next);
    }
    g_autofree char *shared_programs = phrase_format_list(
        record->shared_programs, detail == DETAIL_FULL ? SIZE_MAX : MAX_LISTED_NAMES / 2);
    if (record->diverse == ANSWER_YES && *shared_programs)
        document_add_finding(document, "Still trusted, since every parent's stages ran them: %s.",
                             shared_programs);
    if (detail == DETAIL_FULL)
        add_appendix(document, record);
}
