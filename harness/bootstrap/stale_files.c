#include "bootstrap/stale_files.h"

#include "util/json.h"
#include "util/text.h"

constexpr size_t MAX_LISTED_NAMES = 10;

#define FIX_TEXT                                                                                   \
    "Remove generated files from the source, or in a first step; or, if they are to be trusted, "  \
    "list them under \"prebuilt\"."

typedef enum {
    ACCESS_UNREAD = 1,
    ACCESS_READ = 2,
    ACCESS_REWRITTEN = 4,
} SourceAccess;

/* Returns the SourceAccess flags of `source` over all `runs`. A failed run contributes only
 * ACCESS_REWRITTEN. */
static unsigned get_access_flags(const Chain *chain, const GPtrArray *runs, const Source *source)
{
    unsigned flags = 0;
    for (guint i = 0; i < runs->len; i++) {
        const BuildRun *run = runs->pdata[i];
        if (output_files_find(run->outputs.intermediates, source->path))
            flags |= ACCESS_REWRITTEN;
        else if (!run->result.failure)
            flags |= chain_has_traced_path(run, TRACE_OPENED, chain->build_directory, source->path)
                         ? ACCESS_READ
                         : ACCESS_UNREAD;
    }
    return flags;
}

/* Returns the comma-separated sources that are not prebuilt and have all `required_flags`; or
 * nullptr. */
static char *format_matching_sources(const Chain *chain, const GPtrArray *runs,
                                     unsigned required_flags)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < chain->sources->len; i++) {
        const Source *source = chain->sources->pdata[i];
        if (S_ISREG(source->status.st_mode) && !source->is_newest &&
            (get_access_flags(chain, runs, source) & required_flags) == required_flags)
            g_ptr_array_add(names, source->path);
    }
    if (names->len > MAX_LISTED_NAMES) {
        g_ptr_array_set_size(names, MAX_LISTED_NAMES);
        g_ptr_array_add(names, (char *)"and more");
    }
    return names->len > 0 ? text_join(names, ", ") : nullptr;
}

/* Returns every run of the "next" steps. */
static GPtrArray *list_later_stage_runs(const Chain *chain)
{
    GPtrArray *runs = g_ptr_array_new();
    for (unsigned stage_number = 2; stage_number <= LAST_STAGE; stage_number++) {
        if (chain->ordered_mtime_runs[stage_number])
            g_ptr_array_add(runs, chain->ordered_mtime_runs[stage_number]);
        if (chain_get_successful_run(chain, stage_number))
            g_ptr_array_add(runs, (BuildRun *)chain_get_successful_run(chain, stage_number));
    }
    return runs;
}

/* Returns the stage 1 run of every chain with the same "first" steps as `chain`. */
static GPtrArray *list_stage1_runs(const Chain *chain, const GPtrArray *chains)
{
    GPtrArray *runs = g_ptr_array_new();
    for (guint i = 0; i < chains->len; i++) {
        const Chain *other = chains->pdata[i];
        if (json_equal(other->parent->first_steps, chain->parent->first_steps) &&
            chain_get_successful_run(other, 1))
            g_ptr_array_add(runs, (BuildRun *)chain_get_successful_run(other, 1));
    }
    return runs;
}

static char *describe_mtime_order_failure(const Chain *chain)
{
    for (unsigned stage_number = 1; stage_number <= LAST_STAGE; stage_number++) {
        const BuildRun *run = chain->ordered_mtime_runs[stage_number];
        if (!run || !run->result.failure || !chain_get_successful_run(chain, stage_number))
            continue;
        g_autofree char *tail = g_strchomp(log_get_tail(&run->result.log, chain->runner->redactor));
        g_auto(GStrv) lines = g_strsplit(tail, "\n", -1);
        const guint line_count = g_strv_length(lines);
        g_autofree char *last_lines = g_strjoinv(" / ", lines + line_count - MIN(line_count, 2));
        return g_strdup_printf(
            "A stage builds only while all its sources have one age, so it seems to need a "
            "generated file that it cannot make again, such as the configure script of a release. "
            "Otherwise %s: \"%s\". " FIX_TEXT,
            run->result.failure, last_lines);
    }
    return nullptr;
}

/* The rebuild with equal mtimes must not turn a random difference into a pass. Mtimes that leak
 * change the outputs in both orders, so an ordered run that produced the final outputs indicates
 * nondeterminism. */
static bool may_be_nondeterministic(const Chain *chain)
{
    for (unsigned stage_number = 2; stage_number <= LAST_STAGE; stage_number++)
        if (chain->ordered_mtime_runs[stage_number] &&
            !build_runs_differ(chain->ordered_mtime_runs[stage_number],
                               chain_get_successful_run(chain, 2)))
            return true;
    return false;
}

char *stale_files_find_reason(const Chain *chain, const GPtrArray *chains)
{
    g_autoptr(GPtrArray) stage1_runs = list_stage1_runs(chain, chains);
    g_autoptr(GPtrArray) later_runs = list_later_stage_runs(chain);
    g_autofree char *stale_names =
        format_matching_sources(chain, later_runs, ACCESS_READ | ACCESS_REWRITTEN);
    if (!stale_names)
        stale_names = format_matching_sources(chain, stage1_runs, ACCESS_READ | ACCESS_REWRITTEN);
    if (stale_names)
        return g_strdup_printf("The source holds generated files, which a stage took to be up to "
                               "date and did not make: %s. " FIX_TEXT,
                               stale_names);
    char *failure_reason = describe_mtime_order_failure(chain);
    /* Stages that differ are different compilers, and those may read different files. */
    if (failure_reason || !chain_get_successful_run(chain, LAST_STAGE) ||
        build_runs_differ(chain_get_successful_run(chain, 2),
                          chain_get_successful_run(chain, LAST_STAGE)))
        return failure_reason;
    g_autofree char *skipped_names =
        format_matching_sources(chain, later_runs, ACCESS_READ | ACCESS_UNREAD);
    if (skipped_names)
        return g_strdup_printf("Whether a stage reads these files depends on their age, so an old "
                               "generated file seems to stand in for its work: %s. " FIX_TEXT,
                               skipped_names);
    return may_be_nondeterministic(chain)
               ? g_strdup("Stages 2 and 3 differed at first, and agree with sources of one age. So "
                          "they depend on those ages, or on chance. 'rcec check' finds the cause.")
               : nullptr;
}
