/* Where two files differ. */
#pragma once

#include "model/common.h"

/* In listing order: kinds that identify a build input come first. */
enum RootKind : uint8_t {
    KIND_NONE,
    KIND_PATH,
    KIND_TIMESTAMP,
    KIND_OWNER,
    KIND_MODE,
    KIND_ORDER,
    KIND_ADDRESS,
    KIND_CODE,
    KIND_ADDED,
    KIND_REMOVED,
    KIND_UNKNOWN,
    KIND_COMPRESSION,
    KIND_UNDECIDED /* may be just a consequence of a changed path */
};
constexpr size_t KIND_COUNT = KIND_UNDECIDED + 1;

enum SectionState : uint8_t {
    SECTION_NONE,
    SECTION_SAME,
    SECTION_CONSEQUENCE,
    SECTION_ROOT
};

enum BootstrapGate : uint8_t {
    GATE_NONE,
    GATE_FIXPOINT,
    GATE_DIVERSE,
    GATE_SHIPPED
};

/* A difference that is not a consequence of another. */
struct Root {
    StringArray path;
    RootKind kind;
    const char *a;
    const char *b;
    bool hex;
    bool cut;
    int64_t offset;
    int64_t line;
    const char *symbol;
    const char *attribute;
    const char *note;
    int64_t count;
    int64_t bytes;
    bool values_vary;
    StringArrayArray also;
};

struct SectionRow {
    const char *name;
    SectionState state;
    int64_t size;
    int64_t differing_bytes;
    int64_t count;
};

struct FileLayout {
    const char *path;
    IntegerMap sections;
    SectionRowArray layout;
};

/* The first intermediate file that differs. */
struct EarliestFile {
    const char *path;
    RootArray roots;
    int64_t roots_left_out;
};

/* The difference between the artifacts of two builds. */
struct Difference {
    StringArray artifacts;
    RootArray roots;
    int64_t roots_left_out;
    EarliestFile *earliest;
    FileLayoutArray files;
    Sides *settings;
    BootstrapGate gate; /* these three only in a bootstrap */
    const char *parent;
    const char *other;
};

struct DiffNote {
    StringArray path;
    const char *text;
};

struct DiffRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    bool identical;
    FileDigest *a;
    FileDigest *b;
    int64_t differing_bytes;
    int64_t changed_bytes;
    IntegerMap sections;
    SectionRowArray layout;
    RootArray roots;
    int64_t unlisted_roots;
    IntegerMap consequences;
    int64_t excluded;
    DiffNoteArray notes;
    int64_t unlisted_notes;
};
