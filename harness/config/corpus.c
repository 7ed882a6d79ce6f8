#include "config/corpus.h"

#include "exec/build.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/schema.h"
#include "util/template.h"
#include "util/text.h"
#include "util/tree.h"

#include <string.h>

#define MANIFEST "manifest.json"

constexpr int GENERATOR_TIMEOUT = 600;

void corpus_program_free(Program *program)
{
    g_free(program->name);
    g_free(program->directory);
    if (program->entries)
        g_ptr_array_unref(program->entries);
    model_unref(program->settings);
    g_free(program);
}

static Program *select_entries(const Program *program, const char *prefix,
                               const char *const *excluded_globs)
{
    Program *subset = g_new(Program, 1);
    *subset =
        (Program){g_strdup(program->name), g_build_filename(program->directory, prefix, nullptr),
                  g_ptr_array_new_with_free_func(tree_entry_free), MODEL_REF(program->settings)};
    for (guint i = 0; i < program->entries->len; i++) {
        const TreeEntry *entry = program->entries->pdata[i];
        if (!g_str_has_prefix(entry->path, prefix) || text_matches_any(entry->path, excluded_globs))
            continue;
        const TreeEntry copy = {g_strdup(entry->path + strlen(prefix)), entry->status};
        g_ptr_array_add(subset->entries, g_memdup2(&copy, sizeof copy));
    }
    return subset;
}

Program *program_select_subdirectory(const Program *program, const char *subdirectory)
{
    g_autofree char *prefix = g_strconcat(subdirectory, "/", nullptr);
    g_autoptr(Program) subset = select_entries(program, prefix, (const char *const[]){nullptr});
    return subset->entries->len > 0 ? g_steal_pointer(&subset) : nullptr;
}

Program *program_exclude_entries(const Program *program, const char *const *globs)
{
    return select_entries(program, "", globs);
}

void corpus_free(Corpus *corpus)
{
    g_free(corpus->directory);
    g_ptr_array_unref(corpus->programs);
    model_clear_StringMapMap(&corpus->hashes);
    g_ptr_array_unref(corpus->omitted);
    g_ptr_array_unref(corpus->omitted_programs);
    g_free(corpus);
}

/* Hidden files and backups, such as editors and file managers create. */
static bool is_auxiliary(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return *name == '.' || g_str_has_suffix(name, "~");
}

typedef struct {
    Corpus *corpus;
    bool includes_all_files;
    const char *program;      /* the name of the program being scanned */
    GHashTable *digest_cache; /* maps "DEVICE INODE" of each hard-linked file to its digest */
} CorpusScan;

static bool is_source(const char *path, const struct stat *, void *data)
{
    const CorpusScan *scan = data;
    if (scan->includes_all_files || !is_auxiliary(path))
        return true;
    g_ptr_array_add(scan->corpus->omitted, g_build_filename(scan->program, path, nullptr));
    return false;
}

/* The programs of an import share their headers by hard links, so each is read once. */
static bool hash_source(const CorpusScan *scan, const char *path, const struct stat *status,
                        Sha256 *digest, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    const Sha256 *cached_digest = g_hash_table_lookup(scan->digest_cache, key);
    if (cached_digest)
        *digest = *cached_digest;
    else if (!sha256_hash_file(path, digest, error))
        return false;
    else if (status->st_nlink > 1)
        g_hash_table_insert(scan->digest_cache, g_steal_pointer(&key),
                            g_memdup2(digest, sizeof *digest));
    return true;
}

static bool load_settings(Program *program, const char *path, GError **error)
{
    g_autoptr(json_t) settings = schema_read("program", path, error);
    g_autoptr(json_t) values = json_pack("{s:s}", "BUILD", "");
    if (!settings)
        return false;
    program->settings = MODEL_DECODE(RecordedProgram, settings);
    if (template_check(json_object_get(settings, "arguments"), "arguments", values, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static bool add_program(CorpusScan *scan, const char *name, const char *directory, GError **error)
{
    scan->program = name;
    Program *program = g_new(Program, 1);
    *program = (Program){g_strdup(name), g_strdup(directory),
                         .entries = tree_list(directory, is_source, scan, error)};
    g_ptr_array_add(scan->corpus->programs, program);
    g_autofree char *key = text_escape_string(name);
    StringMap *hashes = MAP_ENSURE(&scan->corpus->hashes, key);
    for (guint i = 0; program->entries && i < program->entries->len; i++) {
        const TreeEntry *entry = program->entries->pdata[i];
        g_autofree char *path = g_build_filename(directory, entry->path, nullptr);
        g_autofree char *file = text_escape_string(entry->path);
        if (S_ISDIR(entry->status.st_mode))
            continue;
        if (S_ISLNK(entry->status.st_mode))
            return fail(error, "%s is a link; a program holds only files and directories", path);
        Sha256 digest;
        if (!hash_source(scan, path, &entry->status, &digest, error))
            return false;
        MAP_PUT(hashes, file, digest.hex);
        if (g_str_equal(file, PROGRAM_SETTINGS) && !load_settings(program, path, error))
            return false;
    }
    return program->entries != nullptr;
}

static Corpus *scan_programs(const char *directory, bool includes_all_files, GError **error)
{
    g_autoptr(GPtrArray) names = directory_list(directory, error);
    if (!names)
        return nullptr;
    g_autoptr(Corpus) corpus = g_new(Corpus, 1);
    *corpus =
        (Corpus){.programs = g_ptr_array_new_with_free_func((GDestroyNotify)corpus_program_free),
                 .omitted = g_ptr_array_new_with_free_func(g_free),
                 .omitted_programs = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) digest_cache =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    CorpusScan scan = {
        .corpus = corpus, .includes_all_files = includes_all_files, .digest_cache = digest_cache};
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(directory, names->pdata[i], nullptr);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            continue;
        if (is_auxiliary(path))
            g_ptr_array_add(corpus->omitted_programs, g_strdup(names->pdata[i]));
        else if (!add_program(&scan, names->pdata[i], path, error))
            return nullptr;
    }
    return g_steal_pointer(&corpus);
}

static char *run_generator(const json_t *command, const char *directory, Workspace *workspace,
                           GError **error)
{
    g_autofree char *absolute_directory = g_canonicalize_filename(directory, nullptr);
    g_autoptr(json_t) values =
        json_pack("{s:o}", "CORPUS", json_string_nocheck(absolute_directory));
    g_auto(GStrv) argv = template_expand_argv(command, values, error);
    if (!argv)
        return nullptr;
    g_autofree char *programs = workspace_reserve_path(workspace);
    g_autofree char *scratch = workspace_reserve_path(workspace);
    g_autoptr(BuildPlan) plan = plan_new(programs, scratch, GENERATOR_TIMEOUT);
    plan_set_variable(plan, "PATH", "/usr/local/bin:/usr/bin:/bin");
    plan_add_step(plan, (const char *const *)argv);
    g_auto(BuildResult) result = {};
    const bool is_generated =
        build_run(plan, &result, error) &&
        (!result.failure || fail(error, "%s\n%.2000s", result.failure, result.log.head->str));
    return is_generated ? g_steal_pointer(&programs) : nullptr;
}

/* Scans the programs, after running the generator if `manifest` names one. `manifest` may be
 * nullptr. */
static Corpus *find_programs(const char *directory, const json_t *manifest, Workspace *workspace,
                             GError **error)
{
    const json_t *generator = json_object_get(manifest, "generator");
    const bool includes_all_files = json_get_boolean(manifest, "all_files");
    if (!generator)
        return scan_programs(directory, includes_all_files, error);
    g_autofree char *generated_directory = run_generator(generator, directory, workspace, error);
    if (!generated_directory)
        g_prefix_error(error, "%s/" MANIFEST ": generator: ", directory);
    return generated_directory ? scan_programs(generated_directory, includes_all_files, error)
                               : nullptr;
}

/* The first file of `hashes` that `other_hashes` lacks or maps to another hash, as PROGRAM/FILE. */
static char *find_first_mismatch(const json_t *hashes, const json_t *other_hashes, bool *is_missing)
{
    const char *program;
    const json_t *files;
    json_object_foreach ((json_t *)hashes, program, files) {
        *is_missing = !json_object_get(other_hashes, program);
        if (*is_missing)
            return g_strdup(program);
        const char *file;
        const json_t *hash;
        json_object_foreach ((json_t *)files, file, hash) {
            const char *other_hash = json_get_string(json_object_get(other_hashes, program), file);
            *is_missing = !other_hash;
            if (!other_hash || g_ascii_strcasecmp(other_hash, json_string_value(hash)) != 0)
                return g_build_filename(program, file, nullptr);
        }
    }
    return nullptr;
}

static bool fail_with_declare_hint(const char *directory, const char *file, const char *cause,
                                   GError **error)
{
    g_autofree char *command =
        text_quote_argv((const char *const[]){"rcec", "declare", directory, nullptr});
    return fail(error, "%s/%s %s\nIf that is intended, declare the corpus again: %s", directory,
                file, cause, command);
}

static bool verify_manifest(const Corpus *corpus, const char *directory, const json_t *manifest,
                            GError **error)
{
    const json_t *declared = json_object_get(manifest, "programs");
    g_autoptr(json_t) actual = MODEL_ENCODE_VALUE(corpus->hashes);
    bool is_missing;
    g_autofree char *changed = find_first_mismatch(declared, actual, &is_missing);
    if (changed)
        return fail_with_declare_hint(directory, changed,
                                      is_missing
                                          ? "is declared in " MANIFEST ", but is missing"
                                          : "has changed: its SHA-256 is not the one in " MANIFEST,
                                      error);
    g_autofree char *added = find_first_mismatch(actual, declared, &is_missing);
    if (added)
        return fail_with_declare_hint(directory, added, "is not declared in " MANIFEST, error);
    return corpus->programs->len > 0 ||
           fail_with_declare_hint(directory, MANIFEST, "declares no program", error);
}

Corpus *corpus_load(const char *directory, Workspace *workspace, GError **error)
{
    g_autofree char *path = g_build_filename(directory, MANIFEST, nullptr);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        fail_with_declare_hint(directory, MANIFEST, "is missing, so the corpus is not declared",
                               error);
        return nullptr;
    }
    g_autoptr(json_t) manifest = schema_read("manifest", path, error);
    g_autoptr(Corpus) corpus =
        manifest ? find_programs(directory, manifest, workspace, error) : nullptr;
    if (!corpus || !verify_manifest(corpus, directory, manifest, error))
        return nullptr;
    corpus->directory = g_strdup(directory);
    return g_steal_pointer(&corpus);
}

RecordedProgramMap corpus_describe_settings(const Corpus *corpus, const Redactor *redactor)
{
    RecordedProgramMap by_program = {};
    for (guint i = 0; i < corpus->programs->len; i++) {
        const Program *program = corpus->programs->pdata[i];
        if (!program->settings)
            continue;
        const StringArray arguments = program->settings->arguments;
        g_autoptr(json_t) settings = model_encode(program->settings);
        redact_json(redactor, settings);
        RecordedProgram *recorded = MODEL_DECODE(RecordedProgram, settings);
        if (arguments.count > 0) {
            g_auto(GStrv) argv = redact_argv(redactor, arguments.items);
            MODEL_SET(recorded, arguments, string_array_borrow((const char *const *)argv));
        }
        MAP_PUT(&by_program, program->name, recorded);
    }
    return by_program;
}

Corpus *corpus_declare(const char *directory, bool includes_all_files, Workspace *workspace,
                       GError **error)
{
    g_autofree char *path = g_build_filename(directory, MANIFEST, nullptr);
    g_autoptr(json_t) previous_manifest =
        g_file_test(path, G_FILE_TEST_EXISTS) ? json_read(path, error) : json_object();
    g_autoptr(json_t) manifest = json_pack(
        "{s:O*, s:O*, s:{}}", "generator", json_object_get(previous_manifest, "generator"),
        "all_files",
        includes_all_files ? json_true() : json_object_get(previous_manifest, "all_files"),
        "programs");
    if (!previous_manifest || !schema_validate("manifest", manifest, path, error))
        return nullptr;
    g_autoptr(Corpus) corpus = find_programs(directory, manifest, workspace, error);
    if (!corpus)
        return nullptr;
    json_object_set_new(manifest, "programs", MODEL_ENCODE_VALUE(corpus->hashes));
    const bool is_written =
        (corpus->programs->len > 0 ||
         fail(error,
              "%s holds no program; a corpus has one directory for each, whose name neither "
              "starts with a dot nor ends with a tilde",
              directory)) &&
        schema_validate("manifest", manifest, directory, error) &&
        json_write(path, manifest, error);
    return is_written ? g_steal_pointer(&corpus) : nullptr;
}
