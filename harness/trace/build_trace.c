#include "trace/build_trace.h"

#include "util/text.h"

static void free_event(void *data)
{
    TraceEvent *event = data;
    g_free(event->path);
    g_free(event->name);
    g_strfreev(event->start.argv);
    g_clear_pointer(&event->start.inputs, g_ptr_array_unref);
    g_free(event);
}

void trace_clear(BuildTrace *trace)
{
    for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++)
        g_clear_pointer(&trace->events_by_kind[kind], g_ptr_array_unref);
    g_clear_pointer(&trace->events_by_path, g_hash_table_unref);
    g_clear_pointer(&trace->events, g_ptr_array_unref);
    g_free(trace->escaped_program);
    *trace = (BuildTrace){};
}

static guint hash_kind_and_path(const void *data)
{
    const TraceEvent *event = data;
    return g_str_hash(event->path) ^ event->kind;
}

static gboolean has_equal_kind_and_path(const void *a_data, const void *b_data)
{
    const TraceEvent *a = a_data, *b = b_data;
    return a->kind == b->kind && g_str_equal(a->path, b->path);
}

TraceEvent *trace_append(BuildTrace *trace, TraceEvent event)
{
    if (!trace->events) {
        trace->events = g_ptr_array_new_with_free_func(free_event);
        trace->events_by_path = g_hash_table_new(hash_kind_and_path, has_equal_kind_and_path);
        for (size_t kind = 0; kind < TRACE_KIND_COUNT; kind++)
            trace->events_by_kind[kind] = g_ptr_array_new_null_terminated(0, nullptr, true);
    }
    event.start.inputs = event.kind == TRACE_STARTED ? g_ptr_array_new() : nullptr;
    TraceEvent *stored = g_memdup2(&event, sizeof event);
    g_ptr_array_add(trace->events, stored);
    g_ptr_array_add(trace->events_by_kind[event.kind], stored);
    g_hash_table_add(trace->events_by_path, stored);
    if (event.kind == TRACE_INPUT_FILE || event.kind == TRACE_INPUT_DIRECTORY) {
        const TraceEvent *started = trace->events_by_kind[TRACE_STARTED]->pdata[event.process - 1];
        g_ptr_array_add(started->start.inputs, stored);
    }
    return stored;
}

void trace_add_path(BuildTrace *trace, TraceEventKind kind, uint32_t process, const char *path)
{
    if (!trace_find_path(trace, kind, path))
        trace_append(trace, (TraceEvent){.kind = kind, .process = process, .path = g_strdup(path)});
}

const GPtrArray *trace_get_events(const BuildTrace *trace, TraceEventKind kind)
{
    static const GPtrArray no_events = {};
    return trace->events ? trace->events_by_kind[kind] : &no_events;
}

bool trace_has_event(const BuildTrace *trace, TraceEventKind kind)
{
    return trace_get_events(trace, kind)->len > 0;
}

TraceEvent *trace_find_path(const BuildTrace *trace, TraceEventKind kind, const char *path)
{
    const TraceEvent key = {.kind = kind, .path = (char *)path};
    return trace && trace->events ? g_hash_table_lookup(trace->events_by_path, &key) : nullptr;
}

bool trace_has_name(const BuildTrace *trace, TraceEventKind kind, const char *name)
{
    FOR_EACH_EVENT (event, trace, kind)
        if (g_strcmp0(event->name, name) == 0)
            return true;
    return false;
}

GPtrArray *trace_list_paths(const BuildTrace *trace, TraceEventKind kind)
{
    GPtrArray *paths = g_ptr_array_new();
    FOR_EACH_EVENT (event, trace, kind)
        g_ptr_array_add(paths, event->path);
    g_ptr_array_sort(paths, text_compare_elements);
    return paths;
}
