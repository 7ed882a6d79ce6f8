#include "exec/sandbox.h"

#include "exec/landlock.h"
#include "exec/mounts.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

static const char *const private_directories[] = {"/tmp", "/var/tmp"};

bool sandbox_create_directories(const BuildPlan *plan, GError **error)
{
    if (plan->sandbox.isolation == ISOLATION_NONE)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(private_directories); i++) {
        g_autofree char *host_path = plan_get_host_path(plan, private_directories[i]);
        if (!directory_create(host_path, error))
            return false;
        if (chmod(host_path, 01777) < 0)
            return fail_errno(error, "cannot set the mode of %s", host_path);
    }
    return true;
}

static bool mentions_path(const char *text, const char *path)
{
    for (const char *match = text; (match = strstr(match, path)); match++)
        if (text_starts_with_path(match, path))
            return true;
    return false;
}

/* Returns each string of the plan that may contain a path outside the build's directories, one a
 * line. */
static char *join_path_references(const BuildPlan *plan)
{
    GString *texts = g_string_new(nullptr);
    for (char **variable = plan->environment; *variable; variable++)
        g_string_append_printf(texts, "%s\n", *variable);
    for (guint i = 0; i < plan->steps->len; i++)
        for (char **argument = plan->steps->pdata[i]; *argument; argument++)
            g_string_append_printf(texts, "%s\n", *argument);
    for (guint i = 0; i < plan->sandbox.read_only->len; i++)
        g_string_append_printf(texts, "%s\n", (char *)plan->sandbox.read_only->pdata[i]);
    for (guint i = 0; i < plan->sandbox.layered->len; i++)
        g_string_append_printf(texts, "%s\n", (char *)plan->sandbox.layered->pdata[i]);
    const GPtrArray *const lists[] = {plan->sources, plan->scratch_sources};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++) {
        for (guint i = 0; i < lists[k]->len; i++) {
            const Source *source = lists[k]->pdata[i];
            if (source->text && *source->text == '/')
                g_string_append_printf(texts, "%s\n", source->text);
        }
    }
    return g_string_free(texts, FALSE);
}

static bool sandbox_is_writable(const Sandbox *sandbox, const char *path)
{
    return !sandbox->confines_writes || text_path_is_within_any(path, sandbox->writable);
}

/* Binds the host path `path` onto itself, read-only unless the build may write there. */
static void add_bind(GStrvBuilder *argv, const Sandbox *sandbox, const char *path)
{
    g_strv_builder_add_many(argv,
                            sandbox_is_writable(sandbox, path) ? "--dev-bind-try" : "--ro-bind-try",
                            path, path, nullptr);
}

/* Mounts a private temporary directory. Entries of the host's `directory` that `references`
 * mentions, such as a tool on PATH, stay accessible. */
static void add_private_directory(GStrvBuilder *argv, const BuildPlan *plan, const char *directory,
                                  const char *references)
{
    g_autofree char *host_path = plan_get_host_path(plan, directory);
    g_autoptr(GPtrArray) names = directory_list(directory, nullptr);
    if (!names)
        return;
    g_strv_builder_add_many(argv, "--bind", host_path, directory, nullptr);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(directory, names->pdata[i], nullptr);
        if (mentions_path(references, path) && strcmp(path, SANDBOX_BASE) != 0)
            add_bind(argv, &plan->sandbox, path);
    }
}

static bool is_in_private_directory(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(private_directories); i++)
        if (text_path_is_within(path, private_directories[i]) &&
            !g_str_equal(path, private_directories[i]))
            return true;
    return false;
}

static void add_writable_paths(GStrvBuilder *argv, const Sandbox *sandbox, bool is_private)
{
    for (guint i = 0; i < sandbox->writable->len; i++)
        if (is_in_private_directory(sandbox->writable->pdata[i]) == is_private)
            add_bind(argv, sandbox, sandbox->writable->pdata[i]);
}

static void add_mounts(GStrvBuilder *argv, const BuildPlan *plan)
{
    const Sandbox *sandbox = &plan->sandbox;
    g_autofree char *references = join_path_references(plan);
    add_bind(argv, sandbox, "/");
    for (size_t i = 0; plan->controls.traces_stats && i < SYSTEM_MOUNT_POINT_COUNT; i++)
        add_bind(argv, sandbox, system_mount_points[i]);
    add_writable_paths(argv, sandbox, false);
    if (sandbox->confines_writes)
        g_strv_builder_add_many(argv, "--dev-bind", "/dev", "/dev", nullptr);
    if (sandbox->isolation == ISOLATION_FULL)
        g_strv_builder_add_many(argv, "--proc", "/proc", nullptr);
    else if (sandbox->confines_writes)
        g_strv_builder_add_many(argv, "--bind", "/proc", "/proc", nullptr);
    if (g_file_test("/dev/shm", G_FILE_TEST_IS_DIR))
        g_strv_builder_add_many(argv, "--tmpfs", "/dev/shm", nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(private_directories); i++)
        add_private_directory(argv, plan, private_directories[i], references);
    add_writable_paths(argv, sandbox, true);
    for (guint i = 0; i < sandbox->read_only->len; i++) {
        const char *directory = sandbox->read_only->pdata[i];
        /* The build's own directories shadow the host's at the same path. */
        if (sandbox_is_writable(sandbox, directory) &&
            !text_path_is_within(SANDBOX_BASE, directory) &&
            !text_path_is_within(directory, SANDBOX_BASE))
            g_strv_builder_add_many(argv, "--ro-bind", directory, directory, nullptr);
    }
}

GStrv sandbox_wrap_command(const BuildPlan *plan, const char *const *argv)
{
    const Sandbox *sandbox = &plan->sandbox;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (sandbox->isolation != ISOLATION_NONE) {
        g_autofree char *user = g_strdup_printf("%u", sandbox->user);
        /* The supervisor needs the capabilities for its mounts, and then drops them. */
        g_strv_builder_add_many(builder, SANDBOX_PROGRAM, "--unshare-user", "--unshare-uts",
                                "--unshare-ipc", "--chdir", "/", "--cap-add", "ALL", nullptr);
        if (sandbox->isolation == ISOLATION_FULL)
            g_strv_builder_add_many(builder, "--unshare-pid", "--as-pid-1", nullptr);
        if (sandbox->hostname)
            g_strv_builder_add_many(builder, "--hostname", sandbox->hostname, nullptr);
        if (sandbox->sets_user)
            g_strv_builder_add_many(builder, "--uid", user, "--gid", user, nullptr);
        add_mounts(builder, plan);
    }
    g_strv_builder_addv(builder, (const char **)argv);
    return g_strv_builder_end(builder);
}

bool sandbox_enter(const BuildPlan *plan, GError **error)
{
    const Sandbox *sandbox = &plan->sandbox;
    if (sandbox->isolation != ISOLATION_NONE)
        return mounts_apply(sandbox, error);
    g_autofree char *base_directory = g_path_get_dirname(plan->scratch_directory);
    return !sandbox->confines_writes ||
           landlock_confine_writes(base_directory, sandbox->writable, error);
}
