#include "bootstrap/verdict.h"

#include "bootstrap/files.h"
#include "bootstrap/provenance.h"
#include "exec/forbidden_tools.h"
#include "experiment/statement.h"
#include "locate/evidence.h"
#include "util/text.h"

typedef struct {
    BootstrapRecord *record;
    const GPtrArray *chains;
    const Redactor *redactor;
} VerdictContext;

/* The three-valued conjunction. */
static Answer and_answers(Answer a, Answer b)
{
    return a == ANSWER_NO || b == ANSWER_NO ? ANSWER_NO : a == ANSWER_YES ? b : ANSWER_UNKNOWN;
}

static Answer compare_runs(const BuildRun *a, const BuildRun *b)
{
    return !a || !b ? ANSWER_UNKNOWN : build_runs_differ(a, b) ? ANSWER_NO : ANSWER_YES;
}

/* The first chain that reached stage 2, with which the others are compared; or nullptr. */
static const Chain *find_baseline_chain(const GPtrArray *chains)
{
    for (guint i = 0; i < chains->len; i++)
        if (chain_get_successful_run(chains->pdata[i], 2))
            return chains->pdata[i];
    return nullptr;
}

bool verdict_has_difference(const GPtrArray *chains)
{
    for (guint i = 0; i < chains->len; i++) {
        const BuildRun *stage2 = chain_get_successful_run(chains->pdata[i], 2);
        if (stage2 &&
            (compare_runs(stage2, chain_get_successful_run(chains->pdata[i], LAST_STAGE)) ==
                 ANSWER_NO ||
             build_runs_differ(stage2, chain_get_successful_run(find_baseline_chain(chains), 2))))
            return true;
    }
    return false;
}

char *verdict_format_log_path(const Chain *chain, unsigned stage_number)
{
    return g_strdup_printf("logs/%s-%u.log", chain->parent->name, stage_number);
}

static BootstrapStage *describe_stage(const VerdictContext *context, const Chain *chain,
                                      unsigned stage_number)
{
    const BuildRun *run = chain_get_run(chain, stage_number);
    const BuildResult *result = &run->result;
    forbidden_tools_record_attempts(&context->record->forbidden_used, &result->trace,
                                    context->redactor);
    if (!result->failure) {
        const Sha256 digest = files_compute_digest(run->outputs.artifacts);
        return MODEL_NEW(BootstrapStage, .stage = stage_number, .sha256 = digest.hex);
    }
    Failure *failure = build_describe_failure(result, context->redactor);
    MODEL_TAKE(failure, log, verdict_format_log_path(chain, stage_number));
    MODEL_SET(failure, timed_out, result->timed_out);
    return MODEL_NEW(BootstrapStage, .stage = stage_number, .failure = failure);
}

/* `a` is a stage of `chain`. `b` is a stage of `other`, or the shipped files if `other` is
 * nullptr. */
static void add_difference(const VerdictContext *context, const Chain *chain, const BuildRun *a,
                           const Chain *other, const BuildRun *b)
{
    Difference *difference = evidence_describe_difference(chain->runner, a, b);
    MODEL_UNSET(difference, settings);
    difference->gate = other == chain ? GATE_FIXPOINT : other ? GATE_DIVERSE : GATE_SHIPPED;
    MODEL_SET(difference, parent, chain->parent->name);
    if (other && other != chain)
        MODEL_SET(difference, other, other->parent->name);
    ARRAY_APPEND(&context->record->differences, difference);
}

/* Whether a chain before `index` has identical stages from 2 to `last_stage`, and thus the same
 * difference. */
static bool has_identical_earlier_chain(const GPtrArray *chains, guint index, unsigned last_stage)
{
    for (guint i = 0; i < index; i++) {
        Answer is_identical = ANSWER_YES;
        for (unsigned stage_number = 2; stage_number <= last_stage; stage_number++)
            is_identical = and_answers(
                is_identical,
                compare_runs(chain_get_successful_run(chains->pdata[i], stage_number),
                             chain_get_successful_run(chains->pdata[index], stage_number)));
        if (is_identical == ANSWER_YES)
            return true;
    }
    return false;
}

static bool is_inconclusive(InconclusiveReasonArray doubts, const Chain *chain)
{
    FOR_EACH (doubt, doubts)
        if (doubt->parents.count == 0 || string_array_contains(doubt->parents, chain->parent->name))
            return true;
    return false;
}

/* Adds the chain's entry, and returns whether it reached a fixpoint. */
static Answer evaluate_chain(const VerdictContext *context, guint index)
{
    const Chain *chain = context->chains->pdata[index];
    BootstrapParent *entry =
        MODEL_NEW(BootstrapParent, .name = chain->parent->name, .command = chain->parent->command,
                  .sha256 = chain->parent->hash.hex);
    ARRAY_APPEND(&context->record->parents, entry);
    MODEL_SET(entry, compilers, (StringArray){});
    FOR_EACH (compiler, chain->compilers)
        ARRAY_APPEND(&entry->compilers, compiler->path);
    string_array_sort(&entry->compilers);
    string_array_redact(&entry->compilers, context->redactor);
    string_array_redact(&entry->command, context->redactor);
    for (unsigned stage_number = 1;
         stage_number <= LAST_STAGE && chain_get_run(chain, stage_number); stage_number++)
        ARRAY_APPEND(&entry->stages, describe_stage(context, chain, stage_number));

    const BuildRun *stage2 = chain_get_successful_run(chain, 2);
    const Answer is_fixpoint = compare_runs(stage2, chain_get_successful_run(chain, LAST_STAGE));
    if (is_fixpoint == ANSWER_NO &&
        !has_identical_earlier_chain(context->chains, index, LAST_STAGE))
        add_difference(context, chain, stage2, chain, chain_get_successful_run(chain, LAST_STAGE));
    provenance_check_chain(&context->record->doubts, chain, context->chains);
    entry->fixpoint = and_answers(
        is_fixpoint, is_inconclusive(context->record->doubts, chain) ? ANSWER_UNKNOWN : ANSWER_YES);
    return entry->fixpoint;
}

/* Marks each parent that has a common origin with an earlier one. The result is inconclusive if all
 * do. */
static void check_common_origin(const VerdictContext *context)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 1; i < context->chains->len; i++) {
        char *reason = nullptr;
        for (guint k = 0; k < i && !reason; k++) {
            const Chain *earlier = context->chains->pdata[k];
            reason = provenance_find_common_origin(earlier, context->chains->pdata[i]);
            if (!reason)
                continue;
            g_ptr_array_add(reasons, reason);
            MODEL_SET(context->record->parents.items[i], kin, earlier->parent->name);
        }
    }
    g_autofree char *reason_list = text_join(reasons, "; ");
    if (reasons->len + 1 == context->chains->len)
        provenance_add_inconclusive_reason(
            &context->record->doubts, nullptr, "kin",
            "The parents count as one, so their agreement shows nothing: "
            "%s. Add an unrelated parent, and compile with $PARENT.",
            reason_list);
}

static Answer compare_parents(const VerdictContext *context)
{
    const Chain *baseline = find_baseline_chain(context->chains);
    Answer agreement = baseline ? ANSWER_YES : ANSWER_UNKNOWN;
    for (guint i = 0; baseline && i < context->chains->len; i++) {
        const Chain *chain = context->chains->pdata[i];
        const Answer is_identical =
            compare_runs(chain_get_successful_run(baseline, 2), chain_get_successful_run(chain, 2));
        if (is_identical == ANSWER_NO && !has_identical_earlier_chain(context->chains, i, 2))
            add_difference(context, baseline, chain_get_successful_run(baseline, 2), chain,
                           chain_get_successful_run(chain, 2));
        agreement = and_answers(agreement, is_identical);
    }
    if (agreement == ANSWER_YES && context->chains->len > 1)
        check_common_origin(context);
    return agreement;
}

/* Only the outputs that the recipe names as shipped are compared. */
static Answer compare_shipped(const VerdictContext *context, const BuildRun *shipped)
{
    const Chain *baseline = find_baseline_chain(context->chains);
    Answer is_identical = ANSWER_UNKNOWN;
    if (baseline) {
        BuildRun built_run = *chain_get_successful_run(baseline, 2);
        g_autoptr(GPtrArray) shipped_artifacts =
            files_filter_shipped(baseline->recipe, built_run.outputs.artifacts);
        built_run.outputs.artifacts = shipped_artifacts;
        /* The intermediate files of the shipped build are unknown. */
        built_run.outputs.intermediates = shipped->outputs.intermediates;
        is_identical = compare_runs(&built_run, shipped);
        if (is_identical == ANSWER_NO)
            add_difference(context, baseline, &built_run, nullptr, shipped);
    }
    const Sha256 digest = files_compute_digest(shipped->outputs.artifacts);
    context->record->shipped =
        MODEL_NEW(ShippedCompiler, .sha256 = digest.hex, .matches = is_identical);
    context->record->shipped->artifacts =
        statement_list_artifacts(shipped->outputs.artifacts, context->redactor);
    return is_identical;
}

/* A stage that differs from its own repeat also differs from any other stage, without tampering. */
static bool find_noise(const VerdictContext *context)
{
    bool has_noise = false;
    for (guint i = 0; i < context->chains->len; i++) {
        const Chain *chain = context->chains->pdata[i];
        const BuildRun *repeat_run = chain_get_repeat_run(chain);
        if (!repeat_run || (!repeat_run->result.failure &&
                            !build_runs_differ(chain_get_successful_run(chain, 2), repeat_run)))
            continue;
        has_noise = true;
        provenance_add_inconclusive_reason(
            &context->record->doubts, chain, "noise",
            "Stage 2 does not repeat when it is built again in the same "
            "conditions, so a difference is no sign of tampering. 'rcec check' "
            "finds the cause.");
    }
    return has_noise;
}

static void describe_conditions(const VerdictContext *context)
{
    BootstrapRecord *record = context->record;
    const Chain *first_chain = context->chains->pdata[0];
    const HostCapabilities *host = first_chain->runner->host;
    MODEL_SET(record, not_held, (InputReasonArray){});
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        const char *reason = first_chain->recipe->is_free[id] ? "left free by the recipe"
                                                              : host->unsupported_reason[id];
        if (first_chain->assignment.levels[id] == LEVEL_FREE)
            ARRAY_INSERT_SORTED(
                &record->not_held, input,
                MODEL_NEW(InputReason, .input = inputs[id]->name, .reason = reason));
    }
    g_auto(StringArray) shared = provenance_list_shared_programs(context->chains);
    string_array_redact(&shared, context->redactor);
    MODEL_SET(record, shared_programs, shared);
}

static void describe_forbidden(const VerdictContext *context)
{
    BootstrapRecord *record = context->record;
    const Chain *first_chain = context->chains->pdata[0];
    const BootstrapRecipe *recipe = first_chain->recipe;
    const bool can_trace = first_chain->runner->host->can_trace;
    g_auto(StringArray) names = forbidden_tools_list_names(recipe->forbidden, context->redactor);
    g_auto(StringArray) next_names =
        forbidden_tools_list_names(recipe->forbidden_next, context->redactor);
    MODEL_SET(record, forbidden, names);
    MODEL_SET(record, forbidden_next, next_names);
    if (record->forbidden_used.count > 0)
        return;
    forbidden_tools_add_inconclusive_reason(&record->doubts, recipe->forbidden, can_trace,
                                            context->redactor);
    forbidden_tools_add_inconclusive_reason(&record->doubts, recipe->forbidden_next, can_trace,
                                            context->redactor);
}

static BootstrapVerdict choose_verdict(const VerdictContext *context, Answer comparisons_pass)
{
    if (context->record->forbidden_used.count > 0)
        return BOOTSTRAP_FORBIDDEN;
    for (guint i = 0; i < context->chains->len; i++)
        if (!chain_get_successful_run(context->chains->pdata[i], LAST_STAGE))
            return BOOTSTRAP_BUILD_FAILED;
    return comparisons_pass == ANSWER_NO       ? BOOTSTRAP_DIFFERS
           : context->record->doubts.count > 0 ? BOOTSTRAP_INCONCLUSIVE
                                               : BOOTSTRAP_PASSED;
}

void verdict_describe(BootstrapRecord *record, const GPtrArray *chains, const BuildRun *shipped)
{
    const VerdictContext context = {record, chains,
                                    ((const Chain *)chains->pdata[0])->runner->redactor};
    record->fixpoint = ANSWER_YES;
    for (guint i = 0; i < chains->len; i++)
        record->fixpoint = and_answers(record->fixpoint, evaluate_chain(&context, i));
    const Answer parents_match = compare_parents(&context);
    const Answer shipped_match = shipped ? compare_shipped(&context, shipped) : ANSWER_YES;
    /* A stage 2 that stage 1 did not build is no evidence about the parents, even if it differs. */
    const Answer agreement =
        find_noise(&context) || ARRAY_FIND(record->doubts, kind, "stage-unused")
            ? ANSWER_UNKNOWN
            : and_answers(parents_match, shipped_match);
    const Answer is_conclusive = record->doubts.count > 0 ? ANSWER_UNKNOWN : ANSWER_YES;
    record->diverse = chains->len == 1 ? ANSWER_UNKNOWN : and_answers(agreement, is_conclusive);
    describe_conditions(&context);
    describe_forbidden(&context);
    record->verdict = choose_verdict(&context, and_answers(record->fixpoint, agreement));
    FOR_EACH (doubt, record->doubts)
        MODEL_TAKE(doubt, text, redact_escaped_text(context.redactor, doubt->text, false));
    const Chain *baseline = find_baseline_chain(chains);
    if (baseline)
        record->artifacts = statement_list_artifacts(
            chain_get_successful_run(baseline, 2)->outputs.artifacts, context.redactor);
}
