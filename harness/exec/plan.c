#include "exec/plan.h"

#include "util/text.h"

#include <string.h>

BuildPlan *plan_new(const char *directory, const char *scratch_directory, double timeout)
{
    BuildPlan *plan = g_new(BuildPlan, 1);
    *plan = (BuildPlan){
        .directory = g_strdup(directory),
        .scratch_directory = g_strdup(scratch_directory),
        .subdirectory = g_strdup(""),
        .sources = sources_new(),
        .scratch_sources = sources_new(),
        .sandbox = {.root = g_strdup(""),
                    .replaced_files = sources_new(),
                    .read_only = g_ptr_array_new_with_free_func(g_free),
                    .writable = g_ptr_array_new_with_free_func(g_free),
                    .layered = g_ptr_array_new_with_free_func(g_free)},
        .checkout = {.mtime = BUILD_EPOCH, .umask = 022},
        .umask = 022,
        .setup_commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .timeout = timeout,
        .forbidden_tools = g_ptr_array_new_with_free_func(forbidden_tool_free),
        .tracking = {.files = g_array_new(FALSE, FALSE, sizeof(FileContents))},
    };
    g_autofree char *epoch = g_strdup_printf("%" G_GINT64_FORMAT, BUILD_EPOCH);
    g_autofree char *home = g_build_filename(scratch_directory, "home", nullptr);
    g_autofree char *tmp = g_build_filename(scratch_directory, "tmp", nullptr);
    sources_add_directory(plan->scratch_sources, "home");
    sources_add_directory(plan->scratch_sources, "tmp");
    plan_set_variable(plan, "LC_ALL", "C");
    plan_set_variable(plan, "TZ", "UTC");
    plan_set_variable(plan, "SOURCE_DATE_EPOCH", epoch);
    plan_set_variable(plan, "HOME", home);
    plan_set_variable(plan, "TMPDIR", tmp);
    return plan;
}

BuildPlan *plan_new_in_directory(const char *parent, double timeout)
{
    g_autofree char *directory = g_build_filename(parent, "build", nullptr);
    g_autofree char *scratch_directory = g_build_filename(parent, "scratch", nullptr);
    return plan_new(directory, scratch_directory, timeout);
}

void plan_link_working_directory(BuildPlan *plan, const char *link_name, const char *target)
{
    g_free(plan->subdirectory);
    plan->subdirectory = g_strdup(link_name);
    sources_add_link(plan->sources, link_name, target);
}

void plan_free(BuildPlan *plan)
{
    g_free(plan->directory);
    g_free(plan->scratch_directory);
    g_free(plan->subdirectory);
    g_free(plan->sandbox.root);
    g_ptr_array_unref(plan->sandbox.replaced_files);
    g_ptr_array_unref(plan->sandbox.read_only);
    g_ptr_array_unref(plan->sandbox.writable);
    g_ptr_array_unref(plan->sandbox.layered);
    g_ptr_array_unref(plan->setup_commands);
    g_ptr_array_unref(plan->sources);
    g_ptr_array_unref(plan->scratch_sources);
    g_ptr_array_unref(plan->steps);
    g_strfreev(plan->environment);
    g_ptr_array_unref(plan->forbidden_tools);
    g_array_unref(plan->tracking.files);
    g_free(plan->tracking.root);
    g_free(plan->tracking.directory);
    g_free(plan);
}

const char *plan_get_caller_path()
{
    const char *path = g_getenv("PATH");
    return path ? path : "/usr/local/bin:/usr/bin:/bin";
}

void plan_set_variable(BuildPlan *plan, const char *name, const char *value)
{
    plan->environment = g_environ_setenv(plan->environment, name, value, TRUE);
}

void plan_unset_variable(BuildPlan *plan, const char *name)
{
    plan->environment = g_environ_unsetenv(plan->environment, name);
}

void plan_add_step(BuildPlan *plan, const char *const *argv)
{
    g_ptr_array_add(plan->steps, g_strdupv((GStrv)argv));
}

void plan_add_setup_command(BuildPlan *plan, const char *const *argv)
{
    /* Resolve argv[0] now, since the build's PATH need not contain it. */
    GStrv copy = g_strdupv((GStrv)argv);
    g_autofree char *program = g_find_program_in_path(argv[0]);
    g_free(copy[0]);
    copy[0] = g_strdup(program ? program : argv[0]);
    g_ptr_array_add(plan->setup_commands, copy);
}

char *plan_read_file(const BuildPlan *plan, const char *path)
{
    for (guint i = plan->sandbox.replaced_files->len; i-- > 0;) {
        const Source *replacement = plan->sandbox.replaced_files->pdata[i];
        if (g_str_equal(replacement->path, path))
            return g_string_free(text_unescape(replacement->text), FALSE);
    }
    char *text = nullptr;
    g_file_get_contents(path, &text, nullptr, nullptr);
    return text;
}

void plan_override_file(BuildPlan *plan, const char *path, const char *text, bool appends_original)
{
    g_autofree char *original = plan_read_file(plan, path);
    g_autofree char *contents = g_strconcat(text, appends_original ? original : "", nullptr);
    if (original)
        plan_replace_file(plan, path, contents, strlen(contents));
}

void plan_replace_file(BuildPlan *plan, const char *path, const void *data, size_t size)
{
    g_autofree char *text = text_escape(data, size);
    if (plan->sandbox.isolation != ISOLATION_NONE)
        sources_add_text(plan->sandbox.replaced_files, path, text);
}

void plan_replace_link(BuildPlan *plan, const char *path, const char *target)
{
    if (plan->sandbox.isolation != ISOLATION_NONE)
        sources_add_link(plan->sandbox.replaced_files, path, target);
}

char *plan_get_host_path(const BuildPlan *plan, const char *build_path)
{
    return g_strconcat(plan->sandbox.root, build_path, nullptr);
}

void forbidden_tool_free(void *tool)
{
    g_free(((ForbiddenTool *)tool)->name);
    g_array_unref(((ForbiddenTool *)tool)->files);
    g_free(tool);
}
