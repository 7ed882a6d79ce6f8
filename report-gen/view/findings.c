#include "report-gen/view/findings.h"

#include "report-gen/view/run_view.h"
#include "util/text.h"

constexpr size_t MAX_LISTED_NAMES = 8;

typedef struct {
    int64_t min;
    int64_t max;
} Range;

static void extend_range(Range *range, int64_t value)
{
    *range = (Range){MIN(range->min, value), MAX(range->max, value)};
}

static char *format_range(Range range, const char *unit)
{
    g_autofree char *min = text_format_number((uint64_t)range.min);
    g_autofree char *max = text_format_number((uint64_t)range.max);
    return range.min == range.max ? g_strconcat(min, unit, nullptr)
                                  : g_strconcat(min, unit, " to ", max, unit, nullptr);
}

char *findings_describe_confidence(const RunRecord *record)
{
    Range builds = {INT64_MAX, -1};
    Range percent = builds;
    FOR_EACH (configuration, record->configurations) {
        if (!MODEL_HAS(configuration->h1, ruled_out_percent))
            continue;
        extend_range(&builds, configuration->h1->builds);
        extend_range(&percent, configuration->h1->ruled_out_percent);
    }
    if (builds.max < 0)
        return g_strdup("");
    g_autofree char *build_range = format_range(builds, "");
    g_autofree char *percent_range = format_range(percent, "%");
    return g_strdup_printf("Each pass rests on %s builds, so a difference that is rarer than %s of "
                           "builds is not ruled out at 95%% confidence.",
                           build_range, percent_range);
}

char *findings_format_refuted(const RunRecord *record, size_t max_names)
{
    g_auto(StringArray) names = {};
    FOR_EACH (configuration, record->configurations)
        if (configuration->h1 && configuration->h1->registered == HYPOTHESIS_REFUTED)
            names_appendf(&names, "%s%s", configuration->name,
                          configuration->h1->only_remap_flags_differ
                              ? " (only by the remapping flag that it records)"
                              : "");
    return phrase_format_list(names, max_names);
}

size_t findings_count_h1(const RunRecord *record, Hypothesis verdict)
{
    size_t count = 0;
    FOR_EACH (configuration, record->configurations)
        count +=
            (configuration->h1 ? configuration->h1->registered : HYPOTHESIS_UNDECIDED) == verdict;
    return count;
}

void findings_add_h1_summary(Document *document, const RunRecord *record)
{
    const size_t undecided_count = findings_count_h1(record, HYPOTHESIS_UNDECIDED);
    g_autofree char *fraction = phrase_format_fraction(
        findings_count_h1(record, HYPOTHESIS_HOLDS), record->configurations.count, "configuration");
    g_autofree char *names = findings_format_refuted(record, MAX_LISTED_NAMES);
    g_autoptr(GString) line = g_string_new(nullptr);
    g_string_printf(line,
                    "H1 (same inputs, same bytes on any machine) passed on one machine for %s, and "
                    "was not tested across machines",
                    fraction);
    if (*names)
        g_string_append_printf(line, ". It is refuted for %s", names);
    if (undecided_count > 0)
        g_string_append_printf(line, "%s undecided for %zu", *names ? ", and" : ". It is",
                               undecided_count);
    document_add_summary(document,
                         *names                ? STYLE_FAILURE
                         : undecided_count > 0 ? STYLE_MUTED
                                               : STYLE_SUCCESS,
                         "%s.", line->str);
    g_autofree char *confidence = findings_describe_confidence(record);
    if (*confidence)
        document_add_finding(document, "%s", confidence);
}

void findings_add_pair(Document *document, CellMatrix matrix, PairKind pair)
{
    g_auto(StringArray) differing = {};
    size_t measured_count = 0;
    FOR_EACH (row, matrix) {
        const Verdict verdict = cells_get_verdict(MAP_GET(row.value, ENUM_NAME(pair)));
        measured_count += verdict == VERDICT_IDENTICAL || verdict == VERDICT_DIFFERS;
        if (verdict == VERDICT_DIFFERS)
            ARRAY_APPEND(&differing, row.key);
    }
    g_autofree char *fraction =
        phrase_format_fraction(differing.count, measured_count, "configuration");
    g_autofree char *names = phrase_format_list(differing, MAX_LISTED_NAMES);
    if (measured_count > 0)
        document_add_finding(document, "%s %s when built %s%s%s.", fraction,
                             differing.count == 1 || measured_count == 1 ? "differs" : "differ",
                             run_view_describe_pair(pair), *names ? ": " : "", names);
}

/* Adds "PREFIX 3 configurations: a, b and c.", unless `names` is empty. */
static void add_configurations(Document *document, const char *prefix, StringArray names)
{
    g_autofree char *count = text_format_count(names.count, "configuration");
    g_autofree char *name_list = phrase_format_list(names, MAX_LISTED_NAMES);
    if (names.count > 0)
        document_add_finding(document, "%s %s: %s.", prefix, count, name_list);
}

static void add_causes(Document *document, CellArray cells, CauseStatus status)
{
    g_auto(StringArrayMap) by_input = {};
    FOR_EACH (cell, cells)
        FOR_EACH (cause, cell->causes)
            if (cause->status == status)
                names_insert_sorted(MAP_ENSURE(&by_input, cause->input), cell->configuration);
    FOR_EACH (entry, by_input) {
        g_autofree char *prefix =
            g_strdup_printf("The cause %s is %s in", entry.key, ENUM_NAME(status));
        add_configurations(document, prefix, entry.value);
    }
}

void findings_add_causes(Document *document, CellArray cells)
{
    g_auto(StringArray) remedied = {};
    g_auto(StringArray) unexplained = {};
    FOR_EACH (cell, cells) {
        if (cell->verdict == VERDICT_DIFFERS && cell->causes.count == 0)
            names_insert_sorted(&unexplained, cell->configuration);
        FOR_EACH (remedy, cell->remedies)
            if (remedy->outcome == REMEDY_WORKS)
                names_insert_sorted(&remedied, cell->configuration);
    }
    add_causes(document, cells, CAUSE_CONFIRMED);
    add_causes(document, cells, CAUSE_SUSPECTED);
    add_configurations(document, "A difference has no traced cause in", unexplained);
    add_configurations(document, "A remedy that was tried removes a difference in", remedied);
}

void findings_add_incomplete(Document *document, CellArray cells)
{
    g_auto(StringArray) failed = cells_list_configurations(cells, VERDICT_BUILD_FAILED);
    g_auto(StringArray) inconclusive = cells_list_configurations(cells, VERDICT_INCONCLUSIVE);
    g_auto(StringArray) missing = cells_list_configurations(cells, VERDICT_NOT_INSTALLED);
    add_configurations(document, "A build failed in", failed);
    add_configurations(document, "A verdict is inconclusive in", inconclusive);
    add_configurations(document, "The toolchain is not installed for", missing);
}
