/* The path of a part: the names that lead to it from the root of a file or directory. */
#pragma once

#include "format/layout.h"

/* Each level is on the stack of the function that handles it. nullptr is the root. */
typedef struct MemberPath {
    const struct MemberPath *parent;
    const char *name; /* empty for a wrapper's body, which adds no component */
} MemberPath;

/* Returns the names, outermost first and nullptr-terminated. The caller frees the array, but not
 * the names. */
const char **member_path_get_names(const MemberPath *path);

/* Returns the innermost nonempty name, or the empty string. */
const char *member_path_get_basename(const MemberPath *path);

/* Returns the parent path for the parts of a file in `format`. A wrapper directly inside another
 * adds the component "(inner)", since the paths of their parts would otherwise collide. */
MemberPath member_path_enter_file(const MemberPath *path, const Format *format, bool is_wrapped);
