#include "cli/diff_print.h"

#include "diff/findings.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

constexpr size_t MAX_ROOT_LINES = 16; /* with the other output, a 25-line screen */
constexpr size_t MAX_NOTES = 2;
constexpr size_t MAX_VALUE_WIDTH = 110;
constexpr int VALUE_CONTEXT = 60; /* characters kept before the first difference */
constexpr size_t MAX_NAME_WIDTH = 100;

static const char bold[] = "1";
static const char faint[] = "2";
static const char red[] = "31";
static const char green[] = "32";
static const char yellow[] = "33";

static void print_span(DiffStyle style, const char *color, const char *text, size_t size)
{
    g_autofree char *span = g_strndup(text, size);
    g_autofree char *escaped = text_make_printable(span);
    if (style.has_color && color && *escaped)
        printf("\033[%sm%s\033[0m", color, escaped);
    else
        fputs(escaped, stdout);
}

static void print_text(DiffStyle style, const char *color, const char *text)
{
    print_span(style, color, text, strlen(text));
}

static void print_count(int64_t count, const char *noun)
{
    g_autofree char *text = text_format_count((uint64_t)count, noun);
    fputs(text, stdout);
}

/* Moves `position` by `character_count`, which may be negative, clamped to `text`. */
static const char *advance_characters(const char *text, const char *position, int character_count)
{
    for (; character_count > 0 && *position; character_count--)
        position = g_utf8_next_char(position);
    for (; character_count < 0 && position > text; character_count++)
        position = g_utf8_prev_char(position);
    return position;
}

static void print_name(DiffStyle style, const char *color, const char *name)
{
    const char *end =
        style.is_verbose ? name + strlen(name) : advance_characters(name, name, MAX_NAME_WIDTH);
    print_span(style, color, name, (size_t)(end - name));
    fputs(*end ? "…" : "", stdout);
}

static void print_path(DiffStyle style, StringArray path)
{
    if (path.count == 0)
        print_text(style, bold, "(whole file)");
    for (size_t i = 0; i < path.count; i++) {
        fputs(i ? " › " : "", stdout);
        print_name(style, bold, path.items[i]);
    }
}

/* Prints `text`, with the range that differs from `other` highlighted and inside the visible
 * window. */
static void print_text_value(DiffStyle style, const char *color, const char *text,
                             const char *other)
{
    const TextRange difference = text_find_difference(text, other);
    const char *start = text + difference.start;
    const bool is_shown_in_full =
        style.is_verbose || MAX(strlen(text), strlen(other)) <= MAX_VALUE_WIDTH;
    const char *window_start =
        is_shown_in_full ? text : advance_characters(text, start, -VALUE_CONTEXT);
    const char *window_end = is_shown_in_full
                                 ? text + strlen(text)
                                 : advance_characters(text, window_start, MAX_VALUE_WIDTH);
    const char *end = MIN(text + difference.end, window_end);
    fputs(window_start > text ? "…" : "", stdout);
    print_span(style, nullptr, window_start, (size_t)(start - window_start));
    print_span(style, color, start, (size_t)(end - start));
    print_span(style, nullptr, end, (size_t)(window_end - end));
    fputs(*window_end ? "…" : "", stdout);
}

/* Prints a Unix timestamp as a date, which is easier to read. */
static void print_date(DiffStyle style, const char *text)
{
    guint64 seconds;
    if (!g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &seconds, nullptr) ||
        strlen(text) == 8)
        return;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)seconds);
    g_autofree char *date = g_date_time_format(time, "  (%F %T UTC)");
    print_text(style, faint, date);
}

static void print_value(DiffStyle style, const Root *root, bool is_side_a)
{
    const char *text = is_side_a ? root->a : root->b;
    fputs(is_side_a ? "  A: " : "  B: ", stdout);
    if (!*text)
        print_text(style, faint, "(nothing)");
    else
        print_text_value(style, is_side_a ? red : green, text, is_side_a ? root->b : root->a);
    if (root->hex && *text)
        print_text(style, faint, root->cut ? "…  (hex)" : "  (hex)");
    if (root->kind == KIND_TIMESTAMP)
        print_date(style, text);
    putchar('\n');
}

static void print_heading(DiffStyle style, const Root *root)
{
    print_text(style, yellow, ENUM_NAME(root->kind));
    fputs(" in ", stdout);
    print_path(style, root->path);
    const char *const details[] = {root->symbol, root->attribute};
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        if (details[i]) {
            fputs(", ", stdout);
            print_name(style, bold, details[i]);
        }
    }
    if (root->line)
        printf(", line %" G_GINT64_FORMAT, root->line);
    else if (MODEL_HAS(root, offset) && !root->attribute)
        printf(", offset 0x%" G_GINT64_MODIFIER "x", root->offset);
    if (root->count > 1) {
        g_autofree char *number = text_format_number((uint64_t)root->count - 1);
        printf(", and %s more%s", number, root->values_vary ? "" : " the same");
    }
    putchar('\n');
}

static void print_root(DiffStyle style, const Root *root)
{
    print_heading(style, root);
    print_value(style, root, true);
    print_value(style, root, false);
    if (root->note)
        printf("  %s\n", root->note);
    for (size_t i = 0; style.is_verbose && i < root->also.count; i++) {
        fputs("  also in ", stdout);
        print_path(style, root->also.items[i]);
        putchar('\n');
    }
}

/* Sets `is_shown` for the roots that fit the screen: the first of each kind, then the others in
 * order. */
static void select_roots(RootArray roots, bool *is_shown)
{
    size_t line_count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < roots.count; i++) {
            const Root *root = roots.items[i];
            const bool is_first_of_kind = i == 0 || roots.items[i - 1]->kind != root->kind;
            const size_t root_line_count = root->note ? 4 : 3;
            if (is_first_of_kind == (pass == 0) && line_count + root_line_count <= MAX_ROOT_LINES) {
                is_shown[i] = true;
                line_count += root_line_count;
            }
        }
    }
}

static void print_roots(DiffStyle style, const DiffRecord *record)
{
    const RootArray roots = record->roots;
    g_autofree bool *is_shown = g_new0(bool, roots.count + 1);
    select_roots(roots, is_shown);
    int64_t hidden_count = record->unlisted_roots;
    for (size_t i = 0; i < roots.count; i++) {
        if (is_shown[i] || style.is_verbose)
            print_root(style, roots.items[i]);
        else
            hidden_count += roots.items[i]->count;
    }
    if (hidden_count > 0) {
        print_count(hidden_count, "more root");
        puts(style.is_verbose ? ", past what can be listed" : "; --verbose shows them");
    }
}

static void print_consequences(const DiffRecord *record)
{
    const char *separator = "Consequences: ";
    for (size_t i = 0; i < CONSEQUENCE_COUNT; i++) {
        const int64_t bytes = MAP_GET(record->consequences, consequence_names[i]);
        if (bytes == 0)
            continue;
        printf("%s%s (", separator, consequence_names[i]);
        print_count(bytes, "byte");
        putchar(')');
        separator = ", ";
    }
    if (record->consequences.count > 0)
        puts(".");
}

static void print_notes(DiffStyle style, const DiffRecord *record)
{
    const size_t count = record->notes.count;
    for (size_t i = 0; i < count && (style.is_verbose || i < MAX_NOTES); i++) {
        const DiffNote *note = record->notes.items[i];
        fputs("Note: ", stdout);
        if (note->path.count > 0) {
            print_path(style, note->path);
            fputs(": ", stdout);
        }
        print_text(style, nullptr, note->text);
        puts(!style.is_verbose && i + 1 == MAX_NOTES && count > MAX_NOTES
                 ? ". --verbose shows more notes."
                 : ".");
    }
    if (style.is_verbose && record->unlisted_notes > 0) {
        print_count(record->unlisted_notes, "more note");
        puts(", past what can be listed");
    }
    if (record->excluded > 0) {
        fputs("--exclude hides ", stdout);
        print_count(record->excluded, "difference");
        puts("; the files still differ.");
    }
}

static void print_sections(DiffStyle style, const DiffRecord *record)
{
    if (record->sections.count > 0)
        puts("\nDiffering bytes by position:");
    FOR_EACH (section, record->sections) {
        g_autofree char *count = text_format_number((uint64_t)section.value);
        printf("%15s  ", count);
        print_name(style, nullptr, section.key);
        putchar('\n');
    }
    printf("\nSHA-256 of A: %s\nSHA-256 of B: %s\n", record->a->sha256, record->b->sha256);
}

void diff_print_record(const DiffRecord *record, const char *a, const char *b, DiffStyle style)
{
    print_text(style, bold, a);
    fputs(" and ", stdout);
    print_text(style, bold, b);
    if (record->identical) {
        printf(" are identical (SHA-256 %s).\n", record->a->sha256);
        return;
    }
    fputs(" differ: ", stdout);
    print_count(record->differing_bytes, "byte");
    fputs(" by position, ", stdout);
    g_autofree char *changed_bytes = text_format_number((uint64_t)record->changed_bytes);
    printf("%s really changed.\n\n", changed_bytes);
    print_roots(style, record);
    if (record->roots.count > 0 && record->consequences.count > 0)
        putchar('\n');
    print_consequences(record);
    print_notes(style, record);
    if (style.is_verbose)
        print_sections(style, record);
}
