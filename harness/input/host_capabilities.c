#include "input/host_capabilities.h"

#include "exec/sandbox.h"

void host_capabilities_free(HostCapabilities *host)
{
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        g_free(host->unsupported_reason[id]);
        for (InputLevel level = 0; level < LEVEL_COUNT; level++)
            g_strfreev(host->sentinel_values[id][level]);
    }
    g_ptr_array_unref(host->home_links);
    g_ptr_array_unref(host->home_files);
    g_free(host->locale_directory);
    g_free(host);
}

InputAssignment host_get_reference_assignment(const HostCapabilities *host)
{
    InputAssignment assignment = {};
    for (InputId id = 0; id < INPUT_COUNT; id++)
        assignment.levels[id] = host->is_held[id] ? LEVEL_HELD : LEVEL_FREE;
    return assignment;
}

static InputLevel get_round_level(const HostCapabilities *host, InputId id, unsigned round)
{
    const InputLevel level = input_get_round_level(id, round);
    return !inputs[id]->has_effect || inputs[id]->has_effect(host, level)
               ? level
               : inputs[id]->fallbacks[level].level;
}

InputAssignment host_get_round_assignment(const HostCapabilities *host, unsigned round)
{
    InputAssignment assignment = host_get_reference_assignment(host);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (!host->unsupported_reason[id])
            assignment.levels[id] = get_round_level(host, id, round);
    return assignment;
}

BuildPlan *host_create_plan(const HostCapabilities *host, const InputAssignment *assignment,
                            const char *work_directory, PlanInitializer *init_plan,
                            const void *data, char *values[INPUT_COUNT])
{
    const char *base = host->isolation == ISOLATION_NONE ? work_directory : SANDBOX_BASE;
    g_autofree char *directory =
        build_path_get_directory(host, base, MAX(assignment->levels[INPUT_BUILD_PATH], 0));
    g_autofree char *scratch_directory = g_build_filename(base, "scratch", nullptr);
    BuildPlan *plan = plan_new(directory, scratch_directory, PROBE_TIMEOUT);
    plan->sandbox.isolation = host->isolation;
    if (host->isolation != ISOLATION_NONE) {
        g_free(plan->sandbox.root);
        plan->sandbox.root = g_strdup(work_directory);
    }
    plan->sandbox.confines_writes = host->options.confines_writes;
    plan->parent_count = host->options.parent_count;
    plan->pinning = assignment->pinning;
    init_plan(data, plan);
    plan->controls.traces_lookups &= host->can_trace;
    plan->controls.traces_stats &= host->can_trace;
    plan->controls.traces_opens &= host->can_trace;
    plan->controls.traces_usage &= host->can_trace;
    for (InputId id = 0; id < INPUT_COUNT; id++) {
        const InputLevel level = assignment->levels[id];
        g_autofree char *value = level == LEVEL_FREE ? g_strdup("as the machine has it")
                                                     : inputs[id]->apply(host, level, plan);
        if (values)
            values[id] = g_steal_pointer(&value);
    }
    return plan;
}
