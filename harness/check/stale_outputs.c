#include "check/stale_outputs.h"

#include "build/output_set.h"
#include "util/file.h"
#include "util/order.h"
#include "util/text.h"

#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>

constexpr int64_t MAX_SCRIPT_SIZE = 4 * 1024 * 1024;
constexpr size_t MAX_GLOB_COUNT = 200;

/* The files that the build scripts appear to write. */
typedef struct {
    GHashTable *names; /* base names; or, with a leading slash, paths from the project root */
    GPtrArray *globs;
    /* Resolves literal paths while a Makefile is scanned; else nullptr. */
    const char *makefile_directory;
} ScriptOutputs;

BinaryFormat stale_outputs_detect_format(const char *path)
{
    static const char *const magics[] = {ELFMAG,       "!<arch>", "!<thin>",  "\xca\xfe\xba\xbe",
                                         "BC\xc0\xde", "FOR1",    "Caml1999", "gpch",
                                         "CPCH"};
    char header[16] = "";
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(fd, header, sizeof header - 1);
    if (size > SELFMAG && g_str_has_prefix(header, ELFMAG))
        return BINARY_FORMAT_ELF;
    if (size > SARMAG && g_str_has_prefix(header, ARMAG))
        return BINARY_FORMAT_ARCHIVE;
    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++)
        if (g_str_has_prefix(header, magics[i]))
            return BINARY_FORMAT_OTHER;
    return memcmp(header, "\0asm", 4) == 0 ? BINARY_FORMAT_OTHER : BINARY_FORMAT_NONE;
}

static void add_output_paths(ScriptOutputs *outputs, const char *path_list)
{
    g_auto(GStrv) paths = g_strsplit_set(path_list, " \t\"'", -1);
    for (char **path = paths; *path; path++) {
        const char *name = strrchr(*path, '/') ? strrchr(*path, '/') + 1 : *path;
        const bool is_glob = name[0] == '*' || name[0] == '%';
        if (is_glob && name[1] == '.' && outputs->globs->len < MAX_GLOB_COUNT) {
            g_ptr_array_add(outputs->globs, g_strconcat("*", name + 1, nullptr));
        } else if (outputs->makefile_directory && !strchr(*path, '$')) {
            /* Paths in an included Makefile are relative to the project root. */
            g_hash_table_add(outputs->names,
                             g_canonicalize_filename(*path, outputs->makefile_directory));
            g_hash_table_add(outputs->names, g_canonicalize_filename(*path, "/"));
        } else {
            g_hash_table_add(outputs->names, g_strdup(name));
        }
    }
}

/* Calls `callback` with the first group of each match. */
static void for_each_match(const char *pattern, const char *script, ScriptOutputs *outputs,
                           void (*callback)(ScriptOutputs *, const char *, const char *))
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    for (g_regex_match(regex, script, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        callback(outputs, group, script);
    }
}

static void add_variable_value(ScriptOutputs *outputs, const char *value, const char *)
{
    add_output_paths(outputs, value);
}

/* Adds `target`. If it is a variable, also adds the values that `script` assigns to it. */
static void add_target(ScriptOutputs *outputs, const char *target, const char *script)
{
    add_output_paths(outputs, target);
    const char *name = *target == '$' ? target + 1 + (target[1] == '(' || target[1] == '{') : "";
    const size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (length == 0 || strchr(target, '/'))
        return;
    g_autofree char *assignment = g_strdup_printf("^\\s*%.*s\\s*[:?+]?=(.*)$", (int)length, name);
    for_each_match(assignment, script, outputs, add_variable_value);
}

/* A file that a script removes is one of its outputs, unless the path has both a variable and a
 * directory: that is an installed copy. */
static void add_removed_paths(ScriptOutputs *outputs, const char *path_list, const char *script)
{
    g_auto(GStrv) paths = g_strsplit_set(path_list, " \t", -1);
    for (char **path = paths; *path; path++)
        if (!strchr(*path, '/') || !strchr(*path, '$'))
            add_target(outputs, *path, script);
}

static void scan_script(ScriptOutputs *outputs, const char *script)
{
    /* A path that a shell command writes, or tests for existence. */
    static constexpr char shell_pattern[] =
        "(?:>|\\s-o\\s|\\b(?:touch|tee)\\s|(?:\\[|\\btest|!)\\s+-[efs]\\s)\\s*"
        "[\"']?([^\\s\"';&|)]+\\)?)";
    static const char *const patterns[] = {
        shell_pattern,
        /* The same in other languages, with the path after or before the operation. */
        "(?i)\\b(?:exists\\w*|is_?file|write_?file\\w*)\\W{1,3}([\\w./+-]+)",
        "[\"']([\\w./+-]+)[\"']\\W{1,3}(?:[wx][bt]?[\"']|exists|write_)",
        /* The target of a rule of make or ninja. */
        "^(?:build )?([^\\s:=#][^:=\\n]*):(?!=).*\\n[\\t ]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        for_each_match(patterns[i], script, outputs, add_target);
    for_each_match("(?:\\brm -r?fr?|\\$\\(RM\\)) ([^;&|#\\n]*)", script, outputs,
                   add_removed_paths);
}

static void scan_scripts(ScriptOutputs *outputs, const Project *project)
{
    static const char *const script_globs[] = {"[Mm]akefile", "GNUmakefile", "*.mk", "*.sh",
                                               "*.ninja",     "*.py",        "*.pl", "*.rb",
                                               "*.js",        "*.mjs",       nullptr};
    g_autofree char *command = g_strjoinv(" ", project->request->command);
    scan_script(outputs, command);
    for (guint i = 0; i < project->base_source_count; i++) {
        const Source *source = project->sources->pdata[i];
        g_autofree char *name = g_path_get_basename(source->path);
        g_autofree char *command_path = g_strconcat("./", source->path, nullptr);
        g_autofree char *script = nullptr;
        g_autofree char *directory = g_strconcat("/", source->path, "/..", nullptr);
        outputs->makefile_directory =
            text_matches_any(name, (const char *const[]){"*akefile", "*.mk", nullptr}) ? directory
                                                                                       : nullptr;
        const char *const *argv = (const char *const *)project->request->command;
        const bool is_script = text_matches_any(name, script_globs) ||
                               g_strv_contains(argv, source->path) ||
                               g_strv_contains(argv, command_path);
        if (source->origin && is_script && source->status.st_size <= MAX_SCRIPT_SIZE &&
            g_file_get_contents(source->origin, &script, nullptr, nullptr))
            scan_script(outputs, script);
        if (g_str_has_suffix(name, ".in"))
            g_hash_table_add(outputs->names,
                             g_strndup(command_path + 1, strlen(command_path + 1) - strlen(".in")));
    }
    outputs->makefile_directory = nullptr;
    g_ptr_array_add(outputs->globs, nullptr);
}

bool stale_outputs_is_object_file(const char *path)
{
    static const char *const object_globs[] = {"*.o",    "*.obj", "*.lo",   "*.class",
                                               "*.rlib", "*.hi",  "*.beam", nullptr};
    return text_matches_any(path, object_globs);
}

static StaleEvidence classify_source(const Project *project, const ScriptOutputs *outputs,
                                     const GPtrArray *artifacts, const Source *source)
{
    static const char *const state_file_globs[] = {
        "config.status", "config.cache",  "CMakeCache.txt", ".ninja_log",
        "*.stamp",       "*.tsbuildinfo", nullptr};
    g_autofree char *name = g_path_get_basename(source->path);
    g_autofree char *relative_path = output_file_get_name(project->subdirectory, source->path);
    g_autofree char *rooted_path = g_strconcat("/", source->path, nullptr);
    if (patterns_cover(project->request->sources, relative_path) || !source->origin ||
        strstr(rooted_path, "/.git/") || g_str_has_prefix(rooted_path, "/../"))
        return STALE_EVIDENCE_NONE;
    if (output_files_find(artifacts, relative_path))
        return STALE_EVIDENCE_BINARY;
    /* A tracked file is in every fresh checkout, and a file no newer than the Debian changelog came
     * from the source package. Of these, only object files are candidates. */
    if (g_hash_table_contains(project->tracked_paths, source->path) ||
        (!project->has_repository && source->status.st_mtime <= project->changelog_time &&
         project->changelog_time > 0))
        return stale_outputs_is_object_file(name) ? STALE_EVIDENCE_BINARY : STALE_EVIDENCE_NONE;
    if (stale_outputs_is_object_file(name) || text_matches_any(name, state_file_globs) ||
        stale_outputs_detect_format(source->origin) != BINARY_FORMAT_NONE)
        return STALE_EVIDENCE_BINARY;
    if (g_hash_table_contains(outputs->names, name) ||
        g_hash_table_contains(outputs->names, rooted_path) ||
        text_matches_any(name, (const char *const *)outputs->globs->pdata))
        return STALE_EVIDENCE_SCRIPT;
    const bool is_recent =
        project->removed_artifact_count > 0
            ? timespec_to_ns(source->status.st_mtim) <= project->max_artifact_mtime
            : g_hash_table_size(project->tracked_paths) > 0;
    return is_recent ? STALE_EVIDENCE_MTIME : STALE_EVIDENCE_NONE;
}

static int compare_by_evidence(const void *left, const void *right)
{
    const StaleCandidate *a = left;
    const StaleCandidate *b = right;
    const int64_t a_time = timespec_to_ns(a->source->status.st_mtim);
    const int64_t b_time = timespec_to_ns(b->source->status.st_mtim);
    return a->evidence != b->evidence ? (int)b->evidence - (int)a->evidence
                                      : THREE_WAY_COMPARE(b_time, a_time);
}

GArray *stale_outputs_find_candidates(const Project *project, const GPtrArray *artifacts)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    ScriptOutputs outputs = {names, globs, nullptr};
    scan_scripts(&outputs, project);
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(StaleCandidate));
    for (guint i = 0; i < project->base_source_count; i++) {
        const Source *source = project->sources->pdata[i];
        const StaleCandidate candidate = {source,
                                          classify_source(project, &outputs, artifacts, source)};
        if (candidate.evidence != STALE_EVIDENCE_NONE)
            g_array_append_vals(candidates, &candidate, 1);
    }
    g_array_sort(candidates, compare_by_evidence);
    return candidates;
}
