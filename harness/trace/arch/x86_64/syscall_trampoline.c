/* System call trampolines. A ptrace stop costs a hundred times as much as its system call, and most
 * opens and stats need none. So at the first stop from a call site, the tracer replaces the
 * preceding instruction with a jump to a trampoline, which lets only the relevant calls stop. At a
 * call site that cannot be patched, every call stops.
 *
 * The trampolines are stored in the program's vDSO, from the section headers, which no loader
 * reads, to the end of their page. */
#include "trace/tracee.h"
#include "trace/virtual_clock.h"
#include "util/file.h"

#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

constexpr size_t MOVE_SIZE = 5; /* of a constant into a register; a jump is as long */
constexpr size_t PAGE_OFFSET_MASK = 4095;
constexpr size_t SYSCALL_SIZE = 2;
constexpr size_t LEA_SIZE = 7; /* lea DISTANCE(%rip), %rcx */
constexpr uint8_t OPCODE_MOVE_TO_EAX = 0xb8;
constexpr uint8_t OPCODE_MOVE_TO_EDI = 0xbf;
constexpr uint8_t OPCODE_JUMP = 0xe9;
constexpr uint8_t PREFIX_REX_B = 0x41;

static const unsigned char *get_trampoline(int64_t number)
{
    switch (number) {
    case SYS_openat:
        return trampoline_openat;
    case SYS_stat:
        return trampoline_stat;
    case SYS_fstat:
        return trampoline_fstat;
    default:
        return trampoline_newfstatat;
    }
}

static bool is_move(const unsigned char *code, unsigned char opcode, int32_t value)
{
    return code[0] == opcode && memcmp(code + 1, &value, sizeof value) == 0;
}

static const unsigned char *get_move_instruction(const CallSite *site)
{
    return site->code + sizeof site->code - SYSCALL_SIZE - MOVE_SIZE;
}

/* Whether one of the two moves that a C library emits for these calls precedes the syscall. */
static bool is_patchable(const CallSite *site)
{
    const unsigned char *move = get_move_instruction(site);
    return move[-1] != PREFIX_REX_B && (is_move(move, OPCODE_MOVE_TO_EAX, (int32_t)site->number) ||
                                        is_move(move, OPCODE_MOVE_TO_EDI, AT_FDCWD));
}

/* Also fails if the trampolines are out of range of a 32-bit jump. */
static bool read_call_site(const Thread *thread, CallSite *site)
{
    const uint64_t vdso = thread->process->trampoline_vdso;
    const uint64_t end = thread->process->entry_point + site->end_offset;
    return vdso != 0 && !thread->process->has_own_filter &&
           MAX(vdso, end) - MIN(vdso, end) < INT32_MAX / 2 &&
           tracee_read(thread, end - sizeof site->code, site->code, sizeof site->code);
}

/* Appends the 32-bit displacement to `target` that ends an instruction. `code` will be at
 * `start`. */
static void append_displacement(GByteArray *code, uint64_t start, uint64_t target)
{
    const int32_t displacement = (int32_t)(target - start - code->len - sizeof displacement);
    g_byte_array_append(code, (const guint8 *)&displacement, sizeof displacement);
}

static void append_jump(GByteArray *code, uint64_t start, uint64_t target)
{
    append_displacement(g_byte_array_append(code, &(guint8){OPCODE_JUMP}, 1), start, target);
}

static void append_trampolines(GByteArray *code, const Tracer *tracer, const Process *process)
{
    TrampolineValues values = {.shift = clock_get_timestamp_shift(tracer),
                               .start_time = tracer->options.start_ns,
                               .watches_stats =
                                   !process->is_scheduler && tracer->controls.traces_stats,
                               .watches_lookups = tracer->controls.traces_lookups,
                               .stops_new_files = tracer->controls.renumbers_inodes,
                               .build_device = tracer->build_device,
                               .stat_offsets = tracer->controls.stat_offsets};
    memcpy(values.system_mount_ids, tracer->system_mount_ids, sizeof values.system_mount_ids);
    g_byte_array_append(
        code, injected_trampolines,
        (guint)injected_get_distance(injected_trampolines, injected_trampolines_end));
    memcpy(code->data, &values, sizeof values);
}

static void patch_call_site(const Tracer *tracer, const Thread *thread, const CallSite *site)
{
    Process *process = thread->process;
    const Elf64_Ehdr *vdso = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    const uint64_t trampolines = process->trampoline_vdso + vdso->e_shoff;
    const uint64_t move = process->entry_point + site->end_offset - SYSCALL_SIZE - MOVE_SIZE;
    const uint64_t start = trampolines + process->trampoline_size;
    g_autoptr(GByteArray) new_code = g_byte_array_new();
    if (process->trampoline_size == 0)
        append_trampolines(new_code, tracer, process);
    g_autoptr(GByteArray) jump = g_byte_array_new();
    append_jump(jump, move, start + new_code->len);
    g_byte_array_append(new_code, get_move_instruction(site), MOVE_SIZE);
    g_byte_array_append(new_code, (const guint8[]){0x48, 0x8d, 0x0d}, LEA_SIZE - sizeof(int32_t));
    append_displacement(new_code, start, move + MOVE_SIZE);
    append_jump(new_code, start,
                trampolines +
                    injected_get_distance(injected_trampolines, get_trampoline(site->number)));

    process->trampoline_size += new_code->len;
    g_auto(Fd) memory_fd = tracee_open_memory(thread);
    const size_t last_byte = vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize - 1;
    if (vdso->e_shoff + process->trampoline_size > (last_byte | PAGE_OFFSET_MASK) + 1 ||
        pwrite(memory_fd, new_code->data, new_code->len, (off_t)start) != new_code->len ||
        pwrite(memory_fd, jump->data, jump->len, (off_t)move) != jump->len)
        process->trampoline_vdso = 0;
    else
        process->trampolines = trampolines;
}

void trampoline_patch_call_site(Tracer *tracer, const Thread *thread)
{
    CallSite site = {thread->number,
                     .end_offset = thread->instruction_pointer - thread->process->entry_point};
    if (!read_call_site(thread, &site) || !is_patchable(&site))
        return;
    patch_call_site(tracer, thread, &site);
    if (tracer->loader_call_site_count < G_N_ELEMENTS(tracer->loader_call_sites))
        tracer->loader_call_sites[tracer->loader_call_site_count++] = site;
}

void trampoline_patch_loader(const Tracer *tracer, const Thread *thread)
{
    for (size_t i = 0; i < tracer->loader_call_site_count; i++) {
        CallSite site = tracer->loader_call_sites[i];
        if (read_call_site(thread, &site) &&
            memcmp(site.code, tracer->loader_call_sites[i].code, sizeof site.code) == 0)
            patch_call_site(tracer, thread, &site);
    }
}
