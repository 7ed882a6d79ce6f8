/* The parameters of rcec bootstrap: a recipe, overridden by the command-line options. */
#pragma once

#include "exec/plan.h"
#include "input/input.h"
#include "model/model.h"
#include "util/hash.h"

/* The command line. Each member may be nullptr or 0. */
typedef struct {
    GStrv parents; /* NAME, or NAME=COMMAND */
    GStrv forbid;
    GStrv forbid_next;
    char *source;
    double timeout;
} BootstrapOptions;

typedef struct {
    char *name;
    StringArray command; /* argv; the first element is an absolute path */
    json_t *first_steps; /* the templates of the steps by which it builds stage 1 */
    Sha256 hash;         /* of its executable */
    int64_t size;
} ParentCompiler;

typedef struct {
    char *path;
    Sha256 hash;
    char *source;              /* the path of the source file or directory */
    char *pinned_hash;         /* of the source; or nullptr */
    char *fetch_command;       /* that gets the source; or nullptr */
    GPtrArray *parents;        /* of ParentCompiler */
    GStrv trusted_parents;     /* the names of those that later stages may run */
    json_t *next_steps;        /* the templates of the steps of each later stage */
    GStrv outputs;             /* patterns */
    GStrv prebuilt;            /* patterns of compiled files that stay in the source */
    GStrv shipped_names;       /* outputs; empty if nothing is shipped */
    GStrv shipped_paths;       /* the absolute path of the shipped copy of each */
    GStrv environment;         /* the variables that each stage gets, including PATH */
    GPtrArray *forbidden;      /* of ForbiddenTool: in all stages */
    GPtrArray *forbidden_next; /* in the stages after the first */
    bool is_free[INPUT_COUNT];
    double timeout;
} BootstrapRecipe;

/* Reads the recipe and locates its parent compilers. An error names the file and the key. */
BootstrapRecipe *bootstrap_recipe_load(const char *path, const BootstrapOptions *options,
                                       GError **error);
void bootstrap_recipe_free(BootstrapRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BootstrapRecipe, bootstrap_recipe_free)

/* Makes `path` absolute, relative to the recipe's directory. The caller frees the result. */
char *bootstrap_recipe_resolve_path(const BootstrapRecipe *recipe, const char *path);

/* Appends to `plan` the steps of `templates`, with $PARENT and $STAGE expanded. */
void bootstrap_recipe_add_steps(BuildPlan *plan, const json_t *templates,
                                const ParentCompiler *parent, const char *stage_directory);
