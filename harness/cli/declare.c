#include "cli/command.h"
#include "config/corpus.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdio.h>

constexpr guint MAX_LISTED_PATHS = 20;

static void report_omitted(const char *corpus_name, const GPtrArray *paths, const char *advice)
{
    if (paths->len == 0)
        return;
    fflush(stdout);
    g_autofree char *count = text_format_count(paths->len, "path");
    fprintf(stderr, "%s: dropped %s, which no build will see; %s\n", corpus_name, count, advice);
    for (guint i = 0; i < MIN(paths->len, MAX_LISTED_PATHS); i++)
        command_print_line(stderr, "  %s", (char *)paths->pdata[i]);
    if (paths->len > MAX_LISTED_PATHS)
        fprintf(stderr, "  and %u more\n", paths->len - MAX_LISTED_PATHS);
}

ExitStatus command_declare(char **argv, GError **error)
{
    gboolean includes_all_files = FALSE;
    const GOptionEntry options[] = {
        {"all-files", 0, 0, G_OPTION_ARG_NONE, &includes_all_files,
         "Keep names that start with a dot or end with a tilde, from now on", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {
        "CORPUS...",
        "Write a corpus's manifest.json: the path and SHA-256 of each file of each "
        "program.",
        "rcec declare corpora/c", options};
    g_auto(GStrv) directories = command_parse(&usage, argv, error);
    if (!directories || (!*directories && !fail(error, "declare takes the directory of a corpus")))
        return EXIT_ERROR;
    interrupt_defer();
    g_autoptr(Workspace) workspace = workspace_new(error);
    if (!workspace)
        return EXIT_ERROR;
    for (char **directory = directories; *directory; directory++) {
        g_autoptr(Corpus) corpus = corpus_declare(*directory, includes_all_files, workspace, error);
        if (!corpus)
            return EXIT_ERROR;
        g_autofree char *programs = text_format_count(corpus->programs->len, "program");
        g_autofree char *name = text_make_printable(*directory);
        printf("%s: declared %s\n", name, programs);
        report_omitted(name, corpus->omitted, "to keep them, add --all-files");
        report_omitted(name, corpus->omitted_programs,
                       "a program's name cannot start with a dot or end with a tilde");
    }
    return EXIT_OK;
}
