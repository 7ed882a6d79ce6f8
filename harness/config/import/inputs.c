#include "config/import/inputs.h"

#include "util/file.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

/* The operand of a directive or operator that names a file, also inside an asm string. */
#define DIRECTIVE_PATTERN                                                                          \
    "(?:#[ \\t]*(?:include(?:_next)?|import|embed)|__has_(?:include(?:_next)?|embed)[ \\t]*\\(|"   \
    "\\.incbin|\\.include)[ \\t]*\\\\?[\"<]([^\"<>\\\\\\n]+)"

typedef struct {
    Unit *unit;
    const ProjectRoots *roots;
    UnitInputs *inputs;
    GPtrArray *search_directories; /* those that the arguments name */
    GPtrArray *pending;            /* spellings of the files whose directives have not been read */
} Collector;

void unit_inputs_free(UnitInputs *inputs)
{
    g_hash_table_unref(inputs->files);
    g_hash_table_unref(inputs->directories);
    g_free(inputs);
}

static void add_directory(const Collector *collector, const char *path)
{
    g_autofree char *canonical = g_canonicalize_filename(path, nullptr);
    if (project_roots_relativize(collector->roots, canonical))
        g_hash_table_add(collector->inputs->directories, g_steal_pointer(&canonical));
}

/* The path a/b/../c resolves only if a/b exists. */
static void add_traversed_directories(const Collector *collector, const char *path)
{
    for (const char *cursor = path; (cursor = strstr(cursor, "/..")); cursor++) {
        g_autofree char *prefix = g_strndup(path, (size_t)(cursor - path));
        if (*prefix && (cursor[3] == '/' || !cursor[3]))
            add_directory(collector, prefix);
    }
}

/* Ignores a path that is outside the project, or names neither a file nor a directory. */
static void add_path(const Collector *collector, const char *path)
{
    g_autofree char *joined = unit_join_path(collector->unit, path);
    g_autofree char *canonical = g_canonicalize_filename(joined, nullptr);
    struct stat status, previous_status;
    if (!text_path_is_within_any(canonical, collector->roots->directories) ||
        stat(joined, &status) < 0)
        return;
    add_traversed_directories(collector, joined);
    if (S_ISDIR(status.st_mode))
        add_directory(collector, joined);
    if (!S_ISREG(status.st_mode))
        return;
    const char *previous_path = g_hash_table_lookup(collector->inputs->files, canonical);
    if (!previous_path) {
        g_ptr_array_add(collector->pending, joined);
        g_hash_table_insert(collector->inputs->files, g_steal_pointer(&canonical),
                            g_steal_pointer(&joined));
    } else if (stat(previous_path, &previous_status) == 0 &&
               (previous_status.st_dev != status.st_dev ||
                previous_status.st_ino != status.st_ino)) {
        unit_reject(collector->unit, UNIT_FAILED,
                    "%s and %s are different files, but one path without their symbolic links",
                    previous_path, joined);
    }
}

static void *compile_directive_regex(void *)
{
    return g_regex_new(DIRECTIVE_PATTERN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, nullptr);
}

/* Returns no names for an unreadable file; copying that file reports the error. */
static void *read_directives(const void *path, GError **)
{
    static GOnce compiled = G_ONCE_INIT;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GBytes) bytes = file_map(path, nullptr);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return names;
    g_autoptr(GMatchInfo) match = nullptr;
    g_regex_match_full(g_once(&compiled, compile_directive_regex, nullptr),
                       g_bytes_get_data(bytes, nullptr), (gssize)g_bytes_get_size(bytes), 0, 0,
                       &match, nullptr);
    for (; g_match_info_matches(match); g_match_info_next(match, nullptr))
        g_ptr_array_add(names, g_match_info_fetch(match, 1));
    return names;
}

static void add_candidate(const Collector *collector, const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        add_path(collector, path);
}

/* Conditions are not evaluated, so another compiler or flag set finds its headers too. */
static void follow_directives(const Collector *collector, Memo *memo)
{
    g_autoptr(GHashTable) searched = g_hash_table_new(g_str_hash, g_str_equal);
    while (collector->pending->len > 0) {
        const char *path = g_ptr_array_steal_index(collector->pending, collector->pending->len - 1);
        g_autofree char *key = g_strconcat("directives\t", path, nullptr);
        g_autofree char *file_directory = g_path_get_dirname(path);
        const GPtrArray *names = memo_get_or_create(memo, key, read_directives, path,
                                                    (GDestroyNotify)g_ptr_array_unref, nullptr);
        for (guint i = 0; i < names->len; i++) {
            add_candidate(collector, file_directory, names->pdata[i]);
            if (!g_hash_table_add(searched, names->pdata[i]))
                continue;
            for (guint k = 0; k < collector->search_directories->len; k++)
                add_candidate(collector, collector->search_directories->pdata[k], names->pdata[i]);
        }
    }
}

UnitInputs *unit_inputs_collect(Unit *unit, const ProjectRoots *roots, Memo *memo)
{
    UnitInputs *inputs = g_new(UnitInputs, 1);
    *inputs = (UnitInputs){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr)};
    g_autoptr(GPtrArray) search_directories = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    const Collector collector = {unit, roots, inputs, search_directories, pending};
    g_ptr_array_add(search_directories, g_strdup(unit->directory));
    for (guint i = 0; i < unit->arguments->len; i++) {
        const char *path = unit_get_path_argument(unit, i);
        g_autofree char *joined = path ? unit_join_path(unit, path) : nullptr;
        if (!joined)
            continue;
        add_path(&collector, joined);
        if (g_file_test(joined, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(search_directories, g_steal_pointer(&joined));
    }
    for (guint i = 0; i < unit->dependencies->len; i++)
        add_path(&collector, unit->dependencies->pdata[i]);
    for (guint i = 0; i < unit->other_dependencies->len; i++)
        add_path(&collector, unit->other_dependencies->pdata[i]);
    follow_directives(&collector, memo);
    return inputs;
}
