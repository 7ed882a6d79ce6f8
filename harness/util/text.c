#include "util/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

constexpr size_t ESCAPE_LENGTH = 4;

static bool is_escape_sequence(const char *text, size_t size)
{
    return size >= ESCAPE_LENGTH && text[0] == '\\' && text[1] == 'x' &&
           g_ascii_isxdigit(text[2]) && g_ascii_isxdigit(text[3]);
}

static bool is_unprintable(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static char *escape_bytes(const char *data, size_t size, bool is_for_terminal)
{
    GString *text = g_string_sized_new(size);
    for (size_t offset = 0; offset < size;) {
        if (g_ascii_isprint(data[offset]) && data[offset] != '\\') {
            g_string_append_c(text, data[offset++]);
            continue;
        }
        const gunichar character =
            g_utf8_get_char_validated(data + offset, (gssize)(size - offset));
        const bool is_literal =
            character != 0 && g_unichar_validate(character) &&
            !(is_for_terminal ? is_unprintable(character) //
                              : is_escape_sequence(data + offset, size - offset));
        if (is_literal) {
            g_string_append_unichar(text, character);
            offset += (size_t)g_unichar_to_utf8(character, nullptr);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)data[offset++]);
        }
    }
    return g_string_free(text, FALSE);
}

char *text_escape(const void *data, size_t size)
{
    return escape_bytes(data, size, false);
}

char *text_escape_string(const char *text)
{
    return text ? text_escape(text, strlen(text)) : nullptr;
}

char *text_make_printable(const char *text)
{
    return escape_bytes(text, strlen(text), true);
}

GString *text_unescape(const char *text)
{
    const size_t size = strlen(text);
    GString *bytes = g_string_sized_new(size);
    for (size_t offset = 0; offset < size;) {
        if (is_escape_sequence(text + offset, size - offset)) {
            g_string_append_c(bytes, (char)(g_ascii_xdigit_value(text[offset + 2]) * 16 +
                                            g_ascii_xdigit_value(text[offset + 3])));
            offset += ESCAPE_LENGTH;
        } else {
            g_string_append_c(bytes, text[offset++]);
        }
    }
    return bytes;
}

TextRange text_find_difference(const char *text, const char *other)
{
    size_t start = 0;
    while (text[start] && text[start] == other[start])
        start++;
    size_t end = strlen(text);
    for (size_t other_end = strlen(other);
         end > start && other_end > start && text[end - 1] == other[other_end - 1]; other_end--)
        end--;
    /* Neither end may be at a UTF-8 continuation byte. */
    while (start > 0 && (text[start] & 0xc0) == 0x80)
        start--;
    while ((text[end] & 0xc0) == 0x80)
        end++;
    return (TextRange){.start = start, .end = end};
}

char *text_format_number(uint64_t number)
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%" PRIu64, number);
    for (gssize offset = (gssize)text->len - 3; offset > 0; offset -= 3)
        g_string_insert_c(text, offset, ',');
    return g_string_free(text, FALSE);
}

char *text_format_count(uint64_t number, const char *noun)
{
    g_autofree char *digits = text_format_number(number);
    return g_strdup_printf("%s %s%s", digits, noun, number == 1 ? "" : "s");
}

int text_compare_elements(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char **text_get_sorted_keys(GHashTable *table)
{
    guint count;
    const char **keys = (const char **)g_hash_table_get_keys_as_array(table, &count);
    qsort(keys, count, sizeof *keys, text_compare_elements);
    return keys;
}

char *text_join(const GPtrArray *strings, const char *separator)
{
    GString *joined = g_string_new(nullptr);
    for (guint i = 0; i < strings->len; i++)
        g_string_append(g_string_append(joined, i ? separator : ""), strings->pdata[i]);
    return g_string_free(joined, FALSE);
}

char *text_quote_argv(const char *const *argv)
{
    static const char safe_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    g_autoptr(GPtrArray) quoted = g_ptr_array_new_with_free_func(g_free);
    for (; *argv; argv++) {
        const bool is_safe = **argv && (*argv)[strspn(*argv, safe_characters)] == '\0';
        g_ptr_array_add(quoted, is_safe ? g_strdup(*argv) : g_shell_quote(*argv));
    }
    return text_join(quoted, " ");
}

bool text_matches_any(const char *text, const char *const *globs)
{
    for (; globs && *globs; globs++)
        if (fnmatch(*globs, text, 0) == 0)
            return true;
    return false;
}

bool text_starts_with_path(const char *text, const char *path)
{
    if (strncmp(text, path, strlen(path)) != 0)
        return false;
    const char next_character = text[strlen(path)];
    return next_character == '\0' ||
           !(g_ascii_isalnum(next_character) || strchr("._+-", next_character));
}

bool text_path_is_within(const char *path, const char *directory)
{
    const size_t length = strlen(directory) - (g_str_has_suffix(directory, "/") ? 1 : 0);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* Returns the Levenshtein distance between `a` and `b`. */
static size_t compute_edit_distance(const char *a, const char *b)
{
    const size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            const size_t substitution_cost = diagonal + (*a != b[k - 1]);
            diagonal = row[k];
            row[k] = MIN(substitution_cost, MIN(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

char *text_suggest_name(const char *input, const GPtrArray *names)
{
    const char *closest_name = nullptr;
    size_t min_distance = MIN(strlen(input), 3);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const size_t distance =
            g_str_has_prefix(name, input) ? 1 : compute_edit_distance(input, name);
        if (distance < min_distance) {
            closest_name = name;
            min_distance = distance;
        }
    }
    return closest_name ? g_strdup_printf(" Did you mean '%s'?", closest_name) : g_strdup("");
}

bool text_path_is_within_any(const char *path, const GPtrArray *directories)
{
    for (guint i = 0; i < directories->len; i++)
        if (text_path_is_within(path, directories->pdata[i]))
            return true;
    return false;
}
