#include "bootstrap/provenance.h"

#include "bootstrap/compilers.h"
#include "bootstrap/stale_files.h"
#include "bootstrap/symlinks.h"
#include "check/stale_outputs.h"
#include "util/text.h"

#include <string.h>

/* Whether `run` executed the parent command of `chain`, or a compiler that this command invokes. */
static bool has_parent_run(const BuildRun *run, const Chain *chain)
{
    return compilers_has_parent_run(run, chain->parent) || compilers_find_executed(chain, run);
}

/* Whether `run` used the stage `previous`. A stage with a native program must be executed, and one
 * without, such as bytecode, must be read. Either must receive input to compile. An empty file does
 * not count: a shell executes it successfully, and it is its own fixpoint. */
static bool uses_previous_stage(const Chain *chain, const BuildRun *run, const BuildRun *previous)
{
    static const char *const library_globs[] = {"*.so", "*.so.*", nullptr};
    bool was_executed = false;
    bool was_read = false;
    bool has_program = false;
    for (guint i = 0; i < previous->outputs.artifacts->len; i++) {
        const OutputFile *output = previous->outputs.artifacts->pdata[i];
        if (output->size == 0)
            continue;
        const bool was_opened =
            chain_has_traced_path(run, TRACE_OPENED, chain->stage_directory, output->name);
        const bool is_executable = output->mode & S_IXUSR;
        if (chain_has_traced_path(run, TRACE_EXECUTED, chain->stage_directory, output->name) ||
            (was_opened && trace_has_name(&run->result.trace, TRACE_RECOGNISED, output->hash.hex)))
            was_executed = true;
        g_autofree char *store_path = output_file_get_store_path(output, chain->runner->store);
        was_read |= was_opened;
        has_program |= is_executable && !text_matches_any(output->name, library_globs) &&
                       stale_outputs_detect_format(store_path) == BINARY_FORMAT_ELF;
    }
    return (was_executed || (was_read && !has_program)) &&
           compilers_has_previous_compiled(chain, run, previous, has_program);
}

void provenance_add_inconclusive_reason(InconclusiveReasonArray *doubts, const Chain *chain,
                                        const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped_text = text_escape_string(text);
    InconclusiveReason *doubt = inconclusive_reasons_add(doubts, kind, escaped_text);
    if (chain)
        string_array_add_unique(&doubt->parents, chain->parent->name);
}

static bool has_read_source(const Chain *chain, const BuildRun *run)
{
    for (guint i = 0; i < chain->sources->len; i++)
        if (chain_has_traced_path(run, TRACE_OPENED, chain->build_directory,
                                  ((const Source *)chain->sources->pdata[i])->path))
            return true;
    return false;
}

static void check_later_stage(InconclusiveReasonArray *doubts, const Chain *chain,
                              unsigned stage_number, const GPtrArray *chains)
{
    const BuildRun *run = chain_get_successful_run(chain, stage_number);
    if (!uses_previous_stage(chain, run, chain_get_successful_run(chain, stage_number - 1)))
        provenance_add_inconclusive_reason(
            doubts, chain, "stage-unused",
            "A stage did not run the stage before it, or gave it nothing to compile, or "
            "that is empty, so something else built it. Have the steps of \"next\" compile "
            "with a file in $STAGE, and name a source on its command line or as its input.");
    const char *const *trusted = (const char *const *)chain->recipe->trusted_parents;
    for (guint i = 0; i < chains->len; i++) {
        const Chain *other = chains->pdata[i];
        const ParentCompiler *parent = other->parent;
        if (!g_strv_contains(trusted, parent->name) && has_parent_run(run, other))
            provenance_add_inconclusive_reason(
                doubts, chain, "parent-reused",
                "A stage after the first ran the parent %s, which may then "
                "have built it. If it only links or interprets, list it "
                "under \"trusts\".",
                parent->name);
    }
}

void provenance_check_chain(InconclusiveReasonArray *doubts, const Chain *chain,
                            const GPtrArray *chains)
{
    if (!chain->runner->host->can_trace) {
        provenance_add_inconclusive_reason(
            doubts, nullptr, "untraced",
            "Builds cannot be traced here, so nothing shows that each stage built "
            "the next. Allow ptrace and seccomp.");
        return;
    }
    for (unsigned stage_number = 1;
         stage_number <= LAST_STAGE && chain_get_successful_run(chain, stage_number);
         stage_number++) {
        const BuildRun *run = chain_get_successful_run(chain, stage_number);
        const OutputFile *link = symlinks_find_unverified(
            run->outputs.artifacts, chain->build_directory, chain->recipe->prebuilt);
        if (stage_number > 1)
            check_later_stage(doubts, chain, stage_number, chains);
        else if (chain->compilers.count == 0)
            provenance_add_inconclusive_reason(
                doubts, chain, "parent-unused",
                "Stage 1 did not run its parent, or gave it nothing to compile, so "
                "something else built it. Have the steps of \"first\" compile with "
                "$PARENT, and name a source on its command line or as its input.");
        if (!has_read_source(chain, run))
            provenance_add_inconclusive_reason(
                doubts, chain, "source-unread",
                "A stage read no file of the source, so it compiled nothing. Its "
                "steps start in a copy of the source: name files relative to that.");
        if (link)
            provenance_add_inconclusive_reason(
                doubts, chain, "link",
                "The output %s is a link to %s, which is no output and was "
                "not compared. Name the files themselves; or, if it is to "
                "be trusted, list the link under \"prebuilt\".",
                link->name, link->link_target);
    }
    g_autofree char *stale_reason = stale_files_find_reason(chain, chains);
    if (stale_reason)
        provenance_add_inconclusive_reason(doubts, chain, "stale", "%s", stale_reason);
}

char *provenance_find_common_origin(const Chain *a, const Chain *b)
{
    const BuildRun *a_stage1 = chain_get_successful_run(a, 1);
    const BuildRun *b_stage1 = chain_get_successful_run(b, 1);
    const char *shared = compilers_find_shared(a, b->compilers);
    if (shared)
        return g_strdup_printf(
            "%s and %s both handed the source to %s; if that holds or interprets "
            "several compilers, rcec cannot tell them apart",
            a->parent->name, b->parent->name, shared);
    const char *a_compiler_in_b = compilers_find_executed(a, b_stage1);
    const char *foreign_compiler =
        a_compiler_in_b ? a_compiler_in_b : compilers_find_executed(b, a_stage1);
    if (foreign_compiler)
        return g_strdup_printf("stage 1 from %s ran %s, which is the compiler of %s",
                               (a_compiler_in_b ? b : a)->parent->name, foreign_compiler,
                               (a_compiler_in_b ? a : b)->parent->name);
    /* Independent compilers do not emit identical code, although independent interpreters of one
     * compiler do. */
    if (!build_runs_differ(a_stage1, b_stage1) &&
        build_runs_differ(a_stage1, chain_get_successful_run(a, 2)))
        return g_strdup_printf("%s and %s wrote the same stage 1", a->parent->name,
                               b->parent->name);
    return nullptr;
}

static bool has_executed(const Chain *chain, const char *path)
{
    for (guint i = 0; i < chain->runner->runs->len; i++) {
        const BuildRun *run = chain->runner->runs->pdata[i];
        if (trace_find_path(&run->result.trace, TRACE_EXECUTED, path))
            return !text_starts_with_path(path, chain->root);
    }
    return false;
}

StringArray provenance_list_shared_programs(const GPtrArray *chains)
{
    StringArray shared = {};
    const GPtrArray *runs = ((const Chain *)chains->pdata[0])->runner->runs;
    for (guint i = 0; i < runs->len; i++) {
        const BuildRun *run = runs->pdata[i];
        FOR_EACH_EVENT (event, &run->result.trace, TRACE_EXECUTED) {
            bool is_shared = stale_outputs_detect_format(event->path) == BINARY_FORMAT_ELF;
            for (guint k = 0; is_shared && k < chains->len; k++)
                is_shared = has_executed(chains->pdata[k], event->path);
            g_autofree char *path = text_escape_string(event->path);
            if (is_shared)
                string_array_add_unique(&shared, path);
        }
    }
    string_array_sort(&shared);
    return shared;
}
