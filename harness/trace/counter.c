/* The CPU's time-stamp counter, from which some runtimes seed their hash tables. With PR_SET_TSC,
 * each read raises SIGSEGV, and the tracer emulates it. */
#include "trace/tracee.h"
#include "util/file.h"

#include <fcntl.h>
#include <gelf.h>

bool counter_is_seeded_by_time(const Tracer *tracer, const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, nullptr);
    size_t string_table_index = 0;
    bool is_found = false;
    for (Elf_Scn *section = nullptr; !is_found &&
                                     elf_getshdrstrndx(elf, &string_table_index) == 0 &&
                                     (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header)
                               ? elf_strptr(elf, string_table_index, header.sh_name)
                               : nullptr;
        is_found = name && g_strv_contains(tracer->options.rules->time_seeded_sections, name);
    }
    elf_end(elf);
    return is_found;
}

constexpr uint64_t CYCLES_PER_READ = 1 << 16;

uint64_t counter_get_next_value(Process *process)
{
    return (random_mix(process->random_key, UINT64_MAX) >> 16) +
           CYCLES_PER_READ * process->counter_read_count++;
}
