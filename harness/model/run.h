/* The record of rcec run. */
#pragma once

#include "model/cell.h"

enum HeldVerdict : uint8_t {
    HELD_NONE,
    HELD_HOLDS,
    HELD_HOLDS_ONCE_DECLARED,
    HELD_NONDETERMINISTIC,
    HELD_UNDECIDED
};

struct Remapping {
    StringArray flags;
    StringMap environment;
};

/* A configuration as its toolchain file declares it. */
struct Definition {
    StringArray command;
    StringArray flags;
    StringArrayArray before;
    StringArray sources;
    const char *source_folder;
    StringArray outputs;
    StringMap choices;
    StringMap environment;
    Remapping *remap;
    StringArrayArray gate_flags;
    EquivalenceLevel level;
    StringArray baseline;
    StringArray run;
    int64_t runs;
    StringArray cpu_features;
    json_t *certify;
};

struct AuditSummary {
    Hypothesis hypothesis;
    IntegerMap verdicts;
    const char *class;
    const char *documented_class;
    const char *case_name; /* "case" in JSON */
    int64_t disagreements;
    EquivalenceLevel level;
    Answer kept;
    StringArray rules_without_case;
};

struct H1Result {
    Hypothesis registered;
    const char *scope;
    const char *reason;
    HeldVerdict with_inputs_held;
    StringArray declare;
    bool only_remap_flags_differ;
    int64_t builds;
    int64_t ruled_out_percent;
    bool clock_free_repeats_same_dir;
};

struct RecordedConfiguration {
    const char *name;
    const char *toolchain;
    const char *corpus;
    Definition *definition;
    const char *definition_sha256;
    StringMap inherited_sha256;
    bool installed;
    int64_t machine; /* an index into the run's machines */
    const char *tool;
    const char *compiler;
    const char *version;
    bool version_is_assumed;
    const char *problem;
    const char *undeclared;
    const char *flaky;
    H1Result *h1;
    AuditSummary *summary;
    GateStatementMap gate;
    GateStatementArray documented_classes;
    const char *main_case;
    StringMap rules;
};

struct RecordedShard {
    int64_t index;
    int64_t count;
    const char *plan_sha256;
    IntegerMap assignment;
};

struct Protocol {
    int64_t epoch;
    double gap_seconds;
    int64_t repeat;
    bool trace;
    int64_t max_builds;
    double repeat_cpu_seconds;
};

struct RecordedProgram {
    StringArray arguments;
    const char *directory;
    StringArray directories;
};

/* The options of a run, as its journal has them. An option that was not given is zero. */
struct RunRequest {
    const char *experiment;
    StringArray configs;
    StringArray corpora;
    StringArray only;
    const char *shard;
    const char *label;
    int64_t repeat;
    bool repeats_by_cost; /* no --repeat was given, so cheap cells are repeated */
    Answer trace;
    double timeout; /* in seconds */
    bool keep_outputs;
    bool no_fingerprint;
};

struct RunRecord {
    int64_t format;
    RecordKind kind;
    const char *rcec;
    const char *experiment;
    Hypothesis hypothesis;
    const char *label;
    StringArray only;
    RecordedShard *shard;
    Protocol *protocol;
    RecordedConfigurationArray configurations;
    CorpusHashMap corpora; /* corpus to program to file to SHA-256 */
    CorpusSettingsMap program_settings;
    StringMapMap toolchain_files;
    CellArray cells;
    MachineArray machines;
    Times *times;
};
