/* Loads and validates the toolchain files of a list of directories. */
#pragma once

#include "model/run.h"

#include <jansson.h>

/* A toolchain file, or its variant for one element of a configuration's "compilers". */
typedef struct {
    char *name; /* the filename without ".json" */
    char *path;
    json_t *json;
    json_t *rows;    /* its configurations, expanded to one for each flag set */
    bool is_variant; /* it is for an element of "compilers" */
} Toolchain;

/* One compiler with one set of flags. The catalog owns its members. */
typedef struct {
    const char *name;
    const char *corpus;
    const char *experiment;
    double estimated_seconds; /* the estimated duration of one build */
    const char *flaky;        /* these three are nullptr unless they are declared */
    const char *undeclared;
    const char *main_case;
    const Definition *declared; /* as in the file: neither redacted nor with `choices` */
    const Toolchain *toolchain;
    const json_t *json;
} Configuration;

typedef struct {
    GPtrArray *toolchains;     /* of Toolchain */
    GPtrArray *configurations; /* of Configuration, sorted by name and then by experiment */
} Catalog;

/* A copy of the nullptr-terminated `directories` with only the first path to each directory. */
GStrv catalog_get_distinct_directories(const char *const *directories);

/* Validates what depends on a configuration's experiment. An error starts with `key`. */
typedef bool ConfigurationCheck(const json_t *configuration, const char *key, GError **error);

/* Each element of the nullptr-terminated `directories` must contain a toolchain file. */
Catalog *catalog_load(const char *const *directories, ConfigurationCheck *check, GError **error);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* The configurations of `experiment` that match one of `globs`, or all if `globs` is nullptr. A
 * glob that matches nothing is an error. The catalog owns the elements. */
GPtrArray *catalog_select(const Catalog *catalog, const char *experiment, const char *const *globs,
                          GError **error);

/* The path of a file or directory distributed with rcec, such as "configs": the installed one if it
 * exists, else the one in the source checkout. */
char *catalog_get_data_path(const char *name);
