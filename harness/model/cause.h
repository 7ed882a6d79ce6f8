/* A cause, with its evidence, as a record has it. */
#pragma once

#include "model/difference.h"

enum CauseStatus : uint8_t {
    CAUSE_NONE,
    CAUSE_CONFIRMED,
    CAUSE_SUSPECTED
};

enum RemedyOutcome : uint8_t {
    REMEDY_NONE,
    REMEDY_WORKS,
    REMEDY_FAILS,
    REMEDY_BUILD_FAILED,
    REMEDY_NOT_TESTED
};

struct Proof {
    bool value_in_bytes;
    int64_t held_builds;
    int64_t varied_builds;
    int64_t shared_builds; /* only in records of 0.1.0 */
};

struct Remedy {
    const char *name;
    RemedyOutcome outcome;
    StringArray flags;
    StringMap environment;
    StringArray hold;
    const char *reason;
};

struct RecordedCause {
    const char *input;
    CauseStatus status;
    StringArray artifacts;
    RootArray roots;
    int64_t roots_left_out;
    EarliestFile *earliest;
    FileLayoutArray files;
    Sides *settings;
    Sides *values;
    Proof *proof;
    StringArray only_with;
    const char *through;
    StringArray disturbed_by;
    const char *doubt;
    const char *detail;
    const char *fix;
    RemedyArray remedies;
    const char *replay;
    bool accepted;
};
