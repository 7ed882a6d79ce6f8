/* The records of rcec check and rcec bootstrap. */
#pragma once

#include "model/cause.h"

enum CheckVerdict : uint8_t {
    CHECK_NONE,
    CHECK_REPRODUCIBLE,
    CHECK_UNREPRODUCIBLE,
    CHECK_BUILD_FAILED,
    CHECK_INCONCLUSIVE
};

enum BootstrapVerdict : uint8_t {
    BOOTSTRAP_NONE,
    BOOTSTRAP_PASSED,
    BOOTSTRAP_DIFFERS,
    BOOTSTRAP_FORBIDDEN,
    BOOTSTRAP_INCONCLUSIVE,
    BOOTSTRAP_BUILD_FAILED
};

struct HostFact {
    const char *path;
    const char *program;
};

struct CheckRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    CheckVerdict verdict;
    int64_t builds;
    int64_t compared_builds;
    int64_t seeds;
    int64_t seed;
    StringArray command;
    const char *source_date_epoch;
    StringArray writable;
    bool modes;
    StringArray supplied;
    StringArray varied;
    double rate_ruled_out;
    HostFactArray host_facts;
    InputReasonArray milder;
    StringArray patterns;
    FileDigestArray artifacts;
    StringArray forbidden;
    ForbiddenUseArray forbidden_used;
    RecordedCauseArray causes;
    InputReasonArray not_varied;
    InconclusiveReasonArray doubts;
    StringArray accepted_but_gone;
    Failure *failure;
    Difference *replayed;
    Difference *untraced;
    MachineArray machines;
    Times *times;
};

struct RecordedRecipe {
    const char *name;
    const char *sha256;
    const char *source_sha256;
    int64_t outputs_left_out;
    StringArray compiled_left_out;
    StringArray links_left_out;
};

struct ShippedCompiler {
    const char *sha256;
    Answer matches;
    FileDigestArray artifacts;
};

struct BootstrapStage {
    int64_t stage;
    const char *sha256;
    Failure *failure;
};

struct BootstrapParent {
    const char *name;
    StringArray command;
    const char *sha256;
    StringArray compilers;
    const char *kin;
    Answer fixpoint;
    BootstrapStageArray stages;
};

struct BootstrapRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    BootstrapVerdict verdict;
    Answer fixpoint;
    Answer diverse;
    RecordedRecipe *recipe;
    BootstrapParentArray parents;
    FileDigestArray artifacts;
    ShippedCompiler *shipped;
    DifferenceArray differences;
    InconclusiveReasonArray doubts;
    InputReasonArray not_held;
    StringArray shared_programs;
    StringArray forbidden;
    StringArray forbidden_next;
    ForbiddenUseArray forbidden_used;
    MachineArray machines;
    Times *times;
};
