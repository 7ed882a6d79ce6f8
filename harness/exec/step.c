#include "exec/step.h"

#include "exec/cpus.h"
#include "util/error.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

constexpr int EXIT_NOT_STARTED = 127;

/* Every build starts with the default signal mask and dispositions, whatever rcec inherited. */
static void reset_signals()
{
    sigset_t empty_set;
    sigemptyset(&empty_set);
    sigprocmask(SIG_SETMASK, &empty_set, nullptr);
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        signal(signal_number, SIG_DFL);
}

static bool limit_cpus(const ProcessControls *controls)
{
    if (controls->cpu_count == 0)
        return true;
    const cpu_set_t cpus = cpus_select(controls->first_cpu, controls->cpu_count);
    return sched_setaffinity(0, sizeof cpus, &cpus) == 0;
}

/* With these attributes, a thread runs until it blocks or has used 100 ms. Kernels before 6.12
 * ignore the time slice. */
static void limit_preemption()
{
    const struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {sizeof attributes, SCHED_BATCH, .nice = getpriority(PRIO_PROCESS, 0),
                    .runtime = NS_PER_SECOND / 10};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

/* Changes the soft limits on memory and descriptors, in ways that constrain no build. */
static void vary_memory_limits(uint32_t eighths)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_RSS, &limit) == 0) {
        limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)eighths << 31);
        setrlimit(RLIMIT_RSS, &limit);
    }
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY) {
        limit.rlim_cur = (rlim_t)eighths << 56;
        setrlimit(RLIMIT_AS, &limit);
    }
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur > 512) {
        limit.rlim_cur -= eighths;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < limit.rlim_max / 2) {
        limit.rlim_cur *= 2;
        setrlimit(RLIMIT_STACK, &limit);
    }
}

/* Runs in the child. Returns only if the command cannot be started. */
static void exec_child(const BuildPlan *plan, const char *directory, GStrv argv,
                       const Tracer *tracer)
{
    const struct rlimit no_core = {0, 0};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    reset_signals();
    umask(plan->umask);
    setrlimit(RLIMIT_CORE, &no_core);
    if (plan->controls.memory_eighths != 0 && plan->controls.memory_eighths != 8)
        vary_memory_limits(plan->controls.memory_eighths);
    if (plan->controls.is_serial)
        limit_preemption();
    const int null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (null_fd < 0 || dup2(null_fd, STDIN_FILENO) < 0 || chdir(directory) < 0)
        return;
    if (!limit_cpus(&plan->controls) || (tracer && !tracer_prepare_child(tracer)))
        return;
    /* Containers may deny this call. The capability probe then detects that the input has no
     * effect. */
    if (plan->controls.personality)
        personality(plan->controls.personality);
    if (plan->controls.seeds_counter)
        prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
    /* execvp then searches the PATH of the build, not ours. */
    environ = plan->environment;
    execvp(argv[0] ? argv[0] : "", argv);
}

static int wait_for_child(pid_t child)
{
    int status = 0;
    for (pid_t reaped_pid = 0; reaped_pid != child && reaped_pid >= 0;)
        reaped_pid = waitpid(-1, &status, 0);
    return status;
}

bool step_run(const BuildPlan *plan, GStrv argv, Tracer *tracer, StepResult *result, GError **error)
{
    g_autofree char *directory = g_build_filename(plan->directory, plan->subdirectory, nullptr);
    int error_pipe[2];
    if (pipe2(error_pipe, O_CLOEXEC) < 0)
        return fail_errno(error, "cannot start %s", argv[0]);
    g_auto(Fd) error_fd = error_pipe[0];
    const pid_t child = fork();
    if (child == 0) {
        exec_child(plan, directory, argv, tracer);
        const int start_error = errno;
        fd_write_all(error_pipe[1], &start_error, sizeof start_error);
        _exit(EXIT_NOT_STARTED);
    }
    close(error_pipe[1]);
    if (child < 0)
        return fail_errno(error, "cannot start %s", argv[0]);
    if (!tracer)
        result->status = wait_for_child(child);
    else if (!tracer_trace_child(tracer, child, &result->status, error))
        return false;
    if (read(error_fd, &result->start_error, sizeof result->start_error) <= 0)
        result->start_error = 0;
    return true;
}

void step_run_setup(const BuildPlan *plan)
{
    for (guint i = 0; i < plan->setup_commands->len; i++)
        g_spawn_sync(plan->directory, plan->setup_commands->pdata[i], plan->environment,
                     G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr,
                     nullptr, nullptr, nullptr, nullptr);
}
