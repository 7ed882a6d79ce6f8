/* Finds out, by running the probe, which inputs this host can hold and vary. */
#include "exec/landlock.h"
#include "exec/sandbox.h"
#include "input/probe.h"
#include "util/error.h"

#include <string.h>

enum {
    PROBE_HELD,
    PROBE_HELD_REPEAT,
    PROBE_FIRST_ROUND,
    PROBE_SECOND_ROUND,
    PROBE_COUNT
};

static char *explain_unmet_requirement(const HostCapabilities *host, InputRequirements requirements)
{
    g_autofree char *sandbox_program = g_find_program_in_path(SANDBOX_PROGRAM);
    const bool lacks_namespace = (requirements & (REQUIRES_MOUNTS | REQUIRES_PID_NAMESPACE)) &&
                                 host->isolation == ISOLATION_NONE;
    if (lacks_namespace && !sandbox_program)
        return g_strdup("bubblewrap is missing; install the package bubblewrap");
    if (lacks_namespace)
        return g_strdup(
            "user namespaces are forbidden; allow them with 'sysctl "
            "kernel.apparmor_restrict_unprivileged_userns=0' on Ubuntu, 'sysctl "
            "user.max_user_namespaces=10000' elsewhere, or --security-opt seccomp=unconfined "
            "--security-opt apparmor=unconfined for a container");
    if ((requirements & REQUIRES_PID_NAMESPACE) && host->isolation != ISOLATION_FULL)
        return g_strdup("a new /proc cannot be mounted; give the container --security-opt "
                        "systempaths=unconfined");
    if ((requirements & REQUIRES_TRACER) && !host->can_trace)
        return g_strdup(
            "the build cannot be traced; allow ptrace and seccomp, and run rcec outside "
            "any debugger or other rcec");
    return nullptr;
}

static void set_capabilities(HostCapabilities *host, Isolation isolation, bool can_trace)
{
    host->isolation = isolation;
    host->can_trace = can_trace;
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        g_free(host->unsupported_reason[id]);
        host->unsupported_reason[id] = explain_unmet_requirement(host, inputs[id]->requirements);
        host->is_held[id] = !host->unsupported_reason[id];
        host->is_inapplicable[id] =
            inputs[id]->inapplicable_reason && !inputs[id]->has_effect(host, 1);
        if (host->is_inapplicable[id])
            host->unsupported_reason[id] = g_strdup(inputs[id]->inapplicable_reason);
    }
}

/* The last round also probes each `denoising_level`, which no variation uses. */
static InputAssignment get_probe_assignment(const HostCapabilities *host, unsigned round)
{
    InputAssignment assignment = host_get_round_assignment(host, round);
    for (InputId id = 0; id < INPUT_COUNT && round == ROUND_COUNT; id++)
        if (inputs[id]->denoising_level)
            assignment.levels[id] = inputs[id]->denoising_level;
    return assignment;
}

/* Probes with full isolation and tracing first, then drops one capability at a time. */
static bool detect_capabilities(Task *task, HostCapabilities *host, GStrv observations[PROBE_COUNT],
                                GError **error)
{
    for (int attempt = 0; attempt < 2 * (ISOLATION_FULL + 1); attempt++) {
        set_capabilities(host, (Isolation)(ISOLATION_FULL - attempt % (ISOLATION_FULL + 1)),
                         attempt <= ISOLATION_FULL);
        if (host->isolation == ISOLATION_NONE && host->options.confines_writes &&
            !landlock_is_available())
            continue;
        const InputAssignment assignments[PROBE_COUNT] = {
            host_get_reference_assignment(host), host_get_reference_assignment(host),
            get_probe_assignment(host, 1), get_probe_assignment(host, 2)};
        g_autoptr(GError) launch_error = nullptr;
        if (probe_observe_inputs(task, host, assignments, observations, PROBE_COUNT, &launch_error,
                                 error))
            return true;
        if (!launch_error)
            return false;
        if (host->isolation == ISOLATION_NONE && !host->can_trace)
            return fail(error, "cannot start a build here: %s", launch_error->message);
    }
    return fail(error, "builds could write anywhere on this machine, since it allows neither user "
                       "namespaces nor Landlock; allow one of them, or accept that with "
                       "--writable /");
}

static bool differs_in_every_line(const char *a, const char *b)
{
    g_auto(GStrv) a_lines = g_strsplit(a, "\n", -1);
    g_auto(GStrv) b_lines = g_strsplit(b, "\n", -1);
    for (size_t i = 0; a_lines[i] && b_lines[i]; i++)
        if (strcmp(a_lines[i], b_lines[i]) == 0)
            return false;
    return *a && *b;
}

static void split_sentinel_values(HostCapabilities *host, InputId id)
{
    for (InputLevel level = 1; level < LEVEL_COUNT; level++) {
        g_autofree char *sentinel_values = inputs[id]->format_sentinel_values
                                               ? inputs[id]->format_sentinel_values(host, level)
                                               : g_strdup(inputs[id]->sentinel_values[level]);
        host->sentinel_values[id][level] =
            sentinel_values ? g_strsplit(sentinel_values, "|", -1) : nullptr;
    }
}

HostCapabilities *host_capabilities_new(Task *task, Workspace *workspace,
                                        const HostOptions *options, GError **error)
{
    g_autoptr(HostCapabilities) host = g_new(HostCapabilities, 1);
    *host = (HostCapabilities){workspace, *options,
                               .home_links = g_ptr_array_new_with_free_func(g_free),
                               .home_files = g_ptr_array_new_with_free_func(g_free)};
    if (options->prepares_locale)
        locale_prepare(host);
    GStrv observations[PROBE_COUNT] = {};
    if (!detect_capabilities(task, host, observations, error))
        return nullptr;
    const InputAssignment probe_assignments[ROUND_COUNT] = {get_probe_assignment(host, 1),
                                                            get_probe_assignment(host, 2)};
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        const char *held_value = observations[PROBE_HELD][id];
        split_sentinel_values(host, id);
        if (host->unsupported_reason[id])
            continue;
        host->is_held[id] = strcmp(held_value, observations[PROBE_HELD_REPEAT][id]) == 0;
        bool is_variable = true;
        for (unsigned round = 0; round < ROUND_COUNT; round++)
            is_variable &=
                probe_assignments[round].levels[id] == LEVEL_HELD ||
                differs_in_every_line(held_value, observations[PROBE_FIRST_ROUND + round][id]);
        if (!host->is_held[id] || !is_variable)
            host->unsupported_reason[id] =
                g_strdup(inputs[id]->unsupported_reason ? inputs[id]->unsupported_reason
                                                        : "changing it had no effect here");
    }
    for (size_t i = 0; i < PROBE_COUNT; i++)
        g_strfreev(observations[i]);
    return g_steal_pointer(&host);
}
