#include "input/host_capabilities.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

#define EXTRA_DIRECTORY "/nonexistent/platypus/bin"

typedef struct {
    const char *path;
    GPtrArray *names; /* sorted; nullptr if the directory cannot be listed */
    bool is_emitted;
} PathEntry;

static bool have_same_file(const PathEntry *a, const PathEntry *b, const char *name)
{
    g_autofree char *a_path = g_build_filename(a->path, name, nullptr);
    g_autofree char *b_path = g_build_filename(b->path, name, nullptr);
    return *a->path == '/' && file_is_same(a_path, b_path);
}

/* Whether moving entry `later_index` before `earlier_index` would change the order of the programs
 * that some name resolves to. Matches after the first count too, since a wrapper such as ccache
 * runs the next one. */
static bool has_name_conflict(const PathEntry *entries, size_t earlier_index, size_t later_index)
{
    const PathEntry *a = &entries[earlier_index];
    const PathEntry *b = &entries[later_index];
    if (*a->path != '/' || *b->path != '/')
        return true;
    if (!a->names || !b->names || b->names->len == 0 || file_is_same(a->path, b->path))
        return false;
    for (guint i = 0; i < a->names->len; i++) {
        if (!bsearch(&a->names->pdata[i], b->names->pdata, b->names->len, sizeof(char *),
                     text_compare_elements))
            continue;
        bool is_found_earlier = false;
        for (size_t k = 0; k <= earlier_index && !is_found_earlier; k++)
            is_found_earlier = have_same_file(&entries[k], b, a->names->pdata[i]);
        if (!is_found_earlier)
            return true;
    }
    return false;
}

/* Appends entry `index` to `order`, after every earlier entry that conflicts with it. */
static void emit_entry(PathEntry *entries, size_t index, GPtrArray *order)
{
    if (entries[index].is_emitted)
        return;
    for (size_t earlier_index = index; earlier_index-- > 0;)
        if (!entries[earlier_index].is_emitted && has_name_conflict(entries, earlier_index, index))
            emit_entry(entries, earlier_index, order);
    entries[index].is_emitted = true;
    g_ptr_array_add(order, (char *)entries[index].path);
}

/* Reverses `path` as far as possible while every name still resolves to the same program. */
static char *reorder_search_path(const char *path)
{
    /* If /bin is the same directory as /usr/bin, it gives the same programs another path. */
    g_autofree char *delimited = g_strconcat(":", path, ":", nullptr);
    const bool adds_alias = strstr(delimited, ":/usr/bin:") && !strstr(delimited, ":/bin:") &&
                            file_is_same("/bin", "/usr/bin");
    g_autofree char *extended = g_strconcat(path, adds_alias ? ":/bin" : "", nullptr);
    g_auto(GStrv) paths = g_strsplit(extended, ":", -1);
    const size_t count = g_strv_length(paths);
    g_autofree PathEntry *entries = g_new(PathEntry, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (PathEntry){paths[i], directory_list(paths[i], nullptr), false};
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = count; i-- > 0;)
        emit_entry(entries, i, order);
    for (size_t i = 0; i < count; i++)
        g_clear_pointer(&entries[i].names, g_ptr_array_unref);
    return text_join(order, ":");
}

static char *apply_level(const HostCapabilities *, InputLevel level, BuildPlan *plan)
{
    const char *path = g_environ_getenv(plan->environment, "PATH");
    if (level == LEVEL_HELD)
        return g_strdup("PATH as given");
    g_autofree char *reordered = level == 1 ? reorder_search_path(path) : nullptr;
    g_autofree char *varied = reordered ? g_strconcat(reordered, ":" EXTRA_DIRECTORY, nullptr)
                                        : g_strconcat(EXTRA_DIRECTORY ":", path, nullptr);
    plan_set_variable(plan, "PATH", varied);
    return g_strdup(reordered ? "PATH reordered and extended" : "PATH with a new first directory");
}

static char *observe_value()
{
    return g_strdup(g_getenv("PATH"));
}

const Input input_exec_path = {
    .name = "exec-path",
    .description = "PATH: its order and its length, while it finds the same programs",
    .fix = "Write a tool's plain name, or one fixed location, and not where PATH found it.",
    .max_level = 2,
    .round_levels = {1, 2},
    .fallbacks = {[1] = {2, "another order of PATH"}},
    .apply = apply_level,
    .shifts_addresses = true,
    .observe = observe_value,
    .sentinel_values = {[1] = "platypus", [2] = "platypus"},
    .hint = {.pattern = "/s?bin/"},
    .signature = {.pattern_kind = KIND_PATH, .pattern = "/s?bin/"},
};
