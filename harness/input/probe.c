#include "input/probe.h"

#include "exec/build.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/json.h"

#include <stdio.h>
#include <string.h>

constexpr int SOURCE_COUNT = 8;

typedef struct {
    BuildPlan *plan;
    GStrv observation;
    char *launch_error;
} CapabilityProbe;

static void init_probe_plan(const void *host, BuildPlan *plan)
{
    g_autofree char *start_time =
        g_strdup_printf("%" G_GINT64_FORMAT, clock_get_start_time(host, LEVEL_HELD));
    plan_set_variable(plan, PROBE_START_VARIABLE, start_time);
    for (int i = 1; i <= SOURCE_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("source-%d", i);
        sources_add_text(plan->sources, name, "");
    }
    sources_add_directory(plan->sources, ".git");
    sources_add_directory(plan->sources, ".git/objects");
    sources_add_directory(plan->sources, ".git/refs");
    sources_add_text(plan->sources, ".git/HEAD", "ref: refs/heads/main\n");
    sources_add_text(plan->sources, ".git/config", "");
    /* The probe runs as "cc", since cpu-model rewrites only the arguments of compilers. */
    sources_add_link(plan->sources, "cc", "/proc/self/exe");
    plan_set_variable(plan, "PATH", "/usr/bin:/bin");
    /* rcec may need it to load its own shared libraries. */
    if (g_getenv("LD_LIBRARY_PATH"))
        plan_set_variable(plan, "LD_LIBRARY_PATH", g_getenv("LD_LIBRARY_PATH"));
    plan_add_step(plan, (const char *const[]){"./cc", PROBE_COMMAND, "-march=native", nullptr});
}

static bool run_probe(Task *, void *data, GError **error)
{
    CapabilityProbe *probe = data;
    g_auto(BuildResult) result = {};
    g_autoptr(GError) build_error = nullptr;
    const bool has_succeeded = build_run(probe->plan, &result, &build_error) && !result.failure;
    const char *last_line = strstr(result.log.head->str, "[\"");
    g_autoptr(json_t) observation =
        has_succeeded && last_line ? json_loads(last_line, 0, nullptr) : nullptr;
    if (json_array_size(observation) == INPUT_COUNT)
        probe->observation = json_to_strv(observation);
    else
        probe->launch_error = g_strdup(build_error ? build_error->message : result.log.head->str);
    return interrupt_check(error) && build_clean(probe->plan, error);
}

bool probe_observe_inputs(Task *task, const HostCapabilities *host,
                          const InputAssignment *assignments, GStrv *observations, size_t count,
                          GError **launch_error, GError **error)
{
    g_autofree CapabilityProbe *probes = g_new0(CapabilityProbe, count);
    g_autofree Job *jobs = g_new(Job, count);
    g_autofree char *shared_directory = workspace_reserve_path(host->workspace);
    const bool is_parallel = host->isolation != ISOLATION_NONE;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *private_directory = workspace_reserve_path(host->workspace);
        probes[i].plan = host_create_plan(host, &assignments[i],
                                          is_parallel ? private_directory : shared_directory,
                                          init_probe_plan, host, nullptr);
        jobs[i] = (Job){run_probe, &probes[i], 0};
    }
    bool ok = task_run_jobs(task, jobs, count, !is_parallel, error);
    for (size_t i = 0; ok && i < count; i++)
        if (probes[i].launch_error)
            ok = fail(launch_error, "%s", probes[i].launch_error);
    for (size_t i = 0; i < count; i++) {
        observations[i] = ok ? g_steal_pointer(&probes[i].observation) : nullptr;
        g_strfreev(probes[i].observation);
        g_free(probes[i].launch_error);
        plan_free(probes[i].plan);
    }
    return ok;
}

void probe_main(const char *option)
{
    g_setenv(PROBE_OPTION_VARIABLE, option ? option : "", TRUE);
    g_autoptr(json_t) observation = json_array();
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        g_autofree char *value = inputs[id]->observe();
        json_array_append_new(observation, json_from_string(value));
    }
    g_autofree char *line = json_format_line(observation);
    puts(line);
}
