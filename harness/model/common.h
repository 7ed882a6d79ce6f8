/* What several kinds of record share. */
#pragma once

#include "model/model.h"

enum RecordKind : uint8_t {
    RECORD_NONE,
    RECORD_RUN,
    RECORD_CHECK,
    RECORD_BOOTSTRAP,
    RECORD_COMPARE,
    RECORD_DIFF,
    RECORD_DOCTOR,
    RECORD_BENCH
};

enum Hypothesis : uint8_t {
    HYPOTHESIS_NONE,
    HYPOTHESIS_HOLDS,
    HYPOTHESIS_REFUTED,
    HYPOTHESIS_UNDECIDED
};

enum ForbiddenAct : uint8_t {
    FORBIDDEN_NONE,
    FORBIDDEN_RUN,
    FORBIDDEN_READ
};

struct RepeatTimes {
    int64_t builds;
    double cpu_seconds;
};

struct TracingTimes {
    int64_t builds;
    double build_cpu_seconds;
    double tracer_cpu_seconds;
};

struct Times {
    const char *started;
    double wall_seconds;
    int64_t builds;
    double build_cpu_seconds;
    double harness_cpu_seconds;
    bool resumed;
    RepeatTimes *repeats;
    TracingTimes *tracing;
};

struct Machine {
    const char *system;
    const char *kernel;
    const char *architecture;
    const char *cpu;
    const char *cpu_features;
    int64_t cores;
    int64_t jobs;
    int64_t memory_bytes;
    const char *label; /* these three only in a merged run */
    int64_t shard;
    Times *times;
};

/* A build that failed. */
struct Failure {
    const char *reason;
    const char *log;
    const char *log_tail;
    bool timed_out;
    StringArray works_if_free;
    bool denies_outside_writes;
    int64_t ignored_files;
    int64_t removed_artifacts;
};

/* An artifact, one side of an output, or an operand of a diff. */
struct FileDigest {
    const char *sha256;
    int64_t size;
    const char *path;
    bool special;
    int64_t entries;
    int64_t build_dir_copies;
    int64_t scratch_dir_copies;
    StringMap section_sha256;
};

struct Sides {
    const char *a;
    const char *b;
};

/* An input that was not held, not varied, or varied less than in full. */
struct InputReason {
    const char *input;
    const char *reason;
    bool chosen;
    const char *untested;
    Failure *failure;
};

/* A reason for an inconclusive verdict. */
struct InconclusiveReason {
    const char *kind;
    const char *text;
    StringArray files;
    StringArray parents;
    Failure *failure;
};

/* Returns the element with that `text`, after appending one if there is none. */
InconclusiveReason *inconclusive_reasons_add(InconclusiveReasonArray *doubts, const char *kind,
                                             const char *text);

struct ForbiddenUse {
    const char *tool;
    ForbiddenAct act;
    const char *path;
};
