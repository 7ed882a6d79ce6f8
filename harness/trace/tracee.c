#include "trace/tracee.h"

#include "util/file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

constexpr size_t MIN_PAGE_SIZE = 4096;
/* Beyond the red zone: the bytes below the stack pointer that a function may be using. */
constexpr size_t SCRATCH_STACK_OFFSET = 256;

Registers tracee_get_registers(const Thread *thread)
{
    Registers registers = {};
    ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS,
           &(struct iovec){&registers, sizeof registers});
    return registers;
}

bool tracee_set_registers(const Thread *thread, Registers *registers)
{
    return ptrace(PTRACE_SETREGSET, thread->tid, NT_PRSTATUS,
                  &(struct iovec){registers, sizeof *registers}) == 0;
}

static int open_memory(const Thread *thread, int access_mode)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", thread->tid);
    return open(path, access_mode | O_CLOEXEC);
}

static bool transfer_memory(const Thread *thread, uint64_t address, struct iovec local,
                            bool is_write)
{
    const struct iovec remote = {(void *)address, local.iov_len};
    ssize_t size =
        (is_write ? process_vm_writev : process_vm_readv)(thread->tid, &local, 1, &remote, 1, 0);
    /* Some containers allow ptrace, and forbid these two calls. */
    if (size < 0 && (errno == EPERM || errno == ENOSYS)) {
        g_auto(Fd) memory_fd = open_memory(thread, is_write ? O_WRONLY : O_RDONLY);
        size = (is_write ? pwritev : preadv)(memory_fd, &local, 1, (off_t)address);
    }
    return size == (ssize_t)local.iov_len;
}

bool tracee_read(const Thread *thread, uint64_t address, void *buffer, size_t size)
{
    return transfer_memory(thread, address, (struct iovec){buffer, size}, false);
}

bool tracee_write(const Thread *thread, uint64_t address, const void *data, size_t size)
{
    const struct iovec local = {(void *)data, size};
    if (transfer_memory(thread, address, local, true))
        return true;
    /* The buffer may be below the mapped stack. PTRACE_PEEKDATA grows the stack; a write does
     * not. */
    ptrace(PTRACE_PEEKDATA, thread->tid, address, 0);
    return transfer_memory(thread, address, local, true);
}

int tracee_open_memory(const Thread *thread)
{
    return open_memory(thread, O_WRONLY);
}

int tracee_duplicate_fd(const Process *process, int fd)
{
    g_auto(Fd) pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    return (int)syscall(SYS_pidfd_getfd, pidfd, fd, 0);
}

bool tracee_replace_argument(Thread *thread, size_t index, const void *data, size_t size)
{
    const uint64_t address = thread->stack_pointer - SCRATCH_STACK_OFFSET;
    /* PTRACE_PEEKDATA grows the stack if `address` is below its current end. */
    ptrace(PTRACE_PEEKDATA, thread->tid, address, 0);
    if (size > sizeof thread->saved_memory.bytes ||
        !tracee_read(thread, address, thread->saved_memory.bytes, size) ||
        !tracee_write(thread, address, data, size))
        return false;
    thread->saved_memory.address = address;
    thread->saved_memory.size = size;
    thread->saved_memory.argument_index = index;
    tracee_set_argument(thread, index, address, false);
    return true;
}

void tracee_restore_argument(Thread *thread)
{
    if (thread->saved_memory.size == 0)
        return;
    const size_t index = thread->saved_memory.argument_index;
    tracee_write(thread, thread->saved_memory.address, thread->saved_memory.bytes,
                 thread->saved_memory.size);
    tracee_set_argument(thread, index, thread->arguments[index], true);
    thread->saved_memory.size = 0;
}

bool tracee_read_path(const Thread *thread, uint64_t address, char path[PATH_MAX])
{
    constexpr size_t CHUNK_SIZE = 256;
    /* No read crosses a page boundary, since the next page may not be mapped. */
    for (size_t offset = 0; offset < PATH_MAX;) {
        const size_t page_remainder = MIN_PAGE_SIZE - (address + offset) % MIN_PAGE_SIZE;
        const size_t size = MIN(MIN(page_remainder, CHUNK_SIZE), PATH_MAX - offset);
        if (!tracee_read(thread, address + offset, path + offset, size))
            return false;
        if (memchr(path + offset, '\0', size))
            return true;
        offset += size;
    }
    return false;
}

char *tracee_resolve_path(const Thread *thread, int directory_fd, const char *path)
{
    if (*path == '/')
        return g_strdup(path);
    if (directory_fd == AT_FDCWD)
        return g_strdup_printf("/proc/%d/cwd/%s", thread->tid, path);
    return g_strdup_printf("/proc/%d/fd/%d%s%s", thread->tid, directory_fd, *path ? "/" : "", path);
}

bool tracee_load_syscall(Thread *thread)
{
    struct __ptrace_syscall_info info = {};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof info, &info) < 0)
        return false;
    thread->stack_pointer = info.stack_pointer;
    thread->instruction_pointer = info.instruction_pointer;
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP) {
        thread->number = (int64_t)info.seccomp.nr;
        memcpy(thread->arguments, info.seccomp.args, sizeof thread->arguments);
    } else if (info.op == PTRACE_SYSCALL_INFO_EXIT) {
        thread->result = info.exit.rval;
    }
    return info.arch == seccomp_arch_native();
}

GStrv tracee_read_proc_strings(const Thread *thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", thread->tid, name);
    g_autofree char *text = nullptr;
    gsize size = 0;
    g_file_get_contents(path, &text, &size, nullptr);
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    for (gsize offset = 0; offset < size; offset += strlen(text + offset) + 1)
        g_strv_builder_add(strings, text + offset);
    return g_strv_builder_end(strings);
}
