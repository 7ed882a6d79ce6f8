/* Recursive operations on directories. No function here follows a symbolic link. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct {
    char *path; /* relative to the root */
    struct stat status;
} TreeEntry;

void tree_entry_free(void *data);

/* Returns false to omit an entry and its descendants from a listing. */
typedef bool TreeFilter(const char *path, const struct stat *status, void *user_data);

/* Lists the descendants of `root` in pre-order, with siblings sorted bytewise. The array owns its
 * TreeEntry elements. `filter` may be nullptr. */
GPtrArray *tree_list(const char *root, TreeFilter *filter, void *user_data, GError **error);

/* Removes `path` recursively, including read-only directories. A missing path is not an error. Does
 * not descend into another file system. */
bool tree_remove(const char *path, GError **error);
