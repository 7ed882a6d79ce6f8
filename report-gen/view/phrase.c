#include "report-gen/view/phrase.h"

#include "util/text.h"

#include <stdlib.h>

char *phrase_format_list(StringArray names, size_t max_names)
{
    const size_t shown_count = names.count > max_names ? max_names - 1 : names.count;
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < shown_count; i++) {
        g_string_append(text, i == 0 ? "" : i + 1 == names.count ? " and " : ", ");
        g_string_append(text, names.items[i]);
    }
    g_autofree char *omitted_text = text_format_number(names.count - shown_count);
    if (shown_count < names.count)
        g_string_append_printf(text, " and %s more", omitted_text);
    return g_string_free(text, FALSE);
}

char *phrase_format_fraction(size_t part, size_t total, const char *noun)
{
    g_autofree char *part_text = text_format_number(part);
    g_autofree char *total_text = text_format_count(total, noun);
    return g_strdup_printf("%s of %s", part_text, total_text);
}

static int compare_by_count(const void *a, const void *b, void *data)
{
    const IntegerMap *counts = data;
    const int64_t left = MAP_GET(*counts, *(const char *const *)a);
    const int64_t right = MAP_GET(*counts, *(const char *const *)b);
    return left != right ? (left > right ? -1 : 1) : text_compare_elements(a, b);
}

StringArray phrase_sort_by_count(IntegerMap counts)
{
    StringArray names = {};
    FOR_EACH (entry, counts)
        ARRAY_APPEND(&names, entry.key);
    if (names.count > 0)
        qsort_r((void *)names.items, names.count, sizeof *names.items, compare_by_count, &counts);
    return names;
}

char *phrase_format_counts(IntegerMap counts)
{
    g_auto(StringArray) names = phrase_sort_by_count(counts);
    GString *text = g_string_new(nullptr);
    for (size_t i = 0; i < names.count; i++) {
        g_autofree char *count = text_format_number((uint64_t)MAP_GET(counts, names.items[i]));
        g_string_append_printf(text, "%s%s %s", i ? "; " : "", names.items[i], count);
    }
    return g_string_free(text, FALSE);
}
