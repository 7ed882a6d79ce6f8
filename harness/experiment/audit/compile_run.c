#include "experiment/audit/compile_run.h"

#include "util/json.h"
#include "util/tree.h"

#include <string.h>
#include <sys/wait.h>

/* The exit statuses by which a shell reports a failed exec or a fatal signal. */
constexpr int MIN_SHELL_FAILURE_STATUS = 126;
constexpr int MAX_SHELL_FAILURE_STATUS = 128 + 64;

CompileRun *compile_run_new(const Row *row, const Program *program, CompileFlags flags)
{
    CompileRun *run = g_new(CompileRun, 1);
    *run = (CompileRun){
        row,
        {row->installation, program, .omits_flags = flags.replaces_own,
         .change = json_pack("{s:o}", "flags", MODEL_ENCODE_VALUE(flags.list))},
        .directories = row_reserve_directories(row),
    };
    run->plan = plan_new(run->directories.build, run->directories.scratch, row_get_timeout(row));
    run->plan->splits_output = true;
    recipe_initialize_plan(&run->recipe, run->plan);
    return run;
}

void compile_run_free(CompileRun *run)
{
    tree_remove(run->directories.root, nullptr); /* on failure, workspace cleanup removes it */
    json_decref((json_t *)run->recipe.change);
    build_directories_clear(&run->directories);
    plan_free(run->plan);
    build_run_clear(&run->build);
    g_free(run);
}

char *compile_run_get_path(const CompileRun *run, const char *relative_path)
{
    return g_build_filename(run->plan->directory, relative_path, nullptr);
}

static const char *find_first_output(const CompileRun *run)
{
    const OutputSet *outputs = &run->build.outputs;
    for (guint i = 0; i < outputs->artifacts->len; i++) {
        const OutputFile *file = outputs->files->pdata[i];
        g_autofree char *path = compile_run_get_path(run, file->name);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return file->name;
    }
    return nullptr;
}

/* A compiler driver survives the crash of its subprocess, and reports it by an exit status or a
 * message. The toolchain's "crash" lists both. */
static bool has_crashed(const CompileRun *run)
{
    const BuildResult *result = &run->build.result;
    if (!build_run_has_failed_step(&run->build))
        return false;
    if (result->status < 0 || !WIFEXITED(result->status))
        return true;
    const int status = WEXITSTATUS(result->status);
    const json_t *crash = json_object_get(run->row->configuration->toolchain->json, "crash");
    g_auto(GStrv) crash_messages = json_to_strv(json_object_get(crash, "says"));
    for (char **message = crash_messages; *message; message++)
        if (log_contains(&result->log, *message))
            return true;
    g_autoptr(json_t) status_json = json_integer(status);
    return (status >= MIN_SHELL_FAILURE_STATUS && status <= MAX_SHELL_FAILURE_STATUS) ||
           json_array_contains(json_object_get(crash, "statuses"), status_json);
}

bool compile_run_execute(CompileRun *run, GError **error)
{
    g_auto(GStrv) patterns = recipe_get_outputs(&run->recipe);
    const OutputRules rules = {.patterns = (const char *const *)patterns,
                               .needs_all_patterns = true,
                               .needs_written_files = true,
                               .needs_contents = true,
                               .covers_build_directory = true};
    if (!row_run_build(run->row, run->plan, &rules, &run->build, error))
        return false;
    run->first_output = find_first_output(run);
    const bool has_any_output =
        memchr(run->build.outputs.is_matched, true, g_strv_length(patterns));
    run->outcome = run->build.result.timed_out ? OUTCOME_TIMED_OUT
                   : has_crashed(run)          ? OUTCOME_CRASHED
                   : has_any_output            ? OUTCOME_EMITTED
                                               : OUTCOME_STOPPED;
    return true;
}

bool compile_run_execute_followup(const CompileRun *run, const json_t *command, BuildRun *followup,
                                  GError **error)
{
    const Row *row = run->row;
    g_autoptr(BuildPlan) plan = recipe_create_followup_plan(
        &run->recipe, run->plan, command, run->directories.root, row_get_run_timeout(row));
    plan->splits_output = true;
    return row_run_build(row, plan, nullptr, followup, error);
}

CompileResult *compile_run_describe(const CompileRun *run)
{
    const BuildResult *result = &run->build.result;
    const Redactor *redactor = run->directories.redactor;
    CompileResult *description = MODEL_NEW(CompileResult, .outcome = run->outcome);
    MODEL_TAKE(description, diagnostic, log_get_head(&result->log, redactor));
    MODEL_TAKE(description, stdout_text, log_get_head(&result->stdout_log, redactor));
    for (guint i = 0; i < run->build.outputs.files->len; i++) {
        const OutputFile *file = run->build.outputs.files->pdata[i];
        g_autofree char *name = redact_text(redactor, file->name);
        if (S_ISREG(file->mode) && !file->is_alias)
            MAP_PUT(&description->files, name,
                    MODEL_NEW(FileDigest, .sha256 = file->hash.hex, .size = file->size));
    }
    if (result->status >= 0 && WIFEXITED(result->status))
        MODEL_SET(description, status, WEXITSTATUS(result->status));
    else
        MODEL_TAKE(description, ended, redact_text(redactor, result->failure));
    return description;
}
