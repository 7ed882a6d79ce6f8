/* The memory and registers of a stopped thread. */
#pragma once

#include "trace/state.h"

#include <limits.h>
#include <sys/user.h>

typedef struct user_regs_struct Registers;

/* All zero if the thread has ended. */
Registers tracee_get_registers(const Thread *thread);
bool tracee_set_registers(const Thread *thread, Registers *registers);

bool tracee_read(const Thread *thread, uint64_t address, void *buffer, size_t size);
bool tracee_write(const Thread *thread, uint64_t address, const void *data, size_t size);

/* Points the argument at `index` to a copy of `data` on the thread's stack. The hook must return
 * SYSCALL_TRACE_EXIT, so that tracee_restore_argument restores the argument and that memory. */
bool tracee_replace_argument(Thread *thread, size_t index, const void *data, size_t size);
void tracee_restore_argument(Thread *thread);

bool tracee_read_path(const Thread *thread, uint64_t address, char path[PATH_MAX]);

/* A path, valid in the supervisor, for the thread's `directory_fd` and `path`. The caller frees
 * it. */
char *tracee_resolve_path(const Thread *thread, int directory_fd, const char *path);

/* Loads the system call's number and arguments, or its result, into `thread`. False for a program
 * of another architecture. */
bool tracee_load_syscall(Thread *thread);

/* Skips the call, which returns thread->result. */
void tracee_skip_syscall(const Thread *thread);

/* Sets the system call's argument at `index` (0 to 4). Restore it at exit, with `is_at_exit`. */
void tracee_set_argument(const Thread *thread, size_t index, uint64_t value, bool is_at_exit);

void tracee_set_stack_pointer(const Thread *thread, uint64_t stack_pointer);

/* The supervisor's own descriptor for one of the process's, or -1. They share the file offset. */
int tracee_duplicate_fd(const Process *process, int fd);

/* Opens /proc/PID/mem for writing, which also works on code pages (copy-on-write); or returns
 * -1. */
int tracee_open_memory(const Thread *thread);

/* Returns the NUL-separated strings of /proc/TID/`name`, such as "cmdline"; none on an error. */
GStrv tracee_read_proc_strings(const Thread *thread, const char *name);
