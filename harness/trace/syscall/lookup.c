/* Records the paths that a build creates in its copy, and the failed lookups of paths that exist in
 * the origin directory. */
#include "trace/tracee.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

constexpr int NO_ARGUMENT = -1;

/* The indexes of a call's arguments. A path that the build removes is an output too, so unlink
 * counts as creating it. */
typedef struct {
    int number;
    int directory;
    int path;
    int open_flags;
    bool is_creation;
} PathSyscall;

static const PathSyscall path_syscalls[] = {
    {SCMP_SYS(openat), 0, 1, 2, false},
    {SCMP_SYS(open), NO_ARGUMENT, 0, 1, false},
    {SCMP_SYS(openat2), 0, 1, NO_ARGUMENT, false},
    {SCMP_SYS(newfstatat), 0, 1, NO_ARGUMENT, false},
    {SCMP_SYS(statx), 0, 1, NO_ARGUMENT, false},
    {SCMP_SYS(stat), NO_ARGUMENT, 0, NO_ARGUMENT, false},
    {SCMP_SYS(lstat), NO_ARGUMENT, 0, NO_ARGUMENT, false},
    {SCMP_SYS(access), NO_ARGUMENT, 0, NO_ARGUMENT, false},
    {SCMP_SYS(faccessat), 0, 1, NO_ARGUMENT, false},
    {SCMP_SYS(faccessat2), 0, 1, NO_ARGUMENT, false},
    {SCMP_SYS(execve), NO_ARGUMENT, 0, NO_ARGUMENT, false},
    {SCMP_SYS(chdir), NO_ARGUMENT, 0, NO_ARGUMENT, false},
    {SCMP_SYS(creat), NO_ARGUMENT, 0, NO_ARGUMENT, true},
    {SCMP_SYS(mkdir), NO_ARGUMENT, 0, NO_ARGUMENT, true},
    {SCMP_SYS(mkdirat), 0, 1, NO_ARGUMENT, true},
    {SCMP_SYS(rename), NO_ARGUMENT, 1, NO_ARGUMENT, true},
    {SCMP_SYS(renameat), 2, 3, NO_ARGUMENT, true},
    {SCMP_SYS(renameat2), 2, 3, NO_ARGUMENT, true},
    {SCMP_SYS(link), NO_ARGUMENT, 1, NO_ARGUMENT, true},
    {SCMP_SYS(linkat), 2, 3, NO_ARGUMENT, true},
    {SCMP_SYS(symlink), NO_ARGUMENT, 1, NO_ARGUMENT, true},
    {SCMP_SYS(symlinkat), 1, 2, NO_ARGUMENT, true},
    {SCMP_SYS(unlink), NO_ARGUMENT, 0, NO_ARGUMENT, true},
    {SCMP_SYS(unlinkat), 0, 1, NO_ARGUMENT, true},
};

/* `path` relative to the build directory, or nullptr if it is outside. */
static char *get_relative_path(const Tracer *tracer, const Thread *thread, int directory,
                               const char *path)
{
    g_autofree char *directory_link = directory == AT_FDCWD
                                          ? g_strdup_printf("/proc/%d/cwd", thread->tid)
                                          : tracee_resolve_path(thread, directory, "");
    g_autofree char *base =
        *path == '/' ? g_strdup("/") : g_file_read_link(directory_link, nullptr);
    g_autofree char *absolute =
        base && *base == '/' ? g_canonicalize_filename(path, base) : nullptr;
    const size_t length = strlen(tracer->options.build_directory);
    return absolute && text_path_is_within(absolute, tracer->options.build_directory) &&
                   absolute[length]
               ? g_strdup(absolute + length + 1)
               : nullptr;
}

static bool entry_exists(const char *directory, const char *relative_path)
{
    g_autofree char *path = g_build_filename(directory, relative_path, nullptr);
    return access(path, F_OK) == 0;
}

static void record_path_syscall(Tracer *tracer, const Thread *thread,
                                const PathSyscall *path_syscall)
{
    char path[PATH_MAX];
    if (!tracee_read_path(thread, thread->arguments[path_syscall->path], path) || !*path)
        return;
    const int directory = path_syscall->directory == NO_ARGUMENT
                              ? AT_FDCWD
                              : (int)thread->arguments[path_syscall->directory];
    g_autofree char *relative = get_relative_path(tracer, thread, directory, path);
    const bool is_creation =
        path_syscall->is_creation || (path_syscall->open_flags != NO_ARGUMENT &&
                                      (thread->arguments[path_syscall->open_flags] & O_CREAT));
    if (!relative || !entry_exists(tracer->options.origin_directory, relative) ||
        (!is_creation && entry_exists(tracer->options.build_directory, relative)))
        return;
    trace_add_path(tracer->trace, is_creation ? TRACE_CREATED : TRACE_MISSED,
                   thread->process->number, relative);
}

/* Whether a file in `directory` has the extension of `name`. */
static bool has_file_with_extension(const char *directory, const char *name)
{
    const char *extension = strrchr(name, '.');
    g_autoptr(GDir) entries =
        extension && extension > name ? g_dir_open(directory, 0, nullptr) : nullptr;
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        if (g_str_has_suffix(entry, extension))
            return true;
    return false;
}

/* Records the files that only the origin directory has, since a glob would have matched them. Some
 * programs list every directory that they enter; for those, a file counts only if the directory has
 * another with its extension. */
static void record_directory_listing(Tracer *tracer, const Thread *thread)
{
    g_autofree char *directory_link = tracee_resolve_path(thread, (int)thread->arguments[0], "");
    g_autofree char *directory = g_file_read_link(directory_link, nullptr);
    const bool is_unconditional_lister =
        text_matches_any(thread->process->name, tracer->options.rules->habitual_listers);
    if (!directory || !text_path_is_within(directory, tracer->options.build_directory) ||
        !g_hash_table_add(tracer->seen_keys, GSIZE_TO_POINTER(random_mix(g_str_hash(directory),
                                                                         is_unconditional_lister))))
        return;
    const char *prefix = directory + strlen(tracer->options.build_directory);
    g_autofree char *origin_path =
        g_build_filename(tracer->options.origin_directory, prefix, nullptr);
    g_autoptr(GPtrArray) names = directory_list(origin_path, nullptr);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(origin_path, names->pdata[i], nullptr);
        g_autofree char *relative =
            g_build_filename(prefix + (*prefix == '/'), names->pdata[i], nullptr);
        if (!entry_exists(directory, names->pdata[i]) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            (!is_unconditional_lister || has_file_with_extension(directory, names->pdata[i])))
            trace_add_path(tracer->trace, TRACE_UNLISTED, thread->process->number, relative);
    }
}

void lookup_record_syscall(Tracer *tracer, const Thread *thread)
{
    if (thread->number == SCMP_SYS(getdents64))
        record_directory_listing(tracer, thread);
    for (size_t i = 0; i < G_N_ELEMENTS(path_syscalls); i++)
        if (path_syscalls[i].number == thread->number)
            record_path_syscall(tracer, thread, &path_syscalls[i]);
}

void lookup_add_hooks(GArray *hooks)
{
    g_array_append_vals(hooks, &(Hook){SCMP_SYS(getdents64), .enter = hook_continue}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(path_syscalls); i++)
        if (path_syscalls[i].number >= 0)
            g_array_append_vals(hooks, &(Hook){path_syscalls[i].number, .enter = hook_continue}, 1);
}
