/* The commands that repeat a cell. */
#include "report-gen/view/report_internal.h"
#include "util/template.h"
#include "util/text.h"

static void append_quoted(GString *script, const char *argument)
{
    g_autofree char *quoted = text_quote_argv((const char *const[]){argument, nullptr});
    g_string_append(script, quoted);
}

/* Appends a template for the shell, with each placeholder as the shell variable of that name. */
static void append_argument(GString *script, const char *argument)
{
    if (!*argument)
        append_quoted(script, argument);
    for (const char *cursor = argument; *cursor;) {
        const char *start = cursor;
        const TemplateTokenKind kind = template_read_token(&cursor);
        g_autofree char *token = g_strndup(start, (size_t)(cursor - start));
        if (kind == TOKEN_PLACEHOLDER)
            g_string_append_printf(script, "\"%s\"", token);
        else if (kind == TOKEN_ESCAPED_DOLLAR)
            g_string_append(script, "\\$");
        else
            append_quoted(script, token);
    }
}

/* An argument that is a key of `lists`, such as "$FLAGS", becomes that list's elements. */
static void append_arguments(GString *script, StringArray arguments, StringArrayMap lists)
{
    FOR_EACH (argument, arguments) {
        const StringArrayMapEntry *list = MAP_FIND(lists, argument);
        if (list)
            append_arguments(script, list->value, (StringArrayMap){});
        else
            append_argument(g_string_append_c(script, ' '), argument);
    }
}

static void append_exports(GString *script, StringMap variables)
{
    for (size_t i = 0; i < variables.count; i++) {
        append_quoted(g_string_append(script, i == 0 ? "  export " : " "), variables.items[i].key);
        append_argument(g_string_append_c(script, '='), variables.items[i].value);
    }
    g_string_append(script, variables.count > 0 ? "\n" : "");
}

static StringArray list_sources(const Definition *definition, StringMap files)
{
    StringArray sources = {};
    FOR_EACH (file, files) {
        g_autoptr(GString) argument = g_string_new(file.key);
        g_string_replace(argument, "$", "$$", 0);
        if (definition->sources.count == 0 || text_matches_any(file.key, definition->sources.items))
            ARRAY_APPEND(&sources, argument->str);
    }
    return sources;
}

static bool uses_placeholder(const Definition *definition, const char *name)
{
    bool is_used = false;
    FOR_EACH (step, definition->before)
        FOR_EACH (argument, step)
            is_used |= template_text_uses(argument, name);
    FOR_EACH (argument, definition->command)
        is_used |= template_text_uses(argument, name);
    return is_used;
}

/* Adds `arguments` to `lists`. For a placeholder inside a longer argument, such as that of `sh -c`,
 * also defines a shell variable with the quoted list. */
static void define_list(GString *script, StringArrayMap *lists, const Definition *definition,
                        const char *name, StringArray arguments)
{
    g_autofree char *placeholder = g_strconcat("$", name, nullptr);
    MAP_PUT(lists, placeholder, arguments);
    if (!uses_placeholder(definition, name) ||
        (string_array_contains(definition->command, placeholder) && !MODEL_HAS(definition, before)))
        return;
    g_autofree char *quoted = arguments.count > 0 ? text_quote_argv(arguments.items) : g_strdup("");
    g_string_append_printf(script, "  %s=", name);
    append_argument(script, quoted);
    g_string_append_c(script, '\n');
}

static void append_steps(GString *script, const Definition *definition, StringArray flags,
                         StringMap files, StringArray arguments)
{
    g_auto(StringArray) sources = list_sources(definition, files);
    g_auto(StringArrayMap) lists = {};
    if (!MAP_FIND(definition->choices, "ARGUMENTS"))
        define_list(script, &lists, definition, "ARGUMENTS", arguments);
    define_list(script, &lists, definition, "SOURCES", sources);
    define_list(script, &lists, definition, "FLAGS", flags);
    FOR_EACH (step, definition->before) {
        append_arguments(g_string_append_c(script, ' '), step, lists);
        g_string_append(script, " &&\n");
    }
    append_arguments(g_string_append_c(script, ' '), definition->command, lists);
    if (!uses_placeholder(definition, "FLAGS"))
        append_arguments(script, flags, (StringArrayMap){});
}

static void append_path_variable(GString *script, const char *tool)
{
    g_autofree char *directory = g_path_get_dirname(tool ? tool : "/usr/bin/");
    const bool is_in_home = g_str_has_prefix(directory, "~/");
    if (g_str_equal(directory, "/usr/bin"))
        return;
    append_argument(g_string_append(script, is_in_home ? "  PATH=~/" : "  PATH="),
                    directory + (is_in_home ? 2 : 0));
    g_string_append(script, ":$PATH\n");
}

static void append_directories(GString *script, const RecordedProgram *settings)
{
    if (settings->directories.count == 0 && !settings->directory)
        return;
    g_string_append(script, "  mkdir -p --");
    FOR_EACH (directory, settings->directories)
        append_quoted(g_string_append_c(script, ' '), directory);
    if (settings->directory) {
        append_quoted(g_string_append_c(script, ' '), settings->directory);
        append_quoted(g_string_append(script, " && cd ./"), settings->directory);
    }
    g_string_append(script, " || exit\n");
}

static void append_source_copy(GString *script, const RecordedConfiguration *configuration,
                               const char *program, int64_t epoch)
{
    g_autoptr(GString) directory = g_string_new("\"$BUILD\"");
    if (configuration->definition->source_folder)
        append_argument(g_string_append_c(directory, '/'),
                        configuration->definition->source_folder);
    g_string_append(script, "  BUILD=${work:?}/$1 SCRATCH=$work/scratch PROGRAM=");
    append_quoted(script, program);
    g_string_append_printf(script,
                           "\n  rm -rf \"$SCRATCH\"; mkdir -p %s \"$SCRATCH\"\n  cp -R corpora/",
                           directory->str);
    append_quoted(script, configuration->corpus);
    g_string_append_printf(script,
                           "/\"$PROGRAM\"/. %s && cd \"$BUILD\" || exit\n"
                           "  find . -exec touch -d @%" G_GINT64_FORMAT " {} +\n",
                           directory->str, epoch);
}

static void append_build_function(GString *script, const RunRecord *record,
                                  const RecordedConfiguration *configuration, const Cell *cell)
{
    const Definition *definition = configuration->definition;
    const Remapping *remap =
        cell->pair == PAIR_KIND_REMAPPED && definition->remap ? definition->remap : &(Remapping){};
    const StringMapMap programs = MAP_GET(record->corpora, configuration->corpus);
    const RecordedProgramMap corpus_settings =
        MAP_GET(record->program_settings, configuration->corpus);
    const RecordedProgram *recorded_settings = MAP_GET(corpus_settings, cell->program);
    const RecordedProgram *settings = OR_EMPTY(recorded_settings);
    const int64_t epoch = record->protocol->epoch;

    append_source_copy(g_string_append(script, "build() (\n"), configuration, cell->program, epoch);
    append_directories(script, settings);
    append_path_variable(script, configuration->tool);
    if (cell->pair == PAIR_KIND_CLOCK_FREE)
        g_string_append(script, "  export LC_ALL=C TZ=UTC; unset SOURCE_DATE_EPOCH\n");
    else
        g_string_append_printf(
            script, "  export LC_ALL=C TZ=UTC SOURCE_DATE_EPOCH=%" G_GINT64_FORMAT "\n", epoch);
    append_exports(script, definition->choices);
    append_exports(script, definition->environment);
    append_exports(script, remap->environment);
    g_auto(StringArray) flags = {};
    FOR_EACH (flag, definition->flags)
        ARRAY_APPEND(&flags, flag);
    FOR_EACH (flag, remap->flags)
        ARRAY_APPEND(&flags, flag);
    append_steps(script, definition, flags, MAP_GET(programs, cell->program), settings->arguments);
    g_string_append(script, " &&\n  mv \"$BUILD\" \"$work/$2\"\n)\n");
}

static char *format_pair_script(const RunRecord *record, const RecordedConfiguration *configuration,
                                const Cell *cell)
{
    const bool changes_directory =
        cell->pair == PAIR_KIND_TWO_DIRS || cell->pair == PAIR_KIND_REMAPPED;
    GString *script = g_string_new("work=$(mktemp -d)\n");
    append_build_function(script, record, configuration, cell);
    g_string_append_printf(script, "build build a && sleep 2 && build %s b",
                           changes_directory ? "second-longer-folder" : "build");
    FOR_EACH (output, cell->outputs) {
        if (output != cell->outputs.items[0] && output->identical)
            continue;
        append_quoted(g_string_append(script, "\nrcec diff \"$work\"/a/"), output->path);
        append_quoted(g_string_append(script, " \"$work\"/b/"), output->path);
    }
    return g_string_free(script, FALSE);
}

void replay_view_add_commands(Document *document, const RunRecord *record, const Cell *cell)
{
    g_autofree char *command = text_quote_argv((const char *const[]){
        "rcec", "run", record->experiment, "--only", cell->configuration, nullptr});
    document_add_heading(document, 2, "Replay");
    document_add_code(document, command);
    const RecordedConfiguration *configuration =
        ARRAY_FIND(record->configurations, name, cell->configuration);
    if (!configuration || !configuration->installed || !cell->pair)
        return;
    document_add_paragraph(document,
                           "Or this pair with the compiler alone, from the directory that holds "
                           "corpora/. Unlike rcec, this keeps the rest of your environment.");
    g_autofree char *script = format_pair_script(record, configuration, cell);
    document_add_code(document, script);
}
