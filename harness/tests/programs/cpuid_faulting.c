/* Runs a command on a mock of a CPU with CPUID faulting. arch_prctl(ARCH_SET_CPUID, 0, VALUE)
 * returns VALUE, and the instruction after it gets a SIGSEGV. */
#include <asm/prctl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *handle_notifications(void *argument)
{
    const int listener = *(const int *)argument;
    for (;;) {
        struct seccomp_notif notification = {};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notification) < 0)
            continue;
        syscall(SYS_tkill, notification.pid, SIGSEGV);
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
              &(struct seccomp_notif_resp){.id = notification.id,
                                           .val = (long)notification.data.args[2]});
    }
    return nullptr;
}

int main(int, char **argv)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_arch_prctl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCH_SET_CPUID, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    int listener =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                     SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
                     &(struct sock_fprog){sizeof filter / sizeof *filter, filter});
    pthread_t thread;
    pid_t child;
    int status;
    if (listener < 0 || pthread_create(&thread, nullptr, handle_notifications, &listener) != 0 ||
        posix_spawnp(&child, argv[1], nullptr, nullptr, argv + 1, environ) != 0 ||
        waitpid(child, &status, 0) < 0)
        return 125;
    return WEXITSTATUS(status);
}
