/* Types and functions that the tracer's files share. A hook is the handler of one system call. */
#pragma once

#include "trace/build_trace.h"
#include "trace/controls.h"
#include "trace/injected.h"
#include "trace/options.h"

#include <seccomp.h>
#include <sys/stat.h>

typedef struct Hook Hook;
typedef struct Tracer Tracer;

typedef struct {
    pid_t pid;
    uint64_t random_key;         /* from the seed and the ancestry, never from the pid */
    uint64_t child_count;        /* child processes started so far */
    uint64_t random_draw_count;  /* its position in its random stream */
    uint64_t counter_read_count; /* of the CPU's time-stamp counter */
    char name[64];               /* of its program */
    bool is_scheduler; /* it only schedules work, and must see files in their true order */
    bool is_seeding;   /* its runtime is starting, and reads a fixed monotonic clock */
    pid_t parent_pid;
    unsigned live_child_count;
    uint64_t replaced_vdso; /* the address of its replaced vDSO; else 0 */
    int memory_fd;          /* /proc/PID/mem of its current program, to update the clock; else -1 */
    GHashTable *connections; /* the descriptors of its open IP connections; or nullptr */
    bool is_verifier;        /* with exempts_connections, it reads the real clock throughout */
    bool has_connected;
    bool uses_netlink;
    GHashTable *directory_entries; /* descriptor to GPtrArray of dirent64; or nullptr */
    /* The address of its vDSO, while no other thread or process can be running its code; else 0. */
    uint64_t trampoline_vdso;
    uint64_t trampolines;          /* their address; 0 if it has none */
    bool has_own_filter;           /* its seccomp filter may forbid a trampoline's system calls */
    uint64_t entry_point;          /* of the loader, if the program has one */
    size_t trampoline_size;        /* the bytes written at `trampolines` */
    uint32_t number;               /* the `process` of its trace events */
    const char *pending_exec_hash; /* of a recognised file that it has passed to execve */
    bool is_in_cpuid_stub;
    unsigned char entry_code[15]; /* the bytes that the stub overwrote */
} Process;

typedef struct {
    pid_t tid;
    Process *process; /* reference-counted; nullptr until the parent has reported this thread */
    bool is_awaiting_parent; /* stopped until then */
    int64_t number;          /* of the system call at which it is stopped */
    uint64_t arguments[6];
    uint64_t stack_pointer;
    uint64_t instruction_pointer; /* just after the system call instruction */
    int64_t result;
    const Hook *exit_hook;
    /* Memory that a hook overwrote for one system call, and that is restored at its exit. */
    struct {
        uint64_t address;
        size_t size;
        size_t argument_index; /* the argument that was redirected to `address` */
        unsigned char bytes[48];
    } saved_memory;
    int64_t sleep_ns; /* by which the clock advances if the call sleeps to completion */
    int tracer_fd;    /* closed at the exit of the system call; else -1 */
} Thread;

/* The location of a system call instruction in a program. */
typedef struct {
    int64_t number;
    uint64_t end_offset;    /* from the entry point to the end of the instruction */
    unsigned char code[32]; /* the bytes before that end */
} CallSite;

/* From `real_time` on, the virtual clock is `total_advance` further ahead. Both are nanoseconds. */
typedef struct {
    int64_t real_time;
    int64_t total_advance;
} ClockStep;

struct Tracer {
    ProcessControls controls;
    TraceOptions options;
    BuildTrace *trace;
    GHashTable *threads;   /* tid to Thread */
    GArray *hooks;         /* of Hook; the first with a call's number handles it */
    GHashTable *seen_keys; /* hashes of the files and directories already examined */
    uint64_t system_mount_ids[SYSTEM_MOUNT_POINT_COUNT];
    CallSite loader_call_sites[2]; /* the first patched; usually the loader's */
    size_t loader_call_site_count;
    uint64_t step_count;
    int64_t clock_origin;   /* the real time at which the build's clock started */
    GArray *clock_steps;    /* of ClockStep, in order */
    int64_t total_sleep_ns; /* the nanoseconds that the build has slept on a pinned clock */
    GHashTable *explicit_timestamps; /* set explicitly by a program, not by a write */
    dev_t build_device;              /* of the build's directories */
    GHashTable *inode_numbers;       /* maps a file's identity to its virtual inode number */
    GHashTable *used_inode_numbers;
    GArray *suspended_creators;    /* see thread_serializer.c; or nullptr */
    GHashTable *hashes_by_version; /* maps a file's device, inode and ctime to its Sha256 */
};

typedef enum {
    SYSCALL_CONTINUE,   /* the kernel runs it */
    SYSCALL_TRACE_EXIT, /* the kernel runs it, and `leave` sees the result */
    SYSCALL_EMULATED,   /* it is skipped, and returns thread->result */
} SyscallAction;

struct Hook {
    int number; /* negative where this architecture has no such call; 0 is read, so never used */
    SyscallAction (*enter)(Tracer *tracer, Thread *thread);
    void (*leave)(Tracer *tracer, Thread *thread);
    /* The filter stops only the calls that meet these conditions, of which both, one or none are
     * set. */
    struct scmp_arg_cmp condition[2];
    bool has_trampoline; /* injected.S has a trampoline for it */
};

/* Conditions on the argument at `index`. The upper half of an int's register is undefined. */
#define INT_EQUALS(index, value) {index, SCMP_CMP_MASKED_EQ, UINT32_MAX, value}
#define IS_NONZERO(index) {index, SCMP_CMP_NE, 0, 0}

/* The `enter` of a hook that only needs the result. */
SyscallAction hook_trace_exit(Tracer *tracer, Thread *thread);

/* The `enter` of a hook that only needs the seccomp stop. */
SyscallAction hook_continue(Tracer *tracer, Thread *thread);

/* Each list ends in a hook without `enter`. */
extern const Hook clock_hooks[];
extern const Hook deadline_hooks[];
extern const Hook sleep_hooks[];
extern const Hook connect_hooks[];
extern const Hook close_hooks[];
extern const Hook sysinfo_hooks[];
extern const Hook statfs_hooks[];
extern const Hook interface_hooks[];
extern const Hook stat_hooks[];
extern const Hook random_hooks[];
extern const Hook getdents_hooks[];
extern const Hook seccomp_hooks[];
extern const Hook uname_hooks[];
extern const Hook io_uring_hooks[];
extern const Hook chown_hooks[];
extern const Hook open_hooks[];
extern const Hook every_openat_hooks[];
extern const Hook exec_hooks[];

/* Releases what the tracer keeps about a program that has ended or been replaced. */
void process_clear_program(Process *process);

/* Applies the controls to a program after exec, and records it in the trace. */
void program_prepare(Tracer *tracer, Thread *thread);

/* If the program is a compiler, appends to `strings` a replacement for each argument that names the
 * native CPU, and to `indexes` its index in `argv`. */
void native_replace_arguments(const Tracer *tracer, const Thread *thread, const uint64_t *argv,
                              GString *strings, GArray *indexes);

/* Makes the vDSO at `address` return the virtual time. False if it cannot. */
bool vdso_replace(const Tracer *tracer, const Thread *thread, uint64_t address);

/* Writes the current result of clock_get_shift to the process's vDSO. */
void vdso_update_clock(const Tracer *tracer, const Process *process);

/* Restores the real monotonic clocks in a process that is_seeding. */
void vdso_end_seeding(const Thread *thread);

/* Whether the program at `path` has a runtime that mixes the monotonic clock into its seeds before
 * it starts its first thread. */
bool counter_is_seeded_by_time(const Tracer *tracer, const char *path);

/* Whether the thread's system call comes from the kernel's code in a replaced vDSO. */
bool vdso_is_syscall_source(const Thread *thread);

/* If the thread's SIGSEGV comes from reading the time-stamp counter, emulates the read with a
 * seeded value and returns true. */
bool counter_emulate_read(Thread *thread);
uint64_t counter_get_next_value(Process *process);

/* Makes a new program's reads of the counter trap. Its injected_clock is at `clock_address`. */
void counter_trap_reads(const Thread *thread, uint64_t clock_address);

/* Appends a Hook for each system call that lookup_record_syscall must see. */
void lookup_add_hooks(GArray *hooks);

/* Records the path argument of the current system call, if the call creates it or it is missing. */
void lookup_record_syscall(Tracer *tracer, const Thread *thread);

/* For a file of the build, rewrites the inode number, device and sizes in `status` as the controls
 * specify. `path` must be valid in the supervisor. */
void file_identity_rewrite_stat(Tracer *tracer, const char *path, bool follows_link,
                                struct stat *status);

/* Leaves `creator` stopped until its new `thread` blocks. serializer_wait_for_thread, which is
 * otherwise waitpid for any thread, then resumes it. */
void serializer_suspend_creator(Tracer *tracer, pid_t creator, pid_t thread);
pid_t serializer_wait_for_thread(Tracer *tracer, int *status);

/* Routes later system calls from the current call site through a trampoline, if it can. */
void trampoline_patch_call_site(Tracer *tracer, const Thread *thread);

/* Patches the call sites known from an earlier program in a new one's loader, to save their
 * stops. */
void trampoline_patch_loader(const Tracer *tracer, const Thread *thread);

/* The mount ID by which a trampoline recognises files in `directory`; UINT64_MAX if that is not a
 * mount point. */
uint64_t trampoline_get_mount_id(const char *directory);

uint64_t random_mix(uint64_t a, uint64_t b);
void random_fill(Process *process, void *buffer, size_t size);

/* A descriptor of a file with the process's next random bytes, or -1. The caller closes it. The
 * unusual size identifies the file in stat results. */
constexpr size_t RANDOM_FILE_SIZE = 1048583;
int random_create_file(Process *process);

/* The same for a file that holds one UUID. */
int random_create_uuid_file(Process *process);

/* Adds an event for the resolved `path`, if it is a regular file and has none of that `kind`. */
void tracer_record_file(Tracer *tracer, const Process *process, TraceEventKind kind,
                        const char *path);

/* Adds the TRACE_HOST_FILE event for `path`, or attributes the existing one to `process`. */
void tracer_record_host_file(Tracer *tracer, const Process *process, const char *path);

/* Call at execve of `path`, which may be a script: saves its hash if it is recognised. */
void process_tree_prepare_exec(Tracer *tracer, Process *process, const char *path);

/* Records a program after exec, if it is recognised or descends from one that is. `exe_link` is its
 * /proc/PID/exe, and `path` that link's target. */
void process_tree_record_program(Tracer *tracer, const Thread *thread, const char *exe_link,
                                 const char *path);

/* Whether the file at `path`, which the build named `requested_path`, is a forbidden tool. If so,
 * records the attempt to execute or read it. */
bool forbidden_tool_check(Tracer *tracer, const Process *process, const char *path,
                          const char *requested_path, bool is_exec);
