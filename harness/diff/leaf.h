/* Compares two versions of a leaf: a part that has no nested parts. */
#pragma once

#include "diff/alignment.h"
#include "diff/pairing.h"
#include "diff/path_changes.h"

/* A change in a string's size. Length fields elsewhere change by the same amount. */
typedef struct {
    int64_t size_delta;
    uint64_t max_length; /* the largest length in A that may refer to the string */
} StringResize;

typedef struct {
    const char *part; /* its name; nullptr until a reordering is found */
    RootDifference root;
} StringReordering;

typedef struct LeafPair LeafPair;
struct LeafPair {
    Findings *findings;
    const MemberPath *path;
    Bytes a;
    Bytes b;
    bool is_code;
    bool is_big_endian;
    PathChangeSet *path_changes; /* file-wide; may be nullptr outside a program */
    /* The remaining fields are optional; a ProgramPair sets them. */
    bool is_derived;  /* non-string differences are consequences of a root elsewhere */
    bool has_lengths; /* the same holds once a string here has changed size */
    GArray *resizes;  /* of StringResize; the comparison appends to it */
    /* Per side, collects the TextItems that the other side lacks, since another part may have
     * them. */
    GArray **unmatched_strings;
    /* Receives the first reordering of strings, which is then not added as a root. */
    StringReordering *reordering;
    /* Returns how many bytes from these offsets on belong to a relocated offset or address. */
    size_t (*match_relocated_bytes)(const LeafPair *leaf, size_t a_offset, size_t b_offset);
    /* Whether `hunk` may be a relocated address, although that cannot be verified. */
    bool (*may_be_relocated)(const LeafPair *leaf, const Hunk *hunk);
    /* Sets the symbol or attribute of `root`, whose values are views of `a` and `b`. Returns false
     * if the root is really a consequence. */
    bool (*annotate)(const LeafPair *leaf, RootDifference *root);
    void *program;
};

/* Adds a root whose values are views of the leaf's bytes, with its offset and annotations. */
void leaf_add_root(const LeafPair *leaf, RootDifference root);

/* Records the size change from string `a` to `b`, whose length may be stored elsewhere. `resizes`
 * may be nullptr. */
void leaf_record_resize(GArray *resizes, Bytes a, Bytes b);

/* Classifies two versions of a string and adds them as a root. */
void leaf_add_text_root(const LeafPair *leaf, RootDifference root);

/* The maximum number of items buffered per side before they are compared and discarded. */
constexpr size_t LEAF_MAX_ITEMS = 100'000;

/* Records the changed paths among the matched items, since other differences may depend on them. */
void leaf_record_paths(const LeafPair *leaf, TextItems a, TextItems b, int separator);

/* Matches the items, and adds a root for each changed item and one for a reordering. A trailing
 * `separator` is omitted from the values; -1 means that there is none. */
void leaf_compare_items(const LeafPair *leaf, TextItems a, TextItems b, int separator);

/* Compares `ranges` as binary data, reporting the strings around each difference. */
void leaf_compare_bytes(const LeafPair *leaf, const Hunk *ranges, size_t range_count);

/* Compares lines, or a string table if `separator` is '\0'. */
void leaf_compare_lines(const LeafPair *leaf, uint8_t separator);

/* Compares as lines if both sides are text, otherwise as bytes. */
void leaf_compare_contents(const LeafPair *leaf);
