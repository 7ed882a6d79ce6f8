/* The result of a comparison: grouped and ranked roots, byte counts of consequences, and notes. */
#pragma once

#include "diff/member_path.h"
#include "diff/options.h"
#include "model/difference.h"

typedef enum {
    CONSEQUENCE_OFFSETS,
    CONSEQUENCE_TABLES,
    CONSEQUENCE_CHECKSUMS,
    CONSEQUENCE_BUILD_ID,
    CONSEQUENCE_PADDING,
    CONSEQUENCE_STREAMS,
    CONSEQUENCE_COUNT,
} Consequence;

/* The keys of a record's `consequences`. */
extern const char *const consequence_names[CONSEQUENCE_COUNT];

/* A difference that is not a consequence of another. Only `kind`, `a` and `b` are required.
 * findings_add_root copies all fields. */
typedef struct {
    RootKind kind;
    Bytes a;
    Bytes b;
    bool is_binary;    /* the values are shown in hexadecimal */
    bool is_truncated; /* the values are excerpts of longer ones */
    bool is_summary;   /* the values describe the difference; `bytes` is its size */
    uint64_t bytes;
    bool has_offset;
    uint64_t offset; /* in A's part */
    uint64_t line;   /* in A's text, 1-based */
    const char *symbol;
    const char *attribute;
    const char *note;
    /* Roots with the same `kind` and `group` are one finding, whatever their values. Those that
     * also have the same nonzero `layout_id` count once. */
    const char *group;
    uint64_t layout_id;
} RootDifference;

/* Running totals, which a caller may save and restore. */
typedef struct {
    uint64_t root_count;
    uint64_t non_path_root_count; /* neither KIND_PATH nor KIND_UNDECIDED */
    uint64_t root_bytes;
    uint64_t excluded_count;
    uint64_t consequence_bytes[CONSEQUENCE_COUNT];
} FindingTotals;

typedef struct {
    DiffOptions options;
    FindingTotals totals;
    uint64_t unlisted_root_count;
    uint64_t unlisted_note_count;
    GPtrArray *groups[KIND_COUNT];
    GHashTable *groups_by_key;
    GHashTable *parts_with_roots; /* set of the names of top-level parts */
    DiffNoteArray notes;
} Findings;

Findings *findings_new(const DiffOptions *options);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

void findings_add_root(Findings *findings, const MemberPath *path, const RootDifference *root);

/* Adds a root for a member or file that only one side has. */
void findings_add_unpaired(Findings *findings, const MemberPath *path, bool is_added,
                           const char *description, uint64_t size);

void findings_add_consequence(Findings *findings, Consequence consequence, uint64_t bytes);

/* Adds a note on why the analysis stopped at `path`. */
[[gnu::format(printf, 3, 4)]]
void findings_add_note(Findings *findings, const MemberPath *path, const char *format, ...);

/* Whether an exclude glob matches consecutive components of `path`. A slash inside a name also
 * separates components. */
bool findings_is_path_excluded(const MemberPath *path, const DiffOptions *options);

/* Sets the roots, the consequences, the notes and their counts in the new `record`. */
void findings_write_record(const Findings *findings, DiffRecord *record);
