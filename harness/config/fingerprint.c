#include "config/fingerprint.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/json.h"
#include "util/memo.h"
#include "util/text.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

constexpr size_t FILE_LIST_ID_LENGTH = 20;

/* Kernel pseudo-files are not part of a toolchain. The loader's cache only refers to libraries,
 * which are hashed themselves. The hash of any other entry would let a reader guess the host or a
 * user. */
static const char *const excluded_globs[] = {"/proc/*",          "/sys/*",      "/dev/*",
                                             "/etc/ld.so.cache", "/etc/passwd", "/etc/group",
                                             "/etc/hostname",    "/etc/hosts",  "/etc/machine-id",
                                             "*/resolv.conf",    nullptr};

struct Fingerprinter {
    char *workspace;
    const Redactor *redactor;
    Memo *digest_cache; /* maps a file's device, inode, size and ctime to its Sha256 */
};

Fingerprinter *fingerprinter_new(const char *workspace, const Redactor *redactor)
{
    Fingerprinter *fingerprinter = g_new(Fingerprinter, 1);
    *fingerprinter = (Fingerprinter){g_strconcat(workspace, "/", nullptr), redactor, memo_new()};
    return fingerprinter;
}

void fingerprinter_free(Fingerprinter *fingerprinter)
{
    g_free(fingerprinter->workspace);
    memo_free(fingerprinter->digest_cache);
    g_free(fingerprinter);
}

static void *hash_file(const void *path, GError **error)
{
    Sha256 digest;
    return sha256_hash_file(path, &digest, error) ? g_memdup2(&digest, sizeof digest) : nullptr;
}

static const char *get_cached_digest(Fingerprinter *fingerprinter, const char *path,
                                     const struct stat *status)
{
    g_autofree char *key =
        g_strdup_printf("%ju %ju %jd %jd", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino,
                        (intmax_t)status->st_size, (intmax_t)timespec_to_ns(status->st_ctim));
    const Sha256 *digest =
        memo_get_or_create(fingerprinter->digest_cache, key, hash_file, path, g_free, nullptr);
    return digest ? digest->hex : nullptr;
}

/* Returns the redacted path under which the file was added; nullptr if it was not added. */
static char *add_file(Fingerprinter *fingerprinter, Fingerprint *fingerprint, const char *path,
                      int64_t build_start_ns)
{
    struct stat status;
    /* A file that no longer exists, or is newer than `build_start_ns`, was written by the build. */
    if (g_str_has_prefix(path, fingerprinter->workspace) ||
        text_matches_any(path, excluded_globs) || stat(path, &status) < 0 ||
        timespec_to_ns(status.st_ctim) >= build_start_ns)
        return nullptr;
    g_autofree char *redacted_path = redact_bytes(fingerprinter->redactor, path, strlen(path));
    const char *digest = get_cached_digest(fingerprinter, path, &status);
    if (!digest) {
        MODEL_TAKE(fingerprint, problem, g_strconcat(redacted_path, " cannot be read", nullptr));
        return nullptr;
    }
    const char *slash = strrchr(redacted_path, '/');
    const char *name = slash ? slash + 1 : redacted_path;
    g_autofree char *directory = g_strndup(redacted_path, (size_t)(name - redacted_path));
    MAP_PUT(MAP_ENSURE(&fingerprint->files, directory), name, digest);
    return g_steal_pointer(&redacted_path);
}

/* Steals `value`. */
static Sha256 hash_json(json_t *value)
{
    g_autofree char *line = json_format_line(value);
    json_decref(value);
    return sha256_hash_bytes(line, strlen(line));
}

Fingerprint *fingerprint_compute(Fingerprinter *fingerprinter, const BuildResult *result)
{
    Fingerprint *fingerprint = MODEL_NEW(Fingerprint);
    MODEL_SET(fingerprint, files, {});
    MODEL_SET(fingerprint, programs, {});
    static const TraceEventKind kinds[] = {TRACE_EXECUTED, TRACE_OPENED};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GPtrArray) paths = trace_list_paths(&result->trace, kinds[i]);
        for (guint k = 0; k < paths->len; k++) {
            g_autofree char *redacted_path =
                add_file(fingerprinter, fingerprint, paths->pdata[k], result->start_ns);
            if (redacted_path && kinds[i] == TRACE_EXECUTED)
                ARRAY_APPEND(&fingerprint->programs, redacted_path);
        }
    }
    if (result->trace.escaped_program)
        MODEL_SET(fingerprint, problem, "the build ran a program that cannot be watched");
    const Sha256 digest = hash_json(MODEL_ENCODE_VALUE(fingerprint->files));
    MODEL_SET(fingerprint, sha256, digest.hex);
    return fingerprint;
}

void fingerprint_check_tool(Fingerprint *fingerprint, const BuildResult *result, const char *tool)
{
    if (fingerprint->problem || !g_file_test(tool, G_FILE_TEST_EXISTS))
        return;
    FOR_EACH_EVENT (event, &result->trace, TRACE_EXECUTED)
        if (file_is_same(event->path, tool))
            return;
    fingerprint->lacks_tool = true;
}

static char *format_elf_target(const unsigned char *header)
{
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {{EM_X86_64, "x86-64"}, {EM_AARCH64, "aarch64"}, {EM_386, "x86"},  {EM_ARM, "arm"},
                 {EM_RISCV, "riscv"},   {EM_PPC64, "ppc64"},     {EM_S390, "s390"}};
    const unsigned char *field = header + offsetof(Elf32_Ehdr, e_machine);
    const bool is_big_endian = header[EI_DATA] == ELFDATA2MSB;
    const unsigned machine =
        (unsigned)field[is_big_endian ? 0 : 1] << 8 | field[is_big_endian ? 1 : 0];
    g_autofree char *fallback_name = g_strdup_printf("machine-%u", machine);
    const char *name = fallback_name;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].machine == machine)
            name = names[i].name;
    return g_strdup_printf("elf%d-%s%s", header[EI_CLASS] == ELFCLASS64 ? 64 : 32, name,
                           is_big_endian ? "-big-endian" : "");
}

char *fingerprint_detect_target(const char *path)
{
    static const char wasm_magic[] = {0, 'a', 's', 'm'};
    g_autoptr(GBytes) bytes = file_map(path, nullptr);
    size_t size = 0;
    const unsigned char *data = bytes ? g_bytes_get_data(bytes, &size) : nullptr;
    if (size >= sizeof(Elf32_Ehdr) && memcmp(data, ELFMAG, SELFMAG) == 0)
        return format_elf_target(data);
    return size >= sizeof wasm_magic && memcmp(data, wasm_magic, sizeof wasm_magic) == 0
               ? g_strdup("wasm")
               : nullptr;
}

void fingerprint_deduplicate_file_lists(RunRecord *record)
{
    FOR_EACH (cell, record->cells) {
        Fingerprint *fingerprint = cell->fingerprint;
        if (!MODEL_HAS(fingerprint, files))
            continue;
        MODEL_SET(fingerprint, folders, {});
        FOR_EACH (directory, fingerprint->files) {
            Sha256 name = hash_json(MODEL_ENCODE_VALUE(directory.value));
            name.hex[FILE_LIST_ID_LENGTH] = '\0';
            if (!MAP_FIND(record->toolchain_files, name.hex))
                MAP_PUT(&record->toolchain_files, name.hex, directory.value);
            MAP_PUT(&fingerprint->folders, directory.key, name.hex);
        }
        MODEL_UNSET(fingerprint, files);
    }
}
