#include "util/interrupt.h"

#include "util/error.h"

#include <signal.h>
#include <sys/signalfd.h>

static sigset_t get_deferred_signals()
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    /* A blocked signal stays pending even if it is ignored, which would defeat nohup. */
    struct sigaction sighup_action;
    if (sigaction(SIGHUP, nullptr, &sighup_action) == 0 && sighup_action.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void interrupt_defer()
{
    const sigset_t signals = get_deferred_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    /* A closed pipe or RLIMIT_FSIZE then makes write() fail, so cleanup still runs. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int get_pending_signal()
{
    sigset_t pending;
    sigpending(&pending);
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (sigismember(&pending, signals[i]))
            return signals[i];
    return 0;
}

bool interrupt_check(GError **error)
{
    return get_pending_signal() == 0 || fail(error, "interrupted");
}

int interrupt_open_fd()
{
    const sigset_t signals = get_deferred_signals();
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

void interrupt_deliver()
{
    const int signal_number = get_pending_signal();
    if (signal_number == 0)
        return;
    const sigset_t signals = get_deferred_signals();
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}
