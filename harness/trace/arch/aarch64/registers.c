/* The registers of a system call. */
#include "trace/tracee.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

void tracee_skip_syscall(const Thread *thread)
{
    int skipped_syscall_number = -1;
    Registers registers = tracee_get_registers(thread);
    registers.regs[0] = (uint64_t)thread->result;
    tracee_set_registers(thread, &registers);
    ptrace(PTRACE_SETREGSET, thread->tid, NT_ARM_SYSTEM_CALL,
           &(struct iovec){&skipped_syscall_number, sizeof skipped_syscall_number});
}

void tracee_set_argument(const Thread *thread, size_t index, uint64_t value, bool is_at_exit)
{
    /* At the exit stop, the first argument's register contains the result. */
    if (is_at_exit && index == 0)
        return;
    Registers registers = tracee_get_registers(thread);
    registers.regs[index] = value;
    tracee_set_registers(thread, &registers);
}

void tracee_set_stack_pointer(const Thread *thread, uint64_t stack_pointer)
{
    Registers registers = tracee_get_registers(thread);
    registers.sp = stack_pointer;
    tracee_set_registers(thread, &registers);
}
