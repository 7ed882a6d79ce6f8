#include "report-gen/view/score_columns.h"

#include "report-gen/view/audit_view.h"
#include "report-gen/view/cause_view.h"

#define NONDETERMINISTIC "nondeterministic"

constexpr size_t MAX_LISTED_NAMES = 3;

/* In order of decreasing severity. */
typedef enum {
    DETERMINISM_NO,
    DETERMINISM_UNEXPLAINED,
    DETERMINISM_UNDECIDED,
    DETERMINISM_PINNED,
    DETERMINISM_YES,
} Determinism;

static Determinism classify_determinism(const RecordedConfiguration *configuration)
{
    const H1Result *h1 = OR_EMPTY(configuration->h1);
    return h1->with_inputs_held == HELD_NONDETERMINISTIC      ? DETERMINISM_NO
           : h1->with_inputs_held == HELD_HOLDS_ONCE_DECLARED ? DETERMINISM_PINNED
           : h1->registered == HYPOTHESIS_REFUTED             ? DETERMINISM_UNEXPLAINED
           : h1->registered == HYPOTHESIS_HOLDS               ? DETERMINISM_YES
                                                              : DETERMINISM_UNDECIDED;
}

/* The cell shows the worst result among the configurations, and names those that have it unless all
 * do. */
static void add_determinism(Table *table, ScoreEntries entries)
{
    static const struct {
        const char *label;
        CellStyle style;
    } states[] = {{"no", STYLE_FAILURE},
                  {"differs, cause unknown", STYLE_FAILURE},
                  {"undecided", STYLE_MUTED},
                  {"once pinned", STYLE_PLAIN},
                  {"yes", STYLE_SUCCESS}};
    Determinism worst = DETERMINISM_YES;
    FOR_EACH (entry, entries)
        worst = MIN(worst, classify_determinism(entry.configuration));
    g_auto(StringArray) names = {};
    size_t better_count = 0;
    FOR_EACH (entry, entries) {
        if (classify_determinism(entry.configuration) == worst)
            names_insert_sorted(&names, entry.configuration->name);
        else
            better_count++;
    }
    g_autofree char *name_list = phrase_format_list(names, MAX_LISTED_NAMES);
    g_autofree char *note = g_strconcat("in ", name_list, nullptr);
    table_add_annotated_cell(table, states[worst].style, states[worst].label,
                             better_count > 0 ? note : "");
}

static bool has_difference(const RecordedConfiguration *, CellArray cells)
{
    return cells_find_verdict(cells, VERDICT_DIFFERS) != nullptr;
}

/* If H1 holds, a difference between two directories is expected: remapping removes it. */
static bool is_relevant_to_h1(const RecordedConfiguration *configuration, CellArray cells)
{
    return has_difference(configuration, cells) &&
           classify_determinism(configuration) != DETERMINISM_YES;
}

static void add_inputs_to_pin(Table *table, ScoreEntries entries)
{
    g_auto(CellArray) cells = {};
    bool has_noise = false;
    bool has_unexplained = false;
    FOR_EACH (entry, entries) {
        FOR_EACH (cell, entry.cells) {
            ARRAY_APPEND(&cells, MODEL_REF(cell));
            has_unexplained |= cell->verdict == VERDICT_DIFFERS && cell->causes.count == 0;
            has_noise |= ARRAY_FIND(cell->causes, input, NONDETERMINISTIC) != nullptr;
        }
    }
    g_autofree char *inputs = cause_view_format_inputs(cells, NONDETERMINISTIC);
    const bool is_incomplete = cells_find_verdict(cells, VERDICT_BUILD_FAILED) ||
                               cells_find_verdict(cells, VERDICT_INCONCLUSIVE);
    const char *note = has_unexplained ? "but not all was traced"
                       : has_noise     ? "and noise remains"
                       : is_incomplete ? "but not all was judged"
                                       : "";
    if (*inputs)
        table_add_annotated_cell(table, STYLE_PLAIN, inputs, note);
    else if (!cells_find_verdict(cells, VERDICT_IDENTICAL) &&
             !cells_find_verdict(cells, VERDICT_DIFFERS))
        table_add_cell(table, STYLE_MUTED, "undecided");
    else
        table_add_annotated_cell(table, *note ? STYLE_MUTED : STYLE_SUCCESS, "none found", note);
}

/* Lists the keys of `classes`; if there are several, each with its configurations. */
static char *format_classes(StringArrayMap classes)
{
    g_auto(StringArray) parts = {};
    FOR_EACH (entry, classes) {
        g_autofree char *class = audit_view_format_verdict(entry.key);
        g_autofree char *names = phrase_format_list(entry.value, MAX_LISTED_NAMES);
        if (classes.count > 1)
            names_appendf(&parts, "%s (%s)", class, names);
        else
            ARRAY_APPEND(&parts, class);
    }
    return string_array_join(parts, "; ");
}

/* The cell shows the class of each configuration's main case. Other cases may differ. */
static void add_gate(Table *table, ScoreEntries entries)
{
    g_auto(StringArrayMap) classes = {};
    size_t case_count = 0;
    size_t other_class_count = 0;
    size_t disagreeing_count = 0;
    FOR_EACH (entry, entries) {
        const char *class = OR_EMPTY(entry.configuration->summary)->class;
        names_insert_sorted(MAP_ENSURE(&classes, class ? class : "undecided"),
                            entry.configuration->name);
        case_count += entry.cells.count;
        other_class_count +=
            entry.cells.count - cells_count_verdict(entry.cells, ENUM_PARSE(Verdict, class));
        disagreeing_count += cells_count_agreement(entry.cells, AGREEMENT_DISAGREES);
    }
    g_autofree char *label = format_classes(classes);
    g_autofree char *fraction = phrase_format_fraction(other_class_count, case_count, "case");
    g_autoptr(GString) note = g_string_new(nullptr);
    if (other_class_count > 0)
        g_string_printf(note, "but not in %s", fraction);
    if (disagreeing_count > 0)
        g_string_append_printf(note, "%s%zu against its documentation",
                               other_class_count > 0 ? "; " : "", disagreeing_count);
    table_add_annotated_cell(table, disagreeing_count > 0 ? STYLE_FAILURE : STYLE_PLAIN, label,
                             note->str);
}

static bool is_main_or_disagrees(const RecordedConfiguration *configuration, CellArray cells)
{
    return cells_count_agreement(cells, AGREEMENT_DISAGREES) > 0 ||
           g_strcmp0(cells.items[0]->program, OR_EMPTY(configuration->summary)->case_name) == 0;
}

/* In order of increasing severity. */
typedef enum {
    LEVEL_UNUSED,
    LEVEL_SATISFIED,
    LEVEL_UNDECIDED,
    LEVEL_REFUTED,
} LevelState;

static LevelState get_level_state(Verdict verdict)
{
    if (verdict == VERDICT_NOT_REFUTED || verdict == VERDICT_CERTIFIED)
        return LEVEL_SATISFIED;
    return verdict == VERDICT_REFUTED ? LEVEL_REFUTED : LEVEL_UNDECIDED;
}

/* `states` is indexed by EquivalenceLevel. The lossy level promises nothing, and is omitted. */
static char *format_levels(const LevelState *states)
{
    static const char *const verbs[] = {
        [LEVEL_SATISFIED] = "kept", [LEVEL_UNDECIDED] = "undecided on", [LEVEL_REFUTED] = "broke"};
    g_auto(StringArray) parts = {};
    for (LevelState state = LEVEL_SATISFIED; state <= LEVEL_REFUTED; state++) {
        g_auto(StringArray) levels = {};
        for (EquivalenceLevel level = EQUIVALENCE_EXACT; level < EQUIVALENCE_LOSSY; level++)
            if (states[level] == state)
                names_insert_sorted(&levels, ENUM_NAME(level));
        g_autofree char *level_list = phrase_format_list(levels, SIZE_MAX);
        if (*level_list)
            names_appendf(&parts, "%s %s", verbs[state], level_list);
    }
    return string_array_join(parts, "; ");
}

/* A level is satisfied only if every cell at that level has a verdict, and none refutes it. */
static void add_levels(Table *table, ScoreEntries entries)
{
    LevelState states[EQUIVALENCE_LOSSY + 1] = {};
    g_auto(StringArray) refuting_configurations = {};
    FOR_EACH (entry, entries) {
        if (cells_find_verdict(entry.cells, VERDICT_REFUTED))
            names_insert_sorted(&refuting_configurations, entry.configuration->name);
        FOR_EACH (cell, entry.cells) {
            const EquivalenceLevel level =
                cell->level ? cell->level : OR_EMPTY(entry.configuration->summary)->level;
            states[level] = MAX(states[level], get_level_state(cell->verdict));
        }
    }
    bool has_undecided = false;
    for (EquivalenceLevel level = EQUIVALENCE_EXACT; level < EQUIVALENCE_LOSSY; level++)
        has_undecided |= states[level] == LEVEL_UNDECIDED;
    g_autofree char *names = phrase_format_list(refuting_configurations, MAX_LISTED_NAMES + 1);
    g_autofree char *note = g_strconcat("in ", names, nullptr);
    g_autofree char *text = format_levels(states);
    if (*names)
        table_add_annotated_cell(table, STYLE_FAILURE, text, note);
    else
        table_add_cell(table, has_undecided || !*text ? STYLE_MUTED : STYLE_SUCCESS,
                       *text ? text : "no promise");
}

static bool is_refuted(const RecordedConfiguration *, CellArray cells)
{
    return cells_find_verdict(cells, VERDICT_REFUTED) != nullptr;
}

const ScoreColumn score_columns[] = {
    {"Deterministic (E1)", {"e1", "e1-extended"}, add_determinism, is_relevant_to_h1},
    {"Inputs to pin (E1)", {"e1", "e1-extended", "sensitivity"}, add_inputs_to_pin, has_difference},
    {"Gate (E2)", {"e2"}, add_gate, is_main_or_disagrees},
    {"Equivalence levels (E3)", {"e3"}, add_levels, is_refuted},
    {},
};
