/* What the tracer observed in one build: a list of events, and flags. Paths and arguments are raw
 * bytes, neither escaped nor redacted. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef enum : uint8_t {
    /* A regular file, by its resolved path. Each path is recorded once for each kind. */
    TRACE_EXECUTED,
    TRACE_OPENED,    /* for reading */
    TRACE_STATTED,   /* it is neither the build's nor in a system directory */
    TRACE_READ_BACK, /* the build wrote it, and read it later */
    /* A file under /proc, /sys or /etc, or "CPUID", once. `name` is a program that read it. */
    TRACE_HOST_FILE,
    /* A path of the origin directory, relative to the copy. Each is recorded once for each kind. */
    TRACE_MISSED,   /* the build looked it up, and the copy lacks it */
    TRACE_UNLISTED, /* the build listed its directory, and the copy lacks it */
    TRACE_CREATED,  /* or removed */
    /* The first attempt to use the forbidden tool `name`, by the path that the build requested. */
    TRACE_FORBIDDEN,
    /* The first execution of a tracked file, whose hash is `name`. */
    TRACE_RECOGNISED,
    /* An exec that ProgramTracking selects. `path` and `size` are those of the binary, which for a
     * script is its interpreter. `name` is the hash of a tracked file, or nullptr. */
    TRACE_STARTED,
    /* A path below ProgramTracking's root that such a process got as an argument or as stdin. */
    TRACE_INPUT_FILE,
    TRACE_INPUT_DIRECTORY,
    TRACE_KIND_COUNT,
} TraceEventKind;

typedef struct TraceEvent TraceEvent;
struct TraceEvent {
    TraceEventKind kind;
    bool is_exec; /* for TRACE_FORBIDDEN: it was executed, not read */
    /* The 1-based index, among the TRACE_STARTED events, of the process or its nearest listed
     * ancestor; 0 if there is none. */
    uint32_t process;
    char *path;
    char *name;
    int64_t size;
    struct {
        uint32_t parent;         /* the number of the process that started it; or 0 */
        bool mentions_directory; /* ProgramTracking's, in its argv or environment */
        bool has_pipe;           /* as an argument or as stdin */
        bool reads_pipe;         /* it has a pipe, and the argument "-" */
        GStrv argv;              /* of a tracked file; else nullptr */
        GPtrArray *inputs;       /* its TRACE_INPUT events, borrowed; set by trace_append */
    } start;                     /* for TRACE_STARTED */
};

/* All zeros is the trace of an untraced build. */
typedef struct {
    bool has_threads;
    bool has_concurrency;   /* threads, or two children of one process at once */
    bool has_failed_client; /* a program opened an IP connection, and exited with an error */
    uint64_t pid_digest;    /* of the process IDs that were used */
    int64_t slept_seconds;  /* by which sleeps advanced a pinned clock */
    char *escaped_program;  /* the name of one that the tracer could not control; or nullptr */
    GPtrArray *events;      /* of TraceEvent, in order; nullptr if there is none */
    /* Indexes of `events`, for the queries below. */
    GPtrArray *events_by_kind[TRACE_KIND_COUNT];
    GHashTable *events_by_path;
} BuildTrace;

void trace_clear(BuildTrace *trace);

/* Appends `event`, and takes ownership of its strings. Returns the stored event, whose address is
 * valid as long as the trace. */
TraceEvent *trace_append(BuildTrace *trace, TraceEvent event);

/* Appends an event with a copy of `path`, unless the trace has one with that `kind` and `path`. */
void trace_add_path(BuildTrace *trace, TraceEventKind kind, uint32_t process, const char *path);

/* The events of `kind`, in order. The trace owns the array, which may be empty. */
const GPtrArray *trace_get_events(const BuildTrace *trace, TraceEventKind kind);

/* Declares `event`, each event of `kind` in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `event` is a name. */
#define FOR_EACH_EVENT(event, trace, kind)                                                         \
    for (const TraceEvent *const *event##_cursor = (void *)trace_get_events(trace, kind)->pdata,   \
                                 *event;                                                           \
         event##_cursor && (event = *event##_cursor); event##_cursor++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool trace_has_event(const BuildTrace *trace, TraceEventKind kind);

/* The last event with that `kind` and `path`, in constant time; or nullptr. `trace` may be nullptr.
 */
TraceEvent *trace_find_path(const BuildTrace *trace, TraceEventKind kind, const char *path);

/* Whether an event of `kind` has that `name`. Takes linear time in the events of `kind`. */
bool trace_has_name(const BuildTrace *trace, TraceEventKind kind, const char *name);

/* A new array of the paths of the events of `kind`, sorted bytewise. The paths are borrowed. */
GPtrArray *trace_list_paths(const BuildTrace *trace, TraceEventKind kind);
