/* Which inputs this host can hold and vary, and the values that all builds of a command share. */
#pragma once

#include "exec/workspace.h"
#include "input/assignment.h"
#include "util/scheduler.h"

/* In seconds: the timeout of a probe, and of any plan until its caller sets another. */
constexpr int PROBE_TIMEOUT = 60;

typedef struct {
    uint64_t seed;
    bool prepares_locale; /* if false, no locale is prepared and that input is not tested */
    bool has_repository;  /* the sources are a git checkout */
    bool confines_writes;
    bool keeps_clock;      /* the caller excludes the clock from variation */
    bool keeps_inodes;     /* the caller excludes inode numbers from variation */
    bool needs_ascii_path; /* the build system supports only an ASCII build path */
    unsigned parent_count; /* the number of private directories above the build directory */
    /* The real time at which the held clock starts, in seconds. If 0, the clock and the source
     * mtimes have the fixed values of the experiment protocol, and the next three fields are
     * unused. */
    int64_t start_time;
    int64_t root_mtime;    /* of the source root directory */
    int64_t min_mtime;     /* the later of SOURCE_DATE_EPOCH and the commit time; or 0 */
    int64_t archive_mtime; /* a source no newer than this came from an archive; or 0 */
} HostOptions;

struct HostCapabilities {
    Workspace *workspace;
    HostOptions options;
    Isolation isolation;
    bool can_trace;
    const char *locale;
    char *locale_directory; /* the value of LOCPATH, if the locale had to be compiled */
    GPtrArray *home_links;  /* entries of the caller's home that each build's HOME links to */
    GPtrArray *home_files;  /* its other regular files, which only one variation links to */
    bool is_held[INPUT_COUNT];
    char *unsupported_reason[INPUT_COUNT]; /* why it cannot be varied and how to fix that; or
                                              nullptr */
    bool is_inapplicable[INPUT_COUNT];     /* unsupported only because there is nothing to vary */
    GStrv sentinel_values[INPUT_COUNT][LEVEL_COUNT]; /* each may be nullptr */
};

/* Runs the capability probe to determine which inputs can be held and varied. */
HostCapabilities *host_capabilities_new(Task *task, Workspace *workspace,
                                        const HostOptions *options, GError **error);
void host_capabilities_free(HostCapabilities *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostCapabilities, host_capabilities_free)

/* Returns the reference assignment: each input is held if possible, and free otherwise. */
InputAssignment host_get_reference_assignment(const HostCapabilities *host);

/* Returns the reference assignment with each supported input at its level for `round`, which counts
 * from 1. */
InputAssignment host_get_round_assignment(const HostCapabilities *host, unsigned round);

/* Sets the sources, steps and environment of `plan`. */
typedef void PlanInitializer(const void *data, BuildPlan *plan);

/* Creates the plan of a build in `work_directory`, a directory of the workspace whose real path is
 * visible to the build if there is no sandbox. Unless `values` is nullptr, it receives a
 * description of each input's value. The caller frees the plan and the descriptions. */
BuildPlan *host_create_plan(const HostCapabilities *host, const InputAssignment *assignment,
                            const char *work_directory, PlanInitializer *init_plan,
                            const void *data, char *values[INPUT_COUNT]);
