/* The inputs on which a build can depend. Each has one file in this directory and one row in
 * `inputs`. */
#pragma once

#include "exec/plan.h"
#include "input/root_matcher.h"

typedef enum {
    INPUT_BUILD_PATH,
    INPUT_CLOCK,
    INPUT_SOURCE_MTIME, /* applied after the clock, which must not be earlier */
    INPUT_TIMEZONE,
    INPUT_LOCALE,
    INPUT_UMASK,
    INPUT_HOSTNAME,
    INPUT_HOME,
    INPUT_USER, /* applied after home, which its /etc/passwd entry contains */
    INPUT_EXEC_PATH,
    INPUT_ENVIRONMENT,
    INPUT_FILE_ORDER,
    INPUT_CPU_COUNT,
    INPUT_KERNEL,
    INPUT_TMPDIR,
    INPUT_CPU_MODEL,
    INPUT_MEMORY_SIZE,
    INPUT_MACHINE_ID, /* applied after hostname, to precede its /etc/hosts entry */
    INPUT_FILESYSTEM,
    INPUT_GIT_STATE,
    INPUT_SHELL,
    INPUT_INODE,
    INPUT_HEAP,
    INPUT_ASLR,
    INPUT_PID,
    INPUT_RANDOM,
    INPUT_THREADS,
    INPUT_COUNT,
} InputId;

/* Not an input: the cause reported for output that differs with all inputs held. */
#define NONDETERMINISTIC "nondeterministic"
#define NONDETERMINISTIC_DESCRIPTION                                                               \
    "What still differs with every input held, such as a race between parallel jobs, a name from " \
    "mktemp, or a value from the CPU's random number generator"
#define NONDETERMINISTIC_FIX                                                                       \
    "Sort what parallel jobs produce before it is written, give temporary files fixed names, and " \
    "seed each generator with a constant."

/* Selects one value of an input. Levels from 1 up are the variations. */
typedef int InputLevel;
constexpr int LEVEL_FREE = -1; /* not controlled: the host's value */
constexpr int LEVEL_HELD = 0;
constexpr int LEVEL_COUNT = 6; /* the size of per-level tables; a seeded input has more levels */

/* The minimum number of rounds (builds that vary every input) before a pass. */
constexpr unsigned ROUND_COUNT = 2;

/* Bit flags: the host capabilities that an input requires. */
typedef enum {
    REQUIRES_NOTHING = 0,
    REQUIRES_MOUNTS = 1,
    REQUIRES_PID_NAMESPACE = 2,
    REQUIRES_TRACER = 4,
} InputRequirements;

/* If a mediator input leaks into the output, other inputs can change the output through it. This
 * selects those other inputs. */
typedef enum {
    MEDIATES_NOTHING,
    MEDIATES_SEED,     /* any input, since a generator may mix it into its seed */
    MEDIATES_LAYOUT,   /* inputs that shift addresses */
    MEDIATES_PIDS,     /* inputs that change the number of processes */
    MEDIATES_CONTENTS, /* any input, unless level 1 of the mediator overwrites the memory */
} Mediation;

/* The level to use if another level breaks the build, and what then remains untested. */
typedef struct {
    InputLevel level;
    const char *untested;
} FallbackLevel;

typedef struct {
    const char *detail; /* what leaked */
    const char *fix;
} Advice;

/* Levels that apply only one part of a variation, to determine which part leaks. */
typedef struct {
    InputLevel levels[LEVEL_COUNT]; /* indexed by the full variation's level; 0 for none */
    Advice if_absent;               /* that part does not change the output */
    Advice if_partial;
    Advice if_complete; /* it changes the output as much as the full variation */
} PartialVariation;

typedef struct HostCapabilities HostCapabilities;

typedef struct {
    const char *name;
    const char *alias; /* reprotest's name, if it differs */
    const char *description;
    const char *fix;
    const char *order_fix; /* replaces `fix` if the outputs differ in ordering */
    InputRequirements requirements;
    const char
        *unsupported_reason; /* reported if `requirements` are met but the probe shows no effect */
    const char *const *host_files; /* globs of the files that it covers in /proc, /sys and /etc */

    InputLevel max_level;                 /* the highest level */
    InputLevel round_levels[ROUND_COUNT]; /* the level in each round */
    FallbackLevel fallbacks[LEVEL_COUNT];
    PartialVariation partial;
    InputLevel unrepeatable_level; /* the level that has a new value in every build; 0 for none */
    InputLevel denoising_level;    /* a level that is not a variation and may remove noise; or 0 */
    /* Whether `level` has an effect on this host; nullptr if all levels do. A level without effect
     * is replaced by its fallback. */
    bool (*has_effect)(const HostCapabilities *host, InputLevel level);
    /* Returns why the first round, which has `levels`, applies only the fallback of this input's
     * level; or nullptr. */
    const char *(*explain_fallback)(const HostCapabilities *host,
                                    const InputLevel levels[INPUT_COUNT]);
    const char *inapplicable_reason; /* reported if no level has an effect */
    /* The input that must be varied as well for `level` of this one to have its full effect. */
    struct {
        InputLevel level;
        InputId input;
    } prerequisite;

    bool is_volatile;      /* it has a new value in every build unless it is held */
    bool is_seeded;        /* the level is a seed, and each round uses a new one */
    bool is_pinnable;      /* pinning makes its held value more exact */
    bool is_drifting;      /* unless it is pinned, its leaked value differs between most builds */
    bool shifts_addresses; /* its values differ in size, which shifts allocations */
    bool expires_certificates;   /* a variation can make a download fail */
    bool limits_parallelism;     /* a variation can hide a race */
    bool is_overridden_by_epoch; /* many tools use SOURCE_DATE_EPOCH instead */
    bool advances_on_sleep;      /* sleeps advance it, even when it is pinned */
    bool sets_own_variables;     /* it is varied through variables that a normal build lacks */
    bool exposes_environment;    /* if it leaks, any environment variable may leak */
    Mediation mediates;
    int extra_weight; /* added to the prior weight of an input that is a frequent cause */

    /* Applies `level` to `plan`. Returns a description of the value, which the caller frees. */
    char *(*apply)(const HostCapabilities *host, InputLevel level, BuildPlan *plan);
    /* Returns the value as seen inside the build; the caller frees it. Every line of it must change
     * under a variation. */
    char *(*observe)(void);

    /* For each level, '|'-separated strings whose presence in an output proves that the value
     * leaked. */
    const char *sentinel_values[LEVEL_COUNT];
    /* Replaces `sentinel_values` if they depend on `host`. May return nullptr. */
    char *(*format_sentinel_values)(const HostCapabilities *host, InputLevel level);
    RootMatcher hint;      /* a match ranks this input earlier */
    RootMatcher signature; /* the roots that this input causes and a race does not */
} Input;

extern const Input *const inputs[INPUT_COUNT];

/* Returns the level of input `id` in `round`, which counts from 1. */
InputLevel input_get_round_level(InputId id, unsigned round);

/* Sets *id from an input's name or reprotest alias. The error lists the valid names. */
bool input_find(const char *name, InputId *id, GError **error);

/* The clock level that starts shortly after the held one, as in the second build of an E1 pair. */
constexpr int CLOCK_SECONDS_LATER = 3;

/* Returns the start time of the clock at `level`, in seconds. */
int64_t clock_get_start_time(const HostCapabilities *host, InputLevel level);

/* Returns the date of `time` in common formats, separated by '|'. The caller frees it. */
char *clock_format_date_sentinels(int64_t time);

/* Returns the build directory under `base` for `level` of build-path. The caller frees it. */
char *build_path_get_directory(const HostCapabilities *host, const char *base, InputLevel level);

/* Finds or compiles a locale with a non-bytewise collation, and stores it in `host`. */
void locale_prepare(HostCapabilities *host);
