/* A build as plain data. Every experiment initializes a BuildPlan and passes it to build_run. */
#pragma once

#include "exec/sources.h"
#include "trace/controls.h"
#include "trace/options.h"

/* SOURCE_DATE_EPOCH, and the mtime of copied sources: 2025-01-01T00:00:00Z. */
constexpr int64_t BUILD_EPOCH = 1735689600;

typedef enum {
    ISOLATION_NONE,
    ISOLATION_MOUNTS, /* separate user, mount and UTS namespaces */
    ISOLATION_FULL,   /* and a separate PID namespace */
} Isolation;

/* The build's view of the host. */
typedef struct {
    Isolation isolation;
    char *root;           /* the host directory whose tmp/ and var/tmp/ the build sees; else "" */
    const char *hostname; /* nullptr keeps the host's */
    bool sets_user;
    uint32_t user;             /* the user and group ID */
    GPtrArray *replaced_files; /* of Source, with the contents encoded by text_escape */
    GPtrArray *read_only;      /* directories that stay visible, and cannot be written */
    /* Makes everything read-only except the build's own directories and `writable`. Without
     * namespaces, Landlock does that, and `layered` has no effect. */
    bool confines_writes;
    GPtrArray *writable; /* paths whose writes reach the host */
    GPtrArray *layered;  /* directories whose writes go to an overlayfs layer that is discarded */
} Sandbox;

/* How far a build deviates from an ordinary one, so that it can be repeated exactly. */
typedef enum {
    PINNING_NONE,
    PINNING_ORDERED, /* a stepped clock, inode numbers by path, a seeded CPU counter */
    PINNING_FULL,    /* the same with a frozen clock */
    PINNING_COUNT,
} Pinning;

typedef struct {
    char *directory;       /* the build directory, as the build sees it */
    char *subdirectory;    /* the working directory of the steps, relative to `directory` */
    unsigned parent_count; /* how many parents of `directory` can contain artifacts */
    bool compares_modes; /* the mode of an artifact is part of it, and directories are artifacts */
    const char *origin;  /* the directory of which `directory` is a copy; or nullptr */
    char *scratch_directory; /* contains HOME, TMPDIR and the compilers' caches */
    GPtrArray *sources;
    GPtrArray *scratch_sources;
    CheckoutOptions checkout;
    mode_t umask; /* of the processes */
    Pinning pinning;
    GPtrArray *setup_commands; /* of GStrv, run untraced in `directory` first; may fail */
    GPtrArray *steps;          /* of GStrv, run in order without a shell */
    GStrv environment;
    double timeout;     /* seconds, for all steps */
    bool splits_output; /* captures stdout separately; the log may then reorder the two streams */
    Sandbox sandbox;
    ProcessControls controls;
    GPtrArray *forbidden_tools; /* of ForbiddenTool; see forbidden_tools.h */
    ProgramTracking tracking;   /* see usage.h */
} BuildPlan;

/* Returns a plan with no steps and no sources, and the protocol's environment without PATH. */
BuildPlan *plan_new(const char *directory, const char *scratch_directory, double timeout);
/* The same, with the directories `parent`/build and `parent`/scratch. */
BuildPlan *plan_new_in_directory(const char *parent, double timeout);
void plan_free(BuildPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildPlan, plan_free)

/* Returns the PATH of rcec's caller, or a default if it is unset. */
const char *plan_get_caller_path();

void plan_set_variable(BuildPlan *plan, const char *name, const char *value);
void plan_unset_variable(BuildPlan *plan, const char *name);
void plan_add_step(BuildPlan *plan, const char *const *argv);
void plan_add_setup_command(BuildPlan *plan, const char *const *argv);

/* Returns the contents of the host file `path`, after the plan's replacements so far, or nullptr if
 * it cannot be read. The caller frees the result. */
char *plan_read_file(const BuildPlan *plan, const char *path);

/* Replaces the host file `path` with `text`, followed by its contents if `appends_original` is set.
 * Does nothing without a sandbox, or if the file does not exist. */
void plan_override_file(BuildPlan *plan, const char *path, const char *text, bool appends_original);

/* Mounts a file with `data`, or a symbolic link to `target`, at `path`, which need not exist. A
 * link at `path` is replaced, not followed. These do nothing without a sandbox. */
void plan_replace_file(BuildPlan *plan, const char *path, const void *data, size_t size);
void plan_replace_link(BuildPlan *plan, const char *path, const char *target);

/* Returns the host path of `build_path`, a path in the build's own directories as the build sees
 * it. The caller frees the result. */
char *plan_get_host_path(const BuildPlan *plan, const char *build_path);

/* The free function of an array of ForbiddenTool. */
void forbidden_tool_free(void *tool);

/* Runs the steps in the existing directory `target`. A plan's own directory starts empty, so they
 * reach it through a symlink there, named `link_name`. */
void plan_link_working_directory(BuildPlan *plan, const char *link_name, const char *target);
