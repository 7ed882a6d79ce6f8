/* The user's project as a build target: the sources and the environment of each build. */
#pragma once

#include "check/request.h"
#include "input/host_capabilities.h"

typedef struct {
    const CheckRequest *request;
    char *root; /* the directory that is copied: the git checkout, or else the current one */
    char *subdirectory; /* the current directory, relative to `root` */
    GPtrArray *sources;
    guint base_source_count;   /* the number of leading `sources` that are not supplied paths */
    GHashTable *ignored_paths; /* a wholly ignored directory is listed without its contents */
    GPtrArray *supplied_paths; /* ignored paths that are copied because the build requires them */
    bool has_repository;
    int64_t commit_time;    /* of HEAD, if there is a repository; else 0 */
    int64_t changelog_time; /* of a Debian source package; else 0 */
    unsigned parent_count;  /* the number of directories above `root` that can hold artifacts */
    bool watches_lookups;
    bool overlays_host;         /* every host directory is writable, and the writes are discarded */
    GHashTable *tracked_paths;  /* the paths that git tracks */
    GPtrArray *read_only_paths; /* directories that no build may write */
    GPtrArray *tool_directories;   /* ignored directories with programs on PATH, used in place */
    size_t ignored_count;          /* files and directories excluded because git ignores them */
    size_t removed_artifact_count; /* files excluded because they are artifacts */
    int64_t max_artifact_mtime;    /* of those files, in nanoseconds */
    GStrv environment;
} Project;

/* Scans the project in the current directory. */
Project *project_load(const CheckRequest *request, Workspace *workspace, GError **error);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

/* Updates `sources` to contain the current `supplied_paths` and no other ignored paths. */
bool project_load_supplied(Project *project, GError **error);

/* Whether --artifacts covers `path`, which is relative to project->root. */
bool project_is_artifact(const Project *project, const char *path);

/* Returns the list under `key` in caller.json. The caller frees it. */
GStrv project_get_caller_list(const char *key);

/* Returns a copy of rcec's environment with the build caches disabled. The caller frees it. */
GStrv project_inherit_environment();

/* Selects the entries of the user's home that each build's HOME links to: toolchains, but no build
 * caches. */
void project_link_home(HostCapabilities *host);

/* A PlanInitializer whose `data` is a Project. */
void project_init_plan(const void *data, BuildPlan *plan);
