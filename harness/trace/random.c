/* Seeded randomness. Each process has its own stream, since parallel processes would consume a
 * shared one in a different order each time. */
#include "trace/tracee.h"
#include "util/file.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* The finaliser of SplitMix64. */
uint64_t random_mix(uint64_t a, uint64_t b)
{
    uint64_t mixed = a + (b + 1) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

void random_fill(Process *process, void *buffer, size_t size)
{
    const uint64_t stream = random_mix(~process->random_key, process->random_draw_count++);
    for (size_t offset = 0; offset < size; offset += sizeof stream) {
        const uint64_t word = random_mix(stream, offset);
        memcpy((char *)buffer + offset, &word, MIN(sizeof word, size - offset));
    }
}

static int create_memory_file(const void *data, size_t size)
{
    g_auto(Fd) fd = memfd_create("random", MFD_CLOEXEC);
    return fd >= 0 && fd_write_all(fd, data, size) ? g_steal_fd(&fd) : -1;
}

int random_create_file(Process *process)
{
    g_autofree void *bytes = g_malloc(RANDOM_FILE_SIZE);
    random_fill(process, bytes, RANDOM_FILE_SIZE);
    return create_memory_file(bytes, RANDOM_FILE_SIZE);
}

int random_create_uuid_file(Process *process)
{
    uint16_t groups[8];
    random_fill(process, groups, sizeof groups);
    g_autofree char *text =
        g_strdup_printf("%04x%04x-%04x-4%03x-8%03x-%04x%04x%04x\n", groups[0], groups[1], groups[2],
                        groups[3] >> 4, groups[4] >> 4, groups[5], groups[6], groups[7]);
    return create_memory_file(text, strlen(text));
}

static SyscallAction enter_getrandom(Tracer *, Thread *thread)
{
    const size_t size = MIN(thread->arguments[1], RANDOM_FILE_SIZE);
    g_autofree void *bytes = g_malloc(size);
    random_fill(thread->process, bytes, size);
    thread->result =
        tracee_write(thread, thread->arguments[0], bytes, size) ? (int64_t)size : -EFAULT;
    return SYSCALL_EMULATED;
}

const Hook random_hooks[] = {
    {SCMP_SYS(getrandom), .enter = enter_getrandom},
    {},
};
