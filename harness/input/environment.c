#include "input/host_capabilities.h"

#define NEW_VARIABLE "ZZ_UNRELATED_SETTING"
#define RUN_NUMBER "58317"

/* Each row is a variable and its value at each level. */
static const char *const variables[][4] = {
    {"COLUMNS", "80", "47", "213"},
    {"LINES", "24", "61", "9"},
    {"TERM", "dumb", "vt220", "xterm"},
    {"SHELL", "/bin/sh", "/bin/bash", "/bin/bash"},
    {"EDITOR", "vi", "bilby-editor", "bilby-editor"},
    {NEW_VARIABLE, nullptr, "bilby-value", "bilby-value"},
};

static const char *const run_number_variables[] = {
    "APPVEYOR_BUILD_NUMBER",
    "BITBUCKET_BUILD_NUMBER",
    "BITRISE_BUILD_NUMBER",
    "BUILDKITE_BUILD_NUMBER",
    "BUILD_BUILDID",
    "BUILD_BUILDNUMBER",
    "BUILD_ID",
    "BUILD_NUMBER",
    "CIRCLE_BUILD_NUM",
    "CI_JOB_ID",
    "CI_PIPELINE_ID",
    "CI_PIPELINE_IID",
    "CI_PIPELINE_NUMBER",
    "CODEBUILD_BUILD_NUMBER",
    "DRONE_BUILD_NUMBER",
    "GITHUB_RUN_ATTEMPT",
    "GITHUB_RUN_ID",
    "GITHUB_RUN_NUMBER",
    "SEMAPHORE_WORKFLOW_NUMBER",
    "TRAVIS_BUILD_ID",
    "TRAVIS_BUILD_NUMBER",
    "TRAVIS_JOB_ID",
};

/* Level 1 sets every variable, and level 2 only those that the caller has set. Returns whether any
 * was set. */
static bool set_run_numbers(InputLevel level, BuildPlan *plan)
{
    bool is_set = false;
    for (size_t i = 0; i < G_N_ELEMENTS(run_number_variables) && level != LEVEL_HELD; i++) {
        if (level == 1 || g_environ_getenv(plan->environment, run_number_variables[i])) {
            plan_set_variable(plan, run_number_variables[i], RUN_NUMBER);
            is_set = true;
        }
    }
    return is_set;
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    GString *description = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = variables[i][level + 1];
        if (!value)
            continue;
        plan_set_variable(plan, variables[i][0], value);
        /* The full path would match the caller's value and be redacted. */
        g_autofree char *basename = g_path_get_basename(value);
        g_string_append_printf(description, "%s%s=%s", i ? " " : "", variables[i][0], basename);
    }
    if (set_run_numbers(level, plan))
        g_string_append(description, ", and CI run number " RUN_NUMBER);
    return g_string_free(description, FALSE);
}

static char *observe_value()
{
    return g_strdup_printf("%s\n%d", g_getenv("COLUMNS"), g_getenv(NEW_VARIABLE) != nullptr);
}

const Input input_environment = {
    .name = "environment",
    .description = "Variables that should not matter: COLUMNS, LINES, TERM, SHELL, EDITOR, the run "
                   "numbers of CI systems, and a new one",
    .fix = "Read only the variables that the build declares, give formatters a fixed width, and do "
           "not ship a dump of the environment.",
    .max_level = 2,
    .round_levels = {1, 2},
    .fallbacks = {[1] = {2, "CI run numbers that the caller has not set"}},
    .shifts_addresses = true,
    .exposes_environment = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "bilby-|" NEW_VARIABLE, [2] = "bilby-|" NEW_VARIABLE},
    .hint = {.pattern = RUN_NUMBER "|usage:|  -|bash|vt220|xterm"},
};
