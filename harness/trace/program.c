/* A new program's initial stack: its arguments, its environment and the auxiliary vector. */
#include "trace/cpuid.h"
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"
#include "util/text.h"

#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>

constexpr size_t WORDS_PER_PAGE = 4096 / sizeof(uint64_t);
constexpr size_t FIXED_STACK_ALIGNMENT = 64 * 1024;
constexpr size_t AT_RANDOM_SIZE = 16;

/* The word at `index` above the stack pointer, read a page at a time; 0 if it cannot be read. */
static uint64_t read_stack_word(const Thread *thread, GArray *words, size_t index)
{
    while (index >= words->len) {
        uint64_t page[WORDS_PER_PAGE];
        const uint64_t address = thread->stack_pointer + words->len * sizeof *page;
        const size_t size = sizeof page - address % sizeof page;
        if (!tracee_read(thread, address, page, size))
            return 0;
        g_array_append_vals(words, page, (guint)(size / sizeof *page));
    }
    return g_array_index(words, uint64_t, index);
}

/* Writes back the vectors at the top of the stack, with the text of any replaced argument. */
static void write_stack(const Tracer *tracer, const Thread *thread, uint64_t *words,
                        size_t word_count)
{
    g_autoptr(GString) strings = g_string_new(nullptr);
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(size_t));
    if (*tracer->controls.baseline_cpu && word_count > words[0] + 1)
        native_replace_arguments(tracer, thread, words + 1, strings, indexes);
    /* With ASLR off, the stack would still move with the length of every path and variable. */
    const size_t alignment =
        tracer->controls.personality & ADDR_NO_RANDOMIZE ? FIXED_STACK_ALIGNMENT : 16;
    const uint64_t stack_pointer = (thread->stack_pointer - strings->len) / alignment * alignment;
    const size_t size = word_count * sizeof *words;
    for (size_t i = 0, offset = 0; i < indexes->len; i++) {
        words[1 + g_array_index(indexes, size_t, i)] = stack_pointer + size + offset;
        offset += strlen(strings->str + offset) + 1;
    }
    g_string_prepend_len(strings, (const char *)words, (gssize)size);
    if (!tracee_write(thread, stack_pointer, strings->str, strings->len))
        tracee_write(thread, thread->stack_pointer, words, indexes->len == 0 ? size : 0);
    else if (stack_pointer != thread->stack_pointer)
        tracee_set_stack_pointer(thread, stack_pointer);
}

static void prepare_stack(Tracer *tracer, Thread *thread)
{
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    size_t index = read_stack_word(thread, words, 0) + 2;
    while (read_stack_word(thread, words, index++) != 0)
        ;
    for (uint64_t type; (type = read_stack_word(thread, words, index)) != AT_NULL; index += 2) {
        if (type == AT_SYSINFO_EHDR)
            thread->process->trampoline_vdso = read_stack_word(thread, words, index + 1);
        /* Without the kernel's vDSO, a program has to ask the kernel for time and randomness. */
        if (type == AT_SYSINFO_EHDR &&
            (tracer->controls.clock_mode != CLOCK_MODE_REAL || tracer->controls.is_seeded) &&
            !vdso_replace(tracer, thread, read_stack_word(thread, words, index + 1)))
            g_array_index(words, uint64_t, index) = AT_IGNORE;
        if (type == AT_RANDOM && tracer->controls.is_seeded) {
            unsigned char bytes[AT_RANDOM_SIZE];
            random_fill(thread->process, bytes, sizeof bytes);
            tracee_write(thread, read_stack_word(thread, words, index + 1), bytes, sizeof bytes);
        }
    }
    thread->process->entry_point = thread->instruction_pointer;
    trampoline_patch_loader(tracer, thread);
    read_stack_word(thread, words, index + 1);
    write_stack(tracer, thread, (uint64_t *)words->data, MIN(index + 2, words->len));
}

/* The kernel opens the loader itself, so no hook sees it. */
static void record_mapped_files(Tracer *tracer, const Thread *thread)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", thread->tid);
    g_autofree char *maps = nullptr;
    g_file_get_contents(path, &maps, nullptr, nullptr);
    g_auto(GStrv) lines = g_strsplit(maps ? maps : "", "\n", -1);
    for (char **line = lines; *line; line++)
        if (strstr(*line, " r-xp ") && strchr(*line, '/'))
            tracer_record_file(tracer, thread->process, TRACE_OPENED, strchr(*line, '/'));
}

void program_prepare(Tracer *tracer, Thread *thread)
{
    g_autofree char *exe_link = g_strdup_printf("/proc/%d/exe", thread->tid);
    g_autofree char *path = g_file_read_link(exe_link, nullptr);
    g_autofree char *name = g_path_get_basename(path ? path : "a program that cannot be read");
    g_strlcpy(thread->process->name, name, sizeof thread->process->name);
    /* A program that the build created may have a scheduler's name without being one. */
    struct stat status;
    thread->process->is_scheduler = g_strv_contains(tracer->options.rules->schedulers, name) &&
                                    stat(exe_link, &status) == 0 &&
                                    timespec_to_ns(status.st_ctim) < tracer->options.start_ns;
    process_clear_program(thread->process);
    thread->process->is_seeding =
        tracer->controls.seeds_counter && counter_is_seeded_by_time(tracer, exe_link);
    thread->process->is_verifier = tracer->controls.exempts_connections &&
                                   text_matches_any(name, tracer->options.rules->verifiers);
    clock_advance_for_exec(tracer);
    /* No hook sees a script's interpreter, or what a program of another architecture starts. */
    if (forbidden_tool_check(tracer, thread->process, exe_link, path ? path : name, true))
        kill(thread->tid, SIGKILL);
    process_tree_record_program(tracer, thread, exe_link, path ? path : name);
    if (tracer->controls.traces_opens || tracer->controls.traces_usage)
        tracer_record_file(tracer, thread->process, TRACE_EXECUTED, exe_link);
    if (tracer->controls.traces_opens)
        record_mapped_files(tracer, thread);
    thread->process->trampoline_vdso = thread->process->trampolines =
        thread->process->trampoline_size = 0;
    thread->stack_pointer = 0;
    const bool is_native = tracee_load_syscall(thread);
    if (path && is_native) {
        prepare_stack(tracer, thread);
        cpuid_prepare_program(tracer, thread, exe_link);
    } else if (thread->stack_pointer != 0) { /* else it was killed in the meantime */
        g_free(tracer->trace->escaped_program);
        tracer->trace->escaped_program = g_steal_pointer(&name);
    }
}
