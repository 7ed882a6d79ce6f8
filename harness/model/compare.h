/* The record of rcec compare. Runs are named by their index. */
#pragma once

#include "model/difference.h"

enum CompareVerdict : uint8_t {
    COMPARE_NONE,
    COMPARE_IDENTICAL,
    COMPARE_DIFFERS,
    COMPARE_NOT_COMPARABLE
};

/* In ascending severity for the compiler. A row gets the maximum over its compared pairs. */
enum DifferenceReason : uint8_t {
    REASON_NONE,
    REASON_UNSTABLE,
    REASON_NO_FINGERPRINT,
    REASON_TOOLCHAIN,
    REASON_MACHINE,
    REASON_UNEXPLAINED
};

enum ToolchainFileRole : uint8_t {
    FILE_ROLE_NONE,
    FILE_ROLE_PROGRAM,
    FILE_ROLE_START_FILE,
    FILE_ROLE_LIBRARY,
    FILE_ROLE_HEADER,
    FILE_ROLE_OTHER
};

enum ToolchainFileChangeKind : uint8_t {
    FILE_CHANGE_NONE,
    FILE_CHANGE_CHANGED,
    FILE_CHANGE_MOVED,
    FILE_CHANGE_ONLY_FIRST,
    FILE_CHANGE_ONLY_SECOND
};

struct ComparedRun {
    const char *name;
    const char *experiment;
    const char *started;
    MachineArray machines;
};

struct OmittedRun {
    int64_t run;
    const char *reason;
};

struct ToolchainFileChange {
    const char *path;
    const char *other_path;
    ToolchainFileRole role;
    ToolchainFileChangeKind change;
};

struct ValueChange {
    const char *what;
    const char *name;
    json_t *a; /* a string, an integer or null */
    json_t *b;
};

struct ComparedOutput {
    const char *path;
    FileDigest *a;
    FileDigest *b;
    StringArray sections;
    int64_t differing_bytes;
    RootArray roots;
    int64_t roots_left_out;
    SectionRowArray layout;
};

struct RowDifference {
    IntegerArray runs;
    DifferenceReason reason;
    const char *unstable;
    StringArray inherited_variables;
    ComparedOutputArray outputs;
    ToolchainFileChangeArray toolchain_files;
    ValueChangeArray machine_changes;
};

struct ComparedRow {
    const char *configuration;
    const char *program;
    CompareVerdict verdict;
    DifferenceReason reason;
    StringArray toolchain_differences;
    bool across_machines;
    bool undeclared_outputs_differ;
    IntegerArray compared;
    OmittedRunArray left_out;
    RowDifferenceArray differences;
};

struct MovedVerdict {
    const char *configuration;
    const char *program;
    const char *column;
    IntegerArray runs;
    const char *from;
    const char *to;
    bool flaky;
    ValueChangeArray changes;
    StringArray toolchain_differences;
    bool toolchains_known;
};

struct ComparedH1 {
    const char *configuration;
    Hypothesis verdict;
    const char *reason;
};

struct CompareRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    CompareVerdict verdict;
    ComparedRunArray runs;
    ComparedRowArray rows;
    MovedVerdictArray moved;
    ComparedH1Array h1;
};
