/* The time-stamp counter. */
#include "trace/tracee.h"

#include <string.h>

/* PR_SET_TSC, which each step sets, survives execve. */
void counter_trap_reads(const Thread *, uint64_t)
{
}

bool counter_emulate_read(Thread *thread)
{
    static const unsigned char rdtsc[] = {0x0f, 0x31};
    static const unsigned char rdtscp[] = {0x0f, 0x01, 0xf9};
    Registers registers = tracee_get_registers(thread);
    unsigned char code[sizeof rdtscp];
    if (!tracee_read(thread, registers.rip, code, sizeof code))
        return false;
    const bool has_processor_id = memcmp(code, rdtscp, sizeof rdtscp) == 0;
    if (!has_processor_id && memcmp(code, rdtsc, sizeof rdtsc) != 0)
        return false;
    const uint64_t value = counter_get_next_value(thread->process);
    registers.rax = value & UINT32_MAX;
    registers.rdx = value >> 32;
    registers.rcx = has_processor_id ? 0 : registers.rcx;
    registers.rip += has_processor_id ? sizeof rdtscp : sizeof rdtsc;
    return tracee_set_registers(thread, &registers);
}
