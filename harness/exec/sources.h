/* The files from which a build starts, and the copy that each build gets. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct {
    char *path;         /* relative to the root of the copy */
    char *origin;       /* the file to copy; nullptr for a directory, or if `text` is set */
    char *text;         /* a link's target, or the contents of a file that has no origin */
    struct stat status; /* of the origin, when it was listed */
    bool is_newest;     /* has the latest mtime in every order but MTIME_ORDER_EQUAL */
} Source;

/* Returns an array that owns its Source elements. A directory must precede its contents. */
GPtrArray *sources_new();

/* Each of these copies its arguments. */
void sources_add(GPtrArray *sources, const char *path, const char *origin,
                 const struct stat *status);
void sources_add_directory(GPtrArray *sources, const char *path);
void sources_add_link(GPtrArray *sources, const char *path, const char *target);
void sources_add_text(GPtrArray *sources, const char *path, const char *text);

/* Adds `entries`, the tree_list of `root`, under `subdirectory` of the copy. */
void sources_add_tree(GPtrArray *sources, const char *subdirectory, const char *root,
                      const GPtrArray *entries);

/* Inserts each parent directory that does not yet precede its contents. */
void sources_add_missing_directories(GPtrArray *sources);

/* The order of the copies' mtimes within one second, by their index in the source list. */
typedef enum {
    MTIME_ORDER_EQUAL,
    MTIME_ORDER_ASCENDING,
    MTIME_ORDER_DESCENDING,
} MtimeOrder;

/* File metadata that depends on the checkout, and not on the sources. */
typedef struct {
    int64_t mtime;
    mode_t umask;
    bool keeps_mtime_order; /* of the origins, in 1 s steps before `mtime` */
    MtimeOrder mtime_order;
    bool keeps_hard_links;
    int64_t max_kept_mtime; /* origin mtimes up to this value are preserved; 0 for none */
} CheckoutOptions;

/* Creates `directory`, and copies `sources` into it. Fails if a file changed since it was listed,
 * because the difference would be attributed to the wrong cause. */
bool sources_copy(const GPtrArray *sources, const char *directory, CheckoutOptions checkout,
                  GError **error);

/* Returns a new set of those `entries` that are regular files which a build wrote. `entries` is the
 * tree_list of a directory in which the copy has the path `prefix`. */
GHashTable *sources_find_written(const GPtrArray *sources, CheckoutOptions checkout,
                                 const char *prefix, const GPtrArray *entries);
