#include "config/import/argument_paths.h"

#include "config/import/rules.h"
#include "util/text.h"

#include <string.h>

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || (unsigned char)character >= 0x80 ||
           (character && strchr("._+-", character));
}

/* The names and slashes that directly precede `offset`, without an escape sequence or an option
 * such as -I at their start. It is empty if an absolute path starts at `offset`. */
static char *get_path_prefix(const char *argument, size_t offset)
{
    size_t start = offset;
    while (start > 0 && (is_name_character(argument[start - 1]) || argument[start - 1] == '/'))
        start--;
    start += start > 0 && argument[start - 1] == '\\' && g_ascii_isalpha(argument[start]);
    g_autofree char *prefix = g_strndup(argument + start, offset - start);
    const char *path = rules_skip_prefix("path_options", prefix);
    if (!path)
        path = prefix + (*prefix == '-' ? strspn(prefix, G_CSET_a_2_z G_CSET_A_2_Z "-") : 0);
    return g_strdup(path[strspn(path, "/")] ? path : "");
}

/* The root with which `text` starts, as a whole name or before a final period; or nullptr. */
static const char *find_root_at(const ProjectRoots *roots, const char *text)
{
    for (guint i = 0; *text == '/' && i < roots->directories->len; i++) {
        const char *root = roots->directories->pdata[i];
        if (!g_str_has_prefix(text, root))
            continue;
        const char *rest = text + strlen(root);
        if (!is_name_character(rest[*rest == '.']))
            return root;
    }
    return nullptr;
}

static bool is_path_start(const char *argument, size_t offset)
{
    g_autofree char *prefix = get_path_prefix(argument, offset);
    return !*prefix;
}

char *argument_paths_create_template(const ProjectRoots *roots, const char *argument)
{
    GString *template = g_string_new(nullptr);
    for (size_t offset = 0; argument[offset];) {
        if (find_root_at(roots, argument + offset) && is_path_start(argument, offset)) {
            const bool is_filesystem_root = g_str_equal(roots->base, "/");
            g_string_append(template, is_filesystem_root ? "$BUILD/" : "$BUILD");
            offset += strlen(roots->base);
            continue;
        }
        if (argument[offset] == '$')
            g_string_append_c(template, '$');
        g_string_append_c(template, argument[offset++]);
    }
    return g_string_free(template, FALSE);
}

/* A root that stays in the template, unless it is the end of another path that exists. */
static const char *find_remaining_root(const Unit *unit, const ProjectRoots *roots,
                                       const char *argument)
{
    for (size_t offset = 0; argument[offset]; offset++) {
        const char *root = find_root_at(roots, argument + offset);
        if (!root || is_path_start(argument, offset))
            continue;
        g_autofree char *prefix = get_path_prefix(argument, offset);
        g_autofree char *path = g_strconcat(prefix, root, nullptr);
        g_autofree char *joined = unit_join_path(unit, path);
        if (!g_file_test(joined, G_FILE_TEST_EXISTS))
            return root;
    }
    return nullptr;
}

/* What follows an option whose value the compiler does not write; nullptr for another argument. */
static const char *skip_input_option(const char *argument)
{
    const char *value = rules_skip_prefix("path_options", argument);
    return value ? value : rules_skip_prefix("input_options", argument);
}

/* The first absolute path in `argument` that is in neither the project nor the system, and does not
 * follow an input option; or nullptr. */
static char *find_external_path(const ProjectRoots *roots, const char *previous,
                                const char *argument)
{
    if (skip_input_option(argument) || g_strcmp0(skip_input_option(previous), "") == 0)
        return nullptr;
    g_auto(GStrv) elements = g_strsplit(argument, ",", -1);
    for (char **element = elements; *element; element++) {
        if (skip_input_option(*element))
            continue;
        for (size_t offset = 0; (*element)[offset]; offset++) {
            if ((*element)[offset] != '/' || !is_path_start(*element, offset))
                continue;
            g_autofree char *path = g_canonicalize_filename(*element + offset, nullptr);
            if (!find_root_at(roots, path) && !text_path_is_within(path, "/dev") &&
                !(project_roots_is_system_path(path) && g_file_test(path, G_FILE_TEST_EXISTS)))
                return g_steal_pointer(&path);
            break;
        }
    }
    return nullptr;
}

void argument_paths_add_warnings(Unit *unit, const ProjectRoots *roots)
{
    for (guint i = 0; i < unit->arguments->len; i++) {
        const char *argument = unit->arguments->pdata[i];
        const char *root = find_remaining_root(unit, roots, argument);
        if (root)
            unit_add_warning(unit,
                             "%s contains %s, which will not move with the build, so a run cannot "
                             "show its effect",
                             argument, root);
        g_autofree char *path =
            find_external_path(roots, i > 0 ? unit->arguments->pdata[i - 1] : "", argument);
        if (path)
            unit_add_warning(unit,
                             "an option names %s, outside the project; if that is an output, a run "
                             "overwrites it and does not compare it; --drop removes the option",
                             path);
    }
}
