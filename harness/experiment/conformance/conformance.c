/* A conformance suite: each case cites a rule, and is must-accept, must-reject or may-reject. */
#include "experiment/audit/audit.h"
#include "experiment/audit/case.h"
#include "experiment/audit/compile_run.h"
#include "experiment/conformance/diagnostic.h"
#include "model/matrix.h"
#include "util/error.h"
#include "util/json.h"
#include "util/schema.h"

#include <string.h>
#include <sys/wait.h>

#define RULES_FILE "rules.json"

constexpr size_t BUILDS_PER_CASE = 2;

/* The contents of a CASE_FILE. A case without one has only zeros, and so cites no rule. */
typedef struct {
    json_t *json; /* owns the strings */
    const char *rule;
    ConformanceBand band;
    const char *prints;
    int64_t status;
    const char *diagnostic;
} Expectation;

static void expectation_clear(Expectation *expectation)
{
    json_decref(expectation->json);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Expectation, expectation_clear)

static GRegex *compile_diagnostic_pattern(const Expectation *expectation, GError **error)
{
    return g_regex_new(expectation->diagnostic, G_REGEX_MULTILINE | G_REGEX_RAW, 0, error);
}

static bool check_case(const Row *row, const Expectation *expectation, GError **error)
{
    const bool must_accept = expectation->band == BAND_MUST_ACCEPT;
    const bool must_reject = expectation->band == BAND_MUST_REJECT;
    if (must_reject != (expectation->diagnostic != nullptr))
        return fail(error, "every must-reject case has a \"diagnostic\", and no other case has");
    if (!must_accept && (expectation->prints || json_object_get(expectation->json, "status")))
        return fail(error, "only a must-accept case is run; remove \"prints\" and \"status\"");
    if (must_accept && !expectation->prints)
        return fail(error, "a must-accept case needs \"prints\": all that its program prints");
    if (must_accept && row->configuration->declared->run.count == 0)
        return fail(error, "%s has no \"run\" command with which to run this case; add one to %s",
                    row->configuration->name, row->configuration->toolchain->path);
    if (must_accept && strlen(expectation->prints) >= LOG_MAX_HEAD_SIZE)
        return fail(error, "\"prints\" must be shorter than %" G_GINT64_FORMAT " bytes",
                    LOG_MAX_HEAD_SIZE);
    g_autoptr(GRegex) pattern =
        must_reject ? compile_diagnostic_pattern(expectation, error) : nullptr;
    return !must_reject || pattern;
}

/* Fills the zeroed `expectation`. */
static bool read_case(const Row *row, Expectation *expectation, GError **error)
{
    const StringMap hashes = MAP_GET(row->corpus->hashes, row->program->name);
    if (!MAP_FIND(hashes, CASE_FILE))
        return true;
    json_t *json = audit_load_program_file(row->program, CASE_FILE, "case", error);
    if (!json)
        return false;
    *expectation = (Expectation){.json = json,
                                 .rule = json_get_string(json, "rule"),
                                 .band = ENUM_PARSE(ConformanceBand, json_get_string(json, "band")),
                                 .prints = json_get_string(json, "prints"),
                                 .status = json_get_integer(json, "status"),
                                 .diagnostic = json_get_string(json, "diagnostic")};
    if (check_case(row, expectation, error))
        return true;
    g_prefix_error(error, "%s/" CASE_FILE ": ", row->program->directory);
    return false;
}

static bool read_rules(const Row *row, GError **error)
{
    g_autofree char *path = g_build_filename(row->corpus->directory, RULES_FILE, nullptr);
    g_autoptr(json_t) rules = schema_read("rules", path, error);
    const char *name;
    const json_t *text;
    json_object_foreach (rules, name, text)
        MAP_PUT(&row->record_entry->rules, name, json_string_value(text));
    return rules != nullptr;
}

static bool prepare_row(Row *row, GError **error)
{
    g_auto(Expectation) expectation = {};
    return (row->record_entry->rules.count > 0 || read_rules(row, error)) &&
           read_case(row, &expectation, error) && case_check_sources(row, error) &&
           audit_prepare_row(row, BUILDS_PER_CASE, error);
}

static void fail_case(Cell *cell, const CompileRun *run, const char *prefix, const char *detail)
{
    g_autofree char *reason = g_strconcat(prefix, detail, nullptr);
    cell->verdict = VERDICT_FAILED;
    MODEL_TAKE(cell, reason, redact_text(run->directories.redactor, reason));
}

static bool check_acceptance(const CompileRun *run, const Expectation *expectation, Cell *cell,
                             GError **error)
{
    if (run->build.result.failure) {
        fail_case(cell, run, "it was not accepted: ", run->build.result.failure);
        return true;
    }
    g_auto(BuildRun) execution = {};
    if (!compile_run_execute_followup(run, json_object_get(run->row->configuration->json, "run"),
                                      &execution, error))
        return false;
    const BuildResult *result = &execution.result;
    if (result->status < 0 || !WIFEXITED(result->status) ||
        WEXITSTATUS(result->status) != expectation->status) {
        fail_case(cell, run, "its program ended wrongly: ",
                  result->failure ? result->failure : "it exited with status 0");
    } else if (log_get_size(&result->stdout_log) != strlen(expectation->prints) ||
               strcmp(result->stdout_log.head->str, expectation->prints) != 0) {
        fail_case(cell, run, "its program printed something else", "");
        MODEL_TAKE(cell, printed, log_get_head(&result->stdout_log, run->directories.redactor));
        MODEL_SET(cell, expected, expectation->prints);
    }
    return true;
}

static bool check_diagnostic(const CompileRun *run, const Expectation *expectation, Cell *cell,
                             GError **error)
{
    g_autoptr(GRegex) pattern = compile_diagnostic_pattern(expectation, nullptr);
    DiagnosticMatch match;
    if (!diagnostic_match(pattern, &run->build.result.log, run->recipe.program, &match, error))
        return false;
    if (match != DIAGNOSTIC_PRESENT)
        fail_case(cell, run,
                  match == DIAGNOSTIC_ABSENT
                      ? "it was rejected, but not with a diagnostic that matches "
                      : "it was rejected, but only the echo of its source matches ",
                  expectation->diagnostic);
    return true;
}

/* Accepted, rejected, crashed or timed out. */
static Verdict classify_build(const CompileRun *run)
{
    if (run->outcome == OUTCOME_CRASHED)
        return VERDICT_CRASHED;
    if (run->outcome == OUTCOME_TIMED_OUT)
        return VERDICT_TIMED_OUT;
    return build_run_has_failed_step(&run->build) ? VERDICT_REJECTED : VERDICT_ACCEPTED;
}

static bool check_rejection(const CompileRun *run, const Expectation *expectation, Cell *cell,
                            GError **error)
{
    const Verdict verdict = classify_build(run);
    if (verdict == VERDICT_REJECTED)
        return check_diagnostic(run, expectation, cell, error);
    if (verdict == VERDICT_ACCEPTED)
        fail_case(cell, run, "it was accepted", "");
    else
        fail_case(cell, run, "a crash or a hang is no rejection: ", run->build.result.failure);
    return true;
}

/* A rejection is no evidence if the twin, which lacks the fault, is rejected too. */
static bool check_twin(const Row *row, Cell *cell, GError **error)
{
    g_autoptr(Program) twin = program_select_subdirectory(row->program, CASE_TWIN);
    g_autoptr(CompileRun) run = twin ? compile_run_new(row, twin, (CompileFlags){}) : nullptr;
    if (run && !compile_run_execute(run, error))
        return false;
    if (run && run->build.result.failure) {
        fail_case(cell, run, "its twin was not accepted: ", run->build.result.failure);
        MODEL_SET(cell, build, compile_run_describe(run));
    }
    return true;
}

static bool check_band(const CompileRun *run, const Expectation *expectation, Cell *cell,
                       GError **error)
{
    if (expectation->band == BAND_MAY_REJECT) {
        cell->verdict = classify_build(run);
        return true;
    }
    cell->verdict = VERDICT_PASSED;
    if (expectation->band == BAND_MUST_ACCEPT)
        return check_acceptance(run, expectation, cell, error);
    return check_rejection(run, expectation, cell, error) &&
           (cell->verdict != VERDICT_PASSED || check_twin(run->row, cell, error));
}

static bool evaluate_case(const Row *row, Cell *cell, GError **error)
{
    if (!MAP_FIND(row->record_entry->rules, cell->rule)) {
        cell->verdict = VERDICT_NO_RULE;
        MODEL_TAKE(cell, reason,
                   cell->rule ? g_strdup_printf(RULES_FILE " has no rule \"%s\"", cell->rule)
                              : g_strdup("it cites no rule in a " CASE_FILE));
        return true;
    }
    g_auto(Expectation) expectation = {};
    g_autoptr(Program) sources = case_get_sources(row->program);
    g_autoptr(CompileRun) run = compile_run_new(row, sources, (CompileFlags){});
    if (!read_case(row, &expectation, error) || !compile_run_execute(run, error))
        return false;
    cell->build = compile_run_describe(run);
    if (!check_band(run, &expectation, cell, error))
        return false;
    const char *verdict = ENUM_NAME(cell->verdict);
    audit_set_digest(cell, "The verdict", verdict, strlen(verdict));
    return true;
}

static bool measure_row(Task *, void *row, GError **error)
{
    g_auto(Expectation) expectation = {};
    if (!read_case(row, &expectation, error))
        return false;
    g_autoptr(Cell) cell = audit_new_cell(row);
    MODEL_SET(cell, rule, expectation.rule);
    cell->band = expectation.band;
    return audit_measure_cell(row, cell, BUILDS_PER_CASE, evaluate_case, error);
}

static void summarize_cells(AuditSummary *summary, const RecordedConfiguration *configuration,
                            CellArray cells)
{
    MODEL_SET(summary, rules_without_case, (StringArray){});
    FOR_EACH (entry, configuration->rules)
        if (!ARRAY_FIND(cells, rule, entry.key))
            ARRAY_APPEND(&summary->rules_without_case, entry.key);
    const size_t fault_count = summary->rules_without_case.count +
                               cells_count_verdict(cells, VERDICT_FAILED) +
                               cells_count_verdict(cells, VERDICT_NO_RULE);
    summary->hypothesis = fault_count > 0            ? HYPOTHESIS_REFUTED
                          : configuration->installed ? HYPOTHESIS_HOLDS
                                                     : HYPOTHESIS_UNDECIDED;
}

static void finalize_record(RunRecord *record)
{
    audit_finalize_record(record, summarize_cells);
}

const Experiment experiment_conformance = {
    .name = "conformance",
    .matrix = "conformance",
    .column_kind = COLUMN_PROGRAM,
    .is_suite = true,
    .prepare_row = prepare_row,
    .measure_row = measure_row,
    .finalize_record = finalize_record,
};
