/* -march=native and similar options. The compiler would query the CPU, so "native" is replaced with
 * a baseline. */
#include "trace/arch/architecture.h"
#include "trace/tracee.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define NATIVE "native"

/* Appends `argument` to `text`, with a baseline if it is an option that names the native CPU.
 * Returns whether it is. */
static bool append_with_baseline(GString *text, const Tracer *tracer, const char *argument)
{
    const ProgramRules *rules = tracer->options.rules;
    const bool is_tuning = g_strv_contains(rules->tuning_options, argument);
    const bool is_native = is_tuning || g_strv_contains(rules->cpu_options, argument);
    g_string_append_len(text, argument,
                        (gssize)(strlen(argument) - (is_native ? strlen(NATIVE) : 0)));
    const char *cpu_name = architecture_get_cpu_name(argument, tracer->controls.baseline_cpu);
    g_string_append(text, !is_native ? "" : is_tuning ? "generic" : cpu_name);
    return is_native;
}

/* If the response file has such an option, appends "@PATH" for a copy with the baseline. The copy
 * lives as long as the supervisor. */
static bool append_response_file(GString *text, const Tracer *tracer, const Thread *thread,
                                 const char *path)
{
    g_autofree char *resolved = tracee_resolve_path(thread, AT_FDCWD, path);
    g_autofree char *contents = nullptr;
    if (!g_file_test(resolved, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(resolved, &contents, nullptr, nullptr))
        return false;
    g_autoptr(GString) replaced = g_string_new(nullptr);
    bool is_native = false;
    for (const char *rest = contents; *rest;) {
        g_autofree char *token = g_strndup(rest, MAX(strcspn(rest, " \t\r\n\"'"), 1));
        is_native |= append_with_baseline(replaced, tracer, token);
        rest += strlen(token);
    }
    const int fd = is_native ? memfd_create("arguments", MFD_CLOEXEC) : -1;
    g_string_append_printf(text, "@/proc/%d/fd/%d", getpid(), fd);
    return fd >= 0 && fd_write_all(fd, replaced->str, replaced->len);
}

void native_replace_arguments(const Tracer *tracer, const Thread *thread, const uint64_t *argv,
                              GString *strings, GArray *indexes)
{
    const char *const *compilers = tracer->options.rules->compilers;
    char argument[PATH_MAX];
    if (!argv[0] || !tracee_read_path(thread, argv[0], argument))
        return;
    g_autofree char *invoked_name = g_path_get_basename(argument);
    if (!text_matches_any(thread->process->name, compilers) &&
        !text_matches_any(invoked_name, compilers))
        return;
    for (size_t index = 1; argv[index]; index++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        if (tracee_read_path(thread, argv[index], argument) &&
            (*argument == '@' ? append_response_file(text, tracer, thread, argument + 1)
                              : append_with_baseline(text, tracer, argument))) {
            g_string_append_len(strings, text->str, (gssize)text->len + 1);
            g_array_append_vals(indexes, &index, 1);
        }
    }
}
