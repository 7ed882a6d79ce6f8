#include "config/import/command_line.h"

#include "config/import/rules.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

constexpr unsigned MAX_RESPONSE_FILES = 100;
constexpr size_t MAX_RESPONSE_FILE_SIZE = 4 * 1024 * 1024;

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define OPERATOR_CHARACTERS "&|;<>"
#define PREPROCESSOR_LIST "-Wp,"

/* An empty text gives an empty list. */
static GStrv split_arguments(const char *text, GError **error)
{
    g_autoptr(GString) normalized = g_string_new(text);
    g_string_replace(normalized, "\r\n", "\n", 0);
    GStrv argv = nullptr;
    if (!*g_strchug(normalized->str))
        return g_new0(char *, 1);
    g_shell_parse_argv(normalized->str, nullptr, &argv, error);
    return argv;
}

/* The first unquoted operator or command substitution in `command`, or nullptr. */
static char *find_shell_operator(const char *command)
{
    char quote = '\0';
    for (const char *cursor = command; *cursor; cursor++) {
        if (quote != '\'' && (*cursor == '`' || g_str_has_prefix(cursor, "$(")))
            return g_strndup(cursor, *cursor == '`' ? 1 : 2);
        if (!quote && strchr(OPERATOR_CHARACTERS, *cursor))
            return g_strndup(cursor, strspn(cursor, OPERATOR_CHARACTERS));
        if (!quote && *cursor == '\n')
            return g_strdup("newline");
        if (*cursor == quote)
            quote = '\0';
        else if (quote != '\'' && *cursor == '\\' && cursor[1])
            cursor += g_str_has_prefix(cursor + 1, "\r\n") ? 2 : 1;
        else if (!quote && (*cursor == '\'' || *cursor == '"'))
            quote = *cursor;
    }
    return nullptr;
}

GStrv command_line_split(Unit *unit, const char *command)
{
    g_autoptr(GError) error = nullptr;
    g_auto(GStrv) argv = split_arguments(command, &error);
    if (!argv)
        unit_reject(unit, UNIT_FAILED, "cannot split \"command\": %s", error->message);
    g_autofree char *stripped = g_strstrip(g_strdup(command));
    g_autofree char *shell_operator = find_shell_operator(stripped);
    if (shell_operator)
        unit_reject(unit, UNIT_FAILED,
                    "\"command\" has the shell operator %s; it must be one compiler invocation",
                    shell_operator);
    return unit->status == UNIT_USABLE ? g_steal_pointer(&argv) : nullptr;
}

static GStrv read_response_file(Unit *unit, const char *name)
{
    g_autofree char *path = unit_join_path(unit, name);
    g_autoptr(GError) error = nullptr;
    g_autoptr(GBytes) bytes = file_map(path, &error);
    if (!bytes) {
        unit_reject(unit, UNIT_FAILED, "response file: %s", error->message);
        return nullptr;
    }
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size > MAX_RESPONSE_FILE_SIZE || (size > 0 && !g_utf8_validate_len(data, size, nullptr))) {
        unit_reject(unit, UNIT_FAILED,
                    "the response file %s is not UTF-8 text of at most %zu bytes", path,
                    MAX_RESPONSE_FILE_SIZE);
        return nullptr;
    }
    g_autofree char *text = g_strndup(size > 0 ? data : "", size);
    const size_t offset = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    GStrv argv = split_arguments(text + offset, &error);
    if (!argv)
        unit_reject(unit, UNIT_FAILED, "cannot split the response file %s: %s", path,
                    error->message);
    return argv;
}

static bool append_expanded(Unit *unit, GStrvBuilder *builder, char *const *argv,
                            unsigned *file_count)
{
    for (; *argv; argv++) {
        if (**argv != '@') {
            g_strv_builder_add(builder, *argv);
            continue;
        }
        if (++*file_count > MAX_RESPONSE_FILES)
            return unit_reject(unit, UNIT_FAILED,
                               "more than %u response files; does %s include itself?",
                               MAX_RESPONSE_FILES, *argv + 1);
        g_auto(GStrv) contents = read_response_file(unit, *argv + 1);
        if (!contents || !append_expanded(unit, builder, contents, file_count))
            return false;
    }
    return true;
}

/* The index of the compiler, after any launchers and assignments. */
static size_t find_compiler(Unit *unit, char *const *argv, const char *const *dropped_globs)
{
    size_t index = 0;
    for (; argv[index]; index++) {
        const bool is_assignment = g_regex_match_simple("^[A-Za-z_]\\w*=", argv[index], 0, 0);
        g_autofree char *name = is_assignment ? g_strndup(argv[index], strcspn(argv[index], "="))
                                              : g_path_get_basename(argv[index]);
        if (rules_match(is_assignment ? "launcher_variables" : "launchers", name) ||
            text_matches_any(name, dropped_globs))
            continue;
        /* An unknown variable or launcher may affect the compiler, so it needs --drop. */
        const char *next = argv[index + 1];
        if (is_assignment || (next && *next != '-' && rules_match_basename("compilers", next)))
            unit_reject(unit, UNIT_FAILED,
                        "the command has the unknown %s %s; --drop %s removes it",
                        is_assignment ? "variable" : "launcher", name, name);
        break;
    }
    if (!argv[index] || *argv[index] == '-' || !*argv[index])
        unit_reject(unit, UNIT_FAILED, "the command names no compiler after its launchers");
    return index;
}

static char *resolve_compiler(const Unit *unit, const char *compiler)
{
    if (!strchr(compiler, '/'))
        return g_strdup(compiler);
    g_autofree char *path = g_canonicalize_filename(compiler, unit->directory);
    g_autofree char *target = realpath(path, nullptr);
    /* A launcher that is linked under a compiler's name looks for that name on PATH. */
    return target && rules_match_basename("launchers", target) ? g_path_get_basename(path)
                                                               : g_steal_pointer(&path);
}

static const char *get_suffix_language(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix ? json_get_string(rules_get("languages"), suffix) : nullptr;
}

static bool is_source(const Unit *unit, const char *operand)
{
    g_autofree char *canonical = g_canonicalize_filename(operand, unit->directory);
    g_autofree char *joined = unit_join_path(unit, operand);
    return g_str_equal(canonical, unit->source) || file_is_same(joined, unit->source);
}

typedef struct {
    Unit *unit;
    const char *const *dropped_globs;
    const char *language; /* the value of the latest -x; or nullptr */
    bool has_source;
    bool expects_dependency_value; /* the latest preprocessor argument was dropped, and takes one */
} Parser;

/* Adds an explicit -x, so that a C driver and a C++ driver compile the unit identically. */
static void add_source(Parser *parser, const char *operand)
{
    Unit *unit = parser->unit;
    const char *language = parser->language;
    if (!language || g_str_equal(language, "none")) {
        language = get_suffix_language(operand);
        if (g_strcmp0(language, "c") == 0 && rules_match_basename("c++_drivers", unit->compiler))
            language = "c++";
    }
    if (!language || !rules_match("explicit_languages", language))
        unit_reject(unit, UNIT_SKIPPED, "its language is not C, C++, Objective-C or assembly");
    unit->is_preprocessed = g_strcmp0(language, "assembler") != 0;
    g_ptr_array_add(unit->arguments, g_strdup("-x"));
    g_ptr_array_add(unit->arguments, g_strdup(language ? language : ""));
    g_ptr_array_add(unit->arguments, g_strdup(operand));
    parser->has_source = true;
}

/* The value of `option`, whether it is joined to it or is `next`; nullptr for another option. */
static const char *get_option_value(const char *option, const char *argument, const char *next)
{
    return !g_str_has_prefix(argument, option) ? nullptr
           : argument[strlen(option)]          ? argument + strlen(option)
                                               : next;
}

/* Whether the preprocessor's next argument is a dependency option, or the value of one. */
static bool drop_preprocessor_argument(Parser *parser, const char *argument)
{
    const bool is_value = parser->expects_dependency_value && *argument != '-';
    parser->expects_dependency_value = rules_match("preprocessor_dependency_options", argument);
    return is_value || parser->expects_dependency_value ||
           rules_count_dropped((char *const[]){(char *)argument, nullptr}) > 0;
}

/* Adds a -Wp, option with the elements of its comma-separated `list` that are not dropped. */
static void add_preprocessor_list(Parser *parser, const char *list)
{
    g_auto(GStrv) arguments = g_strsplit(list, ",", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **argument = arguments; *argument; argument++)
        if (!drop_preprocessor_argument(parser, *argument))
            g_ptr_array_add(kept, *argument);
    g_autofree char *kept_list = text_join(kept, ",");
    if (kept->len > 0)
        g_ptr_array_add(parser->unit->arguments,
                        g_strconcat(PREPROCESSOR_LIST, kept_list, nullptr));
}

/* `value` is the next argument if the option takes one, else nullptr. */
static void add_option(Parser *parser, const char *option, const char *value)
{
    Unit *unit = parser->unit;
    const char *output = g_str_equal(option, "--output") ? value
                         : g_str_has_prefix(option, "--")
                             ? get_option_value("--output=", option, nullptr)
                         : g_str_has_prefix(option, "-obj") ? nullptr
                                                            : get_option_value("-o", option, value);
    if (output) {
        g_free(unit->output);
        unit->output = g_strdup(output);
    } else if (get_option_value("-x", option, value)) {
        parser->language = get_option_value("-x", option, value);
    } else if (g_str_equal(option, "-S")) {
        unit->stage_option = "-S";
    } else if (rules_match("no_output_options", option)) {
        unit_reject(unit, UNIT_SKIPPED, "its command has %s", option);
    } else if (g_str_equal(option, "-c") || g_str_equal(option, "--") ||
               text_matches_any(option, parser->dropped_globs)) {
        return;
    } else if (g_str_has_prefix(option, PREPROCESSOR_LIST)) {
        add_preprocessor_list(parser, option + strlen(PREPROCESSOR_LIST));
    } else if (!g_str_equal(option, "-Xpreprocessor") || !value ||
               !drop_preprocessor_argument(parser, value)) {
        g_ptr_array_add(unit->arguments, g_strdup(option));
        if (value)
            g_ptr_array_add(unit->arguments, g_strdup(value));
    }
}

/* Skips other sources and linker inputs, which a command that also links may have. */
static void add_operand(Parser *parser, const char *operand)
{
    if (is_source(parser->unit, operand)) {
        if (!parser->has_source)
            add_source(parser, operand);
    } else if (!get_suffix_language(operand) && !rules_match_basename("linker_inputs", operand)) {
        g_ptr_array_add(parser->unit->arguments, g_strdup(operand));
    }
}

static void check_output(Unit *unit)
{
    g_autofree char *canonical = g_canonicalize_filename(unit->output, unit->directory);
    if (g_str_has_suffix(unit->output, "/") || g_file_test(canonical, G_FILE_TEST_IS_DIR))
        unit_reject(unit, UNIT_FAILED, "its output '%s' is a directory", unit->output);
}

void command_line_parse(Unit *unit, char *const *argv, const char *const *dropped_globs)
{
    const size_t compiler_index = find_compiler(unit, argv, dropped_globs);
    if (unit->status != UNIT_USABLE)
        return;
    unit->compiler = resolve_compiler(unit, argv[compiler_index]);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (!append_expanded(unit, builder, argv + compiler_index + 1, &(unsigned){}))
        return;
    g_auto(GStrv) expanded = g_strv_builder_end(builder);
    Parser parser = {.unit = unit, .dropped_globs = dropped_globs};
    for (char **remaining = expanded; *remaining;) {
        const size_t dropped_count = rules_count_dropped(remaining);
        const char *value = rules_match("value_options", remaining[0]) ? remaining[1] : nullptr;
        if (dropped_count == 0 && *remaining[0] == '-')
            add_option(&parser, remaining[0], value);
        else if (dropped_count == 0)
            add_operand(&parser, remaining[0]);
        remaining += dropped_count > 0 ? dropped_count : value ? 2 : 1;
    }
    if (!parser.has_source)
        unit_reject(unit, UNIT_FAILED, "no argument of the command names this file");
    if (unit->output)
        check_output(unit);
}
