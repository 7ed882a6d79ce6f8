/* E2: tests which faults make a compiler emit no output. Each faulty program and its correct twin
 * are built with each set of flags. */
#include "experiment/audit/audit.h"
#include "experiment/audit/case.h"
#include "experiment/audit/compile_run.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/json.h"

#include <string.h>

#define NOT_STATED "not stated"

static const json_t *get_documented(const Row *row, const char *key)
{
    return json_object_get(json_object_get(row->configuration->json, "documented"), key);
}

/* Two builds for each set of flags, and one over a stale output. */
static unsigned count_builds(const Row *row)
{
    return 2 * (1 + (unsigned)row->configuration->declared->gate_flags.count) + 1;
}

static bool check_twin(const Row *row, GError **error)
{
    const StringMap hashes = MAP_GET(row->corpus->hashes, row->program->name);
    FOR_EACH (file, hashes)
        if (g_str_has_prefix(file.key, CASE_TWIN "/") &&
            g_strcmp0(file.value, MAP_GET(hashes, file.key + strlen(CASE_TWIN "/"))) != 0)
            return true;
    return fail(error,
                "%s has no twin that differs from it; put the correct program in its directory "
                "\"" CASE_TWIN "\"",
                row->program->directory);
}

static bool check_case_exists(const Row *row, const char *key, const char *name, GError **error)
{
    return MAP_FIND(row->corpus->hashes, name) ||
           fail(error, "%s: %s: %s: there is no case \"%s\" in %s",
                row->configuration->toolchain->path, row->configuration->name, key, name,
                row->corpus->directory);
}

static bool describe_gate(const Row *row, GError **error)
{
    static const char *const keys[] = {"preserves", "links_with", "trusts"};
    RecordedConfiguration *entry = row->record_entry;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        GateStatement *statement = MODEL_DECODE(GateStatement, get_documented(row, keys[i]));
        MAP_PUT(&entry->gate, keys[i],
                statement ? statement : MODEL_NEW(GateStatement, .says = NOT_STATED));
    }
    /* Stored in the entry, so that --resume detects a change to the classes. */
    const json_t *classes = get_documented(row, "classes");
    if (classes)
        MODEL_SET(entry, documented_classes, (GateStatementArray){});
    for (size_t i = 0; i < json_array_size(classes); i++)
        ARRAY_APPEND(&entry->documented_classes,
                     MODEL_DECODE(GateStatement, json_array_get(classes, i)));
    FOR_EACH (statement, entry->documented_classes)
        FOR_EACH (name, statement->cases)
            if (!check_case_exists(row, "documented.classes", name, error))
                return false;
    const char *main_case = row->configuration->main_case;
    MODEL_SET(entry, main_case, main_case ? main_case : row->program->name);
    return check_case_exists(row, "main_case", entry->main_case, error);
}

static bool prepare_row(Row *row, GError **error)
{
    return (row->record_entry->gate.count > 0 || describe_gate(row, error)) &&
           check_twin(row, error) && case_check_sources(row, error) &&
           audit_prepare_row(row, count_builds(row), error);
}

static GateStatement *find_documented_class(const Row *row)
{
    FOR_EACH (statement, row->record_entry->documented_classes)
        if (string_array_contains(statement->cases, row->program->name))
            return MODEL_NEW(GateStatement, .says = statement->says, .source = statement->source,
                             .class = statement->class);
    return MODEL_NEW(GateStatement, .says = NOT_STATED);
}

static void add_stale_output(GPtrArray *sources, const char *output, const char *origin)
{
    g_autofree char *rooted_path = g_canonicalize_filename(output, "/");
    struct stat status = {};
    stat(origin, &status);
    sources_add(sources, rooted_path + 1, origin, &status);
    sources_add_missing_directories(sources);
}

/* Rebuilds `fault` in a directory that already contains the first output of `twin`. */
static bool build_over_stale_output(const CompileRun *twin, const Program *fault, GateTrial *trial,
                                    GError **error)
{
    g_autoptr(CompileRun) rebuild =
        compile_run_new(twin->row, fault, (CompileFlags){.list = trial->flags});
    const char *output = twin->first_output;
    g_autofree char *stale_path = compile_run_get_path(twin, output);
    g_autofree char *rebuilt_path = compile_run_get_path(rebuild, output);
    add_stale_output(rebuild->plan->sources, output, stale_path);
    Sha256 stale_hash;
    Sha256 rebuilt_hash;
    if (!sha256_hash_file(stale_path, &stale_hash, error) || !compile_run_execute(rebuild, error))
        return false;
    trial->old_output = !sha256_hash_file(rebuilt_path, &rebuilt_hash, nullptr) ? OLD_OUTPUT_REMOVED
                        : sha256_equal(&stale_hash, &rebuilt_hash) ? OLD_OUTPUT_KEPT
                                                                   : OLD_OUTPUT_OVERWRITTEN;
    return true;
}

static bool has_outcome(const Cell *cell, CompileOutcome outcome)
{
    FOR_EACH (trial, cell->trials)
        if (trial->fault && trial->fault->outcome == outcome)
            return true;
    return false;
}

/* Appends a trial to `cell`. */
static bool build_with_flags(const Row *row, Cell *cell, StringArray flags, GError **error)
{
    g_autoptr(Program) twin_sources = program_select_subdirectory(row->program, CASE_TWIN);
    g_autoptr(Program) fault_sources = case_get_sources(row->program);
    g_autoptr(CompileRun) twin = compile_run_new(row, twin_sources, (CompileFlags){.list = flags});
    g_autoptr(CompileRun) fault =
        compile_run_new(row, fault_sources, (CompileFlags){.list = flags});
    if (!compile_run_execute(twin, error))
        return false;
    GateTrial *trial = MODEL_NEW(GateTrial, .flags = flags, .twin = compile_run_describe(twin));
    ARRAY_APPEND(&cell->trials, trial);
    if (twin->build.result.failure)
        return row_fail_cell(row, cell, VERDICT_VOID, &twin->build.result,
                             twin->directories.redactor, error);
    if (!compile_run_execute(fault, error))
        return false;
    const bool is_first_stop =
        fault->outcome == OUTCOME_STOPPED && !has_outcome(cell, OUTCOME_STOPPED);
    trial->fault = compile_run_describe(fault);
    if (fault->outcome == OUTCOME_TIMED_OUT)
        return row_fail_cell(row, cell, VERDICT_TIMED_OUT, &fault->build.result,
                             fault->directories.redactor, error);
    return !is_first_stop || build_over_stale_output(twin, fault_sources, trial, error);
}

/* The first trial has no flags. */
static Verdict get_observed_class(const Cell *cell)
{
    if (cell->trials.items[0]->fault->outcome == OUTCOME_EMITTED)
        return has_outcome(cell, OUTCOME_STOPPED) ? VERDICT_EMITS_UNLESS_CONFIGURED_NOT_TO
                                                  : VERDICT_ALWAYS_EMITS;
    return has_outcome(cell, OUTCOME_EMITTED) ? VERDICT_EMITS_NOTHING_UNLESS_CONFIGURED
                                              : VERDICT_EMITS_NOTHING;
}

/* The digest is of a JSON text. It excludes messages and hashes, which depend on temporary paths.
 */
static void digest_behavior(Cell *cell)
{
    g_autoptr(json_t) behavior = json_array();
    FOR_EACH (trial, cell->trials) {
        const CompileResult *fault = trial->fault;
        g_autoptr(json_t) files = MODEL_ENCODE_VALUE(fault->files);
        json_array_append_new(
            behavior, json_pack("[s, o, o, o]", ENUM_NAME(fault->outcome),
                                fault->ended ? json_null() : json_integer(fault->status),
                                MODEL_ENCODE_VALUE(trial->old_output), json_keys_to_array(files)));
    }
    g_autofree char *line = json_format_line(behavior);
    audit_set_digest(cell, "The gate's behaviour", line, strlen(line));
}

static bool evaluate_case(const Row *row, Cell *cell, GError **error)
{
    const StringArrayArray gate_flags = row->configuration->declared->gate_flags;
    for (size_t i = 0; i <= gate_flags.count; i++) {
        if (!build_with_flags(row, cell, i == 0 ? (StringArray){} : gate_flags.items[i - 1], error))
            return false;
        if (cell->failure)
            return true;
    }
    digest_behavior(cell);
    if (has_outcome(cell, OUTCOME_CRASHED)) {
        cell->verdict = VERDICT_CRASHED;
        return true;
    }
    cell->verdict = get_observed_class(cell);
    const Verdict documented_class = ENUM_PARSE(Verdict, cell->documented->class);
    cell->agreement = !documented_class                   ? AGREEMENT_NOT_STATED
                      : cell->verdict == documented_class ? AGREEMENT_AGREES
                                                          : AGREEMENT_DISAGREES;
    return true;
}

static bool measure_row(Task *, void *row, GError **error)
{
    g_autoptr(Cell) cell = audit_new_cell(row);
    cell->documented = find_documented_class(row);
    return audit_measure_cell(row, cell, count_builds(row), evaluate_case, error);
}

static void summarize_cells(AuditSummary *summary, const RecordedConfiguration *configuration,
                            CellArray cells)
{
    size_t agreement_count = 0;
    int64_t disagreement_count = 0;
    FOR_EACH (cell, cells) {
        agreement_count += cell->agreement == AGREEMENT_AGREES;
        disagreement_count += cell->agreement == AGREEMENT_DISAGREES;
    }
    summary->hypothesis = disagreement_count > 0           ? HYPOTHESIS_REFUTED
                          : agreement_count == cells.count ? HYPOTHESIS_HOLDS
                                                           : HYPOTHESIS_UNDECIDED;
    const Cell *main_cell = ARRAY_FIND(cells, program, configuration->main_case);
    if (!main_cell)
        return;
    const char *documented_class = OR_EMPTY(main_cell->documented)->class;
    MODEL_SET(summary, case_name, main_cell->program);
    MODEL_SET(summary, class, ENUM_NAME(main_cell->verdict));
    MODEL_SET(summary, documented_class, documented_class ? documented_class : NOT_STATED);
    MODEL_SET(summary, disagreements, disagreement_count);
}

static void finalize_record(RunRecord *record)
{
    audit_finalize_record(record, summarize_cells);
}

const Experiment experiment_e2 = {
    .name = "e2",
    .matrix = "e2",
    .column_kind = COLUMN_PROGRAM,
    .prepare_row = prepare_row,
    .measure_row = measure_row,
    .finalize_record = finalize_record,
};
