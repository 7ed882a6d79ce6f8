#include "check/secrets.h"

#include "util/sensitive_values.h"

#include <string.h>

/* `entry` is one line of `git config --list`. A key such as url.<base>.insteadof holds a URL too.
 */
static void add_git_entry(Redactor *redactor, const char *entry)
{
    redactor_add_credentials(redactor, entry);
    /* The name of an extra header need not mark its value as a secret. */
    const char *header = strstr(entry, ".extraheader=");
    const char *separator = header ? strrchr(header, ' ') : nullptr;
    if (header && !separator)
        separator = strchr(header, ':');
    if (separator && strlen(separator + 1) >= SENSITIVE_MIN_SIZE)
        redactor_add_secret(redactor, separator + 1);
}

/* Reads `file`, or else all the configuration that applies in `directory`. Without git, or with a
 * file that git rejects, a build cannot query the configuration either. */
static void add_git_config(Redactor *redactor, const char *directory, const char *file)
{
    const char *argv[] = {"git", "config", "--list", file ? "--file" : nullptr, file, nullptr};
    g_auto(GStrv) environment = project_inherit_environment();
    g_autofree char *output = nullptr;
    if (!g_spawn_sync(directory, (char **)argv, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr, &output,
                      nullptr, nullptr, nullptr))
        return;
    g_auto(GStrv) entries = g_strsplit(output, "\n", -1);
    for (char **entry = entries; *entry; entry++)
        add_git_entry(redactor, *entry);
}

void secrets_add_project(Redactor *redactor, const Project *project)
{
    add_git_config(redactor, project->root, nullptr);
    for (guint i = 0; i < project->sources->len; i++) {
        const Source *source = project->sources->pdata[i];
        const char *slash = strrchr(source->path, '/');
        const char *name = slash ? slash + 1 : source->path;
        const bool is_module_list =
            g_str_equal(name, ".gitmodules") && S_ISREG(source->status.st_mode);
        if (!is_module_list && !(slash && g_str_equal(name, ".git")))
            continue;
        g_autofree char *parent = g_path_get_dirname(source->path);
        g_autofree char *directory = g_build_filename(project->root, parent, nullptr);
        add_git_config(redactor, directory, is_module_list ? name : nullptr);
    }
    redactor_add_command(redactor, (const char *const *)project->request->command);
    for (char **pattern = project->request->artifacts; *pattern; pattern++)
        redactor_add_public_name(redactor, *pattern);
}

void secrets_add_artifact_names(const BuildRunner *runner)
{
    for (guint i = 0; i < runner->runs->len; i++) {
        const GPtrArray *artifacts = ((const BuildRun *)runner->runs->pdata[i])->outputs.artifacts;
        for (guint k = 0; artifacts && k < artifacts->len; k++)
            redactor_add_public_name(runner->redactor,
                                     ((const OutputFile *)artifacts->pdata[k])->name);
    }
}
