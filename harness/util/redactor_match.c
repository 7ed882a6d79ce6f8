/* Matches the rules of a redactor against a text. */
#include "util/redactor_internal.h"
#include "util/sensitive_values.h"

#include <string.h>

constexpr size_t MIN_HEX_SECRET_SIZE = 16;

typedef struct {
    const char *text;
    size_t size;
    TextForm form;
} Haystack;

static bool applies_to_form(const Rule *rule, TextForm form)
{
    switch (form) {
    case FORM_NAME:
        /* A path such as /src, or a password such as "test", is also part of ordinary names. */
        return rule->kind == RULE_LOCATION
                   ? *rule->value == '/' && strchr(rule->value + 1, '/')
                   : rule->kind == RULE_SECRET &&
                         (!rule->is_whole_word || sensitive_is_opaque(rule->value));
    case FORM_HEX_DUMP:
        return rule->size >= MIN_HEX_SECRET_SIZE &&
               strspn(rule->value, G_CSET_DIGITS "abcdef") == rule->size;
    case FORM_SHELL_WORD:
        return rule->kind == RULE_SECRET || rule->expansion;
    default:
        return true;
    }
}

/* Whether a path at `offset` continues another, as /src does in lib/src but not in -I/src. */
static bool continues_path(const char *text, size_t offset)
{
    size_t start = offset;
    while (start > 0 && g_ascii_isalnum(text[start - 1]))
        start--;
    const bool is_option =
        start > 0 && text[start - 1] == '-' && (start == 1 || !g_ascii_isalnum(text[start - 2]));
    return offset - start > 1 && !is_option;
}

static bool matches_whole_value(const Rule *rule, const Haystack *haystack, size_t offset)
{
    const char *text = haystack->text;
    const size_t end = offset + rule->size;
    if (end > haystack->size || memcmp(text + offset, rule->value, rule->size) != 0)
        return false;
    if (!rule->is_whole_word)
        return true;
    const bool joins_previous =
        rule->kind == RULE_LOCATION && *rule->value == '/'
            ? continues_path(text, offset)
            : offset > 0 && g_ascii_isalnum(text[offset - 1]) && g_ascii_isalnum(text[offset]);
    return !joins_previous &&
           !(end < haystack->size && g_ascii_isalnum(text[end]) && g_ascii_isalnum(text[end - 1]));
}

static bool is_distinctive_fragment(const Rule *rule, const char *fragment, size_t size)
{
    return size >= rule->min_fragment_size && !sensitive_is_repetitive(fragment, size);
}

/* Returns the size of the prefix of `rule->value` at `offset` if it is over half of the value or
 * ends an excerpt, else 0. */
static size_t match_prefix(const Rule *rule, const Haystack *haystack, size_t offset)
{
    const size_t limit = MIN(rule->size, haystack->size - offset);
    size_t size = 0;
    while (size < limit && haystack->text[offset + size] == rule->value[size])
        size++;
    const bool is_truncated = haystack->form != FORM_TEXT && offset + size == haystack->size;
    /* Unrelated paths often share a prefix. */
    const bool is_majority =
        *rule->value != '/' && size > SENSITIVE_MIN_SIZE && 2 * size > rule->size;
    return (is_truncated || is_majority) && is_distinctive_fragment(rule, rule->value, size) ? size
                                                                                             : 0;
}

/* Returns the size of the later part of `rule->value` with which an excerpt starts, or 0. */
static size_t match_remainder(const Rule *rule, const Haystack *haystack)
{
    for (size_t skip_size = 1; skip_size + rule->min_fragment_size <= rule->size; skip_size++) {
        const size_t size = MIN(rule->size - skip_size, haystack->size);
        if (!memcmp(haystack->text, rule->value + skip_size, size) &&
            is_distinctive_fragment(rule, haystack->text, size))
            return size;
    }
    return 0;
}

static size_t match_rule(const Rule *rule, const Haystack *haystack, size_t offset)
{
    const bool is_excerpt = haystack->form == FORM_EXCERPT || haystack->form == FORM_HEX_DUMP;
    size_t size = 0;
    if (haystack->text[offset] == *rule->value) {
        if (matches_whole_value(rule, haystack, offset))
            return rule->size;
        if (is_excerpt || haystack->form == FORM_TEXT)
            size = match_prefix(rule, haystack, offset);
    }
    const size_t remainder_size = is_excerpt && offset == 0 ? match_remainder(rule, haystack) : 0;
    return MAX(size, remainder_size);
}

/* Returns the longest match at `offset`, which is empty if no rule matches. */
static Match find_longest_match(const GPtrArray *rules, const Haystack *haystack, size_t offset,
                                bool only_secrets)
{
    Match longest = {.start = offset, .end = offset};
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (only_secrets && rule->kind != RULE_SECRET)
            continue;
        const size_t size = match_rule(rule, haystack, offset);
        const bool replaces_fragment = size == rule->size && offset + size == longest.end &&
                                       longest.rule && size < longest.rule->size;
        if (offset + size > longest.end || replaces_fragment)
            longest = (Match){.start = offset, .end = offset + size, .rule = rule};
    }
    return longest;
}

GArray *redactor_find_matches(const Redactor *redactor, const char *text, size_t size,
                              TextForm form, const GArray *spans)
{
    const Haystack haystack = {.text = text, .size = size, .form = form};
    g_autoptr(GPtrArray) rules = redactor_list_rules(redactor);
    bool is_first_byte[256] = {};
    for (guint i = rules->len; i-- > 0;) {
        const Rule *rule = rules->pdata[i];
        if (applies_to_form(rule, form))
            is_first_byte[(unsigned char)*rule->value] = true;
        else
            g_ptr_array_remove_index(rules, i);
    }
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(Match));
    size_t covered_end = 0;
    guint span_index = 0;
    for (size_t offset = 0; offset < size; offset++) {
        /* A secret may start inside a match, and extend past it. */
        Match match = offset == 0 || is_first_byte[(unsigned char)text[offset]]
                          ? find_longest_match(rules, &haystack, offset, offset < covered_end)
                          : (Match){.start = offset, .end = offset};
        for (; spans && span_index < spans->len; span_index++) {
            const CredentialSpan span = g_array_index(spans, CredentialSpan, span_index);
            if (span.start > offset)
                break;
            if (span.end > match.end)
                match = (Match){.start = offset, .end = span.end};
        }
        if (match.end <= MAX(offset, covered_end))
            continue;
        match.start = MAX(offset, covered_end);
        covered_end = match.end;
        g_array_append_val(matches, match);
    }
    return matches;
}
