/* One entry of a compilation database, and its state during an import. */
#pragma once

#include <glib.h>

typedef enum {
    UNIT_USABLE,
    UNIT_SKIPPED, /* not a translation unit of the C family */
    UNIT_FAILED,  /* one that could not be imported */
} UnitStatus;

typedef struct {
    char *directory; /* the working directory; absolute and lexically canonical */
    char *source;    /* likewise */
    char *compiler;  /* a name, or an absolute path */
    /* With the source and its language. Without the output, the stage and dependency options. */
    GPtrArray *arguments;
    const char *stage_option;      /* "-c" or "-S" */
    bool is_preprocessed;          /* false for plain assembler */
    char *output;                  /* as the command spells it; nullptr if it names none */
    GPtrArray *dependencies;       /* the files that the first compiler reads, as it spells them */
    GPtrArray *other_dependencies; /* those of the other compilers */
    char *name;                    /* of its program */
    UnitStatus status;
    char *reason;        /* why it is not usable */
    GPtrArray *warnings; /* what a run of its program cannot measure */
} Unit;

/* Makes the paths absolute: `directory` relative to `base`, and `source` to `directory`. */
Unit *unit_new(const char *base, const char *directory, const char *source);
void unit_free(Unit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

/* Sets the status and the reason, unless the unit is already rejected. Returns false. */
[[gnu::format(printf, 3, 4)]]
bool unit_reject(Unit *unit, UnitStatus status, const char *format, ...);

[[gnu::format(printf, 2, 3)]]
void unit_add_warning(Unit *unit, const char *format, ...);

/* `path` joined to the unit's working directory, with its ".." components kept. */
char *unit_join_path(const Unit *unit, const char *path);

/* The part of the argument at `index` that may name an input file or a directory; or nullptr. */
const char *unit_get_path_argument(const Unit *unit, guint index);
