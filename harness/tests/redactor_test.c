#include "util/json.h"
#include "util/redactor.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define ARGV(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Resets the environment to PATH and the NAME=VALUE `assignments`, and returns a new redactor. */
static Redactor *create_redactor(const char *const *assignments)
{
    clearenv();
    g_setenv("PATH", "/usr/local/bin:/usr/bin:/bin", TRUE);
    for (; *assignments; assignments++) {
        g_auto(GStrv) parts = g_strsplit(*assignments, "=", 2);
        g_setenv(parts[0], parts[1], TRUE);
    }
    return redactor_new();
}

static void assert_redacted(const Redactor *redactor, const char *text, const char *expected)
{
    g_autofree char *actual = redact_bytes(redactor, text, strlen(text));
    g_assert_cmpstr(actual, ==, expected);
}

static void test_environment_secrets()
{
    g_autoptr(Redactor) redactor = create_redactor(
        ARGV("DATABASE_URL=postgres://app:p%40ss-w0rd@db/main", "https_proxy=me:hunter2@proxy:3128",
             "MAVEN_OPTS=-Xmx1g -Dtrust.password=changeit", "DB_PASS=k9z!", "apiKey=a+b/c=d"));
    assert_redacted(redactor, "p%40ss-w0rd p@ss-w0rd", "$SECRET $SECRET");
    assert_redacted(redactor, "YXBwOnBAc3MtdzByZA==", "$SECRET");
    assert_redacted(redactor, "hunter2 changeit k9z! app", "$SECRET $SECRET $DB_PASS app");
    assert_redacted(redactor, "a+b/c=d a%2Bb%2Fc%3Dd", "$apiKey $SECRET");
}

static void test_credentials_in_output()
{
    static const char *const cases[][2] = {
        {"GET https://me:pw@host/a@b", "GET https://$SECRET@host/a@b"},
        {"'https://t0ken@host/x'", "'https://$SECRET@host/x'"},
        {"ftp://me:a/b@host ftp://me:a@b@host", "ftp://$SECRET@host ftp://$SECRET@host"},
        {"http://host/?a=1&access_token=xy&b=2", "http://host/?a=1&access_token=$SECRET&b=2"},
        {"> Authorization: Bearer a.b-c\n", "> Authorization: Bearer $SECRET\n"},
        {"sign --password 'a b' -v", "sign --password '$SECRET' -v"},
        {"with ghp_0123456789abcdefghijABCDEFGHIJ012345 ", "with $SECRET "},
    };
    g_autoptr(Redactor) redactor = create_redactor(ARGV("A=b"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_redacted(redactor, cases[i][0], cases[i][1]);
    const char *truncated_url = "from https://me:hunt";
    g_autofree char *excerpt = redact_excerpt(redactor, truncated_url, strlen(truncated_url));
    g_assert_cmpstr(excerpt, ==, "from https://$SECRET");
}

static void test_ordinary_text_is_unchanged()
{
    static const char *const texts[] = {
        "0000000000000000",
        "built at 1000000000",
        "/usr/bin",
        "/bin/bash: en_US.UTF-8",
        "lib/src/a",
        "https://registry.",
        "ssh://git@host/x",
        "http://host:8080/@scope/x",
        "http://[::1]:80",
        "unexpected token: x",
        "token=next()",
        "-DMAX_TOKEN=64 --key=2 -fpass-plugin=a.so",
        "--password-file x --no-password y",
        "USE_PASSWORD=yes",
        "authorization: not granted",
    };
    g_autoptr(Redactor) redactor = create_redactor(ARGV(
        "SOME_TIMEOUT=1000000000", "BEFORE=00000000000000000000", "API_TOKEN=ab00000000000000c",
        "SHELL=/bin/bash", "LANG=en_US.UTF-8", "REGISTRY=https://registry.example.org/"));
    redactor_add_word(redactor, "/src", "$PWD");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *excerpt = redact_excerpt(redactor, texts[i], strlen(texts[i]));
        g_assert_cmpstr(excerpt, ==, texts[i]);
    }
    assert_redacted(redactor, "-I/src/a /src/b", "-I$PWD/a $PWD/b");
}

static void test_public_names()
{
    g_autoptr(Redactor) parent =
        create_redactor(ARGV("NAME=powerbus", "OTHER=flywheel", "API_TOKEN=tok-31415926"));
    redactor_add_word(parent, "out", "$USER");
    g_autoptr(Redactor) redactor = redactor_new_child(parent);
    redactor_add_public_name(redactor, "out/powerbus");
    redactor_add_public_name(redactor, "out/tok-31415926");
    assert_redacted(redactor, "out/powerbus", "out/powerbus");
    assert_redacted(redactor, "out/tok-31415926", "out/$API_TOKEN");
    assert_redacted(redactor, "powerbus flywheel", "powerbus $OTHER");
    assert_redacted(parent, "powerbus", "$NAME");
}

static void test_hex_dump()
{
    g_autoptr(Redactor) redactor =
        create_redactor(ARGV("SIGNING_KEY=00112233445566778899aabb", "PIN_PASSWORD=12345678"));
    g_autofree char *digits = redact_hex_dump(redactor, "12345678ff00112233445566778899aabb00");
    g_assert_cmpstr(digits, ==, "12345678ff$SIGNING_KEY00");
}

static void test_overlapping_secrets()
{
    g_autoptr(Redactor) redactor = create_redactor(ARGV("A_TOKEN=abcdefgh", "B_TOKEN=ghijklmn"));
    assert_redacted(redactor, "abcdefghijklmn.", "$A_TOKEN$B_TOKEN[part].");
}

static char *generate_text(GRand *random, const char *alphabet, int min_size, int max_size)
{
    GString *text = g_string_new(nullptr);
    for (int i = g_rand_int_range(random, min_size, max_size + 1); i > 0; i--)
        g_string_append_c(text, alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))]);
    return g_string_free(text, FALSE);
}

/* Asserts that `shell` expands `line` to `argv`, whose program must be printf with "%s\001". */
static void assert_expands_to(const char *shell, const char *line, const char *const *argv)
{
    g_autofree char *printable = text_make_printable(line);
    g_autofree char *escaped = text_escape_string(line);
    g_assert_cmpstr(printable, ==, line);
    g_assert_cmpstr(escaped, ==, line);
    g_autofree char *output = nullptr;
    g_assert_true(g_spawn_sync(nullptr, (char **)ARGV(shell, "-c", line), nullptr,
                               G_SPAWN_SEARCH_PATH, nullptr, nullptr, &output, nullptr, nullptr,
                               nullptr));
    g_autofree char *joined = g_strjoinv("\001", (char **)argv + 2);
    g_autofree char *expected = g_strconcat(joined, "\001", nullptr);
    g_assert_cmpstr(output, ==, expected);
}

static void test_random_arguments_round_trip()
{
    static const char alphabet[] = "ax41 \n\n\t\r'\"\\\\$`!%-*~#(){};\xff\xc3\xa9\x1b";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Redactor) redactor = create_redactor(ARGV("A=b"));
    for (int iteration = 0; iteration < 40; iteration++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        g_strv_builder_add_many(builder, "printf", "%s\001", "\\x41", nullptr);
        for (int i = 0; i < 40; i++) {
            g_autofree char *argument = generate_text(random, alphabet, 0, 12);
            g_strv_builder_add(builder, argument);
        }
        g_auto(GStrv) argv = g_strv_builder_end(builder);
        g_autofree char *line = redact_command(redactor, (const char *const *)argv);
        assert_expands_to(iteration % 2 ? "sh" : "bash", line, (const char *const *)argv);
    }
}

static void test_command_variables()
{
    g_autoptr(Redactor) redactor = create_redactor(
        ARGV("OLDPWD=/data/tools", "NAME=powerbus", "API_TOKEN=tok-abc", "SESSION=f3a9c1d7e5"));
    const char *const *argv = ARGV("/data/tools/gen", "powerbus", "tok-abc", "f3a9c1d7e5",
                                   "--token", "x", "--password=a b", "DB_PASS=x");
    redactor_add_command(redactor, argv);
    g_autofree char *line = redact_command(redactor, argv);
    g_assert_cmpstr(line, ==,
                    "/data/tools/gen powerbus \"${API_TOKEN:?}\" \"${SESSION:?}\" --token "
                    "\"${RCEC_SECRET_1:?}\" --password=\"${RCEC_SECRET_2:?}\" "
                    "DB_PASS=\"${RCEC_SECRET_1:?}\"");
}

/* Each template is an argv, with '|' between the arguments and '%' for the secret. */
static void test_random_secrets_are_redacted()
{
    static const char *const templates[] = {
        "sign|--password=%|a",
        "sign|--token|%|a",
        "mvn|-Dx.password=%",
        "cmake|-DAPI_KEY:STRING=%",
        "env|API_KEY=%|make",
        "sh|-c|API_KEY=% make all",
        "sh|-c|make; sign --client-secret '%' a",
        "sh|-c|echo \"--password=%\" \"b\"",
        "sh|-c|curl -u me:% host",
        "curl|-H|PRIVATE-TOKEN: %",
        "curl|-H|Authorization: Bearer %",
        "curl|-d|{\"password\": \"%\", \"a\": 1}",
        "docker|login|-p|%",
        "git|clone|https://me:%@host/a",
        "jarsigner|-storepass|%",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t iteration = 0; iteration < 3000; iteration++) {
        g_autofree char *suffix = generate_text(random, "JQXZjqz0123456789_.+/=-", 2, 30);
        g_autofree char *secret = g_strconcat("Z", suffix, nullptr);
        g_autoptr(GString) joined = g_string_new(templates[iteration % G_N_ELEMENTS(templates)]);
        g_string_replace(joined, "%", secret, 1);
        g_auto(GStrv) argv = g_strsplit(joined->str, "|", -1);
        g_autoptr(Redactor) redactor = create_redactor(ARGV("A=b"));
        redactor_add_command(redactor, (const char *const *)argv);
        g_autofree char *log = g_strdup_printf("error: %s was rejected", secret);
        assert_redacted(redactor, log, "error: $SECRET was rejected");
        g_auto(GStrv) redacted = redact_argv(redactor, (const char *const *)argv);
        g_autofree char *text = g_strjoinv(" ", redacted);
        g_autofree char *line = redact_command(redactor, (const char *const *)argv);
        g_assert_null(strchr(text, 'Z'));
        g_assert_null(strchr(line, 'Z'));
    }
}

/* Malformed syntax must not make the scanner read or redact outside the text. */
static void test_random_syntax_keeps_surrounding_text()
{
    static const char *const fragments[] = {
        "://",    ":",          "@",        "/", "'", "\"", "\\", " ",
        "=",      "--token",    "curl -u ", "a", "$", "\n", ",",  "Authorization:",
        "basic ", "-Dpassword",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Redactor) parent = create_redactor(ARGV("A=b"));
    for (int iteration = 0; iteration < 20000; iteration++) {
        g_autoptr(GString) text = g_string_new("start ");
        for (int i = g_rand_int_range(random, 0, 10); i > 0; i--)
            g_string_append(text, fragments[g_rand_int_range(random, 0, G_N_ELEMENTS(fragments))]);
        g_autoptr(Redactor) redactor = redactor_new_child(parent);
        redactor_add_command(redactor, ARGV(text->str));
        g_autofree char *excerpt = redact_excerpt(redactor, text->str, text->len);
        g_assert_true(g_str_has_prefix(excerpt, "start"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/redact/environment", test_environment_secrets);
    g_test_add_func("/redact/output", test_credentials_in_output);
    g_test_add_func("/redact/evidence", test_ordinary_text_is_unchanged);
    g_test_add_func("/redact/names", test_public_names);
    g_test_add_func("/redact/hex", test_hex_dump);
    g_test_add_func("/redact/overlap", test_overlapping_secrets);
    g_test_add_func("/redact/command", test_command_variables);
    g_test_add_func("/redact/random-arguments", test_random_arguments_round_trip);
    g_test_add_func("/redact/random-secrets", test_random_secrets_are_redacted);
    g_test_add_func("/redact/random-syntax", test_random_syntax_keeps_surrounding_text);
    return g_test_run();
}
