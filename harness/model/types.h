/* The list of the model's types. Each has a ModelType named model_type_NAME, which its codec uses.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct json_t json_t;

/* clang-format off */

/* Reference-counted structs. Each also gets NAMEArray, an array of pointers to it. */
#define MODEL_OBJECTS(X) \
    X(Machine) X(Times) X(RepeatTimes) X(TracingTimes) X(Failure) X(FileDigest) X(Sides) \
    X(InputReason) X(InconclusiveReason) X(ForbiddenUse) X(Root) X(SectionRow) X(FileLayout) \
    X(EarliestFile) X(Difference) X(DiffNote) X(DiffRecord) X(Proof) X(Remedy) X(RecordedCause) \
    X(OutputPair) X(UndeclaredOutputs) X(Fingerprint) X(OutputDigest) X(Explanation) \
    X(GateStatement) X(CompileResult) X(GateTrial) X(ResultDeviation) X(RunVariation) \
    X(LevelBreak) X(Certificate) X(Cell) X(Remapping) X(Definition) X(AuditSummary) X(H1Result) \
    X(RecordedConfiguration) X(RecordedShard) X(Protocol) X(RecordedProgram) X(RunRecord) \
    X(HostFact) X(CheckRecord) X(RecordedRecipe) X(ShippedCompiler) X(BootstrapStage) \
    X(BootstrapParent) X(BootstrapRecord) X(ComparedOutput) X(ComparedRun) X(OmittedRun) \
    X(ToolchainFileChange) X(ValueChange) X(RowDifference) X(ComparedRow) X(MovedVerdict) \
    X(ComparedH1) X(CompareRecord) X(ToolchainStatus) X(InputStatus) X(DoctorRecord) \
    X(BenchResult) X(BenchRecord) X(RunRequest)

/* In each, NONE (0) stands for no value, or for one that only a newer rcec knows. */
#define MODEL_ENUMS(X) \
    X(RecordKind) X(Hypothesis) X(ForbiddenAct) X(RootKind) X(SectionState) X(BootstrapGate) \
    X(CauseStatus) X(RemedyOutcome) X(PairKind) X(Verdict) X(Agreement) X(CompileOutcome) \
    X(OldOutput) X(EquivalenceLevel) X(ConformanceBand) X(HeldVerdict) X(CheckVerdict) \
    X(BootstrapVerdict) X(CompareVerdict) X(DifferenceReason) X(ToolchainFileRole) \
    X(ToolchainFileChangeKind)

/* clang-format on */

/* Other arrays, and maps from strings, with the name and the C type of their elements. */
#define MODEL_CONTAINERS(ARRAY, MAP)                                                               \
    ARRAY(StringArray, String, const char *)                                                       \
    ARRAY(IntegerArray, Integer, int64_t)                                                          \
    ARRAY(NumberArray, Number, double)                                                             \
    ARRAY(StringArrayArray, StringArray, StringArray)                                              \
    MAP(StringMap, String, const char *)                                                           \
    MAP(IntegerMap, Integer, int64_t)                                                              \
    MAP(StringArrayMap, StringArray, StringArray)                                                  \
    MAP(StringMapMap, StringMap, StringMap)                                                        \
    MAP(CorpusHashMap, StringMapMap, StringMapMap)                                                 \
    MAP(FileDigestMap, FileDigest, FileDigest *)                                                   \
    MAP(GateStatementMap, GateStatement, GateStatement *)                                          \
    MAP(CellArrayMap, CellArray, CellArray)                                                        \
    MAP(CellMatrix, CellArrayMap, CellArrayMap)                                                    \
    MAP(RecordedProgramMap, RecordedProgram, RecordedProgram *)                                    \
    MAP(CorpusSettingsMap, RecordedProgramMap, RecordedProgramMap)

/* JSON's null, false and true. */
typedef enum : uint8_t {
    ANSWER_UNKNOWN,
    ANSWER_NO,
    ANSWER_YES
} Answer;

typedef enum {
    MODEL_STRING,
    MODEL_INTEGER,
    MODEL_NUMBER,
    MODEL_BOOLEAN,
    MODEL_ANSWER,
    MODEL_JSON, /* a value that the model does not interpret */
    MODEL_ENUM,
    MODEL_OBJECT,
    MODEL_ARRAY,
    MODEL_MAP,
} ModelKind;

typedef struct ModelType ModelType;

typedef struct {
    const char *key;
    size_t offset;
    const ModelType *type;
    bool is_required; /* a new object is encoded with it, even if it is zero */
} ModelField;

struct ModelType {
    ModelKind kind;
    size_t size;              /* of a field or an element of this type */
    const ModelType *element; /* of an array or a map */
    size_t object_size;
    const ModelField *fields;
    const char *const *names; /* of an enum's values */
    size_t count;             /* of `fields` or `names` */
};

void model_unref(const void *object);
void model_clear_value(const ModelType *type, void *value);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define MODEL_DECLARE_CONTAINER(Name, Item)                                                        \
    typedef struct {                                                                               \
        Item *items;                                                                               \
        size_t count;                                                                              \
    } Name;                                                                                        \
    extern const ModelType model_type_##Name;                                                      \
    static inline void model_clear_##Name(Name *container)                                         \
    {                                                                                              \
        model_clear_value(&model_type_##Name, container);                                          \
    }                                                                                              \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, model_clear_##Name)
#define MODEL_DECLARE_ARRAY(Name, Element, Item) MODEL_DECLARE_CONTAINER(Name, Item)
#define MODEL_DECLARE_MAP(Name, Element, Value)                                                    \
    typedef struct {                                                                               \
        const char *key;                                                                           \
        Value value;                                                                               \
    } Name##Entry;                                                                                 \
    MODEL_DECLARE_CONTAINER(Name, Name##Entry)
#define MODEL_DECLARE_OBJECT(Name)                                                                 \
    typedef struct Name Name;                                                                      \
    extern const ModelType model_type_##Name;                                                      \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(Name, model_unref)                                               \
    MODEL_DECLARE_CONTAINER(Name##Array, Name *)
#define MODEL_DECLARE_ENUM(Name)                                                                   \
    enum Name : uint8_t;                                                                           \
    typedef enum Name Name;                                                                        \
    extern const ModelType model_type_##Name;

extern const ModelType model_type_String, model_type_Integer, model_type_Number, model_type_Boolean,
    model_type_Answer, model_type_Json;
MODEL_OBJECTS(MODEL_DECLARE_OBJECT)
MODEL_ENUMS(MODEL_DECLARE_ENUM)
MODEL_CONTAINERS(MODEL_DECLARE_ARRAY, MODEL_DECLARE_MAP)

/* The ModelType of an expression. */
#define MODEL_VALUE_CASE(Name, ...)                                                                \
    Name:                                                                                          \
    &model_type_##Name,
#define MODEL_OBJECT_CASE(Name) Name * : &model_type_##Name, MODEL_VALUE_CASE(Name##Array)
#define MODEL_TYPE_OF(value)                                                                       \
    _Generic((value),                                                                              \
        MODEL_OBJECTS(MODEL_OBJECT_CASE) MODEL_ENUMS(MODEL_VALUE_CASE)                             \
            MODEL_CONTAINERS(MODEL_VALUE_CASE, MODEL_VALUE_CASE) Answer: &model_type_Answer,       \
        const char *: &model_type_String,                                                          \
        int64_t: &model_type_Integer,                                                              \
        double: &model_type_Number,                                                                \
        bool: &model_type_Boolean,                                                                 \
        json_t *: &model_type_Json)
/* NOLINTEND(bugprone-macro-parentheses) */
