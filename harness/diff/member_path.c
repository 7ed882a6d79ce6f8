#include "diff/member_path.h"

const char **member_path_get_names(const MemberPath *path)
{
    size_t count = 0;
    for (const MemberPath *level = path; level; level = level->parent)
        count += level->name[0] != '\0';
    const char **names = g_new0(const char *, count + 1);
    for (const MemberPath *level = path; level; level = level->parent)
        if (level->name[0] != '\0')
            names[--count] = level->name;
    return names;
}

const char *member_path_get_basename(const MemberPath *path)
{
    while (path && path->name[0] == '\0')
        path = path->parent;
    return path ? path->name : "";
}

MemberPath member_path_enter_file(const MemberPath *path, const Format *format, bool is_wrapped)
{
    return (MemberPath){path, is_wrapped && format->wrapper_codec ? "(inner)" : ""};
}
