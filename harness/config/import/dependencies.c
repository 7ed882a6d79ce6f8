#include "config/import/dependencies.h"

#include "config/import/rules.h"
#include "exec/build.h"
#include "exec/landlock.h"
#include "exec/sandbox.h"
#include "util/interrupt.h"
#include "util/tree.h"

#include <string.h>

constexpr int PREPROCESSOR_TIMEOUT = 120;
constexpr int MAX_DIAGNOSTIC_LENGTH = 300;

#define RULE_FILE "unit.d"

/* Appends the prerequisites of the first rule of a makefile. */
static void parse_rule(const char *text, GPtrArray *paths)
{
    const char *colon = strchr(text, ':');
    g_autoptr(GString) path = g_string_new(nullptr);
    for (const char *cursor = colon ? colon + 1 : "";; cursor++) {
        const bool is_continuation = cursor[0] == '\\' && cursor[1] == '\n';
        if (*cursor && !g_ascii_isspace(*cursor) && !is_continuation) {
            cursor += (cursor[0] == '\\' && cursor[1] && strchr(" \t#", cursor[1])) ||
                      g_str_has_prefix(cursor, "$$");
            g_string_append_c(path, *cursor);
            continue;
        }
        if (path->len > 0)
            g_ptr_array_add(paths, g_strdup(path->str));
        g_string_truncate(path, 0);
        if (!*cursor || *cursor == '\n')
            return;
        cursor += is_continuation;
    }
}

/* The first line of the log that reports an error, else the first line, else the exit status. */
static char *describe_failure(const BuildResult *result)
{
    g_auto(GStrv) lines = g_strsplit(result->log.head->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, "error"))
            return g_strdup(*line);
    return g_strdup(lines[0] && *lines[0] && !result->timed_out ? lines[0] : result->failure);
}

static BuildPlan *create_plan(const DependencyQuery *query, const char *work_directory,
                              Isolation isolation)
{
    const char *base = isolation == ISOLATION_NONE ? work_directory : SANDBOX_BASE;
    BuildPlan *plan = plan_new_in_directory(base, PREPROCESSOR_TIMEOUT);
    plan->sandbox.confines_writes = true;
    plan->sandbox.isolation = isolation;
    if (isolation != ISOLATION_NONE) {
        g_free(plan->sandbox.root);
        plan->sandbox.root = g_strdup(work_directory);
        g_ptr_array_add(plan->sandbox.layered, g_strdup(query->directory));
    }
    plan_link_working_directory(plan, "link", query->directory);
    plan_set_variable(plan, "PATH", plan_get_caller_path());
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)rules_get("environment"), name, value)
        plan_set_variable(plan, name, json_string_value(value));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, query->compiler);
    for (guint i = 0; i < query->arguments->len; i++)
        g_strv_builder_add(builder, query->arguments->pdata[i]);
    /* Auxiliary files are named after the output, which keeps them out of the project. */
    g_autofree char *output = g_build_filename(plan->scratch_directory, "output", nullptr);
    g_autofree char *rule_path = g_build_filename(plan->scratch_directory, RULE_FILE, nullptr);
    g_strv_builder_add_many(builder, "-w", "-M", "-MT", "unit", "-MF", rule_path, "-o", output,
                            nullptr);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    plan_add_step(plan, (const char *const *)argv);
    return plan;
}

/* Appends to `paths`, or sets *failure if the compiler fails. */
static bool run_preprocessor(const DependencyQuery *query, Workspace *workspace,
                             Isolation isolation, GPtrArray *paths, char **failure, GError **error)
{
    g_autofree char *work_directory = workspace_reserve_path(workspace);
    g_autoptr(BuildPlan) plan = create_plan(query, work_directory, isolation);
    g_auto(BuildResult) result = {};
    if (!build_run(plan, &result, error) ||
        !workspace_check_disk_space(workspace, result.failure ? &result.log : nullptr, error))
        return false;
    g_autofree char *scratch = plan_get_host_path(plan, plan->scratch_directory);
    g_autofree char *rule_path = g_build_filename(scratch, RULE_FILE, nullptr);
    g_autofree char *rule = nullptr;
    if (result.failure)
        *failure = describe_failure(&result);
    else if (g_file_get_contents(rule_path, &rule, nullptr, nullptr))
        parse_rule(rule, paths);
    return tree_remove(work_directory, error);
}

/* Landlock is the faster way to confine writes, but it denies them. If the compiler then fails,
 * it runs again in namespaces, which discard the writes to its working directory. */
static bool run_confined(const DependencyQuery *query, Workspace *workspace, GPtrArray *paths,
                         char **failure, GError **error)
{
    if (!landlock_is_available()) {
        if (run_preprocessor(query, workspace, ISOLATION_MOUNTS, paths, failure, error))
            return true;
        g_prefix_error(error, "without Landlock, import needs user namespaces to confine writes: ");
        return false;
    }
    if (!run_preprocessor(query, workspace, ISOLATION_NONE, paths, failure, error))
        return false;
    if (!*failure)
        return true;
    g_autofree char *retry_failure = nullptr;
    if (!run_preprocessor(query, workspace, ISOLATION_MOUNTS, paths, &retry_failure, nullptr))
        return interrupt_check(error);
    if (!retry_failure)
        g_clear_pointer(failure, g_free);
    return true;
}

bool dependencies_list(Unit *unit, const DependencyQuery *query, Workspace *workspace,
                       GPtrArray *paths, GError **error)
{
    const guint previous_count = paths->len;
    g_autofree char *failure = nullptr;
    if (!run_confined(query, workspace, paths, &failure, error))
        return false;
    if (failure)
        unit_reject(unit, UNIT_FAILED, "%s%s cannot preprocess it: %.*s", query->context,
                    query->compiler, MAX_DIAGNOSTIC_LENGTH, failure);
    else if (paths->len == previous_count && unit->is_preprocessed)
        unit_reject(unit, UNIT_FAILED,
                    "%s%s wrote no dependency rule; --drop removes an option that redirects it",
                    query->context, query->compiler);
    return true;
}
