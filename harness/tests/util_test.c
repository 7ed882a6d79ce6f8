#include "util/json.h"
#include "util/redactor.h"
#include "util/text.h"

#include <string.h>

static void test_bytes_round_trip_through_json()
{
    static const char alphabet[] = "\\x4a\0\n\xff\xc3\xa9\xed\xa0\x80\"";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int iteration = 0; iteration < 20000; iteration++) {
        char bytes[12];
        const size_t size = (size_t)g_rand_int_range(random, 0, sizeof bytes + 1);
        for (size_t i = 0; i < size; i++)
            bytes[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet)];
        g_autofree char *escaped_bytes = text_escape(bytes, size);
        g_autoptr(json_t) stored = json_string_nocheck(escaped_bytes);
        g_autofree char *line = json_format_line(stored);
        g_autoptr(json_t) loaded = json_loads(line, JSON_DECODE_ANY, nullptr);
        g_autoptr(GString) unescaped = text_unescape(json_string_value(loaded));
        g_assert_true(unescaped->len == size && memcmp(unescaped->str, bytes, size) == 0);
    }
}

static void test_quoted_argv_round_trip()
{
    const char *const arguments[] = {"cc",   "",     "a b", "it's", "$HOME",
                                     "-x=1", "a\nb", "*",   nullptr};
    g_autofree char *line = text_quote_argv(arguments);
    g_auto(GStrv) parsed_arguments = nullptr;
    g_assert_true(g_shell_parse_argv(line, nullptr, &parsed_arguments, nullptr));
    g_assert_cmpstrv(parsed_arguments, arguments);
    g_assert_true(g_str_has_prefix(line, "cc '' 'a b' "));
}

static void assert_redacted(const char *text, bool is_excerpt, const char *expected)
{
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_add_rule(redactor, "/w/build", "$BUILD");
    redactor_add_rule(redactor, "/w", "$WORK");
    g_autofree char *actual =
        (is_excerpt ? redact_excerpt : redact_bytes)(redactor, text, strlen(text));
    g_assert_cmpstr(actual, ==, expected);
}

static void test_redact_whole_and_partial_values()
{
    g_setenv("KEY", "0123456789abcdefghij", TRUE);
    g_setenv("PEM", "first-long-line\nsecond-long-line", TRUE);
    g_setenv("SHORT", "1234567", TRUE);
    assert_redacted("k=0123456789abcdefghij;", false, "k=$KEY;");
    assert_redacted("> second-long-line", false, "> $PEM");
    assert_redacted("0123456789abcdefgh...", false, "$KEY[part]...");
    assert_redacted("-1234567-", false, "-1234567-");
    assert_redacted("/w/build/x /w/y", false, "$BUILD/x $WORK/y");
    assert_redacted("k=0123456789ab", true, "k=$KEY[part]");
    assert_redacted("89abcdefghij;", true, "$KEY[part];");
    assert_redacted("456789abcdef", true, "$KEY[part]");
}

static void test_path_is_within_matches_components()
{
    g_assert_true(text_path_is_within("/dev", "/dev"));
    g_assert_true(text_path_is_within("/dev/null", "/dev"));
    g_assert_true(text_path_is_within("/dev", "/"));
    g_assert_false(text_path_is_within("/development", "/dev"));
    g_assert_false(text_path_is_within("/dev x", "/dev"));
    g_assert_false(text_path_is_within("/de", "/dev"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/base/escape", test_bytes_round_trip_through_json);
    g_test_add_func("/base/command", test_quoted_argv_round_trip);
    g_test_add_func("/base/redact", test_redact_whole_and_partial_values);
    g_test_add_func("/base/within", test_path_is_within_matches_components);
    return g_test_run();
}
