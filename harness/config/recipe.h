/* Creates the BuildPlan of one build from a configuration and a program. */
#pragma once

#include "config/corpus.h"
#include "config/installation.h"
#include "exec/plan.h"

typedef struct {
    const Installation *installation;
    const Program *program;
    bool is_remapped;   /* applies the configuration's "remap" */
    bool is_clock_free; /* unsets SOURCE_DATE_EPOCH */
    bool omits_flags;   /* leaves out the configuration's "flags" */
    /* A remedy or an "explain" of the configuration, which is applied last; or nullptr. */
    const json_t *change;
    /* The values of $FIRST_BUILD and $SECOND_BUILD; with nullptr, both are $BUILD. */
    const char *first_directory;
    const char *second_directory;
} Recipe;

/* Adds the sources, steps and environment to a new plan. `data` is a Recipe. */
void recipe_initialize_plan(const void *data, BuildPlan *plan);

/* A plan that runs `command` in the directory and environment of the finished `build_plan`. The new
 * plan's own directories are under `work_directory`. */
BuildPlan *recipe_create_followup_plan(const Recipe *recipe, const BuildPlan *build_plan,
                                       const json_t *command, const char *work_directory,
                                       double timeout);

/* The declared outputs, as normalised paths or globs below the build directory. */
GStrv recipe_get_outputs(const Recipe *recipe);

/* The same, relative to the working directory of the builds. */
GStrv recipe_get_relative_outputs(const Recipe *recipe);

/* The patterns of undeclared files that are not compared, relative to the build directory. */
GStrv recipe_get_ignored(const Recipe *recipe);

/* The flags of the configuration's "remap", expanded for `directory` and `scratch`. */
GStrv recipe_get_remap_flags(const Recipe *recipe, const char *directory, const char *scratch);

/* Fails if a declared output is one of the sources, which would be identical without any build,
 * or if the configuration would not apply the program's own settings. */
bool recipe_check(const Installation *installation, const Program *program, GError **error);

/* A plan that runs a probe or a version command in directories under `work_directory`.
 * `uses_configuration_environment` adds the configuration's variables to the toolchain's. */
BuildPlan *recipe_create_query_plan(const Installation *installation, const json_t *command,
                                    bool uses_configuration_environment,
                                    const char *work_directory);

/* The toolchain's "tool", or the variant of it, that the configuration names: in its command, else
 * in "before", else in a variable. nullptr if it names neither. Sets *is_in_command. */
char *recipe_find_compiler(const Installation *installation, bool *is_in_command);
