/* The ModelType of each type. A field or a value that is added to a header is added here too. */
#include "model/record.h"

const ModelType model_type_String = {.kind = MODEL_STRING, .size = sizeof(char *)};
const ModelType model_type_Integer = {.kind = MODEL_INTEGER, .size = sizeof(int64_t)};
const ModelType model_type_Number = {.kind = MODEL_NUMBER, .size = sizeof(double)};
const ModelType model_type_Boolean = {.kind = MODEL_BOOLEAN, .size = sizeof(bool)};
const ModelType model_type_Answer = {.kind = MODEL_ANSWER, .size = sizeof(Answer)};
const ModelType model_type_Json = {.kind = MODEL_JSON, .size = sizeof(json_t *)};

#define CONTAINER(container_kind, Name, Element)                                                   \
    const ModelType model_type_##Name = {                                                          \
        .kind = (container_kind), .size = sizeof(Name), .element = &model_type_##Element};
#define ARRAY(Name, Element, ...) CONTAINER(MODEL_ARRAY, Name, Element)
#define MAP(Name, Element, ...) CONTAINER(MODEL_MAP, Name, Element)
MODEL_CONTAINERS(ARRAY, MAP)

/* The names are in the order of the values, from 1. */
#define ENUM(Name, ...)                                                                            \
    static const char *const names_of_##Name[] = {nullptr, __VA_ARGS__};                           \
    const ModelType model_type_##Name = {.kind = MODEL_ENUM,                                       \
                                         .size = sizeof(Name),                                     \
                                         .names = names_of_##Name,                                 \
                                         .count = G_N_ELEMENTS(names_of_##Name)}

/* Two keys cannot be the names of fields. */
#define KEY(name)                                                                                  \
    (__builtin_strcmp(name, "case_name") == 0     ? "case"                                         \
     : __builtin_strcmp(name, "stdout_text") == 0 ? "stdout"                                       \
                                                  : (name))

/* FIELDS makes a ModelField of each name. It is recursive, and RESCAN expands it 64 times. */
#define RESCAN(...) RESCAN_16(RESCAN_16(RESCAN_16(RESCAN_16(__VA_ARGS__))))
#define RESCAN_16(...) RESCAN_4(RESCAN_4(RESCAN_4(RESCAN_4(__VA_ARGS__))))
#define RESCAN_4(...) UNPACK(UNPACK(UNPACK(UNPACK(__VA_ARGS__))))
#define UNPACK(...) __VA_ARGS__
#define PARENTHESES ()
#define FIELDS(Name, is_required, ...) __VA_OPT__(RESCAN(FIELD(Name, is_required, __VA_ARGS__)))
#define FIELD(Name, is_required, field, ...)                                                       \
    DESCRIBE_FIELD(Name, is_required, field)                                                       \
    __VA_OPT__(NEXT_FIELD PARENTHESES(Name, is_required, __VA_ARGS__))
#define NEXT_FIELD() FIELD
#define DESCRIBE_FIELD(Name, is_required, field)                                                   \
    {KEY(#field), offsetof(Name, field), MODEL_TYPE_OF(((Name *)nullptr)->field), is_required},

/* The two lists are the required fields and the others. */
#define OBJECT(Name, required, optional)                                                           \
    static const ModelField fields_of_##Name[] = {FIELDS(Name, true, UNPACK required)              \
                                                      FIELDS(Name, false, UNPACK optional)};       \
    static_assert(G_N_ELEMENTS(fields_of_##Name) <= 64);                                           \
    ARRAY(Name##Array, Name)                                                                       \
    const ModelType model_type_##Name = {.kind = MODEL_OBJECT,                                     \
                                         .size = sizeof(Name *),                                   \
                                         .object_size = sizeof(Name),                              \
                                         .fields = fields_of_##Name,                               \
                                         .count = G_N_ELEMENTS(fields_of_##Name)}

ENUM(RecordKind, "run", "check", "bootstrap", "compare", "diff", "doctor", "bench");
ENUM(Hypothesis, "holds", "refuted", "undecided");
ENUM(ForbiddenAct, "run", "read");
OBJECT(RepeatTimes, (builds, cpu_seconds), ());
OBJECT(TracingTimes, (builds, build_cpu_seconds, tracer_cpu_seconds), ());
OBJECT(Times, (started, wall_seconds, builds, build_cpu_seconds, harness_cpu_seconds),
       (resumed, repeats, tracing));
OBJECT(Machine, (system, kernel, architecture, cpu),
       (cpu_features, cores, jobs, memory_bytes, label, shard, times));
OBJECT(Failure, (reason),
       (log, log_tail, timed_out, works_if_free, denies_outside_writes, ignored_files,
        removed_artifacts));
OBJECT(FileDigest, (sha256, size),
       (path, special, entries, build_dir_copies, scratch_dir_copies, section_sha256));
OBJECT(Sides, (a, b), ());
OBJECT(InputReason, (input, reason), (chosen, untested, failure));
OBJECT(InconclusiveReason, (kind, text), (files, parents, failure));
OBJECT(ForbiddenUse, (tool, act, path), ());
ENUM(RootKind, "path", "timestamp", "owner", "mode", "order", "address", "code", "added", "removed",
     "unknown", "compression", "undecided");
ENUM(SectionState, "same", "consequence", "root");
ENUM(BootstrapGate, "fixpoint", "diverse", "shipped");
OBJECT(Root, (path, kind),
       (a, b, hex, cut, offset, line, symbol, attribute, note, count, bytes, values_vary, also));
OBJECT(SectionRow, (name, state, size, differing_bytes), (count));
OBJECT(FileLayout, (path, sections, layout), ());
OBJECT(EarliestFile, (path, roots), (roots_left_out));
OBJECT(Difference, (artifacts, roots),
       (roots_left_out, earliest, files, settings, gate, parent, other));
OBJECT(DiffNote, (path, text), ());
OBJECT(DiffRecord,
       (format, kind, identical, a, b, differing_bytes, changed_bytes, sections, layout, roots,
        unlisted_roots, consequences, excluded, notes),
       (rcec, unlisted_notes));
ENUM(CauseStatus, "confirmed", "suspected");
ENUM(RemedyOutcome, "works", "fails", "build-failed", "not-tested");
OBJECT(Proof, (value_in_bytes, held_builds, varied_builds), (shared_builds));
OBJECT(Remedy, (name, outcome), (flags, environment, hold, reason));
OBJECT(RecordedCause, (input, status),
       (artifacts, roots, roots_left_out, earliest, files, settings, values, proof, only_with,
        through, disturbed_by, doubt, detail, fix, remedies, replay, accepted));
ENUM(PairKind, "same-dir", "two-dirs", "remapped", "clock-free");
ENUM(Verdict, "identical", "differs", "not-tested", "not-installed", "build-failed", "inconclusive",
     "emits-nothing", "emits-nothing-unless-configured", "emits-unless-configured-not-to",
     "always-emits", "void", "crashed", "timed-out", "passed", "failed", "accepted", "rejected",
     "no-rule", "refuted", "not-refuted", "certified", "lossy", "off-reference");
ENUM(Agreement, "agrees", "disagrees", "not-stated");
ENUM(CompileOutcome, "emitted", "stopped", "crashed", "timed-out");
ENUM(OldOutput, "kept", "removed", "overwritten");
ENUM(EquivalenceLevel, "exact", "bitwise-in-class", "bounded", "lossy");
ENUM(ConformanceBand, "must-accept", "must-reject", "may-reject");
OBJECT(OutputPair, (path, differing_bytes),
       (path_sha256, identical, a, b, sections, layout, roots, roots_left_out));
OBJECT(UndeclaredOutputs, (count, sha256, differing_count, differing), ());
OBJECT(Fingerprint, (), (sha256, target, lacks_tool, programs, folders, files, problem));
OBJECT(OutputDigest, (of, sha256, size), ());
OBJECT(Explanation, (a, b), ());
OBJECT(GateStatement, (says), (source, class, cases));
OBJECT(CompileResult, (outcome, files, diagnostic, stdout_text), (status, ended));
OBJECT(GateTrial, (flags, twin), (fault, old_output));
OBJECT(ResultDeviation,
       (differing, differing_bits, nan_changes, zero_sign_changes, class_changes, ulps,
        ordinary_ulps, absolute, relative),
       ());
OBJECT(RunVariation, (count, distinct, against_first), ());
OBJECT(LevelBreak, (against, count, ordinary, first, inputs, got, expected), ());
OBJECT(Certificate, (certified, range), (reason, model, prover_said));
OBJECT(Cell, (configuration, program, verdict),
       (reason, failure, fingerprint, digest, pair, input, differing_bytes, outputs,
        unpaired_outputs, undeclared_outputs, builds, shares_first_build, intermittent, rechecked,
        only_remap_flags_differ, traced, causes, remedies, explanation, documented, agreement,
        trials, level, bound, results, unbounded, against_baseline, against_oracle, runs, device,
        flush_to_zero, denormals_are_zero, vector_imports, breaks, certificate, rule, band, build,
        printed, expected));
ENUM(HeldVerdict, "holds", "holds-once-declared", "nondeterministic", "undecided");
OBJECT(Remapping, (), (flags, environment));
OBJECT(Definition, (command),
       (flags, before, sources, source_folder, outputs, choices, environment, remap, gate_flags,
        level, baseline, run, runs, cpu_features, certify));
OBJECT(AuditSummary, (hypothesis, verdicts),
       (class, documented_class, case_name, disagreements, level, kept, rules_without_case));
OBJECT(H1Result, (registered, reason, with_inputs_held),
       (scope, declare, only_remap_flags_differ, builds, ruled_out_percent,
        clock_free_repeats_same_dir));
OBJECT(RecordedConfiguration, (name, toolchain, corpus, definition, definition_sha256, installed),
       (inherited_sha256, machine, tool, compiler, version, version_is_assumed, problem, undeclared,
        flaky, h1, summary, gate, documented_classes, main_case, rules));
OBJECT(RecordedShard, (index, count, plan_sha256, assignment), ());
OBJECT(Protocol, (epoch, gap_seconds, repeat, trace), (max_builds, repeat_cpu_seconds));
OBJECT(RecordedProgram, (), (arguments, directory, directories));
OBJECT(RunRequest, (),
       (experiment, configs, corpora, only, shard, label, repeat, repeats_by_cost, trace, timeout,
        keep_outputs, no_fingerprint));
OBJECT(RunRecord,
       (format, kind, experiment, protocol, configurations, corpora, cells, machines, times),
       (rcec, hypothesis, label, only, shard, program_settings, toolchain_files));
ENUM(CheckVerdict, "reproducible", "unreproducible", "build-failed", "inconclusive");
ENUM(BootstrapVerdict, "passed", "differs", "forbidden", "inconclusive", "build-failed");
OBJECT(HostFact, (path, program), ());
OBJECT(CheckRecord,
       (format, kind, verdict, builds, command, source_date_epoch, artifacts, causes, not_varied,
        doubts, machines, times),
       (rcec, compared_builds, seeds, seed, writable, modes, supplied, varied, rate_ruled_out,
        host_facts, milder, patterns, forbidden, forbidden_used, accepted_but_gone, failure,
        replayed, untraced));
OBJECT(RecordedRecipe, (name, sha256, source_sha256),
       (outputs_left_out, compiled_left_out, links_left_out));
OBJECT(ShippedCompiler, (sha256, matches), (artifacts));
OBJECT(BootstrapStage, (stage), (sha256, failure));
OBJECT(BootstrapParent, (name, command, sha256, fixpoint, stages), (compilers, kin));
OBJECT(BootstrapRecord,
       (format, kind, verdict, fixpoint, diverse, recipe, parents, artifacts, differences, doubts,
        machines, times),
       (rcec, shipped, not_held, shared_programs, forbidden, forbidden_next, forbidden_used));
ENUM(CompareVerdict, "identical", "differs", "not-comparable");
ENUM(DifferenceReason, "unstable", "no-fingerprint", "toolchain", "machine", "unexplained");
ENUM(ToolchainFileRole, "program", "start-file", "library", "header", "other");
ENUM(ToolchainFileChangeKind, "changed", "moved", "only-first", "only-second");
OBJECT(ComparedRun, (name, experiment, started, machines), ());
OBJECT(OmittedRun, (run, reason), ());
OBJECT(ToolchainFileChange, (path, role, change), (other_path));
OBJECT(ValueChange, (what), (name, a, b));
OBJECT(ComparedOutput, (path), (a, b, sections, differing_bytes, roots, roots_left_out, layout));
OBJECT(RowDifference, (runs, reason, outputs, toolchain_files, machine_changes),
       (unstable, inherited_variables));
OBJECT(ComparedRow,
       (configuration, program, verdict, toolchain_differences, compared, left_out, differences),
       (reason, across_machines, undeclared_outputs_differ));
OBJECT(MovedVerdict,
       (configuration, program, column, runs, from, to, changes, toolchain_differences),
       (flaky, toolchains_known));
OBJECT(ComparedH1, (configuration, verdict, reason), ());
OBJECT(CompareRecord, (format, kind, verdict, runs, rows, moved, h1), (rcec));
OBJECT(ToolchainStatus, (name, toolchain, installed),
       (tool, compiler, version, version_is_assumed, problem, install));
OBJECT(InputStatus, (input, held, varied), (reason));
OBJECT(DoctorRecord, (format, kind, inputs), (rcec, machines, configurations));
OBJECT(BenchResult, (group, name, value, unit, target, met, method), (headline, interval));
OBJECT(BenchRecord, (format, kind, started, machines, results), (rcec));
