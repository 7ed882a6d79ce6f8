/* The files that one build wrote, hashed and stored. */
#pragma once

#include "util/hash.h"

#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    char *name; /* relative to the build's working directory */
    Sha256 hash;
    int64_t size;
    mode_t mode;
    mode_t compared_mode; /* its permission bits and type, if the plan compares modes; else 0 */
    char *link_target;    /* of a symbolic link; else nullptr */
    int64_t mtime_ns;     /* the real mtime, in nanoseconds */
    bool is_read_later;   /* the tracer saw a later step read it */
    bool is_alias;        /* `name` leads through a symbolic link to the file that is described */
} OutputFile;

typedef struct {
    GPtrArray *artifacts;      /* of OutputFile, sorted by name */
    GPtrArray *intermediates;  /* likewise: every other file that the build wrote */
    GPtrArray *external_links; /* the names of artifacts that link to a file that is not compared */
    /* The artifacts in the order of their patterns, and then the intermediates. Those of one
     * pattern, and the intermediates, are in tree order. */
    GPtrArray *files;
    bool *is_matched; /* for each pattern, whether it matched a file */
} OutputSet;

void output_set_clear(OutputSet *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputSet, output_set_clear)

/* Sorts an array of OutputFile by name. */
void output_files_sort(GPtrArray *files);

/* The file with `name` in the sorted array `files`, or nullptr. */
const OutputFile *output_files_find(const GPtrArray *files, const char *name);

/* The sorted names of the files that differ or that only one array has. The names are borrowed. */
GPtrArray *output_files_list_differing(const GPtrArray *a, const GPtrArray *b);

/* The path of the contents of `file` in `store`. It does not exist if they were not stored. */
char *output_file_get_store_path(const OutputFile *file, const char *store);

/* Converts `path` to be relative to `working_directory`. Both are relative to the same root. */
char *output_file_get_name(const char *working_directory, const char *path);

/* Whether `pattern` matches `name` or one of its parent directories. '*' does not match a slash;
 * "**" does. */
bool pattern_covers(const char *pattern, const char *name);

/* Whether one of the nullptr-terminated `patterns`, which may be nullptr, covers `name`. */
bool patterns_cover(char *const *patterns, const char *name);
