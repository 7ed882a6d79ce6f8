/* Each transfer function serves both directions, so that the encoder and the decoder cannot
 * disagree. Encoding changes no value. After the end of the input, each value decodes as zero. */
#include "exec/message.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* One of the two is set. */
typedef struct {
    FILE *input;
    GString *output;
} Stream;

static void transfer_bytes(Stream *stream, void *data, size_t size)
{
    if (!stream->input)
        g_string_append_len(stream->output, data, (gssize)size);
    else if (fread(data, size, 1, stream->input) != 1)
        memset(data, 0, size);
}

/* For a value that contains no pointer. */
#define TRANSFER(stream, value) transfer_bytes(stream, &(value), sizeof(value))

/* Returns `condition` as the encoder evaluated it. */
static bool transfer_condition(Stream *stream, bool condition)
{
    uint8_t byte = condition;
    TRANSFER(stream, byte);
    return byte != 0;
}

/* The string may be nullptr. Decoding frees the previous one. */
static void transfer_string(Stream *stream, char **string)
{
    size_t size = stream->output && *string ? strlen(*string) + 1 : 0;
    TRANSFER(stream, size);
    if (stream->input) {
        g_free(*string);
        *string = g_try_malloc(size);
    }
    if (*string)
        transfer_bytes(stream, *string, size);
}

/* The vector may be nullptr. Decoding frees the previous one. */
static void transfer_strv(Stream *stream, GStrv *strings)
{
    guint count = stream->output && *strings ? g_strv_length(*strings) + 1 : 0;
    TRANSFER(stream, count);
    if (stream->input) {
        g_strfreev(*strings);
        *strings = g_try_new0(char *, count);
    }
    for (guint i = 0; *strings && i + 1 < count; i++)
        transfer_string(stream, &(*strings)[i]);
}

/* Whether `array` has an element at `index`. Decoding appends it, as `size` zero bytes or, for a
 * `size` of 0, as nullptr. */
static bool transfer_element(Stream *stream, GPtrArray *array, guint index, size_t size)
{
    const bool exists = transfer_condition(stream, index < array->len);
    if (exists && stream->input)
        g_ptr_array_add(array, g_malloc0(size));
    return exists;
}

static void transfer_paths(Stream *stream, GPtrArray *paths)
{
    for (guint i = 0; transfer_element(stream, paths, i, 0); i++)
        transfer_string(stream, (char **)&paths->pdata[i]);
}

static void transfer_commands(Stream *stream, GPtrArray *commands)
{
    for (guint i = 0; transfer_element(stream, commands, i, 0); i++)
        transfer_strv(stream, (GStrv *)&commands->pdata[i]);
}

static void transfer_files(Stream *stream, GArray *files)
{
    for (guint i = 0; transfer_condition(stream, i < files->len); i++) {
        if (stream->input)
            g_array_set_size(files, i + 1);
        TRANSFER(stream, g_array_index(files, FileContents, i));
    }
}

static void transfer_sandbox(Stream *stream, Sandbox *sandbox)
{
    TRANSFER(stream, sandbox->isolation);
    TRANSFER(stream, sandbox->confines_writes);
    transfer_paths(stream, sandbox->writable);
    transfer_paths(stream, sandbox->layered);
    for (guint i = 0; transfer_element(stream, sandbox->replaced_files, i, sizeof(Source)); i++) {
        Source *replacement = sandbox->replaced_files->pdata[i];
        transfer_string(stream, &replacement->path);
        transfer_string(stream, &replacement->text);
        TRANSFER(stream, replacement->status.st_mode);
    }
}

static void transfer_plan(Stream *stream, BuildPlan *plan)
{
    transfer_string(stream, &plan->directory);
    transfer_string(stream, &plan->subdirectory);
    transfer_string(stream, &plan->scratch_directory);
    g_autofree char *origin = g_strdup(plan->origin);
    transfer_string(stream, &origin);
    if (stream->input) /* a plan does not own this string */
        plan->origin = g_intern_string(origin);
    TRANSFER(stream, plan->umask);
    TRANSFER(stream, plan->controls);
    transfer_commands(stream, plan->setup_commands);
    transfer_commands(stream, plan->steps);
    transfer_strv(stream, &plan->environment);
    transfer_sandbox(stream, &plan->sandbox);
    transfer_files(stream, plan->tracking.files);
    transfer_string(stream, &plan->tracking.root);
    transfer_string(stream, &plan->tracking.directory);
    for (guint i = 0; transfer_element(stream, plan->forbidden_tools, i, sizeof(ForbiddenTool));
         i++) {
        ForbiddenTool *tool = plan->forbidden_tools->pdata[i];
        if (stream->input)
            tool->files = g_array_new(FALSE, FALSE, sizeof(FileContents));
        transfer_string(stream, &tool->name);
        transfer_files(stream, tool->files);
    }
}

GString *message_encode_request(const BuildPlan *plan, int64_t start_ns)
{
    /* Sorted, so that a build that lists its environment cannot observe the insertion order. */
    g_auto(GStrv) environment = g_strdupv(plan->environment);
    qsort(environment, g_strv_length(environment), sizeof *environment, text_compare_elements);
    BuildPlan sorted_plan = *plan;
    sorted_plan.environment = environment;
    Stream stream = {.output = g_string_new(nullptr)};
    transfer_plan(&stream, &sorted_plan);
    TRANSFER(&stream, start_ns);
    return stream.output;
}

BuildPlan *message_decode_request(FILE *input, int64_t *start_ns)
{
    g_autoptr(BuildPlan) plan = plan_new("", "", 0);
    Stream stream = {.input = input};
    transfer_plan(&stream, plan);
    transfer_bytes(&stream, start_ns, sizeof *start_ns);
    return feof(input) || ferror(input) ? nullptr : g_steal_pointer(&plan);
}

Sha256 plan_compute_digest(const BuildPlan *plan)
{
    g_autoptr(GString) request = message_encode_request(plan, 0);
    return sha256_hash_bytes(request->str, request->len);
}

static void transfer_event(Stream *stream, TraceEvent *event)
{
    TRANSFER(stream, event->kind);
    TRANSFER(stream, event->is_exec);
    TRANSFER(stream, event->process);
    TRANSFER(stream, event->size);
    transfer_string(stream, &event->path);
    transfer_string(stream, &event->name);
    if (event->kind != TRACE_STARTED)
        return;
    TRANSFER(stream, event->start.parent);
    TRANSFER(stream, event->start.mentions_directory);
    TRANSFER(stream, event->start.has_pipe);
    TRANSFER(stream, event->start.reads_pipe);
    transfer_strv(stream, &event->start.argv);
}

static void transfer_response(Stream *stream, SupervisorResponse *response)
{
    transfer_string(stream, &response->error);
    TRANSFER(stream, response->step_index);
    TRANSFER(stream, response->step);
    TRANSFER(stream, response->usage);
    BuildTrace *trace = &response->trace;
    TRANSFER(stream, trace->has_threads);
    TRANSFER(stream, trace->has_concurrency);
    TRANSFER(stream, trace->has_failed_client);
    TRANSFER(stream, trace->pid_digest);
    TRANSFER(stream, trace->slept_seconds);
    transfer_string(stream, &trace->escaped_program);
    for (guint i = 0; transfer_condition(stream, trace->events && i < trace->events->len); i++) {
        TraceEvent decoded = {};
        transfer_event(stream, stream->input ? &decoded : trace->events->pdata[i]);
        /* `decoded` has no path when encoding, or if the input ended before it. */
        if (decoded.path)
            trace_append(trace, decoded);
    }
}

void supervisor_response_clear(SupervisorResponse *response)
{
    g_free(response->error);
    trace_clear(&response->trace);
    *response = (SupervisorResponse){};
}

GString *message_encode_response(const SupervisorResponse *response)
{
    Stream stream = {.output = g_string_new(nullptr)};
    transfer_response(&stream, (SupervisorResponse *)response);
    return stream.output;
}

bool message_decode_response(const GString *message, SupervisorResponse *response)
{
    FILE *input = fmemopen(message->str, message->len, "r");
    if (!input)
        return false;
    transfer_response(&(Stream){.input = input}, response);
    const bool is_complete = !feof(input);
    fclose(input);
    if (!is_complete)
        supervisor_response_clear(response);
    return is_complete;
}
