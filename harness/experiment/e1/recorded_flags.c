#include "experiment/e1/recorded_flags.h"

#include "format/bytes.h"
#include "util/text.h"

#include <string.h>

/* The same flags, as expanded for each build. */
typedef struct {
    GStrv a;
    GStrv b;
    const char *a_directory;
} FlagLists;

static bool skip_flag(const FlagLists *flags, Bytes *a, Bytes *b)
{
    for (size_t i = 0; flags->a[i] && flags->b[i]; i++) {
        /* A flag that is only a path is indistinguishable from an embedded build directory. */
        if (g_str_equal(flags->a[i], flags->b[i]) ||
            text_path_is_within(flags->a[i], flags->a_directory) ||
            !bytes_match_at(*a, 0, flags->a[i]) || !bytes_match_at(*b, 0, flags->b[i]))
            continue;
        *a = bytes_slice_from(*a, strlen(flags->a[i]));
        *b = bytes_slice_from(*b, strlen(flags->b[i]));
        return true;
    }
    return false;
}

static bool are_equal_except_flags(const FlagLists *flags, GBytes *a_bytes, GBytes *b_bytes)
{
    Bytes a = bytes_wrap_gbytes(a_bytes);
    Bytes b = bytes_wrap_gbytes(b_bytes);
    while (a.size > 0 && b.size > 0) {
        if (skip_flag(flags, &a, &b))
            continue;
        if (*a.data != *b.data)
            return false;
        a = bytes_slice_from(a, 1);
        b = bytes_slice_from(b, 1);
    }
    return a.size == b.size;
}

bool recorded_flags_compare(const Recipe *recipe, const OutputComparison *comparison,
                            bool *is_only_difference, GError **error)
{
    const char *scratch_directory = comparison->scratch_directory;
    g_auto(GStrv) a_flags =
        recipe_get_remap_flags(recipe, comparison->a.directory, scratch_directory);
    g_auto(GStrv) b_flags =
        recipe_get_remap_flags(recipe, comparison->b.directory, scratch_directory);
    const FlagLists flags = {a_flags, b_flags, comparison->a.directory};
    const GPtrArray *a_files = comparison->a.run->outputs.artifacts;
    const GPtrArray *b_files = comparison->b.run->outputs.artifacts;
    *is_only_difference = a_files->len == b_files->len;
    for (guint i = 0; *is_only_difference && i < a_files->len; i++) {
        const OutputFile *a = a_files->pdata[i];
        const OutputFile *b = output_files_find(b_files, a->name);
        *is_only_difference = b != nullptr;
        if (!b || sha256_equal(&a->hash, &b->hash))
            continue;
        g_autoptr(GBytes) a_bytes = build_run_map_output(comparison->a.run, a, error);
        g_autoptr(GBytes) b_bytes =
            a_bytes ? build_run_map_output(comparison->b.run, b, error) : nullptr;
        if (!b_bytes)
            return false;
        *is_only_difference = are_equal_except_flags(&flags, a_bytes, b_bytes);
    }
    return true;
}
