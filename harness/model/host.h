/* The records that describe a machine: those of rcec doctor and of the benchmarks. */
#pragma once

#include "model/common.h"

struct ToolchainStatus {
    const char *name;
    const char *toolchain;
    bool installed;
    const char *tool;
    const char *compiler;
    const char *version;
    bool version_is_assumed;
    const char *problem;
    const char *install;
};

struct InputStatus {
    const char *input;
    bool held;
    bool varied;
    const char *reason;
};

struct DoctorRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    MachineArray machines;
    ToolchainStatusArray configurations;
    InputStatusArray inputs;
};

struct BenchResult {
    const char *group;
    const char *name;
    double value;
    const char *unit;
    const char *target;
    Answer met;
    const char *method;
    bool headline;
    NumberArray interval; /* its lower and upper end */
};

struct BenchRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    const char *started;
    MachineArray machines;
    BenchResultArray results;
};
