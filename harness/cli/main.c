#include "cli/command.h"
#include "exec/supervisor.h"
#include "input/probe.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"
#include "util/version.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name;
    CommandMain *main;
    const char *summary; /* nullptr for an internal command */
} Command;

static ExitStatus command_supervise(char **, GError **error)
{
    return supervisor_main(error) ? EXIT_OK : EXIT_ERROR;
}

static ExitStatus command_probe(char **argv, GError **)
{
    probe_main(argv[1]);
    /* A sanitizer's check at exit would fail, since the probe is being traced. */
    _exit(fflush(stdout) == 0 ? EXIT_OK : EXIT_ERROR);
}

static const Command commands[] = {
    {"run", command_run, "Run an experiment over the compilers, and write its record and report"},
    {"check", command_check, "Tell whether this project builds reproducibly, and if not, why"},
    {"bootstrap", command_bootstrap,
     "Check a self-hosting compiler for a fixpoint, and its parents"},
    {"diff", command_diff, "Show how two files or directories differ"},
    {"compare", command_compare, "Set runs from different machines or nights side by side"},
    {"merge", command_merge, "Join the shards of one run"},
    {"bundle", command_bundle, "Pack a run into one file that every command takes"},
    {"report", command_report, "Write the report of a stored record"},
    {"doctor", command_doctor, "Show what works on this machine, and how to get the rest"},
    {"inputs", command_inputs, "List the inputs on which a build can depend, each with its fix"},
    {"declare", command_declare, "Fix the programs of a corpus by path and SHA-256"},
    {"import", command_import, "Make a corpus of the translation units of a compile_commands.json"},
    {SUPERVISOR_COMMAND, command_supervise, nullptr},
    {PROBE_COMMAND, command_probe, nullptr},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: rcec COMMAND [OPTION...]\n\n"
          "Measures whether compilers and builds are deterministic.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i].summary)
            fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'rcec COMMAND --help' gives the options and an example.\n", stream);
}

static ExitStatus dispatch_command(char **argv, GError **error)
{
    if (!argv[0]) {
        print_usage(stderr);
        return EXIT_ERROR;
    }
    if (strcmp(argv[0], "help") == 0 && argv[1] && strcmp(argv[1], "help") != 0)
        return dispatch_command((char *[]){argv[1], (char *)"--help", nullptr}, error);
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", nullptr}, argv[0])) {
        print_usage(stdout);
        return EXIT_OK;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("rcec " RCEC_VERSION);
        return EXIT_OK;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].main(argv, error);
        if (commands[i].summary)
            g_ptr_array_add(names, (char *)commands[i].name);
    }
    g_ptr_array_add(names, (char *)"--version");
    g_autofree char *suggestion = text_suggest_name(argv[0], names);
    fail(error, "'%s' is not a command; see 'rcec --help'.%s", argv[0], suggestion);
    return EXIT_ERROR;
}

static void print_error(const GError *error)
{
    g_auto(GStrv) lines = g_strsplit(error->message, "\n", -1);
    for (size_t i = 0; lines[i]; i++)
        command_print_line(stderr, "%s%s", i == 0 ? "rcec: " : "      ", lines[i]);
}

int main(int, char **argv)
{
    /* Names are bytes and output is UTF-8, whatever the locale of the caller. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* With glibc's fastbins, freeing the JSON of a large record takes a fifth of a merge. */
    mallopt(M_MXFAST, 0);
    g_autoptr(GError) error = nullptr;
    const ExitStatus status = dispatch_command(argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail_errno(&error, "cannot write to standard output");
    if (error)
        print_error(error);
    interrupt_deliver();
    return (int)(error ? EXIT_ERROR : status);
}
