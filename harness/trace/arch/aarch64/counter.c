/* The virtual counter. Since Linux 6.12, PR_SET_TSC makes each read of it or of its frequency a
 * SIGSEGV. An older kernel refuses PR_SET_TSC, and programs read the real counter. */
#include "trace/tracee.h"

#include <stdint.h>

/* MRS instructions, without the destination register. */
constexpr uint32_t DESTINATION_MASK = 0x1f;
constexpr uint32_t READ_CNTFRQ = 0xd53be000;
constexpr uint32_t READ_CNTVCT = 0xd53be040;
constexpr uint32_t READ_CNTVCTSS = 0xd53be0c0;

extern const unsigned char injected_counter_trap[];

/* execve resets PR_SET_TSC, so each program starts with code that sets it again. */
void counter_trap_reads(const Thread *thread, uint64_t clock_address)
{
    Registers registers = tracee_get_registers(thread);
    registers.regs[16] = registers.pc;
    registers.pc = clock_address + injected_get_distance(injected_clock, injected_counter_trap);
    if (!thread->process->has_own_filter)
        tracee_set_registers(thread, &registers);
}

static uint64_t get_counter_frequency()
{
    uint64_t frequency;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    return frequency;
}

bool counter_emulate_read(Thread *thread)
{
    Registers registers = tracee_get_registers(thread);
    uint32_t instruction;
    if (!tracee_read(thread, registers.pc, &instruction, sizeof instruction))
        return false;
    const uint32_t opcode = instruction & ~DESTINATION_MASK;
    const uint32_t destination = instruction & DESTINATION_MASK;
    if (opcode != READ_CNTFRQ && opcode != READ_CNTVCT && opcode != READ_CNTVCTSS)
        return false;
    /* The last number names the zero register, which discards the value. */
    if (destination < G_N_ELEMENTS(registers.regs))
        registers.regs[destination] = opcode == READ_CNTFRQ
                                          ? get_counter_frequency()
                                          : counter_get_next_value(thread->process);
    registers.pc += sizeof instruction;
    return tracee_set_registers(thread, &registers);
}
