#include "check/debian.h"

#include "util/file.h"

#include <time.h>

/* The first group of the first match of `pattern` in debian/changelog, or nullptr. */
static char *match_changelog(const char *root, const char *pattern)
{
    g_autofree char *path = g_build_filename(root, "debian/changelog", nullptr);
    g_autofree char *text = nullptr;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_file_get_contents(path, &text, nullptr, nullptr) &&
                   g_regex_match(regex, text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : nullptr;
}

int64_t debian_get_changelog_time(const char *root)
{
    g_autofree char *date = match_changelog(root, "^ -- .*> +(?:\\w+,)?\\s*(.*)$");
    struct tm fields = {};
    if (!date || !strptime(date, "%d %b %Y %T %z", &fields))
        return 0;
    const long offset = fields.tm_gmtoff;
    return timegm(&fields) - offset;
}

bool debian_is_package_build(char *const *command)
{
    g_autofree char *line = g_strjoinv(" ", (GStrv)command);
    return g_regex_match_simple("\\b(dpkg-buildpackage|debuild|debian/rules|gbp buildpackage)\\b",
                                line, G_REGEX_RAW, 0);
}

void debian_add_upstream_tarballs(GPtrArray *sources, const char *root)
{
    g_autofree char *package = match_changelog(root, "^([a-z0-9][a-z0-9+.-]*) \\(");
    g_autofree char *glob = g_strconcat(package ? package : "", "_*.orig*.tar.*", nullptr);
    g_autofree char *parent = g_path_get_dirname(root);
    g_autoptr(GPtrArray) names = package ? directory_list(parent, nullptr) : nullptr;
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *origin = g_build_filename(parent, names->pdata[i], nullptr);
        g_autofree char *path = g_build_filename("..", names->pdata[i], nullptr);
        struct stat status;
        if (g_pattern_match_simple(glob, names->pdata[i]) && stat(origin, &status) == 0 &&
            S_ISREG(status.st_mode))
            sources_add(sources, path, origin, &status);
    }
}
