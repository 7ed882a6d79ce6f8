#include "input/host_capabilities.h"

#include <unistd.h>

typedef struct {
    const char *name;
    uint32_t id;
} Account;

constexpr InputLevel ROOT = 2;

static bool has_effect(const HostCapabilities *, InputLevel level)
{
    return level != ROOT || geteuid() != 0;
}

/* Replaces the link to the caller's .gitconfig by a file that includes it and sets user.name to
 * `name`. */
static void set_git_identity(BuildPlan *plan, const char *name)
{
    for (guint i = 0; i < plan->scratch_sources->len; i++) {
        const Source *source = plan->scratch_sources->pdata[i];
        if (!S_ISLNK(source->status.st_mode) || !g_str_has_suffix(source->path, "/.gitconfig"))
            continue;
        g_autofree char *path = g_strdup(source->path);
        g_autofree char *text = g_strdup_printf(
            "[include]\n\tpath = \"%s\"\n[user]\n\tname = %s\n\temail = %s@example.invalid\n",
            source->text, name, name);
        g_ptr_array_remove_index(plan->scratch_sources, i);
        sources_add_text(plan->scratch_sources, path, text);
        return;
    }
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    /* A build started by root may need root, so the held user is then root. */
    const Account held_account =
        geteuid() == 0 ? (Account){"root", 0} : (Account){"packager", 48151};
    const Account account = (const Account[]){held_account, {"numbat", 623421}, {"root", 0}}[level];
    plan->sandbox.sets_user = true;
    plan->sandbox.user = account.id;
    if (level == 1)
        set_git_identity(plan, account.name);
    plan_set_variable(plan, "USER", account.name);
    plan_set_variable(plan, "LOGNAME", account.name);
    g_autofree char *passwd_entry =
        g_strdup_printf("%s:x:%u:%u:%s:%s:/bin/sh\n", account.name, account.id, account.id,
                        account.name, g_environ_getenv(plan->environment, "HOME"));
    g_autofree char *group_entry = g_strdup_printf("%s:x:%u:\n", account.name, account.id);
    plan_override_file(plan, "/etc/passwd", passwd_entry, true);
    plan_override_file(plan, "/etc/group", group_entry, true);
    return g_strdup_printf("%s (%u)", account.name, account.id);
}

static char *observe_value()
{
    return g_strdup_printf("%u\n%u\n%s", getuid(), getgid(), g_get_user_name());
}

const Input input_user = {
    .name = "user",
    .alias = "user_group",
    .description =
        "The user and group, by number and by name, whether that is root, and the name in "
        "~/.gitconfig",
    .fix = "Leave the builder's name out. For archives, use ar D, or tar --owner=0 --group=0 "
           "--numeric-owner.",
    .requirements = REQUIRES_MOUNTS,
    .host_files = (const char *const[]){"/etc/passwd", "/etc/group", nullptr},
    .max_level = 2,
    .round_levels = {1, ROOT},
    .fallbacks = {[ROOT] = {1, "a build as root"}},
    .has_effect = has_effect,
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "numbat|NUMBAT|623421"},
    .hint = {.kinds = KIND_BIT(KIND_OWNER)},
};
