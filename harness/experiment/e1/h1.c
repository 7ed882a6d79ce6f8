#include "experiment/e1/h1.h"

#include "experiment/e1/pair.h"
#include "experiment/e1/volatility.h"
#include "model/matrix.h"

#include <math.h>

/* The probability that all builds agree by chance, at the rate of differing builds that a verdict
 * rules out. */
constexpr double SIGNIFICANCE_LEVEL = 0.05;

/* The cells of one configuration, grouped by their role in H1. */
typedef struct {
    CellArray same_dir;
    CellArray cross_dir; /* remapped; or two-dirs where there is no remapping */
    CellArray clock_free;
    CellArray with_epoch; /* the cells of the three other pairs */
    bool has_remap;
    const char *undeclared;
    const char *flaky; /* why its builds are known to differ intermittently; or nullptr */
} H1Evidence;

/* Adds `cause` to `causes`, which maps each input to its number of confirmations. Returns whether
 * it is resolved: it is confirmed, or may act only through a confirmed mediator. */
static bool add_cause(IntegerMap *causes, const RecordedCause *cause)
{
    *MAP_ENSURE(causes, cause->input) += cause->status == CAUSE_CONFIRMED;
    return cause->status == CAUSE_CONFIRMED || cause->through;
}

/* Adds the causes of `cells` to `causes`. Returns whether every difference is fully diagnosed. */
static bool collect_causes(CellArray cells, IntegerMap *causes)
{
    bool is_complete = true;
    FOR_EACH (cell, cells) {
        is_complete &= cell->verdict == VERDICT_IDENTICAL
                           ? OR_EMPTY(cell->undeclared_outputs)->differing_count == 0
                           : cell->traced;
        FOR_EACH (cause, cell->causes)
            is_complete &= add_cause(causes, cause);
    }
    return is_complete;
}

/* Like collect_causes, for only those causes that neither the build directory nor SOURCE_DATE_EPOCH
 * explains. */
static bool collect_volatile_causes(CellArray cells, IntegerMap *causes)
{
    bool is_complete = true;
    FOR_EACH (cell, cells) {
        is_complete &= !volatility_is_observed(cell) || cell->traced;
        FOR_EACH (cause, cell->causes)
            if (volatility_is_cause(cell, cause))
                is_complete &= add_cause(causes, cause);
    }
    return is_complete;
}

/* The input name of the first volatile cause with `status`, or nullptr. Borrowed from `cells`. */
static const char *find_volatile_cause(CellArray cells, CauseStatus status)
{
    FOR_EACH (cell, cells)
        FOR_EACH (cause, cell->causes)
            if (volatility_is_cause(cell, cause) && cause->status == status)
                return cause->input;
    return nullptr;
}

static bool has_observed_volatility(CellArray cells)
{
    FOR_EACH (cell, cells)
        if (volatility_is_observed(cell))
            return true;
    return false;
}

[[gnu::format(printf, 2, 3)]]
static H1Result *create_verdict(Hypothesis verdict, const char *reason_format, ...)
{
    va_list arguments;
    va_start(arguments);
    g_autofree char *reason = g_strdup_vprintf(reason_format, arguments);
    va_end(arguments);
    return MODEL_NEW(H1Result, .registered = verdict, .reason = reason, .scope = "this machine");
}

/* The first undeclared file that differs in one of the cells, or nullptr. */
static const char *find_undeclared_difference(CellArray cells)
{
    FOR_EACH (cell, cells)
        if (OR_EMPTY(cell->undeclared_outputs)->differing.count > 0)
            return cell->undeclared_outputs->differing.items[0];
    return nullptr;
}

static bool differs_only_in_remap_flags(CellArray cells)
{
    size_t count = 0;
    FOR_EACH (cell, cells)
        count += cell->only_remap_flags_differ;
    return count == cells_count_verdict(cells, VERDICT_DIFFERS);
}

/* The verdict that follows from a difference between builds, or nullptr. */
static H1Result *judge_differences(const H1Evidence *evidence)
{
    if (has_observed_volatility(evidence->with_epoch))
        return create_verdict(HYPOTHESIS_REFUTED, "two builds in one directory differ");
    const char *cause = find_volatile_cause(evidence->with_epoch, CAUSE_CONFIRMED);
    if (cause)
        return create_verdict(HYPOTHESIS_REFUTED, "the cause %s is confirmed", cause);
    if (cells_get_verdict(evidence->cross_dir) != VERDICT_DIFFERS)
        return nullptr;
    if (evidence->undeclared)
        return create_verdict(HYPOTHESIS_UNDECIDED, "missing: a declared %s", evidence->undeclared);
    if (!evidence->has_remap)
        return create_verdict(HYPOTHESIS_UNDECIDED, "missing: a remapping of the build path");
    if (!differs_only_in_remap_flags(evidence->cross_dir))
        return create_verdict(HYPOTHESIS_REFUTED, "a difference survives remapping");
    H1Result *verdict = create_verdict(
        HYPOTHESIS_REFUTED, "the outputs differ only in the remapping flag that they record");
    verdict->only_remap_flags_differ = true;
    return verdict;
}

/* The verdict if no difference decides H1 but the evidence for it is incomplete; or nullptr. */
static H1Result *judge_missing_evidence(const H1Evidence *evidence)
{
    if (cells_get_verdict(evidence->same_dir) == VERDICT_NOT_INSTALLED)
        return create_verdict(HYPOTHESIS_UNDECIDED, "missing: the toolchain");
    if (cells_get_verdict(evidence->same_dir) != VERDICT_IDENTICAL ||
        cells_get_verdict(evidence->cross_dir) != VERDICT_IDENTICAL)
        return create_verdict(HYPOTHESIS_UNDECIDED, "missing: builds that succeed");
    if (evidence->flaky)
        return create_verdict(HYPOTHESIS_UNDECIDED, "known to be flaky: %s", evidence->flaky);
    const char *cause = find_volatile_cause(evidence->with_epoch, CAUSE_SUSPECTED);
    if (cause)
        return create_verdict(HYPOTHESIS_UNDECIDED, "missing: builds that rule out the cause %s",
                              cause);
    cause = find_volatile_cause(evidence->clock_free, CAUSE_CONFIRMED);
    cause = cause ? cause : find_volatile_cause(evidence->clock_free, CAUSE_SUSPECTED);
    if (cause)
        return create_verdict(HYPOTHESIS_UNDECIDED,
                              "missing: proof that SOURCE_DATE_EPOCH removes the cause %s", cause);
    const char *path = find_undeclared_difference(evidence->same_dir);
    path = path ? path : find_undeclared_difference(evidence->cross_dir);
    if (path)
        return create_verdict(HYPOTHESIS_UNDECIDED,
                              "missing: %s in \"outputs\" or \"ignore\", since it differs", path);
    return nullptr;
}

/* The first program whose build did not run the tool that "compilers" selects, or nullptr. */
static const char *find_program_without_tool(CellArray cells)
{
    FOR_EACH (cell, cells)
        if (OR_EMPTY(cell->fingerprint)->lacks_tool)
            return cell->program;
    return nullptr;
}

static H1Result *judge_as_registered(const H1Evidence *evidence)
{
    const char *program = find_program_without_tool(evidence->with_epoch);
    if (program)
        return create_verdict(HYPOTHESIS_UNDECIDED,
                              "the build of %s never ran the selected compiler", program);
    H1Result *verdict = judge_differences(evidence);
    verdict = verdict ? verdict : judge_missing_evidence(evidence);
    return verdict ? verdict
                   : create_verdict(HYPOTHESIS_HOLDS, "identical in two directories%s",
                                    evidence->has_remap ? ", once remapped" : "");
}

/* If a build deviates from a program's usual output with probability p, then n builds that are each
 * compared with a first one all agree with a probability of at most (1 - p)^n. Nondeterminism may
 * affect only one program, so the program with the fewest comparisons determines the rate. */
static void add_statistics(const H1Evidence *evidence, H1Result *h1)
{
    int64_t build_count = 0;
    int64_t min_comparisons = INT64_MAX;
    FOR_EACH (same_dir, evidence->same_dir) {
        const Cell *cross_dir = ARRAY_FIND(evidence->cross_dir, program, same_dir->program);
        const int64_t program_build_count = same_dir->builds + cross_dir->builds;
        build_count += program_build_count - cross_dir->shares_first_build;
        min_comparisons = MIN(min_comparisons, program_build_count - 2);
    }
    MODEL_SET(h1, builds, build_count);
    if (h1->registered != HYPOTHESIS_HOLDS || min_comparisons <= 0)
        return;
    const double rate = 1 - pow(SIGNIFICANCE_LEVEL, 1 / (double)min_comparisons);
    MODEL_SET(h1, ruled_out_percent, (int64_t)ceil(100 * rate));
}

static void judge_with_inputs_held(const H1Evidence *evidence, H1Result *h1)
{
    g_auto(IntegerMap) causes = {};
    bool is_complete = collect_causes(evidence->same_dir, &causes);
    is_complete &= collect_causes(evidence->cross_dir, &causes);
    is_complete &= collect_volatile_causes(evidence->with_epoch, &causes);
    is_complete &= collect_volatile_causes(evidence->clock_free, &causes);
    is_complete &= !evidence->flaky || has_observed_volatility(evidence->with_epoch);
    h1->with_inputs_held = find_program_without_tool(evidence->with_epoch) ? HELD_UNDECIDED
                           : MAP_GET(causes, NONDETERMINISTIC) > 0         ? HELD_NONDETERMINISTIC
                           : !is_complete                                  ? HELD_UNDECIDED
                           : causes.count == 0 ? HELD_HOLDS
                                               : HELD_HOLDS_ONCE_DECLARED;
    if (h1->with_inputs_held == HELD_HOLDS_ONCE_DECLARED)
        FOR_EACH (cause, causes)
            ARRAY_APPEND(&h1->declare, cause.key);
}

/* Whether both pairs differ, and `clock_free` has no cause that `same_dir` lacks. A cell that was
 * not diagnosed has no causes. */
static bool adds_no_cause(CellArray clock_free, CellArray same_dir)
{
    g_auto(IntegerMap) causes = {};
    collect_causes(same_dir, &causes);
    const size_t same_dir_count = causes.count;
    collect_causes(clock_free, &causes);
    return cells_get_verdict(clock_free) == VERDICT_DIFFERS &&
           cells_get_verdict(same_dir) == VERDICT_DIFFERS && causes.count == same_dir_count;
}

void h1_add_verdicts(RunRecord *record)
{
    g_auto(CellMatrix) matrix = cells_group(record->cells);
    FOR_EACH (configuration, record->configurations) {
        const CellArrayMap row = MAP_GET(matrix, configuration->name);
        CellArray cells[PAIR_KIND_END];
        g_auto(CellArray) with_epoch = {};
        FOR_EACH_PAIR (pair) {
            cells[pair] = MAP_GET(row, ENUM_NAME(pair));
            if (pair != PAIR_KIND_CLOCK_FREE)
                FOR_EACH (cell, cells[pair])
                    ARRAY_APPEND(&with_epoch, MODEL_REF(cell));
        }
        const bool has_remap = configuration->definition->remap != nullptr;
        const H1Evidence evidence = {
            .same_dir = cells[PAIR_KIND_SAME_DIR],
            .cross_dir = cells[has_remap ? PAIR_KIND_REMAPPED : PAIR_KIND_TWO_DIRS],
            .clock_free = cells[PAIR_KIND_CLOCK_FREE],
            .with_epoch = with_epoch,
            .has_remap = has_remap,
            .undeclared = configuration->undeclared,
            .flaky = configuration->flaky,
        };
        H1Result *h1 = judge_as_registered(&evidence);
        add_statistics(&evidence, h1);
        judge_with_inputs_held(&evidence, h1);
        MODEL_SET(h1, clock_free_repeats_same_dir,
                  adds_no_cause(evidence.clock_free, evidence.same_dir));
        configuration->h1 = h1;
    }
}
