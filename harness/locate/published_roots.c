#include "locate/published_roots.h"

#include "util/text.h"

constexpr size_t MAX_ROOTS = 8;
/* Adjacent equal parts are merged if each is smaller than the file's size over this. */
constexpr int MINOR_PART_DIVISOR = 25;

/* Redacts the bytes that a hex dump encodes. If they hold nothing to hide, it stays a hex dump. */
static char *redact_hex_value(const char *value, const Redactor *redactor)
{
    g_autoptr(GString) bytes = g_string_new(nullptr);
    for (const char *cursor = value; cursor[0] && cursor[1];) {
        const int high = g_ascii_xdigit_value(cursor[0]);
        const int low = g_ascii_xdigit_value(cursor[1]);
        if (high >= 0 && low >= 0)
            g_string_append_c(bytes, (char)(high * 16 + low));
        cursor += high >= 0 && low >= 0 ? 2 : 1;
    }
    g_autofree char *escaped = text_escape(bytes->str, bytes->len);
    g_autofree char *redacted = redact_excerpt(redactor, bytes->str, bytes->len);
    return g_str_equal(escaped, redacted) ? redact_hex_dump(redactor, value)
                                          : g_steal_pointer(&redacted);
}

/* Replaces a string that an object or a container of the model owns. */
static void redact_field(const char **field, const Redactor *redactor)
{
    g_autofree char *original = (char *)*field;
    *field = redact_escaped_text(redactor, original, false);
}

static void redact_path(StringArray path, const Redactor *redactor)
{
    for (size_t i = 0; i < path.count; i++)
        redact_field(&path.items[i], redactor);
}

static char *redact_value(const Root *root, const char *value, const Redactor *redactor)
{
    return root->hex && value ? redact_hex_value(value, redactor)
                              : redact_escaped_text(redactor, value, true);
}

static Root *redact_root(const Root *original, const Redactor *redactor)
{
    Root *root = MODEL_COPY(original);
    MODEL_TAKE(root, a, redact_value(root, root->a, redactor));
    MODEL_TAKE(root, b, redact_value(root, root->b, redactor));
    redact_field(&root->symbol, redactor);
    redact_field(&root->attribute, redactor);
    redact_field(&root->note, redactor);
    redact_path(root->path, redactor);
    FOR_EACH (other_path, root->also)
        redact_path(other_path, redactor);
    return root;
}

RootArray roots_publish(RootArray roots, const Redactor *redactor, int64_t *left_out_count)
{
    RootArray published = {};
    for (size_t i = 0; i < MIN(roots.count, MAX_ROOTS); i++)
        ARRAY_APPEND(&published, redact_root(roots.items[i], redactor));
    *left_out_count = (int64_t)(roots.count - published.count);
    return published;
}

SectionRowArray layout_publish(const DiffRecord *diff, const Redactor *redactor)
{
    SectionRowArray layout = {};
    SectionRow *merged_row = nullptr; /* the row that stands for the latest minor parts */
    FOR_EACH (part, diff->layout) {
        const bool is_minor =
            part->state == SECTION_SAME && part->size < diff->a->size / MINOR_PART_DIVISOR;
        if (is_minor && merged_row) {
            merged_row->count = MAX(merged_row->count, 1) + MAX(part->count, 1);
            merged_row->size += part->size;
            continue;
        }
        SectionRow *row = MODEL_COPY(part);
        redact_field(&row->name, redactor);
        ARRAY_APPEND(&layout, row);
        merged_row = is_minor ? row : nullptr;
    }
    return layout;
}

IntegerMap sections_publish(IntegerMap sections, const Redactor *redactor)
{
    IntegerMap published = {};
    FOR_EACH (section, sections) {
        g_autofree char *name = redact_escaped_text(redactor, section.key, false);
        /* Two names may be equal once redacted, and the counts must still add up. */
        *MAP_ENSURE(&published, name) += section.value;
    }
    return published;
}

StringMap section_digests_publish(StringMap digests, const Redactor *redactor)
{
    StringMap published = {};
    FOR_EACH (digest, digests) {
        g_autofree char *name = redact_escaped_text(redactor, digest.key, false);
        MAP_PUT(&published, name, digest.value);
    }
    return published;
}
