/* Recognises selected programs, and records the inputs of each and of its descendants. */
#include "trace/tracee.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* Hashes each version of a file once. nullptr if it cannot be read. */
static const Sha256 *get_file_hash(Tracer *tracer, const char *path, const struct stat *status)
{
    g_autofree char *version =
        g_strdup_printf("%ju %ju %" G_GINT64_FORMAT, (uintmax_t)status->st_dev,
                        (uintmax_t)status->st_ino, timespec_to_ns(status->st_ctim));
    Sha256 hash;
    if (!g_hash_table_contains(tracer->hashes_by_version, version) &&
        sha256_hash_file(path, &hash, nullptr))
        g_hash_table_insert(tracer->hashes_by_version, g_strdup(version),
                            g_memdup2(&hash, sizeof hash));
    return g_hash_table_lookup(tracer->hashes_by_version, version);
}

/* The file's hash if it is a tracked file; else nullptr. */
static const char *recognise_file(Tracer *tracer, const Process *process, const char *path)
{
    const GArray *files = tracer->options.tracking->files;
    struct stat status;
    if (files->len == 0 || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return nullptr;
    for (guint i = 0; i < files->len; i++) {
        const FileContents *file = &g_array_index(files, FileContents, i);
        const Sha256 *hash =
            file->size == status.st_size ? get_file_hash(tracer, path, &status) : nullptr;
        if (!hash || !sha256_equal(hash, &file->hash))
            continue;
        if (!trace_has_name(tracer->trace, TRACE_RECOGNISED, hash->hex))
            trace_append(tracer->trace, (TraceEvent){.kind = TRACE_RECOGNISED,
                                                     .process = process->number,
                                                     .path = g_strdup(path),
                                                     .name = g_strdup(hash->hex)});
        return hash->hex;
    }
    return nullptr;
}

void process_tree_prepare_exec(Tracer *tracer, Process *process, const char *path)
{
    /* If execve fails on a script without "#!", a shell starts another shell to run that script. */
    const char *hash = recognise_file(tracer, process, path);
    process->pending_exec_hash = hash ? hash : process->pending_exec_hash;
}

/* A string with white space before `directory` is a script, which may never use the directory. */
static bool mentions_directory(const Thread *thread, const char *proc_file, const char *directory)
{
    g_auto(GStrv) strings = tracee_read_proc_strings(thread, proc_file);
    for (char **string = strings; *string; string++) {
        const char *found = strstr(*string, directory);
        if (found && strcspn(*string, " \t\n") > (size_t)(found - *string))
            return true;
    }
    return false;
}

static void record_input(Tracer *tracer, TraceEvent *started, const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return;
    started->start.has_pipe |= S_ISFIFO(status.st_mode);
    g_autofree char *real_path = realpath(path, nullptr);
    if (!real_path || !text_path_is_within(real_path, tracer->options.tracking->root))
        return;
    const TraceEventKind kind = S_ISDIR(status.st_mode) ? TRACE_INPUT_DIRECTORY : TRACE_INPUT_FILE;
    const TraceEvent *previous = trace_find_path(tracer->trace, kind, real_path);
    if (!previous || previous->process != started->process)
        trace_append(tracer->trace, (TraceEvent){.kind = kind,
                                                 .process = started->process,
                                                 .path = g_steal_pointer(&real_path),
                                                 .size = status.st_size});
}

static void record_inputs(Tracer *tracer, TraceEvent *started, const Thread *thread, GStrv argv)
{
    g_autofree char *stdin_path = tracee_resolve_path(thread, STDIN_FILENO, "");
    record_input(tracer, started, stdin_path);
    for (size_t i = 1; argv[0] && argv[i]; i++) {
        const char *equals = argv[i][0] == '-' ? strchr(argv[i], '=') : nullptr;
        const char *name = equals ? equals + 1 : argv[i] + (argv[i][0] == '@');
        started->start.reads_pipe |= started->start.has_pipe && g_str_equal(name, "-");
        if (!*name || *name == '-' || g_str_equal(argv[i - 1], "-o"))
            continue;
        g_autofree char *path = tracee_resolve_path(thread, AT_FDCWD, name);
        record_input(tracer, started, path);
    }
}

void process_tree_record_program(Tracer *tracer, const Thread *thread, const char *exe_link,
                                 const char *path)
{
    Process *process = thread->process;
    const char *pending_exec_hash = g_steal_pointer(&process->pending_exec_hash);
    const char *hash =
        pending_exec_hash ? pending_exec_hash : recognise_file(tracer, process, exe_link);
    const char *directory = tracer->options.tracking->directory;
    const bool has_directory_mention =
        directory && (mentions_directory(thread, "cmdline", directory) ||
                      mentions_directory(thread, "environ", directory));
    if (!tracer->options.tracking->root ||
        (!hash && !has_directory_mention && process->number == 0))
        return;
    g_auto(GStrv) argv = tracee_read_proc_strings(thread, "cmdline");
    struct stat status = {};
    stat(exe_link, &status);
    const uint32_t parent = process->number;
    process->number = trace_get_events(tracer->trace, TRACE_STARTED)->len + 1;
    const TraceEvent event = {.kind = TRACE_STARTED,
                              .process = process->number,
                              .path = g_strdup(path),
                              .name = g_strdup(hash),
                              .size = status.st_size,
                              .start = {.parent = parent,
                                        .mentions_directory = has_directory_mention,
                                        .argv = hash ? g_strdupv(argv) : nullptr}};
    record_inputs(tracer, trace_append(tracer->trace, event), thread, argv);
}
