#include "experiment/conformance/diagnostic.h"

#include "util/file.h"
#include "util/tree.h"

#include <string.h>

typedef struct {
    GHashTable *lines; /* the set of the sources' normalized lines */
    GHashTable *names; /* the set of their base names */
} SourceText;

/* Returns the graphic ASCII characters of `line`. Compilers expand tabs, add color escape
 * sequences, and each escapes other characters differently. */
static char *normalize_line(const char *line, size_t length)
{
    GString *text = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++) {
        if (line[i] == '\033' && i + 1 < length && line[i + 1] == '[') {
            for (i += 2; i < length && !g_ascii_isalpha(line[i]);)
                i++;
        } else if (g_ascii_isgraph(line[i])) {
            g_string_append_c(text, line[i]);
        }
    }
    return g_string_free(text, FALSE);
}

static size_t get_line_length(const char *text, size_t size, size_t offset)
{
    const char *end = memchr(text + offset, '\n', size - offset);
    return end ? (size_t)(end - text) - offset : size - offset;
}

static bool read_sources(const Program *sources, const SourceText *text, GError **error)
{
    for (guint i = 0; i < sources->entries->len; i++) {
        const TreeEntry *entry = sources->entries->pdata[i];
        if (!S_ISREG(entry->status.st_mode))
            continue;
        g_autofree char *path = g_build_filename(sources->directory, entry->path, nullptr);
        g_autoptr(GBytes) bytes = file_map(path, error);
        if (!bytes)
            return false;
        g_hash_table_add(text->names, g_path_get_basename(entry->path));
        size_t size;
        const char *data = g_bytes_get_data(bytes, &size);
        for (size_t offset = 0, length; offset < size; offset += length + 1) {
            length = get_line_length(data, size, offset);
            g_hash_table_add(text->lines, normalize_line(data + offset, length));
        }
    }
    return true;
}

/* Whether the normalized `line` is a source line after a margin without letters, such as "12|". */
static bool is_source_line(const SourceText *text, const char *line)
{
    const size_t margin_length = strcspn(line, G_CSET_a_2_z G_CSET_A_2_Z);
    /* A line without letters must match whole, or any number would end in a source line. */
    const size_t max_offset = line[margin_length] ? margin_length : 0;
    for (size_t offset = 0; offset <= max_offset; offset++)
        if (g_hash_table_contains(text->lines, line + offset))
            return true;
    return false;
}

/* A caret line marks columns of the line above, which is therefore echoed source even if it was
 * truncated or comes from a header. */
static bool is_caret_line(const char *line)
{
    const char *marks = line + strspn(line, "%|~-_");
    return *marks == '^';
}

/* If `line` starts with a source location such as "a.c:3:" or "a.c(3)", returns the length of its
 * path; otherwise 0. */
static size_t get_location_length(const SourceText *text, const char *line, size_t line_length)
{
    const size_t length = strcspn(line, ":( \n");
    if (length == 0 || length >= line_length || !strchr(":(", line[length]))
        return 0;
    g_autofree char *path = g_strndup(line, length);
    g_autofree char *name = g_path_get_basename(path);
    return g_hash_table_contains(text->names, name) ? length : 0;
}

/* Returns one flag per byte of `log`: whether it echoes the case's sources. The caller frees the
 * array. */
static bool *mark_echoes(const SourceText *text, const GString *log)
{
    bool *is_echo = g_new0(bool, log->len);
    size_t previous_offset = 0;
    for (size_t offset = 0, length; offset < log->len; offset += length + 1) {
        length = get_line_length(log->str, log->len, offset);
        g_autofree char *line = normalize_line(log->str + offset, length);
        const size_t echo_length = *line && is_source_line(text, line)
                                       ? length
                                       : get_location_length(text, log->str + offset, length);
        memset(is_echo + offset, true, echo_length);
        if (is_caret_line(line))
            memset(is_echo + previous_offset, true, offset - previous_offset);
        previous_offset = offset;
    }
    return is_echo;
}

/* Whether the range from `start` to `end` has a non-space byte that is not an echo, or has no echo
 * at all. */
static bool is_compiler_text(const GString *log, const bool *is_echo, size_t start, size_t end)
{
    bool has_echo = start < log->len && is_echo[start];
    for (size_t i = start; i < MIN(end, log->len); i++) {
        if (!is_echo[i] && !g_ascii_isspace(log->str[i]))
            return true;
        has_echo |= is_echo[i];
    }
    return !has_echo;
}

static DiagnosticMatch match_log_part(const GRegex *pattern, const GString *log,
                                      const SourceText *text)
{
    g_autofree bool *is_echo = mark_echoes(text, log);
    DiagnosticMatch best = DIAGNOSTIC_ABSENT;
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match_full(pattern, log->str, (gssize)log->len, 0, 0, &match, nullptr);
         g_match_info_matches(match); g_match_info_next(match, nullptr)) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (is_compiler_text(log, is_echo, (size_t)start, (size_t)end))
            return DIAGNOSTIC_PRESENT;
        best = DIAGNOSTIC_ONLY_ECHOED;
    }
    return best;
}

bool diagnostic_match(const GRegex *pattern, const BuildLog *log, const Program *sources,
                      DiagnosticMatch *match, GError **error)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    const SourceText text = {lines, names};
    if (!read_sources(sources, &text, error))
        return false;
    const DiagnosticMatch head_match = match_log_part(pattern, log->head, &text);
    const DiagnosticMatch tail_match = match_log_part(pattern, log->tail, &text);
    *match = MAX(head_match, tail_match);
    return true;
}
