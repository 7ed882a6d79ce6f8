#include "config/import/names.h"

#include <string.h>

char *name_sanitize(const char *text, size_t max_length)
{
    const char *start = text + strlen(text) - MIN(strlen(text), max_length);
    while (*start && !g_ascii_isalnum(*start))
        start++;
    return g_strcanon(g_strdup(*start ? start : "unnamed"),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+.-", '_');
}

const char *name_reserve(GHashTable *used, const char *text, size_t max_length)
{
    g_autofree char *stem = name_sanitize(text, max_length);
    char *name = g_strdup(stem);
    for (unsigned number = 2; g_hash_table_contains(used, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%u", stem, number);
    }
    g_hash_table_add(used, name);
    return name;
}

GHashTable *name_set_new()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}
