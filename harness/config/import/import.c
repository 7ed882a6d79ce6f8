#include "config/import/import.h"

#include "config/corpus.h"
#include "config/import/dependencies.h"
#include "config/import/names.h"
#include "config/import/program_writer.h"
#include "config/import/rules.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/text.h"
#include "util/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ImportOptions *options;
    Workspace *workspace;
    ImportResult *result;
    char *name;
    char *staging_directory; /* has the layout of the output directory, and lies inside it */
    const ProgramWriter *writer;
} Import;

typedef struct {
    const Import *import;
    const ImportedCorpus *corpus;
    Unit *unit;
} UnitJob;

static void imported_corpus_free(void *data)
{
    ImportedCorpus *corpus = data;
    g_free(corpus->name);
    g_ptr_array_unref(corpus->compilers);
    g_ptr_array_unref(corpus->units);
    g_free(corpus);
}

void import_result_clear(ImportResult *result)
{
    g_clear_pointer(&result->corpora, g_ptr_array_unref);
    g_clear_pointer(&result->compilers, g_ptr_array_unref);
    g_clear_pointer(&result->units, g_ptr_array_unref);
    g_clear_pointer(&result->roots, project_roots_free);
}

guint import_count_units(const GPtrArray *units, UnitStatus status)
{
    guint count = 0;
    for (guint i = 0; i < units->len; i++)
        count += ((const Unit *)units->pdata[i])->status == status;
    return count;
}

static bool resolve_compilers(const Import *import, GError **error)
{
    FOR_EACH (compiler_option, import->options->compilers) {
        g_autofree char *resolved_path = g_find_program_in_path(compiler_option);
        if (!resolved_path)
            return fail(error, "--compiler %s: there is no such executable", compiler_option);
        g_ptr_array_add(import->result->compilers,
                        strchr(compiler_option, '/')
                            ? g_canonicalize_filename(compiler_option, nullptr)
                            : g_strdup(compiler_option));
    }
    return true;
}

static ImportedCorpus *find_or_add_corpus(const ImportResult *result, const Unit *unit)
{
    for (guint i = 0; i < result->corpora->len; i++) {
        ImportedCorpus *corpus = result->corpora->pdata[i];
        if (result->compilers->len > 0 || g_str_equal(corpus->compilers->pdata[0], unit->compiler))
            return corpus;
    }
    ImportedCorpus *corpus = g_new(ImportedCorpus, 1);
    *corpus = (ImportedCorpus){.compilers = g_ptr_array_new(), .units = g_ptr_array_new()};
    g_ptr_array_extend(corpus->compilers, result->compilers, nullptr, nullptr);
    if (corpus->compilers->len == 0)
        g_ptr_array_add(corpus->compilers, unit->compiler);
    g_ptr_array_add(result->corpora, corpus);
    return corpus;
}

static void group_units(const ImportResult *result)
{
    g_ptr_array_set_size(result->corpora, 0);
    for (guint i = 0; i < result->units->len; i++) {
        Unit *unit = result->units->pdata[i];
        if (unit->status == UNIT_USABLE)
            g_ptr_array_add(find_or_add_corpus(result, unit)->units, unit);
    }
}

static bool run_for_each_unit(Task *task, const Import *import, TaskFunction *function,
                              GError **error)
{
    const ImportResult *result = import->result;
    g_autofree UnitJob *unit_jobs = g_new(UnitJob, result->units->len);
    g_autofree Job *jobs = g_new(Job, result->units->len);
    size_t count = 0;
    for (guint i = 0; i < result->corpora->len; i++) {
        const ImportedCorpus *corpus = result->corpora->pdata[i];
        for (guint k = 0; k < corpus->units->len; k++, count++) {
            unit_jobs[count] = (UnitJob){import, corpus, corpus->units->pdata[k]};
            jobs[count] = (Job){function, &unit_jobs[count], 0};
        }
    }
    return task_run_parallel(task, jobs, count, error);
}

static bool scan_unit(Task *, void *data, GError **error)
{
    const UnitJob *job = data;
    Unit *unit = job->unit;
    for (guint i = 0; i < job->corpus->compilers->len && unit->status == UNIT_USABLE; i++) {
        const DependencyQuery query = {job->corpus->compilers->pdata[i], unit->directory,
                                       unit->arguments, ""};
        if (!dependencies_list(unit, &query, job->import->workspace,
                               i == 0 ? unit->dependencies : unit->other_dependencies, error))
            return false;
    }
    return true;
}

static char *get_corpus_path(const char *directory, const ImportedCorpus *corpus)
{
    return g_build_filename(directory, "corpora", corpus->name, nullptr);
}

static char *get_toolchain_path(const char *directory, const ImportedCorpus *corpus)
{
    g_autofree char *file = g_strconcat(corpus->name, ".json", nullptr);
    return g_build_filename(directory, "configs", file, nullptr);
}

static bool write_unit(Task *, void *data, GError **error)
{
    const UnitJob *job = data;
    g_autofree char *corpus = get_corpus_path(job->import->staging_directory, job->corpus);
    g_autofree char *directory = g_build_filename(corpus, job->unit->name, nullptr);
    return program_writer_write(job->import->writer, job->unit, job->corpus->compilers->pdata[0],
                                directory, error);
}

static bool check_units(const Import *import, GError **error)
{
    const GPtrArray *units = import->result->units;
    const guint failed_count = import_count_units(units, UNIT_FAILED);
    g_autofree char *failed = text_format_count(failed_count, "translation unit");
    if (failed_count > 0 && !import->options->keeps_going)
        return fail(error,
                    "%s could not be imported, so nothing was written.\n"
                    "If a generated file is missing, build the project first. --drop removes an "
                    "option, --exclude a source, and --keep-going imports the other units.",
                    failed);
    return import_count_units(units, UNIT_USABLE) > 0 ||
           fail(error, "%s has no translation unit to import", import->options->database_path);
}

static char *choose_project_name(const Import *import)
{
    if (import->options->name)
        return g_strdup(import->options->name);
    const ImportResult *result = import->result;
    const Unit *first = ((const ImportedCorpus *)result->corpora->pdata[0])->units->pdata[0];
    const char *root = result->roots->base;
    for (guint i = 0; i < result->roots->directories->len; i++)
        if (text_path_is_within(first->source, result->roots->directories->pdata[i]))
            root = result->roots->directories->pdata[i];
    g_autofree char *basename = g_path_get_basename(root);
    return name_sanitize(basename, MAX_NAME_PART_LENGTH);
}

static void assign_names(const Import *import)
{
    const ImportResult *result = import->result;
    g_autoptr(GHashTable) compilers = name_set_new();
    for (guint i = 0; i < result->corpora->len; i++) {
        ImportedCorpus *corpus = result->corpora->pdata[i];
        g_autofree char *compiler = g_path_get_basename(corpus->compilers->pdata[0]);
        const char *suffix = name_reserve(compilers, compiler, MAX_NAME_PART_LENGTH);
        corpus->name = result->corpora->len > 1 ? g_strconcat(import->name, "-", suffix, nullptr)
                                                : g_strdup(import->name);
        g_autoptr(GHashTable) programs = name_set_new();
        for (guint k = 0; k < corpus->units->len; k++) {
            Unit *unit = corpus->units->pdata[k];
            const char *relative = project_roots_relativize(result->roots, unit->source);
            unit->name = g_strdup(name_reserve(programs, relative ? relative : unit->source,
                                               MAX_PROGRAM_NAME_LENGTH));
        }
    }
}

static bool check_destinations(const Import *import, GError **error)
{
    for (guint i = 0; i < import->result->corpora->len; i++) {
        const ImportedCorpus *corpus = import->result->corpora->pdata[i];
        g_autofree char *programs = get_corpus_path(import->options->output_directory, corpus);
        g_autofree char *toolchain = get_toolchain_path(import->options->output_directory, corpus);
        if (g_file_test(programs, G_FILE_TEST_EXISTS) || g_file_test(toolchain, G_FILE_TEST_EXISTS))
            return fail(error, "%s or %s exists; remove both, or give another --name or --out",
                        programs, toolchain);
    }
    return true;
}

/* Writes one configuration, which expands to a row `name`-COMPILER for each of `compilers`. */
static bool write_toolchain(const char *path, const char *name, const char *corpus,
                            const GPtrArray *compilers, GError **error)
{
    g_autoptr(GHashTable) used = name_set_new();
    json_t *variants = json_array();
    for (guint i = 0; i < compilers->len; i++) {
        g_autofree char *program = g_path_get_basename(compilers->pdata[i]);
        const char *variant = name_reserve(used, program, MAX_NAME_PART_LENGTH);
        /* The one compiler of a corpus may have a number in that corpus's name. */
        if (!g_str_equal(name, corpus))
            variant = corpus + strlen(name) + 1;
        json_array_append_new(variants, json_pack("{s:s, s:o}", "name", variant, "tool",
                                                  json_from_string(compilers->pdata[i])));
    }
    const json_t *tool = json_object_get(json_array_get(variants, 0), "tool");
    json_t *configuration =
        json_pack("{s:s, s:s, s:o, s:[O, s, s], s:[s], s:{s:[s]}}", "name", name, "corpus", corpus,
                  "compilers", variants, "command", tool, "$ARGUMENTS", "$FLAGS", "outputs", ".",
                  "remap", "flags", "-ffile-prefix-map=$BUILD=.");
    g_autoptr(json_t) toolchain = json_pack(
        "{s:O, s:[O, s], s:o, s:[o]}", "tool", tool, "version", tool, "--version", "environment",
        json_deep_copy(rules_get("environment")), "configurations", configuration);
    return schema_validate("toolchain", toolchain, path, error) &&
           json_write(path, toolchain, error);
}

static bool declare_corpus(const Import *import, const ImportedCorpus *imported, GError **error)
{
    g_autofree char *programs = get_corpus_path(import->staging_directory, imported);
    g_autofree char *toolchain = get_toolchain_path(import->staging_directory, imported);
    g_autoptr(Corpus) corpus = corpus_declare(programs, true, import->workspace, error);
    return corpus && directory_create_parent(toolchain, error) &&
           write_toolchain(toolchain, import->name, imported->name, imported->compilers, error);
}

static bool publish_corpus(const Import *import, const ImportedCorpus *corpus, GError **error)
{
    char *(*const path_getters[])(const char *, const ImportedCorpus *) = {get_corpus_path,
                                                                           get_toolchain_path};
    for (size_t i = 0; i < G_N_ELEMENTS(path_getters); i++) {
        g_autofree char *staged_path = path_getters[i](import->staging_directory, corpus);
        g_autofree char *final_path = path_getters[i](import->options->output_directory, corpus);
        if (!directory_create_parent(final_path, error))
            return false;
        if (rename(staged_path, final_path) < 0)
            return fail_errno(error, "cannot rename %s to %s", staged_path, final_path);
    }
    return true;
}

static bool write_corpora(Task *task, Import *import, GError **error)
{
    GPtrArray *corpora = import->result->corpora;
    g_autoptr(Memo) memo = memo_new();
    const ProgramWriter writer = {import->result->roots, import->workspace, memo,
                                  import->staging_directory};
    import->writer = &writer;
    const bool is_written = run_for_each_unit(task, import, write_unit, error);
    import->writer = nullptr;
    if (!is_written || !check_units(import, error))
        return false;
    for (guint i = corpora->len; i-- > 0;) {
        const ImportedCorpus *corpus = corpora->pdata[i];
        if (import_count_units(corpus->units, UNIT_USABLE) == 0)
            g_ptr_array_remove_index(corpora, i);
        else if (!declare_corpus(import, corpus, error))
            return false;
    }
    for (guint i = 0; i < corpora->len; i++)
        if (!publish_corpus(import, corpora->pdata[i], error))
            return false;
    return true;
}

static bool check_name(const char *name, GError **error)
{
    g_autofree char *sanitized = name ? name_sanitize(name, MAX_NAME_PART_LENGTH) : nullptr;
    return g_strcmp0(name, sanitized) == 0 ||
           fail(error,
                "--name '%s' must be up to %zu letters, digits and any of + . _ -, starting with a "
                "letter or digit",
                name, MAX_NAME_PART_LENGTH);
}

bool import_run(Task *task, const ImportOptions *options, Workspace *workspace,
                ImportResult *result, GError **error)
{
    result->corpora = g_ptr_array_new_with_free_func(imported_corpus_free);
    result->compilers = g_ptr_array_new_with_free_func(g_free);
    Import import = {.options = options, .workspace = workspace, .result = result};
    if (!check_name(options->name, error) || !resolve_compilers(&import, error))
        return false;
    result->units = database_read(options->database_path, &options->filter, error);
    if (!result->units)
        return false;
    group_units(result);
    if (!run_for_each_unit(task, &import, scan_unit, error) || !check_units(&import, error))
        return false;
    group_units(result);
    result->roots = project_roots_new(result->units);
    g_autofree char *name = import.name = choose_project_name(&import);
    assign_names(&import);
    if (!check_destinations(&import, error) || !directory_create(options->output_directory, error))
        return false;

    g_autofree char *output = realpath(options->output_directory, nullptr);
    g_autofree char *staging = import.staging_directory =
        g_build_filename(output, ".import-XXXXXX", nullptr);
    if (!g_mkdtemp(staging))
        return fail_errno(error, "cannot make a directory in %s", output);
    const bool is_written = write_corpora(task, &import, error);
    return tree_remove(staging, is_written ? error : nullptr) && is_written;
}
