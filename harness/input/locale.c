#include "input/host_capabilities.h"
#include "util/file.h"
#include "util/tree.h"

#include <gnu/libc-version.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELD_LOCALE "C.UTF-8"
#define FRENCH_LOCALE "fr_FR.UTF-8"

static bool is_installed(const char *name)
{
    const locale_t locale = newlocale(LC_ALL_MASK, name, (locale_t)0);
    if (locale)
        freelocale(locale);
    return locale != (locale_t)0;
}

/* Compiles the locale into `directory` unless it exists there. That takes one or two seconds, so
 * the caller caches it across commands. */
static bool compile_locale(const char *directory)
{
    g_autofree char *locale_path = g_build_filename(directory, FRENCH_LOCALE, nullptr);
    g_autofree char *temporary_path = g_build_filename(directory, "draft-XXXXXX", nullptr);
    if (!g_file_test(locale_path, G_FILE_TEST_EXISTS) && directory_create(directory, nullptr) &&
        g_mkdtemp(temporary_path)) {
        const char *const argv[] = {"localedef", "-i",           "fr_FR", "-f",
                                    "UTF-8",     temporary_path, nullptr};
        int status = -1;
        g_spawn_sync(nullptr, (char **)argv, nullptr,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                     nullptr, nullptr, nullptr, nullptr, &status, nullptr);
        if (status != 0 || rename(temporary_path, locale_path) < 0)
            tree_remove(temporary_path, nullptr);
    }
    return g_file_test(locale_path, G_FILE_TEST_EXISTS);
}

void locale_prepare(HostCapabilities *host)
{
    host->locale = FRENCH_LOCALE;
    if (is_installed(FRENCH_LOCALE))
        return;
    g_autofree char *cache_directory =
        g_strconcat(g_get_user_cache_dir(), "/rcec/locales-", gnu_get_libc_version(), nullptr);
    g_autofree char *temporary_directory = workspace_reserve_path(host->workspace);
    if (compile_locale(cache_directory))
        host->locale_directory = g_steal_pointer(&cache_directory);
    else if (compile_locale(temporary_directory))
        host->locale_directory = g_steal_pointer(&temporary_directory);
}

static char *apply_level(const HostCapabilities *host, InputLevel level, BuildPlan *plan)
{
    const char *const locales[] = {HELD_LOCALE, host->locale ? host->locale : HELD_LOCALE, "C"};
    const char *locale = locales[level];
    plan_set_variable(plan, "LC_ALL", locale);
    plan_set_variable(plan, "LANG", locale);
    plan_set_variable(plan, "LANGUAGE", level == 1 ? "fr" : "en");
    if (host->locale_directory)
        plan_set_variable(plan, "LOCPATH", host->locale_directory);
    return g_strconcat("LC_ALL=", locale, nullptr);
}

static char *observe_value()
{
    setlocale(LC_COLLATE, "");
    setlocale(LC_CTYPE, "");
    /* A missing locale falls back to C, which must not be mistaken for the French variation. */
    if (strcoll("a", "B") < 0)
        return g_strdup("by letter");
    return g_strdup(MB_CUR_MAX == 1 && g_strcmp0(g_getenv("LC_ALL"), "C") == 0 ? "ASCII"
                                                                               : "by byte");
}

const Input input_locale = {
    .name = "locale",
    .alias = "locales",
    .description =
        "The locale: the order of sorting, the encoding of text, and the format of dates, "
        "numbers and messages",
    .fix = "Set LC_ALL=C.UTF-8 for each step that sorts or formats text.",
    .unsupported_reason = "the locale " FRENCH_LOCALE
                          " is missing and could not be made; install the package locales",
    .max_level = 2,
    .round_levels = {1, 2},
    .fallbacks = {[1] = {2, "another language and collation"}, [2] = {1, "an ASCII locale"}},
    .shifts_addresses = true,
    .apply = apply_level,
    .observe = observe_value,
    .sentinel_values = {[1] = "fr_FR.UTF|janvier|février|décembre"},
    .hint = {.kinds = KIND_BIT(KIND_ORDER), .pattern = "mars|janv|févr"},
};
