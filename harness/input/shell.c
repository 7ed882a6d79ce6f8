#include "input/host_capabilities.h"

#include <stdlib.h>

#define SYSTEM_SHELL "/bin/sh"

static char *observe_value()
{
    g_autofree char *path = realpath(SYSTEM_SHELL, nullptr);
    return g_path_get_basename(path ? path : SYSTEM_SHELL);
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    g_autofree char *host_shell = observe_value();
    if (level == LEVEL_HELD)
        return g_strconcat(SYSTEM_SHELL " is ", host_shell, nullptr);
    const char *name = g_str_equal(host_shell, "bash") ? "dash" : "bash";
    g_autofree char *path = g_build_filename("/bin", name, nullptr);
    if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        plan_replace_link(plan, SYSTEM_SHELL, path);
    return g_strconcat(SYSTEM_SHELL " is ", name, nullptr);
}

const Input input_shell = {
    .name = "shell",
    .description = "Which shell " SYSTEM_SHELL " is: dash or bash",
    .fix = "Use printf in place of echo with backslashes or options, keep to POSIX syntax, or name "
           "the shell, as with SHELL = /bin/bash in a Makefile.",
    .requirements = REQUIRES_MOUNTS,
    .unsupported_reason =
        "it needs both /bin/bash and /bin/dash; install the packages bash and dash",
    .max_level = 1,
    .round_levels = {1, LEVEL_HELD},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .hint = {.pattern = "\\\\[nt]|-[en]( |$)|\\b(ba|da)?sh\\b"},
};
