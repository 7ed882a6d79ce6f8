/* One measurement of a run: a program under a configuration, in one column. */
#pragma once

#include "model/cause.h"

enum PairKind : uint8_t {
    PAIR_KIND_NONE,
    PAIR_KIND_SAME_DIR,
    PAIR_KIND_TWO_DIRS,
    PAIR_KIND_REMAPPED,
    PAIR_KIND_CLOCK_FREE
};

enum Verdict : uint8_t {
    VERDICT_NONE,
    VERDICT_IDENTICAL,
    VERDICT_DIFFERS,
    VERDICT_NOT_TESTED,
    VERDICT_NOT_INSTALLED,
    VERDICT_BUILD_FAILED,
    VERDICT_INCONCLUSIVE,
    VERDICT_EMITS_NOTHING,
    VERDICT_EMITS_NOTHING_UNLESS_CONFIGURED,
    VERDICT_EMITS_UNLESS_CONFIGURED_NOT_TO,
    VERDICT_ALWAYS_EMITS,
    VERDICT_VOID,
    VERDICT_CRASHED,
    VERDICT_TIMED_OUT,
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_ACCEPTED,
    VERDICT_REJECTED,
    VERDICT_NO_RULE,
    VERDICT_REFUTED,
    VERDICT_NOT_REFUTED,
    VERDICT_CERTIFIED,
    VERDICT_LOSSY,
    VERDICT_OFF_REFERENCE
};

enum Agreement : uint8_t {
    AGREEMENT_NONE,
    AGREEMENT_AGREES,
    AGREEMENT_DISAGREES,
    AGREEMENT_NOT_STATED
};

enum CompileOutcome : uint8_t {
    OUTCOME_NONE,
    OUTCOME_EMITTED, /* a declared output was written, with any exit status */
    OUTCOME_STOPPED,
    OUTCOME_CRASHED,
    OUTCOME_TIMED_OUT
};

enum OldOutput : uint8_t {
    OLD_OUTPUT_NONE,
    OLD_OUTPUT_KEPT,
    OLD_OUTPUT_REMOVED,
    OLD_OUTPUT_OVERWRITTEN
};

enum EquivalenceLevel : uint8_t {
    EQUIVALENCE_NONE,
    EQUIVALENCE_EXACT,
    EQUIVALENCE_BITWISE_IN_CLASS,
    EQUIVALENCE_BOUNDED,
    EQUIVALENCE_LOSSY
};

enum ConformanceBand : uint8_t {
    BAND_NONE,
    BAND_MUST_ACCEPT,
    BAND_MUST_REJECT,
    BAND_MAY_REJECT
};

/* One output of two builds. A side is nullptr if its build did not write it. */
struct OutputPair {
    const char *path;
    const char *path_sha256;
    bool identical;
    FileDigest *a;
    FileDigest *b;
    int64_t differing_bytes;
    IntegerMap sections;
    SectionRowArray layout;
    RootArray roots;
    int64_t roots_left_out;
};

struct UndeclaredOutputs {
    int64_t count;
    const char *sha256;
    int64_t differing_count;
    StringArray differing;
};

struct Fingerprint {
    const char *sha256;
    const char *target;
    bool lacks_tool;
    StringArray programs;
    StringMap folders;  /* each directory's key in the run's toolchain_files */
    StringMapMap files; /* in place of `folders` until the run ends: directory to name to SHA-256 */
    const char *problem;
};

struct OutputDigest {
    const char *of;
    const char *sha256;
    int64_t size;
};

struct Explanation {
    StringArray a;
    StringArray b;
};

/* What a compiler's documentation says of a case. */
struct GateStatement {
    const char *says;
    const char *source;
    const char *class;
    StringArray cases; /* in a configuration's documented_classes */
};

struct CompileResult {
    CompileOutcome outcome;
    int64_t status;
    const char *ended;
    FileDigestMap files;
    const char *diagnostic;
    const char *stdout_text; /* "stdout" in JSON */
};

struct GateTrial {
    StringArray flags;
    CompileResult *twin;
    CompileResult *fault;
    OldOutput old_output;
};

struct ResultDeviation {
    int64_t differing;
    int64_t differing_bits;
    int64_t nan_changes;
    int64_t zero_sign_changes;
    int64_t class_changes;
    int64_t ulps;
    int64_t ordinary_ulps;
    double absolute;
    double relative;
};

struct RunVariation {
    int64_t count;
    int64_t distinct;
    ResultDeviation *against_first;
};

struct LevelBreak {
    const char *against;
    int64_t count;
    int64_t ordinary;
    int64_t first;
    StringArray inputs;
    const char *got;
    const char *expected;
};

struct Certificate {
    bool certified;
    NumberArray range;
    const char *reason;
    const char *model;
    const char *prover_said;
};

struct Cell {
    const char *configuration;
    const char *program;
    Verdict verdict;
    const char *reason;
    Failure *failure;
    Fingerprint *fingerprint;
    OutputDigest *digest;
    /* E1 and sensitivity */
    PairKind pair;
    const char *input;
    int64_t differing_bytes;
    OutputPairArray outputs;
    OutputPairArray unpaired_outputs;
    UndeclaredOutputs *undeclared_outputs;
    int64_t builds;
    bool shares_first_build;
    bool intermittent;
    bool rechecked;
    bool only_remap_flags_differ;
    bool traced;
    RecordedCauseArray causes;
    RemedyArray remedies;
    Explanation *explanation;
    /* E2 */
    GateStatement *documented;
    Agreement agreement;
    GateTrialArray trials;
    /* E3 */
    EquivalenceLevel level;
    json_t *bound;
    int64_t results;
    int64_t unbounded;
    ResultDeviation *against_baseline;
    ResultDeviation *against_oracle;
    RunVariation *runs;
    const char *device;
    bool flush_to_zero;
    bool denormals_are_zero;
    StringArray vector_imports;
    LevelBreak *breaks;
    Certificate *certificate;
    /* Conformance */
    const char *rule;
    ConformanceBand band;
    CompileResult *build;
    const char *printed;
    const char *expected;
};
