#include "exec/launcher.h"

#include <string.h>

constexpr size_t MAX_LAUNCHER_SIZE = 1 << 20;

static constexpr char SHEBANG_PATTERN[] = "\\A#!.*[/ ](?:a|ba|da|k|mk|z)?sh(?!\\S)";
/* Matches a line continuation, a comment, a command terminator, or a word. A quoted string ends at
 * the newline, so a misparsed quote affects only one line. */
static constexpr char TOKEN_PATTERN[] = "\\\\\\n|#.*|[;&|()`\\n]|\\z"
                                        "|(?:\\\\.|'[^'\\n]*+'|\"(?:\\\\.|[^\"\\\\\\n])*+\"|[<>]&"
                                        "|[^\\s;&|()`\\\\])++";

static const char *const COMMAND_PREFIXES[] = {"if",    "then", "elif", "else", "while",
                                               "until", "do",   "!",    "{",    nullptr};
static const char *const NON_EXECUTING_BUILTINS[] = {
    "set", "for", "case", "echo", "printf", "test", "[", "[[", ":", "local", "export", nullptr};

typedef struct {
    GPtrArray *programs;
    GHashTable *functions;
    char *last_program;   /* the target of the latest command; valid if no command follows */
    bool is_path_changed; /* a name may resolve differently than on the caller's PATH */
    bool is_in_heredoc;   /* a here-document has begun, whose lines look like commands */
    bool is_unresolved;
} ScriptParser;

static bool expands_arguments(const char *word)
{
    return strstr(word, "$@") || strstr(word, "$*") || strstr(word, "${@") || strstr(word, "${*");
}

static bool is_assignment(const char *word)
{
    const char *end = word;
    while (g_ascii_isalnum(*end) || *end == '_')
        end++;
    return end > word && (*end == '=' || g_str_has_prefix(end, "+="));
}

/* Returns PROGRAM if `argv` has the form `PROGRAM OPTION... "$@"`, else nullptr. */
static char *get_forwarding_target(const ScriptParser *parser, char **argv)
{
    g_autofree char *program = g_shell_unquote(argv[0], nullptr);
    if (!program || parser->is_in_heredoc || strpbrk(program, "$`~=*?") || *program == '-' ||
        (strchr(program, '/') ? !g_path_is_absolute(program) : parser->is_path_changed))
        return nullptr;
    for (char **word = argv + 1; *word; word++) {
        if (expands_arguments(*word))
            return g_steal_pointer(&program);
        if ((*word)[strspn(*word, "\"'")] != '-')
            break;
    }
    return nullptr;
}

static void parse_command(ScriptParser *parser, char **argv, bool is_standalone)
{
    for (; *argv && g_strv_contains(COMMAND_PREFIXES, *argv); argv++)
        is_standalone = false;
    if (!*argv || g_str_equal(*argv, "exit"))
        return;
    parser->is_unresolved |= parser->last_program != nullptr;
    g_clear_pointer(&parser->last_program, g_free);

    bool forwards_arguments = false, is_assignment_only = true;
    parser->is_path_changed |= g_str_equal(*argv, ".") || g_str_equal(*argv, "source");
    for (char **word = argv; *word; word++) {
        forwards_arguments |= expands_arguments(*word);
        is_assignment_only &= is_assignment(*word);
        parser->is_unresolved |=
            expands_arguments(*word) && (strstr(*word, "$(") || strchr(*word, '`'));
        parser->is_path_changed |= g_str_has_prefix(*word, "PATH=");
        parser->is_in_heredoc |= g_str_has_prefix(*word + strcspn(*word, "<"), "<<");
    }
    if (g_str_equal(*argv, "exec")) {
        /* Without a program, exec only redirects the script's file descriptors. */
        if (!argv[1] || (!forwards_arguments && strpbrk(argv[1], "<>")))
            return;
        char *program = get_forwarding_target(parser, argv + 1);
        if (program)
            g_ptr_array_add(parser->programs, program);
        parser->is_unresolved |= !program;
    } else if (forwards_arguments && !is_assignment_only &&
               !g_strv_contains(NON_EXECUTING_BUILTINS, *argv) &&
               !g_hash_table_contains(parser->functions, *argv)) {
        parser->last_program = is_standalone ? get_forwarding_target(parser, argv) : nullptr;
        parser->is_unresolved |= !parser->last_program;
    }
}

static void parse_script(ScriptParser *parser, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(TOKEN_PATTERN, G_REGEX_RAW, 0, nullptr);
    g_autoptr(GPtrArray) argv = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autoptr(GError) error = nullptr;
    bool is_standalone = true;
    for (g_regex_match_full(regex, text, -1, 0, 0, &match, &error); g_match_info_matches(match);
         g_match_info_next(match, &error)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        if (*token == '#' || g_str_equal(token, "\\\n"))
            continue;
        if (*token && !strchr(";&|()`\n", *token)) {
            g_ptr_array_add(argv, g_steal_pointer(&token));
            continue;
        }
        if (argv->len > 1 && g_str_equal(argv->pdata[0], "function"))
            g_hash_table_add(parser->functions, g_strdup(argv->pdata[1]));
        if (argv->len == 1 && *token == '(')
            g_hash_table_add(parser->functions, g_strdup(argv->pdata[0]));
        if (argv->len > 0)
            parse_command(parser, (char **)argv->pdata, is_standalone);
        /* After a pipe or `&&`, the command list continues on the next line. */
        is_standalone = *token == ';' || (*token == '\n' && (argv->len > 0 || is_standalone));
        g_ptr_array_set_size(argv, 0);
    }
    parser->is_unresolved |= error != nullptr;
}

bool launcher_find_targets(const char *path, GPtrArray *programs)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, nullptr);
    const size_t size = file ? g_mapped_file_get_length(file) : 0;
    if (size == 0)
        return true;
    g_autofree char *text =
        g_strndup(g_mapped_file_get_contents(file), MIN(size, MAX_LAUNCHER_SIZE));
    if (!g_regex_match_simple(SHEBANG_PATTERN, text, G_REGEX_RAW, 0))
        return true;
    if (strlen(text) == MAX_LAUNCHER_SIZE)
        return false;
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    ScriptParser parser = {.programs = programs, .functions = functions};
    parse_script(&parser, text);
    if (parser.last_program)
        g_ptr_array_add(programs, parser.last_program);
    return !parser.is_unresolved;
}
