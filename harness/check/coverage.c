#include "check/coverage.h"

#include "check/project.h"
#include "exec/cpus.h"
#include "util/text.h"

#include <math.h>

constexpr double SIGNIFICANCE = 0.05;

static bool is_varied(const SearchResult *result, InputId id)
{
    return search_result_varies(result, id) && !result->broken_by[id];
}

static void add_fallback_levels(CheckRecord *record, const SearchResult *result,
                                const BuildRunner *runner, InputId id)
{
    const Redactor *redactor = runner->redactor;
    const Input *input = inputs[id];
    const InputAssignment first_round =
        search_result_make_buildable(result, &g_array_index(result->targets, InputAssignment, 0));
    const char *reason = input->explain_fallback
                             ? input->explain_fallback(runner->host, first_round.levels)
                             : nullptr;
    if (reason)
        ARRAY_APPEND(&record->milder,
                     MODEL_NEW(InputReason, .input = input->name, .reason = reason,
                               .untested = input->fallbacks[input->round_levels[0]].untested));
    for (InputLevel level = 1; level < LEVEL_COUNT; level++) {
        const BuildRun *failed_run = result->failed_levels[id][level];
        /* If the fallback level failed too, only its entry is reported. */
        if (!failed_run || result->failed_levels[id][input->fallbacks[level].level])
            continue;
        g_autofree char *value = redact_text(redactor, failed_run->values[id]);
        g_autofree char *text =
            g_strdup_printf("The build fails with that %s (%s)", input->name, value);
        ARRAY_APPEND(&record->milder,
                     MODEL_NEW(InputReason, .input = input->name, .reason = text,
                               .untested = input->fallbacks[level].untested,
                               .failure = build_describe_failure(&failed_run->result, redactor)));
    }
}

static bool is_covered(const char *path)
{
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (inputs[id]->host_files && text_matches_any(path, inputs[id]->host_files))
            return true;
    return false;
}

/* Sets the host files that builds read and that no input covers. The files of an input that was
 * not varied are omitted, since "not_varied" names that input. */
static void set_host_facts(CheckRecord *record, const BuildRunner *runner)
{
    g_auto(GStrv) routine_globs = project_get_caller_list("routine_host_files");
    g_auto(StringMap) programs = {};
    for (guint i = 0; i < runner->runs->len; i++) {
        const BuildRun *run = runner->runs->pdata[i];
        FOR_EACH_EVENT (event, &run->result.trace, TRACE_HOST_FILE)
            if (!MAP_FIND(programs, event->path))
                MAP_PUT(&programs, event->path, event->name);
    }
    MODEL_SET(record, host_facts, (HostFactArray){});
    FOR_EACH (entry, programs) {
        if (text_matches_any(entry.key, (const char *const *)routine_globs) ||
            is_covered(entry.key))
            continue;
        g_autofree char *path = redact_text(runner->redactor, entry.key);
        g_autofree char *program = redact_text(runner->redactor, entry.value);
        ARRAY_APPEND(&record->host_facts, MODEL_NEW(HostFact, .path = path, .program = program));
    }
}

/* Returns the per-build rate of difference at which all builds would agree with probability
 * SIGNIFICANCE. A build limited to one CPU could hide a race, and is not counted. */
static double compute_rate_ruled_out(const BuildRunner *runner)
{
    unsigned count = 0;
    for (guint i = 1; i < runner->runs->len; i++) {
        const BuildRun *run = runner->runs->pdata[i];
        count += !run->result.failure &&
                 !(run->assignment.levels[INPUT_CPU_COUNT] == 1 && cpus_get_count() / 2 == 1);
    }
    return count > 0 ? ceil(1000 * (1 - pow(SIGNIFICANCE, 1.0 / count))) / 1000 : 1;
}

void coverage_describe(CheckRecord *record, const SearchResult *result, const BuildRunner *runner)
{
    MODEL_SET(record, varied, (StringArray){});
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        if (!is_varied(result, id))
            continue;
        ARRAY_APPEND(&record->varied, inputs[id]->name);
        add_fallback_levels(record, result, runner, id);
    }
    set_host_facts(record, runner);
    if (record->verdict != CHECK_UNREPRODUCIBLE)
        MODEL_SET(record, rate_ruled_out, compute_rate_ruled_out(runner));
}
