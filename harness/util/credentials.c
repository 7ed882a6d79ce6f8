#include "util/credentials.h"

#include "util/sensitive_values.h"
#include "util/text.h"

#include <string.h>

#define GLOBS(...) ((const char *const[]){__VA_ARGS__, nullptr})
#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
#define NAME_CHARACTERS ALPHANUMERIC "_.-"
#define SHELL_DELIMITERS " \t\r\n;&|<>()"

constexpr size_t MIN_PREFIXED_TOKEN_SIZE = 24;

/* Scans NUL-terminated text. Either output array may be nullptr. */
typedef struct {
    const char *text;
    CredentialContext context;
    GArray *spans;
    GPtrArray *secrets;
} Scanner;

static void add_span(const Scanner *scanner, const char *start, const char *end)
{
    const CredentialSpan span = {(size_t)(start - scanner->text), (size_t)(end - scanner->text)};
    if (scanner->spans && start < end)
        g_array_append_vals(scanner->spans, &span, 1);
}

static void add_secret(const Scanner *scanner, const char *start, const char *end)
{
    if (!scanner->secrets || start == end)
        return;
    char *raw = g_strndup(start, (size_t)(end - start));
    char *const variants[] = {raw, g_uri_unescape_string(raw, nullptr),
                              g_shell_unquote(raw, nullptr)};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        if (variants[i])
            g_ptr_array_add(scanner->secrets, variants[i]);
}

/* Whether the text is a variable or a command substitution, and so not itself a secret. */
static bool is_reference(const char *text)
{
    return *text == '`' || (*text == '$' && (g_ascii_isupper(text[1]) || text[1] == '{' ||
                                             text[1] == '(' || text[1] == '$'));
}

/* Adds "user:password", or a token that is used as the user name. */
static void add_user_information(const Scanner *scanner, const char *start, const char *end)
{
    const char *colon = memchr(start, ':', (size_t)(end - start));
    if (is_reference(colon ? colon + 1 : start))
        return;
    add_span(scanner, start, end);
    if (!scanner->secrets)
        return;
    g_autofree char *user = g_strndup(start, (size_t)((colon ? colon : end) - start));
    const bool has_password = colon && colon + 1 < end;
    if (has_password ? strlen(user) >= 2 * SENSITIVE_MIN_SIZE && sensitive_is_opaque(user)
                     : strlen(user) >= SENSITIVE_MIN_SIZE)
        add_secret(scanner, start, start + strlen(user));
    if (has_password)
        add_secret(scanner, colon + 1, end);
    g_autofree char *decoded = g_uri_unescape_segment(start, end, nullptr);
    if (colon && decoded)
        g_ptr_array_add(scanner->secrets,
                        g_base64_encode((const guchar *)decoded, strlen(decoded)));
}

/* `authority` points just past a "://". */
static void scan_url(const Scanner *scanner, const char *authority)
{
    size_t size = 0;
    while ((unsigned char)authority[size] > ' ' && !strchr("\"<>`", authority[size]) &&
           strncmp(authority + size, "://", 3) != 0)
        size++;
    const char *const url_end = authority + size;
    const char *slash = memchr(authority, '/', size);
    const char *end = slash ? slash : url_end;
    const char *colon = memchr(authority, ':', (size_t)(end - authority));
    const char *after_port = colon ? colon + 1 + strspn(colon + 1, G_CSET_DIGITS) : nullptr;
    const bool has_password = colon && *authority != '[' && after_port < end &&
                              (after_port == colon + 1 || !strchr("?',;)", *after_port));
    const char *at_sign = memrchr(authority, '@', (size_t)(end - authority));
    /* Tools accept a password with an unescaped slash. */
    if (!at_sign && has_password)
        at_sign = memchr(authority, '@', size);
    if (!at_sign && has_password && !*end && scanner->context == CREDENTIALS_IN_EXCERPT)
        at_sign = end;
    if (!at_sign)
        return;
    const bool is_ssh = authority - scanner->text >= 6 && !strncmp(authority - 6, "ssh", 3);
    if ((colon && colon < at_sign) ||
        (!is_ssh && !memchr(authority, '?', (size_t)(at_sign - authority))))
        add_user_information(scanner, authority, at_sign);
}

/* Returns the end of the shell word at `start`. An unmatched quote is taken to close an enclosing
 * string, and ends the word. */
static const char *find_word_end(const char *start)
{
    const char *position = start;
    while ((unsigned char)*position > ' ' && !strchr(SHELL_DELIMITERS, *position)) {
        if (*position != '\'' && *position != '"') {
            position += *position == '\\' && position[1] ? 2 : 1;
            continue;
        }
        const char *closing_quote = position + 1;
        while (*closing_quote && *closing_quote != *position && *closing_quote != '\n')
            closing_quote += *position == '"' && *closing_quote == '\\' && closing_quote[1] ? 2 : 1;
        if (*closing_quote != *position ||
            (position > start && strchr(SHELL_DELIMITERS ",", position[1])))
            break;
        position = closing_quote + 1;
    }
    return position;
}

/* Adds the shell word at `start`, without enclosing quotes, if `name` marks it as a secret. */
static void scan_value(const Scanner *scanner, const char *name, const char *start)
{
    const char *end = find_word_end(start);
    const char *closing_quote =
        *start == '\'' || *start == '"' ? strchr(start + 1, *start) : nullptr;
    if (is_reference(start + (*start == '"')))
        return;
    if (closing_quote && closing_quote < end &&
        (closing_quote + 1 == end || strchr(",}", closing_quote[1]))) {
        start++;
        end = closing_quote;
    }
    g_autofree char *value = g_strndup(start, (size_t)(end - start));
    if (!sensitive_is_secret(name, value))
        return;
    add_span(scanner, start, end);
    add_secret(scanner, start, end);
    if (g_str_has_prefix(value, "pass:")) /* OpenSSL's syntax */
        add_secret(scanner, start + strlen("pass:"), end);
}

/* `start` points past "Authorization:", at the credentials or at the scheme that precedes them. */
static void scan_authorization(const Scanner *scanner, const char *start)
{
    const size_t scheme_size = strspn(start, G_CSET_a_2_z G_CSET_A_2_Z);
    const bool has_scheme = start[scheme_size] == ' ';
    g_autofree char *scheme = g_ascii_strdown(start, has_scheme ? (gssize)scheme_size : 0);
    if (has_scheme && scanner->context != CREDENTIALS_IN_COMMAND &&
        !text_matches_any(scheme, GLOBS("basic", "bearer", "token")))
        return;
    start += has_scheme ? scheme_size + 1 : 0;
    g_autofree char *value = g_strndup(start, strspn(start, NAME_CHARACTERS "+/=~"));
    if (!has_scheme && strlen(value) < SENSITIVE_MIN_SIZE)
        return;
    add_span(scanner, start, start + strlen(value));
    add_secret(scanner, start, start + strlen(value));
    if (!scanner->secrets || !g_str_equal(scheme, "basic"))
        return;
    size_t size;
    g_autofree guchar *bytes = g_base64_decode(value, &size);
    g_autofree char *decoded = g_strndup((const char *)bytes, size);
    const Scanner nested = {.text = decoded, .secrets = scanner->secrets};
    if (decoded && strchr(decoded, ':'))
        add_user_information(&nested, decoded, decoded + strlen(decoded));
}

/* Whether `option` takes a password in the program that `command` runs. */
static bool takes_password(const char *command, const char *option)
{
    return g_str_equal(option, "-p") && text_matches_any(command, GLOBS("*sshpass*", "* login *"));
}

static bool takes_user_information(const char *command, const char *option)
{
    return text_matches_any(option, GLOBS("-[uU]", "--user", "--proxy-user")) &&
           strstr(command, "curl");
}

/* Scans an option, and the word at `value` that follows it. */
static void scan_option(const Scanner *scanner, const char *option, const char *value)
{
    const bool is_command = scanner->context == CREDENTIALS_IN_COMMAND;
    if (is_command && takes_user_information(scanner->text, option)) {
        const bool is_quoted = *value == '\'' || *value == '"';
        const char *end = find_word_end(value);
        if (memchr(value, ':', (size_t)(end - value)))
            add_user_information(scanner, value + is_quoted, end - is_quoted);
    } else if (*value != '-') {
        scan_value(scanner,
                   is_command && takes_password(scanner->text, option) ? "password" : option,
                   value);
    }
}

static bool is_prefixed_token(const char *word)
{
    return strlen(word) >= MIN_PREFIXED_TOKEN_SIZE &&
           text_matches_any(
               word, GLOBS("gh[oprsu]_*", "github_pat_*", "glpat-*", "xox[abp]-*", "pypi-AgE*")) &&
           sensitive_is_opaque(word);
}

/* Scans the name of `size` bytes at `start`, and the value that follows it. */
static void scan_name(const Scanner *scanner, const char *start, size_t size)
{
    const char *name_end = start + size;
    const bool is_command = scanner->context == CREDENTIALS_IN_COMMAND;
    const bool is_option = *start == '-' && (*name_end == ' ' || *name_end == '\t');
    const char *colon = name_end + (*name_end == '"');
    if (*name_end != '=' && *colon != ':' && !is_option && size < MIN_PREFIXED_TOKEN_SIZE)
        return;
    g_autofree char *name = g_strndup(start, size);
    if (is_prefixed_token(name)) {
        add_span(scanner, start, name_end);
        add_secret(scanner, start, name_end);
    } else if (*name_end == '=' && name_end[1] != '=') {
        /* In output, a lowercase identifier is source code or data, except in a URL query. */
        const bool is_identifier = strspn(name, G_CSET_a_2_z "_") == size && !strstr(name, "passw");
        if (is_command || !is_identifier || (start > scanner->text && strchr("?&", start[-1])))
            scan_value(scanner, name, name_end + 1);
    } else if (is_option) {
        scan_option(scanner, name, name_end + strspn(name_end, " \t"));
    } else if (*colon == ':') {
        const char *value = colon + 1 + strspn(colon + 1, " ");
        if (!g_ascii_strcasecmp(name, "authorization") ||
            !g_ascii_strcasecmp(name, "proxy-authorization"))
            scan_authorization(scanner, value + (*value == '"'));
        else if (is_command && (colon > name_end || (value > colon + 1 && strchr(name, '-'))))
            scan_value(scanner, name, value); /* a JSON member or an HTTP header */
        else if (is_command && g_str_has_prefix(name, "-D") && strchr(colon, '='))
            scan_value(scanner, name, strchr(colon, '=') + 1); /* CMake's -DNAME:TYPE=VALUE */
    }
}

static void scan_text(const Scanner *scanner, size_t size)
{
    for (const char *position = scanner->text; position < scanner->text + size;) {
        const size_t name_size = g_ascii_isgraph(*position) ? strspn(position, NAME_CHARACTERS) : 0;
        if (name_size > 0)
            scan_name(scanner, position, name_size);
        else if (!strncmp(position, "://", 3))
            scan_url(scanner, position + 3);
        position += MAX(name_size, 1);
    }
}

/* An argument is not split by a shell, so a secret in it extends to its end. */
static void scan_argument(const Scanner *scanner, const char *const *argv, size_t index)
{
    const char *argument = argv[index];
    const char *end = argument + strlen(argument);
    const char *option = index > 0 && *argv[index - 1] == '-' ? argv[index - 1] : "";
    scan_text(scanner, strlen(argument));
    if (text_matches_any(option, GLOBS("-c", "-[a-z]c", "-[a-z][a-z]c", "-[a-z][a-z][a-z]c")) &&
        strpbrk(argument, " \n"))
        return;
    g_autofree char *command = g_strjoinv(" ", (char **)argv);
    g_autofree char *name = g_strndup(argument, strspn(argument, NAME_CHARACTERS));
    const char *secret = nullptr;
    if (takes_user_information(command, option) && strchr(argument, ':'))
        add_user_information(scanner, argument, end);
    else if (*argument != '-' && !strchr(option, '=') &&
             (takes_password(command, option) || sensitive_is_secret(option, argument)))
        secret = argument;
    else if (argument[strlen(name)] == '=' &&
             sensitive_is_secret(name, argument + strlen(name) + 1))
        secret = argument + strlen(name) + 1;
    if (secret && !g_str_has_prefix(secret, "$(") && !g_str_has_prefix(secret, "${")) {
        add_span(scanner, secret, end);
        add_secret(scanner, secret, end);
    }
}

static int compare_spans(const void *a, const void *b)
{
    const CredentialSpan *first = a;
    const CredentialSpan *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

GArray *credentials_find(const char *text, size_t size, CredentialContext context)
{
    g_autoptr(GString) terminated = g_string_new_len(text, (gssize)size);
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(CredentialSpan));
    scan_text(&(Scanner){.text = terminated->str, .context = context, .spans = spans}, size);
    g_array_sort(spans, compare_spans);
    return spans;
}

GArray *credentials_find_in_argument(const char *const *argv, size_t index)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(CredentialSpan));
    scan_argument(
        &(Scanner){.text = argv[index], .context = CREDENTIALS_IN_COMMAND, .spans = spans}, argv,
        index);
    g_array_sort(spans, compare_spans);
    return spans;
}

void credentials_extract(GPtrArray *secrets, const char *text)
{
    scan_text(&(Scanner){.text = text, .context = CREDENTIALS_IN_COMMAND, .secrets = secrets},
              strlen(text));
}

void credentials_extract_from_argv(GPtrArray *secrets, const char *const *argv)
{
    for (size_t i = 0; argv[i]; i++)
        scan_argument(
            &(Scanner){.text = argv[i], .context = CREDENTIALS_IN_COMMAND, .secrets = secrets},
            argv, i);
}
