/* See injected.h. The code is position-independent, and is only data to rcec. */
#include "trace/injected.h"

#include <cet.h>
#include <sys/syscall.h>

/* From the kernel's interface. */
#define AT_FDCWD -100
#define AT_EMPTY_PATH 0x1000
#define S_IFMT 0170000
#define S_IFREG 0100000
#define S_IFDIR 0040000
#define O_CREAT 0100
#define ENOENT 2
#define ST_DEV 0
#define ST_INO 8
#define ST_NLINK 16
#define ST_MODE 24
#define ST_SIZE 48
#define ST_BLKSIZE 56
#define ST_BLOCKS 64
#define ST_ATIM 72
#define ST_MTIM 88
#define ST_CTIM 104
#define STATX_MNT_ID 0x1000
#define STX_MNT_ID 144
#define STATX_SIZE 256
#define RED_ZONE 128

/* Loads the timespec at `offset` from `base` into `register`, in nanoseconds. */
.macro load_time offset, base, register
        imul    $1000000000, \offset(\base), \register
        add     \offset+8(\base), \register
.endm

/* Converts the timespec at rsi from real to virtual time. Clobbers rax, rcx and rdx. */
.macro convert_to_virtual_time shift
        load_time 0, %rsi, %rax
        and     \shift(%rip), %rax
        add     \shift+8(%rip), %rax
        xor     %edx, %edx
        mov     $1000000000, %ecx
        div     %rcx
        mov     %rax, (%rsi)
        mov     %rdx, 8(%rsi)
.endm

        .section .rodata

/* clock_gettime. The coarse clock is the one that the kernel's code reads without the counter. */
clock_shift:            .quad 0, 0
kernel_clock_gettime:   .quad 0
avoids_counter:         .quad 0
fixes_monotonic:        .quad 0
EXPORT(injected_clock)
        cmp     $CLOCK_REALTIME, %edi
        je      2f
        cmp     $CLOCK_REALTIME_COARSE, %edi
        je      2f
        cmp     $CLOCK_TAI, %edi
        je      2f
        cmpb    $0, avoids_counter(%rip)
        jne     1f
        jmp     *kernel_clock_gettime(%rip)
1:      mov     $SYS_clock_gettime, %eax
        syscall
        cmpb    $0, fixes_monotonic(%rip)
        je      4f
        movq    $1, (%rsi)
        movq    $0, 8(%rsi)
4:      ret
2:      cmpb    $0, avoids_counter(%rip)
        je      3f
        mov     $CLOCK_REALTIME_COARSE, %edi
3:      push    %rsi
        call    *kernel_clock_gettime(%rip)
        pop     %rsi
        convert_to_virtual_time clock_shift
        xor     %eax, %eax
        ret
EXPORT(injected_clock_end)

/* A trampoline receives the arguments of a system call, and in rcx the address of the program's own
 * `syscall` instruction. It makes the call with TRAMPOLINE_BYPASS_TAG. If the tracer does not need
 * the result, it returns after that instruction (return_result). Otherwise it returns to it, so the
 * program repeats the call and is stopped (retry_traced). It clobbers rax, rcx, r11, the flags and
 * the stack below the red zone, none of which a compiler expects a system call to preserve. */
.macro enter_trampoline number
        lea     -RED_ZONE(%rsp), %rsp
        push    $\number
        .irp    register, rcx, rdi, rsi, rdx, r8, r10
        push    %\register
        .endr
.endm
#define SAVED_RCX 40
#define SAVED_NUMBER 48

.macro call_with_bypass_tag number
        cmpq    $0, is_disabled(%rip)
        jne     retry_traced
        movabs  $TRAMPOLINE_BYPASS_TAG, %rax
        mov     %edi, %edi
        or      %rax, %rdi
        mov     $\number, %eax
        syscall
.endm

EXPORT(injected_trampolines)
timestamp_shift:        .quad 0, 0
start_time:             .quad 0
watches_stats:          .quad 0
is_disabled:            .quad 0
system_mount_ids:       .quad 0, 0
watches_lookups:        .quad 0
stops_new_files:        .quad 0
build_device:           .quad 0
inode_mask:             .quad 0
device_offset:          .quad 0
block_offset:           .quad 0
block_size_offset:      .quad 0
directory_size_offset:  .quad 0

/* Sets ZF unless the path at r8 starts with a prefix of the list at rdx. Uses rcx, rsi and rdi. */
match_prefix:
        mov     %r8, %rsi
        movzbl  (%rdx), %ecx
        lea     1(%rdx), %rdi
        lea     (%rdi, %rcx), %rdx
        test    %ecx, %ecx
        jz      1f
        repe cmpsb
        jne     match_prefix
        test    %rdx, %rdx
1:      ret

convert_timestamp:
        convert_to_virtual_time timestamp_shift
        ret

EXPORT(trampoline_openat)
        enter_trampoline SYS_openat
        /* A call that creates a file must not be made twice. */
        test    $O_CREAT, %dl
        jnz     retry_traced
        call_with_bypass_tag SYS_openat
        test    %rax, %rax
        js      handle_error
        /* Only now is the path known to be readable. */
        mov     %rsi, %r8
        lea     loader_files(%rip), %rdx
        call    match_prefix
        jnz     return_result
        call    match_prefix
        jz      return_result
        mov     %eax, %edi
        mov     $SYS_close, %eax
        syscall
        jmp     retry_traced

handle_error:
        cmp     $-ENOENT, %rax
        jne     return_result
        cmpb    $0, watches_lookups(%rip)
        je      return_result
        mov     %rsi, %r8
        lea     system_directories(%rip), %rdx
        call    match_prefix
        jnz     return_result
        jmp     retry_traced

EXPORT(trampoline_stat)
        enter_trampoline SYS_stat
        mov     %rsi, %rdx
        mov     %rdi, %rsi
        mov     $AT_FDCWD, %edi
        xor     %r10d, %r10d
        jmp     1f
EXPORT(trampoline_fstat)
        enter_trampoline SYS_fstat
        test    %edi, %edi
        js      retry_traced
        mov     %rsi, %rdx
        lea     empty_path(%rip), %rsi
        mov     $AT_EMPTY_PATH, %r10d
        jmp     1f
EXPORT(trampoline_newfstatat)
        enter_trampoline SYS_newfstatat
1:      call_with_bypass_tag SYS_newfstatat
        test    %rax, %rax
        jnz     handle_error
        mov     ST_MODE(%rdx), %r11d
        and     $S_IFMT, %r11d
        load_time ST_CTIM, %rdx, %rcx
        cmp     start_time(%rip), %rcx
        jl      handle_old_file
        cmpb    $0, stops_new_files(%rip)
        jne     retry_traced
        /* The tracer converts and watches an mtime that a write of the build may have set. */
        load_time ST_MTIM, %rdx, %r10
        cmp     %rcx, %r10
        jg      2f
        cmp     start_time(%rip), %r10
        jge     retry_traced
2:      mov     %rdx, %r8
        lea     ST_CTIM(%r8), %rsi
        call    convert_timestamp
        lea     ST_ATIM(%r8), %rsi
        load_time 0, %rsi, %rax
        cmp     start_time(%rip), %rax
        jl      3f
        mov     (%rsi), %rax
        cmp     ST_MTIM(%r8), %rax
        je      3f
        call    convert_timestamp
3:      mov     build_device(%rip), %rax
        cmp     %rax, ST_DEV(%r8)
        jne     4f
        lea     inode_mask(%rip), %rsi
        lodsq
        xor     %rax, ST_INO(%r8)
        .irp    field, ST_DEV, ST_BLOCKS, ST_BLKSIZE
        lodsq
        add     %rax, \field(%r8)
        .endr
        lodsq
        cmp     $S_IFDIR, %r11d
        jne     4f
        add     %rax, ST_SIZE(%r8)
        test    %rax, %rax
        jz      4f
        movq    $1, ST_NLINK(%r8)
4:      xor     %eax, %eax
        jmp     return_result

handle_old_file:
        cmp     $S_IFREG, %r11d
        jne     return_result
        cmpq    $0, watches_stats(%rip)
        je      return_result
        sub     $STATX_SIZE, %rsp
        mov     %r10d, %edx
        mov     $STATX_MNT_ID, %r10d
        mov     %rsp, %r8
        mov     $SYS_statx, %eax
        syscall
        mov     STX_MNT_ID(%rsp), %r11
        /* A program that leaks its stack must not find real times or the mount's ID there. */
        mov     %rax, %rdx
        xor     %eax, %eax
        mov     %rsp, %rdi
        mov     $STATX_SIZE, %ecx
        rep stosb
        add     $STATX_SIZE, %rsp
        test    %rdx, %rdx
        jnz     retry_traced
        cmp     system_mount_ids(%rip), %r11
        je      return_result
        cmp     system_mount_ids+8(%rip), %r11
        je      return_result

retry_traced:
        mov     SAVED_NUMBER(%rsp), %rax
        jmp     1f
return_result:
        addq    $2, SAVED_RCX(%rsp)
1:      .irp    register, r10, r8, rdx, rsi, rdi, rcx
        pop     %\register
        .endr
        lea     8+RED_ZONE(%rsp), %rsp
        jmp     *%rcx

/* A list of prefixes, each with its length before it. */
.macro prefix_list prefixes:vararg
        .irp    prefix, \prefixes
        .byte   2f - 1f
1:      .ascii  "\prefix"
2:
        .endr
        .byte   0
.endm

/* Without a match, match_prefix leaves rdx after the list, and so at the next one. */
loader_files:           prefix_list /etc/ld.
                        prefix_list /dev/r, /dev/u, /proc/, /sys/, /etc/
system_directories:     prefix_list /usr/, /lib, /etc/
empty_path:
        .byte   0
EXPORT(injected_trampolines_end)

        .section .note.GNU-stack, "", %progbits
