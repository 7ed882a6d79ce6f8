#include "trace/cpuid.h"

#include "trace/arch/architecture.h"
#include "trace/tracee.h"
#include "util/file.h"
#include "util/text.h"

constexpr off_t MAX_SCANNED_BYTES = 32 * 1024 * 1024;

static bool is_build_output_with_cpu_query(Tracer *tracer, const char *exe_link)
{
    struct stat status;
    if (stat(exe_link, &status) < 0 || timespec_to_ns(status.st_ctim) < tracer->options.start_ns ||
        status.st_size > MAX_SCANNED_BYTES)
        return false;
    const uint64_t scanned_key =
        random_mix(status.st_ino, ~(uint64_t)timespec_to_ns(status.st_ctim));
    if (g_hash_table_add(tracer->seen_keys, GSIZE_TO_POINTER(scanned_key))) {
        g_autoptr(GBytes) bytes = file_map(exe_link, nullptr);
        if (bytes &&
            architecture_has_cpu_query(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes)))
            g_hash_table_add(tracer->seen_keys, GSIZE_TO_POINTER(~scanned_key));
    }
    return g_hash_table_contains(tracer->seen_keys, GSIZE_TO_POINTER(~scanned_key));
}

/* Whether an installed program was given an argument that makes it print CPUID results. */
static bool is_cpuid_command(const Tracer *tracer, const Thread *thread)
{
    const char *const *globs =
        g_hash_table_lookup(tracer->options.rules->cpuid_arguments, thread->process->name);
    g_auto(GStrv) argv = globs ? tracee_read_proc_strings(thread, "cmdline") : nullptr;
    for (char **argument = argv; argument && *argument; argument++)
        if (text_matches_any(*argument, globs))
            return true;
    return false;
}

void cpuid_record_unvaried(Tracer *tracer, const Process *process)
{
    tracer_record_host_file(tracer, process, "CPUID");
}

void cpuid_prepare_program(Tracer *tracer, Thread *thread, const char *exe_link)
{
    thread->process->is_in_cpuid_stub = false;
    if (*tracer->controls.baseline_cpu &&
        (is_build_output_with_cpu_query(tracer, exe_link) || is_cpuid_command(tracer, thread)) &&
        !cpuid_start_faulting(thread))
        cpuid_record_unvaried(tracer, thread->process);
}
