#include "experiment/run_statistics.h"

#include "config/machine.h"

#include <sys/resource.h>

struct RunStatistics {
    GDateTime *start_time;
    GMutex lock;
    size_t build_count;
    double build_cpu_seconds;
    TracingTimes diagnosis;
    RepeatTimes repeats;
};

RunStatistics *run_statistics_new()
{
    RunStatistics *statistics = g_new0(RunStatistics, 1);
    statistics->start_time = g_date_time_new_now_utc();
    g_mutex_init(&statistics->lock);
    return statistics;
}

void run_statistics_free(RunStatistics *statistics)
{
    g_date_time_unref(statistics->start_time);
    g_mutex_clear(&statistics->lock);
    g_free(statistics);
}

size_t run_statistics_count_build(RunStatistics *statistics, const BuildResult *result)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    statistics->build_cpu_seconds += result->cpu_seconds;
    return ++statistics->build_count;
}

void run_statistics_count_repeat(RunStatistics *statistics, const BuildResult *result)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    statistics->repeats.builds++;
    statistics->repeats.cpu_seconds += result->total_cpu_seconds;
}

void run_statistics_count_diagnosis_task(RunStatistics *statistics)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    statistics->diagnosis.tracer_cpu_seconds += build_get_cpu_seconds(RUSAGE_THREAD);
}

void run_statistics_count_diagnosis_build(RunStatistics *statistics, const BuildResult *result)
{
    run_statistics_count_build(statistics, result);
    run_statistics_count_diagnosis_task(statistics);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&statistics->lock);
    statistics->diagnosis.builds++;
    statistics->diagnosis.build_cpu_seconds += result->cpu_seconds;
    statistics->diagnosis.tracer_cpu_seconds += result->total_cpu_seconds - result->cpu_seconds;
}

Times *run_statistics_get_times(const RunStatistics *statistics)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *start_text = g_date_time_format(statistics->start_time, "%FT%TZ");
    const double total_cpu_seconds =
        build_get_cpu_seconds(RUSAGE_SELF) + build_get_cpu_seconds(RUSAGE_CHILDREN);
    Times *times =
        MODEL_NEW(Times, .started = start_text,
                  .wall_seconds =
                      (double)g_date_time_difference(now, statistics->start_time) / G_USEC_PER_SEC,
                  .builds = (int64_t)statistics->build_count,
                  .build_cpu_seconds = statistics->build_cpu_seconds,
                  .harness_cpu_seconds = total_cpu_seconds - statistics->build_cpu_seconds);
    if (statistics->diagnosis.builds > 0)
        times->tracing = model_new(&model_type_TracingTimes, &statistics->diagnosis);
    if (statistics->repeats.builds > 0)
        times->repeats = model_new(&model_type_RepeatTimes, &statistics->repeats);
    return times;
}

MachineArray run_statistics_list_machines(unsigned job_count)
{
    MachineArray machines = {};
    ARRAY_APPEND(&machines, machine_describe());
    MODEL_SET(machines.items[0], jobs, job_count);
    return machines;
}
