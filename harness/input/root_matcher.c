#include "input/root_matcher.h"

#include <string.h>

static void substitute_number(GString *pattern, const char *placeholder, const char *value)
{
    g_autofree char *number = g_strndup(value, value ? strspn(value, "0123456789") : 0);
    g_string_replace(pattern, placeholder, number ? number : "", 0);
}

/* A pair of patterns becomes one regex, so that they share their groups. Its subject is the two
 * values with a NUL between them, which escaped text cannot contain. */
static GRegex *compile_patterns(const RootMatcher *matcher, const char *a_value,
                                const char *b_value)
{
    g_autoptr(GString) pattern = g_string_new(matcher->pattern);
    if (matcher->a_pattern)
        g_string_printf(pattern, "^(?:%s)\\x00(?:%s)", matcher->a_pattern, matcher->b_pattern);
    substitute_number(pattern, "<a>", a_value);
    substitute_number(pattern, "<b>", b_value);
    GRegex *regex = g_regex_new(pattern->str, G_REGEX_RAW, 0, nullptr);
    g_assert(regex); /* the patterns are constants */
    return regex;
}

static bool match_values(const RootMatcher *matcher, const GRegex *regex, const Root *root)
{
    if (matcher->pattern)
        return g_regex_match(regex, root->a, 0, nullptr) ||
               g_regex_match(regex, root->b, 0, nullptr);
    g_autoptr(GString) pair = g_string_new(root->a);
    g_string_append(g_string_append_c(pair, '\0'), root->b);
    return g_regex_match_full(regex, pair->str, (gssize)pair->len, 0, 0, nullptr, nullptr);
}

bool root_matcher_match_any(const RootMatcher *matcher, RootArray roots, const char *a_value,
                            const char *b_value)
{
    g_autoptr(GRegex) regex = roots.count > 0 && (matcher->pattern || matcher->a_pattern)
                                  ? compile_patterns(matcher, a_value, b_value)
                                  : nullptr;
    FOR_EACH (root, roots) {
        const bool has_pattern_kind =
            matcher->pattern_kind == KIND_NONE || root->kind == matcher->pattern_kind;
        if (matcher->kinds & KIND_BIT(root->kind) ||
            (regex && has_pattern_kind && match_values(matcher, regex, root)))
            return true;
    }
    return false;
}
