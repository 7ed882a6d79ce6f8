#include "trace/controls.h"

#include <string.h>

const char *const system_mount_points[SYSTEM_MOUNT_POINT_COUNT] = {"/usr", "/etc"};

bool controls_intercept_stats(const ProcessControls *controls)
{
    return controls->clock_mode != CLOCK_MODE_REAL || controls->is_seeded ||
           controls->traces_stats || controls->renumbers_inodes ||
           memcmp(&controls->stat_offsets, &(StatOffsets){}, sizeof controls->stat_offsets) != 0;
}

bool controls_need_tracer(const ProcessControls *controls)
{
    return controls_intercept_stats(controls) || controls->file_order != ORDER_NATIVE ||
           controls->traces_opens || controls->traces_usage || controls->fakes_kernel_release ||
           controls->memory_eighths || controls->address_mask || *controls->baseline_cpu;
}
