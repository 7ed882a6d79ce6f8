/* Some compilers read the wall clock for every pass over every function, and a ptrace stop each
 * time would be too slow. So the tracer overwrites the ELF tables at the start of the program's
 * vDSO. The new clock_gettime converts the real wall clock to the virtual one, and forwards other
 * clocks to the kernel's code. The tables also export two more of the kernel's functions, which
 * some runtimes require, and have the note from which glibc before 2.36 reads the kernel version.
 * The other functions are omitted, so that programs make those system calls. */
#include "trace/arch/architecture.h"
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"

#include <dlfcn.h>
#include <elf.h>
#include <libelf.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

constexpr size_t FUNCTION_COUNT = 3;

typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[9];
    Elf64_Sym symbols[1 + FUNCTION_COUNT];
    Elf64_Word hash[4 + FUNCTION_COUNT];
    Elf64_Verdef version;
    Elf64_Verdaux version_name;
    Elf64_Versym symbol_versions[1 + FUNCTION_COUNT];
    struct {
        Elf64_Nhdr header;
        char name[8];
        uint32_t kernel_version;
    } note;
    char names[1 + sizeof VDSO_CLOCK_GETTIME + sizeof VDSO_CLOCK_GETRES +
               sizeof VDSO_THIRD_FUNCTION + sizeof VDSO_VERSION];
} VdsoTables;

typedef struct {
    ClockValues values;
    unsigned char code[VDSO_CODE_SIZE];
} VdsoClock;

typedef struct {
    VdsoTables tables;
    VdsoClock clock;
    size_t clock_offset; /* in the vDSO: after the tables, or else over the section headers */
} VdsoImage;

#define TABLE_OFFSET(member) offsetof(VdsoTables, member)
#define FUNCTION_SYMBOL(name_offset)                                                               \
    {name_offset, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), STV_DEFAULT, 1, 0, 1}

static const VdsoTables tables_template = {
    .header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               ET_DYN,
               .e_version = EV_CURRENT,
               .e_phoff = TABLE_OFFSET(segments),
               .e_ehsize = sizeof(Elf64_Ehdr),
               .e_phentsize = sizeof(Elf64_Phdr),
               .e_phnum = 3},
    .segments = {{PT_LOAD, PF_R | PF_X, .p_align = 4096},
                 {PT_DYNAMIC, PF_R, TABLE_OFFSET(dynamic), TABLE_OFFSET(dynamic),
                  TABLE_OFFSET(dynamic), sizeof tables_template.dynamic,
                  sizeof tables_template.dynamic, 8},
                 {PT_NOTE, PF_R, TABLE_OFFSET(note), TABLE_OFFSET(note), TABLE_OFFSET(note),
                  sizeof tables_template.note, sizeof tables_template.note, 4}},
    .dynamic = {{DT_HASH, {TABLE_OFFSET(hash)}},
                {DT_STRTAB, {TABLE_OFFSET(names)}},
                {DT_SYMTAB, {TABLE_OFFSET(symbols)}},
                {DT_STRSZ, {sizeof tables_template.names}},
                {DT_SYMENT, {sizeof(Elf64_Sym)}},
                {DT_VERDEF, {TABLE_OFFSET(version)}},
                {DT_VERDEFNUM, {1}},
                {DT_VERSYM, {TABLE_OFFSET(symbol_versions)}}},
    .symbols = {[1] = FUNCTION_SYMBOL(1),
                FUNCTION_SYMBOL(1 + sizeof VDSO_CLOCK_GETTIME),
                FUNCTION_SYMBOL(1 + sizeof VDSO_CLOCK_GETTIME + sizeof VDSO_CLOCK_GETRES)},
    .hash = {1, 1 + FUNCTION_COUNT, 1, 0, 2, 3, 0}, /* one bucket, whose chain has each function */
    .version = {VER_DEF_CURRENT, 0, 2, 1, .vd_aux = sizeof(Elf64_Verdef)},
    .version_name = {1 + sizeof VDSO_CLOCK_GETTIME + sizeof VDSO_CLOCK_GETRES +
                         sizeof VDSO_THIRD_FUNCTION,
                     0},
    .symbol_versions = {0, 2, 2, 2},
    .note = {{sizeof "Linux", sizeof(uint32_t), 0}, "Linux", 0},
    .names =
        "\0" VDSO_CLOCK_GETTIME "\0" VDSO_CLOCK_GETRES "\0" VDSO_THIRD_FUNCTION "\0" VDSO_VERSION,
};

static uint32_t get_kernel_version()
{
    struct utsname names;
    uname(&names);
    char *next = names.release;
    const unsigned long major = strtoul(next, &next, 10);
    return (uint32_t)(major << 16 | strtoul(next + 1, nullptr, 10) << 8);
}

/* How many bytes at the start of the kernel's vDSO its code does not use. The dynamic section and
 * the note end the tables on x86-64 and on AArch64 respectively. */
static size_t get_table_capacity(const Elf64_Ehdr *header)
{
    const Elf64_Phdr *segments = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    size_t dynamic_start = 0;
    size_t note_end = 0;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_DYNAMIC)
            dynamic_start = segments[i].p_offset;
        if (segments[i].p_type == PT_NOTE)
            note_end = segments[i].p_offset + segments[i].p_filesz;
    }
    return MIN(dynamic_start, note_end);
}

/* Completes tables_template from the supervisor's own vDSO, with an offset in place of the address
 * `kernel_clock_gettime`. Returns nullptr if the kernel's vDSO has too little space. */
static void *create_image(void *)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    const size_t capacity = header && vdso ? get_table_capacity(header) : 0;
    if (capacity < sizeof(VdsoTables) ||
        (size_t)header->e_shnum * header->e_shentsize < sizeof(VdsoClock))
        return nullptr;
    const bool is_contiguous = capacity >= sizeof(VdsoTables) + sizeof(VdsoClock);
    VdsoImage image = {tables_template,
                       .clock_offset = is_contiguous ? sizeof(VdsoTables) : header->e_shoff};
    VdsoTables *tables = &image.tables;
    for (size_t i = 1; i <= FUNCTION_COUNT; i++) {
        const uintptr_t function =
            (uintptr_t)dlsym(vdso, tables->names + tables->symbols[i].st_name);
        if (function < (uintptr_t)header + capacity)
            return nullptr;
        tables->symbols[i].st_value = function - (uintptr_t)header;
    }
    image.clock.values.kernel_clock_gettime = tables->symbols[1].st_value;
    tables->symbols[1].st_value = image.clock_offset + offsetof(VdsoClock, code);
    tables->header.e_machine = header->e_machine;
    tables->segments[0].p_filesz = tables->segments[0].p_memsz =
        MAX(header->e_shoff, image.clock_offset + sizeof(VdsoClock));
    tables->version.vd_hash = (Elf64_Word)elf_hash(VDSO_VERSION);
    tables->note.kernel_version = get_kernel_version();
    const size_t size = injected_get_distance(injected_clock, injected_clock_end);
    g_assert(size <= sizeof image.clock.code);
    memcpy(image.clock.code, injected_clock, size);
    return g_memdup2(&image, sizeof image);
}

static const VdsoImage *get_image()
{
    static GOnce created = G_ONCE_INIT;
    return g_once(&created, create_image, nullptr);
}

/* Writes `size` bytes at `offset` in the VdsoClock of the vDSO at `address`. */
static bool write_clock(int memory_fd, uint64_t address, size_t offset, const void *data,
                        size_t size)
{
    return address != 0 &&
           pwrite(memory_fd, data, size, (off_t)(address + get_image()->clock_offset + offset)) ==
               (ssize_t)size;
}

bool vdso_replace(const Tracer *tracer, const Thread *thread, uint64_t address)
{
    const VdsoImage *image = get_image();
    if (!image)
        return false;
    Process *process = thread->process;
    VdsoClock clock = image->clock;
    clock.values =
        (ClockValues){clock_get_shift(tracer, process), address + clock.values.kernel_clock_gettime,
                      tracer->controls.seeds_counter, process->is_seeding};
    /* The trampolines would overwrite a clock that is stored over the section headers. */
    if (image->clock_offset != sizeof(VdsoTables))
        process->trampoline_vdso = 0;
    g_auto(Fd) memory_fd = tracee_open_memory(thread);
    if (!write_clock(memory_fd, address, 0, &clock, sizeof clock) ||
        pwrite(memory_fd, &image->tables, sizeof(VdsoTables), (off_t)address) !=
            (ssize_t)sizeof(VdsoTables))
        return false;
    process->replaced_vdso = address;
    if (tracer->controls.seeds_counter)
        counter_trap_reads(thread, address + image->tables.symbols[1].st_value);
    if (clock_can_jump(tracer))
        process->memory_fd = g_steal_fd(&memory_fd);
    return true;
}

void vdso_update_clock(const Tracer *tracer, const Process *process)
{
    const ClockShift shift = clock_get_shift(tracer, process);
    /* The write fails, without harm, once the process has started another program. */
    write_clock(process->memory_fd, process->replaced_vdso, offsetof(VdsoClock, values.shift),
                &shift, sizeof shift);
}

void vdso_end_seeding(const Thread *thread)
{
    Process *process = thread->process;
    g_auto(Fd) memory_fd =
        process->is_seeding && process->replaced_vdso ? tracee_open_memory(thread) : -1;
    const uint64_t zero = 0;
    process->is_seeding &=
        !write_clock(memory_fd, process->replaced_vdso, offsetof(VdsoClock, values.fixes_monotonic),
                     &zero, sizeof zero);
}

bool vdso_is_syscall_source(const Thread *thread)
{
    return thread->process->replaced_vdso != 0 &&
           thread->instruction_pointer - thread->process->replaced_vdso <
               get_image()->tables.segments[0].p_memsz;
}
