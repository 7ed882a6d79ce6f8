#include "cli/command.h"

#include "util/error.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Suggests a replacement for the first unknown long option in `argv`; "" if there is none. */
static char *suggest_option(const GOptionEntry *options, char **argv)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup("--help"));
    for (; options->long_name; options++)
        g_ptr_array_add(names, g_strconcat("--", options->long_name, nullptr));
    for (; *argv; argv++) {
        g_autofree char *option_name = g_strndup(*argv, strcspn(*argv, "="));
        if (*option_name == '-' && strlen(option_name) > 3 &&
            !g_ptr_array_find_with_equal_func(names, option_name, g_str_equal, nullptr))
            return text_suggest_name(option_name, names);
    }
    return g_strdup("");
}

/* GLib would read "-j4" as two options. */
static GStrv split_jobs_option(char **argv)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (g_str_has_prefix(*argv, "-j") && g_ascii_isdigit((*argv)[2]))
            g_strv_builder_add_many(builder, "-j", *argv + 2, nullptr);
        else
            g_strv_builder_add(builder, *argv);
    }
    g_strv_builder_addv(builder, (const char **)argv);
    return g_strv_builder_end(builder);
}

GStrv command_parse(const Usage *usage, char **argv, GError **error)
{
    g_autofree char *program = g_strconcat("rcec ", argv[0], nullptr);
    g_autofree char *example = g_strconcat("Example:\n  ", usage->example, "\n", nullptr);
    g_set_prgname(program);

    g_auto(GStrv) operands = nullptr;
    const GOptionEntry operand_entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, nullptr,
         usage->operands},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, usage->options, nullptr);
    g_option_context_add_main_entries(context, operand_entries, nullptr);

    g_auto(GStrv) split_argv = split_jobs_option(argv);
    g_autoptr(GError) parse_error = nullptr;
    if (!g_option_context_parse_strv(context, &split_argv, &parse_error)) {
        g_autofree char *suggestion = suggest_option(usage->options, argv);
        fail(error, "%s; see '%s --help'.%s", parse_error->message, program, suggestion);
        return nullptr;
    }
    return operands ? g_steal_pointer(&operands) : g_new0(char *, 1);
}

bool command_check_range(const char *option, double value, double min, double max, GError **error)
{
    return (value >= min && value <= max) ||
           fail(error, "%s must be from %.10g to %.10g, not %.10g", option, min, max, value);
}

bool command_check_build_options(int jobs, int repeat, double timeout, GError **error)
{
    constexpr int MAX_JOBS = 4096;
    constexpr int MAX_REPEATS = 10000;
    constexpr int MAX_TIMEOUT = 1000000;
    return (jobs == OPTION_UNSET || command_check_range("--jobs", jobs, 1, MAX_JOBS, error)) &&
           (repeat == OPTION_UNSET ||
            command_check_range("--repeat", repeat, 1, MAX_REPEATS, error)) &&
           (timeout == OPTION_UNSET ||
            command_check_range("--timeout", timeout, 0.01, MAX_TIMEOUT, error));
}

bool command_uses_colour()
{
    const char *no_color = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void command_print_line(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_make_printable(line);
    fprintf(stream, "%s\n", printable);
}
