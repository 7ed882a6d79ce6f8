#include "input/host_capabilities.h"

#define BRANCH "quoll-branch"
#define BRANCH_REF ("refs/heads/" BRANCH)
#define SSH_URL "git@git.example.invalid:quoll-fork/other-name"
#define HTTPS_URL "https://git.example.invalid/quoll-fork/project.git"

constexpr InputLevel DETACHED = 2;
constexpr InputLevel BRANCH_ONLY = 3;

#define RUN_GIT(plan, ...)                                                                         \
    plan_add_setup_command(plan, (const char *const[]){"git", "-c", "core.hooksPath=/dev/null",    \
                                                       __VA_ARGS__, nullptr})

static bool has_effect(const HostCapabilities *host, InputLevel)
{
    return host->options.has_repository;
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    if (level == LEVEL_HELD)
        return g_strdup("as in the project");
    if (level == DETACHED) {
        RUN_GIT(plan, "update-ref", "--no-deref", "HEAD", "HEAD");
    } else {
        /* The fallback level keeps the original branch, for a build that refers to it by name. */
        if (level != BRANCH_ONLY)
            RUN_GIT(plan, "branch", "-M", BRANCH);
        RUN_GIT(plan, "update-ref", BRANCH_REF, "HEAD");
        RUN_GIT(plan, "symbolic-ref", "HEAD", BRANCH_REF);
    }
    if (level == BRANCH_ONLY)
        return g_strdup("branch " BRANCH);
    RUN_GIT(plan, "config", "--replace-all", "remote.origin.url",
            level == DETACHED ? SSH_URL : HTTPS_URL);
    return g_strdup(level == DETACHED ? "a detached HEAD, and another remote"
                                      : "branch " BRANCH ", and another remote");
}

static char *observe_value()
{
    g_autofree char *head = nullptr;
    g_autofree char *config = nullptr;
    g_file_get_contents(".git/HEAD", &head, nullptr, nullptr);
    g_file_get_contents(".git/config", &config, nullptr, nullptr);
    return g_strdelimit(g_strconcat(head ? head : "", config, nullptr), "\n", ' ');
}

const Input input_git_state = {
    .name = "git-state",
    .description =
        "What differs between two clones of one commit: the branch, a detached HEAD, and the "
        "remote's URL",
    .fix = "Record the commit or git describe --tags, not the branch or the remote.",
    .unsupported_reason = "git is missing, or does not work in the copy; install the package git",
    .max_level = BRANCH_ONLY,
    .round_levels = {1, DETACHED},
    .fallbacks = {[1] = {BRANCH_ONLY, "another remote, and a clone without the original branch"},
                  [DETACHED] = {BRANCH_ONLY, "a detached HEAD with another remote"}},
    .has_effect = has_effect,
    .inapplicable_reason = "the sources are not a git checkout",
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "quoll-", [DETACHED] = "quoll-", [BRANCH_ONLY] = "quoll-"},
    .hint = {.pattern = "HEAD|main|master"},
};
