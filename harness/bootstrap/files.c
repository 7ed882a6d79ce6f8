#include "bootstrap/files.h"

#include "bootstrap/symlinks.h"
#include "check/stale_outputs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/tree.h"

#include <stdlib.h>
#include <string.h>

static bool is_outside_git(const char *path, const struct stat *, void *)
{
    return strcmp(path, ".git") != 0 && !g_str_has_suffix(path, "/.git");
}

/* Resolves `path`, and adds a file as `name`, or the contents of a directory under
 * `subdirectory`. */
static bool add_path(GPtrArray *sources, const char *path, const char *name,
                     const char *subdirectory, GError **error)
{
    g_autofree char *resolved = realpath(path, nullptr);
    struct stat status;
    if (!resolved || stat(resolved, &status) < 0)
        return fail_errno(error, "cannot read %s", path);
    if (S_ISREG(status.st_mode)) {
        sources_add(sources, name, resolved, &status);
        return true;
    }
    g_autoptr(GPtrArray) entries = tree_list(resolved, is_outside_git, nullptr, error);
    if (entries && *subdirectory)
        sources_add_directory(sources, subdirectory);
    if (entries)
        sources_add_tree(sources, subdirectory, resolved, entries);
    return entries != nullptr;
}

/* Copies `sources` and collects the copy, so that they are hashed by the same rules as a build's
 * outputs. If `store` is nullptr, no contents are kept. */
static bool collect_copied_files(OutputSet *output_set, const GPtrArray *sources,
                                 Workspace *workspace, const char *store, GError **error)
{
    g_autofree char *directory = workspace_reserve_path(workspace);
    g_autofree char *scratch_directory = workspace_reserve_path(workspace);
    g_autoptr(BuildPlan) plan = plan_new(directory, scratch_directory, 0);
    const OutputRules rules = {.patterns = (const char *const[]){".", nullptr}, .store = store};
    return sources_copy(sources, directory, plan->checkout, error) &&
           (!store || directory_create(store, error)) &&
           output_set_collect(output_set, plan, &(BuildResult){}, &rules, error) &&
           build_clean(plan, error);
}

static Sha256 hash_listing(const GPtrArray *outputs)
{
    Hasher *hasher = hasher_new();
    for (guint i = 0; i < outputs->len; i++) {
        const OutputFile *output = outputs->pdata[i];
        g_autoptr(GString) name = g_string_new(output->name);
        const bool is_escaped =
            g_string_replace(name, "\\", "\\\\", 0) + g_string_replace(name, "\n", "\\n", 0) > 0;
        g_autofree char *line =
            g_strconcat(is_escaped ? "\\" : "", output->hash.hex, "  ", name->str, "\n", nullptr);
        hasher_update(hasher, line, strlen(line));
    }
    return hasher_finish(hasher);
}

Sha256 files_compute_digest(const GPtrArray *outputs)
{
    return outputs->len == 1 ? ((const OutputFile *)outputs->pdata[0])->hash
                             : hash_listing(outputs);
}

static bool check_pinned_hash(const BootstrapRecipe *recipe, const Sha256 *hash, GError **error)
{
    const char *pinned_hash = recipe->pinned_hash;
    return (pinned_hash && g_ascii_strcasecmp(pinned_hash, hash->hex) == 0) ||
           fail(error, "%s: source.sha256: %s %s. If the source is correct, pin it as %s",
                recipe->path, recipe->source,
                pinned_hash ? "is not what was pinned" : "is not pinned", hash->hex);
}

static bool is_matching_file(GStrv patterns, const Source *source)
{
    return !S_ISDIR(source->status.st_mode) && patterns_cover(patterns, source->path);
}

/* make might consider such a file up to date. */
static bool is_stale_output(const BootstrapRecipe *recipe, const Source *source)
{
    if (!S_ISREG(source->status.st_mode) || is_matching_file(recipe->prebuilt, source))
        return false;
    const BinaryFormat format = stale_outputs_detect_format(source->origin);
    return stale_outputs_is_object_file(source->path) || format == BINARY_FORMAT_ELF ||
           format == BINARY_FORMAT_ARCHIVE;
}

static void exclude_outputs(const BootstrapRecipe *recipe, GPtrArray *sources,
                            RecordedRecipe *recorded)
{
    MODEL_SET(recorded, outputs_left_out, 0);
    MODEL_SET(recorded, compiled_left_out, (StringArray){});
    MODEL_SET(recorded, links_left_out, (StringArray){});
    g_autoptr(GHashTable) escaping_links = symlinks_find_escaping(sources);
    for (guint i = sources->len; i-- > 0;) {
        Source *source = sources->pdata[i];
        g_autofree char *name = text_escape_string(source->path);
        source->is_newest = is_matching_file(recipe->prebuilt, source);
        if (is_matching_file(recipe->outputs, source))
            recorded->outputs_left_out++;
        else if (is_stale_output(recipe, source))
            ARRAY_INSERT(&recorded->compiled_left_out, 0, name);
        else if (g_hash_table_contains(escaping_links, source) && !source->is_newest)
            ARRAY_INSERT(&recorded->links_left_out, 0, name);
        else
            continue;
        g_ptr_array_remove_index(sources, i);
    }
}

/* The recipe contains the pinned hash, so it cannot be part of what is hashed. */
static void exclude_recipe(const BootstrapRecipe *recipe, GPtrArray *sources)
{
    g_autofree char *recipe_name = g_path_get_basename(recipe->path);
    for (guint i = sources->len; i-- > 0;) {
        const Source *source = sources->pdata[i];
        g_autofree char *name = g_path_get_basename(source->path);
        if (S_ISREG(source->status.st_mode) && g_str_equal(name, recipe_name) &&
            sha256_verify_file(source->origin, recipe->hash.hex))
            g_ptr_array_remove_index(sources, i);
    }
}

GPtrArray *files_load_source(const BootstrapRecipe *recipe, Workspace *workspace,
                             RecordedRecipe *recorded, GError **error)
{
    const char *fetch_command = recipe->fetch_command;
    if (!g_file_test(recipe->source, G_FILE_TEST_EXISTS)) {
        fail(error, "%s: there is no source at %s; %s%sname it with --source", recipe->path,
             recipe->source, fetch_command ? fetch_command : "",
             fetch_command ? " gets it, or " : "");
        return nullptr;
    }
    g_autofree char *name = g_path_get_basename(recipe->source);
    g_autoptr(GPtrArray) sources = sources_new();
    g_auto(OutputSet) output_set = {};
    if (!add_path(sources, recipe->source, name, "", error))
        return nullptr;
    exclude_recipe(recipe, sources);
    if (!collect_copied_files(&output_set, sources, workspace, nullptr, error))
        return nullptr;
    const Sha256 hash = g_file_test(recipe->source, G_FILE_TEST_IS_DIR)
                            ? hash_listing(output_set.artifacts)
                            : files_compute_digest(output_set.artifacts);
    exclude_outputs(recipe, sources, recorded);
    MODEL_SET(recorded, source_sha256, hash.hex);
    return check_pinned_hash(recipe, &hash, error) ? g_steal_pointer(&sources) : nullptr;
}

bool files_load_shipped(const BootstrapRecipe *recipe, const BuildRunner *runner,
                        OutputSet *shipped_outputs, GError **error)
{
    g_autoptr(GPtrArray) sources = sources_new();
    for (size_t i = 0; recipe->shipped_names[i]; i++) {
        const char *name = recipe->shipped_names[i];
        if (!add_path(sources, recipe->shipped_paths[i], name, name, error)) {
            g_prefix_error(error, "%s: shipped: ", recipe->path);
            return false;
        }
    }
    sources_add_missing_directories(sources);
    return collect_copied_files(shipped_outputs, sources, runner->host->workspace, runner->store,
                                error) &&
           (shipped_outputs->artifacts->len > 0 ||
            fail(error, "%s: shipped: the listed paths contain no file", recipe->path));
}

GPtrArray *files_filter_shipped(const BootstrapRecipe *recipe, const GPtrArray *outputs)
{
    GPtrArray *shipped = g_ptr_array_new();
    for (guint i = 0; i < outputs->len; i++)
        if (patterns_cover(recipe->shipped_names, ((const OutputFile *)outputs->pdata[i])->name))
            g_ptr_array_add(shipped, outputs->pdata[i]);
    return shipped;
}

void files_add_outputs(GPtrArray *sources, const char *subdirectory, const GPtrArray *outputs,
                       const BuildRunner *runner)
{
    for (guint i = 0; i < outputs->len; i++) {
        const OutputFile *output = outputs->pdata[i];
        g_autofree char *path = g_build_filename(subdirectory, output->name, nullptr);
        g_autofree char *store_path = output_file_get_store_path(output, runner->store);
        struct stat status = {};
        stat(store_path, &status);
        status.st_mode = output->mode;
        if (output->link_target)
            sources_add_link(sources, path, output->link_target);
        else
            sources_add(sources, path, store_path, &status);
    }
    sources_add_missing_directories(sources);
}
