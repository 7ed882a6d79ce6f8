#include "check/check.h"
#include "check/outcome.h"
#include "cli/command.h"
#include "cli/record_output.h"
#include "exec/cpus.h"
#include "util/error.h"
#include "util/interrupt.h"

#include <string.h>

/* A project's build is often parallel itself, and the search rarely needs more jobs. */
constexpr int MAX_DEFAULT_JOBS = 4;
constexpr int MAX_BUILDS_LIMIT = 1'000'000;

typedef struct {
    GStrv artifacts;
    GStrv sources;
    GStrv forbid;
    GStrv writable;
    GStrv vary;
    GStrv free;
    char *project_file;
    gint64 seed;
    int jobs;
    int repeat;
    double timeout;
    int max_builds;
    gboolean compares_modes;
    gboolean skips_search;
    gboolean keeps_artifacts;
    gboolean as_json;
} Arguments;

static void arguments_clear(Arguments *arguments)
{
    g_strfreev(arguments->artifacts);
    g_strfreev(arguments->sources);
    g_strfreev(arguments->forbid);
    g_strfreev(arguments->writable);
    g_strfreev(arguments->vary);
    g_strfreev(arguments->free);
    g_free(arguments->project_file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static GStrv parse_arguments(Arguments *arguments, CheckRequest *request, char **argv,
                             GError **error)
{
    const GOptionEntry options[] = {
        {"artifacts", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->artifacts,
         "A file, directory or glob that the build writes; repeatable", "PATH"},
        {"modes", 0, 0, G_OPTION_ARG_NONE, &arguments->compares_modes,
         "Also compare the modes of the artifacts, and of their directories", nullptr},
        {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->vary,
         "Which inputs to vary, as in -clock or -all,+umask (default: all)", "LIST"},
        {"free", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->free,
         "Inputs to leave as the machine has them, if holding one breaks the build", "LIST"},
        {"repeat", 0, 0, G_OPTION_ARG_INT, &arguments->repeat,
         "Make each varied build N times, with new seeds (default: for about 3 s)", "N"},
        {"no-trace", 0, 0, G_OPTION_ARG_NONE, &arguments->skips_search,
         "Give the verdict without searching for causes", nullptr},
        {"max-builds", 0, 0, G_OPTION_ARG_INT, &arguments->max_builds,
         "End the search after N builds in all", "N"},
        {"writable", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->writable,
         "Let builds write to this path outside their copy; repeatable", "PATH"},
        {"source", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->sources,
         "Files that look like old outputs, and are sources; repeatable", "GLOB"},
        {"forbid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->forbid,
         "Fail if a build uses this tool, by name or path; repeatable", "TOOL"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &arguments->timeout, "The limit for one build",
         "SECONDS"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &arguments->jobs,
         "Builds at once (default: the cores, up to 4)", "N"},
        {"project", 0, 0, G_OPTION_ARG_FILENAME, &arguments->project_file,
         "The project file (default: " PROJECT_FILE ", if it exists)", "FILE"},
        {"replay", 0, 0, G_OPTION_ARG_FILENAME, &request->replay,
         "Make only these two builds, as a report names them", "A/B"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &arguments->seed,
         "The seed of all randomness (default: a new one)", "N"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &request->output_directory,
         "Write check.json, the reports and the in-toto Statement there", "DIR"},
        {"keep", 0, 0, G_OPTION_ARG_NONE, &arguments->keeps_artifacts,
         "Keep the compared artifacts in --out", nullptr},
        {"json", 0, 0, G_OPTION_ARG_NONE, &arguments->as_json,
         "Print the record instead of the report", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {
        "--artifacts PATH... -- COMMAND...",
        "Tell whether the project in this directory builds reproducibly, and name each cause.",
        "rcec check --artifacts build/app -- make", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    const bool is_valid =
        operands &&
        command_check_build_options(arguments->jobs, arguments->repeat, arguments->timeout,
                                    error) &&
        (arguments->seed == OPTION_UNSET ||
         command_check_range("--seed", (double)arguments->seed, 0, UINT32_MAX, error)) &&
        (arguments->max_builds == OPTION_UNSET ||
         command_check_range("--max-builds", arguments->max_builds, 1 + ROUND_COUNT,
                             MAX_BUILDS_LIMIT, error)) &&
        (!arguments->keeps_artifacts || request->output_directory ||
         fail(error, "--keep needs --out"));
    return is_valid ? g_steal_pointer(&operands) : nullptr;
}

static GStrv concatenate_strv(GStrv first, GStrv second)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, first ? (const char **)first : (const char *[]){nullptr});
    g_strv_builder_addv(builder, second ? (const char **)second : (const char *[]){nullptr});
    return g_strv_builder_end(builder);
}

static void replace_strv(GStrv *list, GStrv replacement)
{
    g_strfreev(*list);
    *list = replacement;
}

/* Paths that follow --artifacts are artifacts too: a shell may have expanded a glob. */
static bool fill_request(CheckRequest *request, const Arguments *arguments, GStrv extra_artifacts,
                         char **command, GError **error)
{
    if (*extra_artifacts && (!arguments->artifacts || !command))
        return fail(error, "put -- before the build command: rcec check --artifacts PATH -- %s",
                    extra_artifacts[0]);
    const char *project_file = arguments->project_file ? arguments->project_file : PROJECT_FILE;
    if ((arguments->project_file || g_file_test(project_file, G_FILE_TEST_EXISTS)) &&
        !request_read_file(request, project_file, error))
        return false;
    if (arguments->artifacts)
        replace_strv(&request->artifacts, concatenate_strv(arguments->artifacts, extra_artifacts));
    if (command && *command)
        replace_strv(&request->command, g_strdupv(command));
    replace_strv(&request->sources, concatenate_strv(request->sources, arguments->sources));
    replace_strv(&request->forbid, concatenate_strv(request->forbid, arguments->forbid));
    replace_strv(&request->writable, concatenate_strv(request->writable, arguments->writable));
    for (char **list = arguments->vary; list && *list; list++)
        if (!request_set_varied_inputs(request, *list, error))
            return false;
    for (char **list = arguments->free; list && *list; list++)
        if (!request_set_free_inputs(request, *list, error))
            return false;
    request->repeat =
        arguments->repeat == OPTION_UNSET ? request->repeat : (unsigned)arguments->repeat;
    request->timeout = arguments->timeout == OPTION_UNSET ? request->timeout : arguments->timeout;
    request->seed = arguments->seed == OPTION_UNSET ? g_random_int() : (uint64_t)arguments->seed;
    request->jobs = (unsigned)arguments->jobs;
    request->max_builds = arguments->max_builds == OPTION_UNSET ? request->max_builds
                                                                : (unsigned)arguments->max_builds;
    request->compares_modes |= arguments->compares_modes != FALSE;
    request->skips_search = arguments->skips_search;
    request->keeps_artifacts = arguments->keeps_artifacts;
    return request_finalize(request, error);
}

static ExitStatus get_exit_status(const CheckRecord *record)
{
    if (record->forbidden_used.count > 0)
        return EXIT_DIFFERENT;
    if (record->verdict == CHECK_BUILD_FAILED)
        return EXIT_BUILD_FAILED;
    if (record->verdict == CHECK_UNREPRODUCIBLE && !outcome_is_accepted(record))
        return EXIT_DIFFERENT;
    return outcome_has_inconclusive_reasons(record) ? EXIT_ERROR : EXIT_OK;
}

ExitStatus command_check(char **argv, GError **error)
{
    size_t separator_index = 0;
    while (argv[separator_index] && strcmp(argv[separator_index], "--") != 0)
        separator_index++;
    g_autofree char **options = g_new0(char *, separator_index + 1);
    memcpy(options, argv, separator_index * sizeof *argv);

    g_auto(Arguments) arguments = {.jobs = (int)MIN(cpus_get_count(), MAX_DEFAULT_JOBS),
                                   .seed = OPTION_UNSET,
                                   .repeat = OPTION_UNSET,
                                   .max_builds = OPTION_UNSET,
                                   .timeout = OPTION_UNSET};
    g_auto(CheckRequest) request = {};
    g_auto(GStrv) operands = parse_arguments(&arguments, &request, options, error);
    if (!operands ||
        !fill_request(&request, &arguments, operands,
                      argv[separator_index] ? argv + separator_index + 1 : nullptr, error) ||
        !record_output_prepare_directory(request.output_directory, RECORD_CHECK, error))
        return EXIT_ERROR;
    interrupt_defer();
    g_autoptr(CheckRecord) record = check_run(&request, error);
    if (!record)
        return EXIT_ERROR;
    const ExitStatus status = get_exit_status(record);
    /* With an accepted cause the builds differ, so the hashes would describe only one of them. */
    const bool writes_statement = status == EXIT_OK && record->verdict == CHECK_REPRODUCIBLE;
    const RecordOutput output = {.as_json = arguments.as_json,
                                 .directory = request.output_directory,
                                 .writes_statement = writes_statement};
    return record_output_emit(&(Record){RECORD_CHECK, .check = record}, &output, error)
               ? status
               : EXIT_ERROR;
}
