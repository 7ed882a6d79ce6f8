#include "config/import/program_writer.h"

#include "config/corpus.h"
#include "config/import/argument_paths.h"
#include "config/import/dependencies.h"
#include "config/import/inputs.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/template.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>
#include <sys/stat.h>

/* Each build copies all files of its program. */
constexpr int64_t MAX_PROGRAM_MIB = 256;

typedef struct {
    const char *origin;
    const char *destination;
    bool is_executable;
} FileCopy;

static void *copy_file(const void *data, GError **error)
{
    const FileCopy *copy = data;
    g_autoptr(GBytes) bytes = file_map(copy->origin, error);
    const bool is_written =
        bytes && g_file_set_contents_full(copy->destination, g_bytes_get_data(bytes, nullptr),
                                          (gssize)g_bytes_get_size(bytes), G_FILE_SET_CONTENTS_NONE,
                                          copy->is_executable ? 0777 : 0666, error);
    return is_written ? g_strdup(copy->destination) : nullptr;
}

/* Programs share a file by hard links to one copy, and never to the project's own. */
static bool add_file(const ProgramWriter *writer, const char *origin, const char *destination,
                     GError **error)
{
    struct stat status;
    if (stat(origin, &status) < 0)
        return fail_errno(error, "cannot read %s", origin);
    g_autofree char *stored = g_strdup_printf("%s/%ju-%ju", writer->store, (uintmax_t)status.st_dev,
                                              (uintmax_t)status.st_ino);
    const bool is_executable = (status.st_mode & S_IXUSR) != 0;
    if (!directory_create_parent(destination, error) ||
        !memo_get_or_create(writer->memo, stored, copy_file,
                            &(FileCopy){origin, stored, is_executable}, g_free, error))
        return false;
    if (link(stored, destination) == 0)
        return true;
    g_autofree char *copied = copy_file(&(FileCopy){stored, destination, is_executable}, error);
    return copied != nullptr;
}

static void check_inputs(Unit *unit, const ProjectRoots *roots, const UnitInputs *inputs)
{
    int64_t size = 0;
    GHashTableIter iterator;
    void *path, *spelling;
    g_hash_table_iter_init(&iterator, inputs->files);
    while (g_hash_table_iter_next(&iterator, &path, &spelling)) {
        struct stat status;
        size += stat(spelling, &status) == 0 ? status.st_size : 0;
        if (g_str_equal(project_roots_relativize(roots, path), PROGRAM_SETTINGS))
            unit_reject(unit, UNIT_FAILED, "it reads %s, whose name is reserved", (char *)path);
    }
    if (size > MAX_PROGRAM_MIB * 1024 * 1024)
        unit_reject(unit, UNIT_FAILED, "its files exceed the limit of %" G_GINT64_FORMAT " MiB",
                    MAX_PROGRAM_MIB);
    if (g_hash_table_size(inputs->files) == 0 || !project_roots_relativize(roots, unit->directory))
        unit_reject(unit, UNIT_FAILED, "its source is missing, or its directory is /");
}

static bool add_files(const ProgramWriter *writer, const UnitInputs *inputs, const char *directory,
                      GError **error)
{
    GHashTableIter iterator;
    void *path, *spelling;
    g_hash_table_iter_init(&iterator, inputs->files);
    while (g_hash_table_iter_next(&iterator, &path, &spelling)) {
        g_autofree char *destination =
            g_build_filename(directory, project_roots_relativize(writer->roots, path), nullptr);
        if (!add_file(writer, spelling, destination, error))
            return false;
    }
    return true;
}

static json_t *create_template(const ProjectRoots *roots, const char *argument)
{
    g_autofree char *template = argument_paths_create_template(roots, argument);
    return json_string(template);
}

/* The output's name can affect its contents, so it is kept if it is below the working directory,
 * where a run looks for outputs. Adds its parent to `inputs`. */
static char *choose_output(const Unit *unit, const UnitInputs *inputs)
{
    g_autofree char *canonical = g_canonicalize_filename(unit->output, unit->directory);
    if (!text_path_is_within(canonical, unit->directory) ||
        (g_path_is_absolute(unit->output) && !g_str_equal(canonical, unit->output)) ||
        strstr(unit->output, "../"))
        return g_path_get_basename(canonical);
    g_hash_table_add(inputs->directories, g_path_get_dirname(canonical));
    return g_strdup(unit->output);
}

static bool write_settings(const ProgramWriter *writer, Unit *unit, const UnitInputs *inputs,
                           const char *directory, GError **error)
{
    const ProjectRoots *roots = writer->roots;
    g_autoptr(json_t) settings = json_object();
    json_t *arguments = json_ensure_array(settings, "arguments");
    for (guint i = 0; i < unit->arguments->len; i++)
        json_array_append_new(arguments, create_template(roots, unit->arguments->pdata[i]));
    json_array_append_new(arguments, json_string(unit->stage_option));
    if (unit->output) {
        g_autofree char *output = choose_output(unit, inputs);
        json_array_append_new(arguments, json_string("-o"));
        json_array_append_new(arguments, create_template(roots, output));
    }
    const char *working_directory = project_roots_relativize(roots, unit->directory);
    if (*working_directory)
        json_object_set_new(settings, "directory", json_string(working_directory));

    /* Version control and archives may lose an empty directory, so the settings name each. */
    g_hash_table_add(inputs->directories, g_strdup(unit->directory));
    g_autofree const char **paths = text_get_sorted_keys(inputs->directories);
    for (guint i = g_hash_table_size(inputs->directories); i-- > 0;) {
        const char *relative = project_roots_relativize(roots, paths[i]);
        g_autofree char *copy = g_build_filename(directory, relative, nullptr);
        if (!g_utf8_validate(relative, -1, nullptr))
            unit_reject(unit, UNIT_FAILED, "the name of the directory %s is not UTF-8", paths[i]);
        else if (!g_file_test(copy, G_FILE_TEST_IS_DIR))
            json_array_insert_new(json_ensure_array(settings, "directories"), 0,
                                  json_string(relative));
        if (!directory_create(copy, error))
            return false;
    }
    g_autofree char *path = g_build_filename(directory, PROGRAM_SETTINGS, nullptr);
    return json_write(path, settings, error);
}

/* The set of the canonical paths that the copy's dependencies have in the project. Adds a
 * warning if the copy still reads a file of the project. */
static GHashTable *map_to_project(const ProjectRoots *roots, Unit *unit, const GPtrArray *paths,
                                  const DependencyQuery *query, const char *directory)
{
    GHashTable *mapped = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    bool reads_project = false;
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = g_canonicalize_filename(paths->pdata[i], query->directory);
        if (text_path_is_within(path, directory)) {
            g_hash_table_add(mapped,
                             g_build_filename(roots->base, path + strlen(directory), nullptr));
            continue;
        }
        if (!reads_project && text_path_is_within_any(path, roots->directories)) {
            unit_add_warning(
                unit, "it names %s by its absolute path, so a run reads that from the project",
                path);
            reads_project = true;
        }
        g_hash_table_add(mapped, g_steal_pointer(&path));
    }
    return mapped;
}

static bool verify_copy(const ProgramWriter *writer, Unit *unit, const char *compiler,
                        const char *directory, GError **error)
{
    const ProjectRoots *roots = writer->roots;
    g_autoptr(json_t) values = json_pack("{s:o}", "BUILD", json_string_nocheck(directory));
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < unit->arguments->len; i++) {
        g_autofree char *template =
            argument_paths_create_template(roots, unit->arguments->pdata[i]);
        g_ptr_array_add(arguments, template_expand(template, values, nullptr));
    }
    g_autofree char *working_directory =
        g_build_filename(directory, project_roots_relativize(roots, unit->directory), nullptr);
    const DependencyQuery query = {compiler, working_directory, arguments, "in its copy, "};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!dependencies_list(unit, &query, writer->workspace, paths, error))
        return false;
    g_autoptr(GHashTable) actual = map_to_project(roots, unit, paths, &query, directory);
    for (guint i = 0; i < unit->dependencies->len; i++) {
        g_autofree char *expected =
            g_canonicalize_filename(unit->dependencies->pdata[i], unit->directory);
        if (!g_hash_table_contains(actual, expected))
            unit_reject(unit, UNIT_FAILED, "its copy does not read %s", expected);
    }
    return true;
}

bool program_writer_write(const ProgramWriter *writer, Unit *unit, const char *compiler,
                          const char *directory, GError **error)
{
    g_autoptr(UnitInputs) inputs = unit_inputs_collect(unit, writer->roots, writer->memo);
    check_inputs(unit, writer->roots, inputs);
    if (unit->status != UNIT_USABLE)
        return true;
    argument_paths_add_warnings(unit, writer->roots);
    return add_files(writer, inputs, directory, error) &&
           write_settings(writer, unit, inputs, directory, error) &&
           verify_copy(writer, unit, compiler, directory, error) &&
           (unit->status == UNIT_USABLE || tree_remove(directory, error));
}
