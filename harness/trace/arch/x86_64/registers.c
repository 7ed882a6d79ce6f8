/* The registers of a system call. */
#include "trace/tracee.h"

void tracee_skip_syscall(const Thread *thread)
{
    Registers registers = tracee_get_registers(thread);
    registers.orig_rax = UINT64_MAX;
    registers.rax = (uint64_t)thread->result;
    tracee_set_registers(thread, &registers);
}

void tracee_set_argument(const Thread *thread, size_t index, uint64_t value, bool)
{
    Registers registers = tracee_get_registers(thread);
    unsigned long long *const arguments[] = {&registers.rdi, &registers.rsi, &registers.rdx,
                                             &registers.r10, &registers.r8};
    *arguments[index] = value;
    tracee_set_registers(thread, &registers);
}

void tracee_set_stack_pointer(const Thread *thread, uint64_t stack_pointer)
{
    Registers registers = tracee_get_registers(thread);
    registers.rsp = stack_pointer;
    tracee_set_registers(thread, &registers);
}
