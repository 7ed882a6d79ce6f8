#include "locate/evidence.h"

#include "locate/published_roots.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_DIFFED_FILES = 8;

static Root *create_mode_root(const OutputFile *a, const OutputFile *b)
{
    g_autofree char *a_mode = g_strdup_printf("%04o", a->compared_mode & ALLPERMS);
    g_autofree char *b_mode = g_strdup_printf("%04o", b->compared_mode & ALLPERMS);
    return MODEL_NEW(Root, .kind = KIND_MODE, .a = a_mode, .b = b_mode);
}

/* Appends `root`, whose reference it steals, with `name` in front of its path. */
static void append_file_root(RootArray *roots, const char *name, Root *root)
{
    g_autofree char *escaped_name = text_escape_string(name);
    ARRAY_INSERT(&root->path, 0, escaped_name);
    ARRAY_APPEND(roots, root);
}

/* Appends the roots of the output file `name`. Returns the diff of its contents, which `runner`
 * owns, or nullptr if there is none. */
static const DiffRecord *append_roots(RootArray *roots, const BuildRunner *runner,
                                      const GPtrArray *a, const GPtrArray *b, const char *name)
{
    const OutputFile *a_file = output_files_find(a, name);
    const OutputFile *b_file = output_files_find(b, name);
    if (!a_file || !b_file) {
        append_file_root(roots, name,
                         MODEL_NEW(Root, .kind = a_file ? KIND_REMOVED : KIND_ADDED,
                                   .a = a_file ? "written" : "not written",
                                   .b = b_file ? "written" : "not written"));
        return nullptr;
    }
    if (a_file->compared_mode != b_file->compared_mode)
        append_file_root(roots, name, create_mode_root(a_file, b_file));
    if (sha256_equal(&a_file->hash, &b_file->hash))
        return nullptr;
    const DiffRecord *diff = build_runner_diff_files(runner, a_file, b_file);
    for (size_t i = 0; diff && i < diff->roots.count; i++)
        append_file_root(roots, name, MODEL_COPY(diff->roots.items[i]));
    return diff;
}

/* Logs and dependency files differ for many reasons, and nothing is built from them. */
static bool is_log_or_dependency_file(const char *name)
{
    static const char *const names[] = {"*.log", "*_log",        "*-log.txt",
                                        "*.d",   "*.ninja_deps", nullptr};
    return text_matches_any(name, names);
}

/* Whether the intermediate file also differs between builds with equal artifacts. */
static bool is_irrelevant(const BuildRunner *runner, const BuildRun *run, const OutputFile *file)
{
    for (guint i = 0; i < runner->runs->len; i++) {
        const BuildRun *other = runner->runs->pdata[i];
        const OutputFile *other_file = output_files_find(other->outputs.intermediates, file->name);
        if (!other->result.failure &&
            (!other_file || !sha256_equal(&other_file->hash, &file->hash)) &&
            assignment_equal(&other->assignment, &run->assignment) &&
            !build_runs_differ(run, other))
            return true;
    }
    return false;
}

static bool is_earlier(const OutputFile *a, const OutputFile *b)
{
    return !b ||
           (a->is_read_later != b->is_read_later ? a->is_read_later : a->mtime_ns < b->mtime_ns);
}

/* Returns nullptr if no intermediate file qualifies. */
static EarliestFile *find_earliest_file(const BuildRunner *runner, const BuildRun *a,
                                        const BuildRun *b, const GPtrArray *artifacts)
{
    int64_t max_mtime = 0;
    for (guint i = 0; i < artifacts->len; i++) {
        const OutputFile *artifact = output_files_find(a->outputs.artifacts, artifacts->pdata[i]);
        max_mtime = MAX(max_mtime, artifact ? artifact->mtime_ns : INT64_MAX);
    }
    const GPtrArray *a_files = a->outputs.intermediates;
    const GPtrArray *b_files = b->outputs.intermediates;
    g_autoptr(GPtrArray) names = output_files_list_differing(a_files, b_files);
    const OutputFile *earliest = nullptr;
    for (guint i = 0; i < names->len; i++) {
        const OutputFile *file = output_files_find(a_files, names->pdata[i]);
        if (file && file->mtime_ns <= max_mtime && is_earlier(file, earliest) &&
            !is_log_or_dependency_file(file->name) && !is_irrelevant(runner, a, file))
            earliest = file;
    }
    if (!earliest)
        return nullptr;
    g_auto(RootArray) roots = {};
    append_roots(&roots, runner, a_files, b_files, earliest->name);
    EarliestFile *result = MODEL_NEW(EarliestFile);
    result->path = redact_text(runner->redactor, earliest->name);
    result->roots = roots_publish(roots, runner->redactor, &result->roots_left_out);
    return result;
}

static Difference *describe_artifacts(const BuildRunner *runner, const BuildRun *a,
                                      const BuildRun *b, const GPtrArray *names)
{
    g_autofree char *a_assignment = assignment_format(&a->assignment);
    g_autofree char *b_assignment = assignment_format(&b->assignment);
    Difference *difference =
        MODEL_NEW(Difference, .earliest = find_earliest_file(runner, a, b, names),
                  .settings = MODEL_NEW(Sides, .a = a_assignment, .b = b_assignment));
    if (names->len > 0)
        MODEL_SET(difference, files, {});
    g_auto(RootArray) roots = {};
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = redact_text(runner->redactor, names->pdata[i]);
        ARRAY_APPEND(&difference->artifacts, name);
        if (i >= MAX_DIFFED_FILES)
            continue;
        const DiffRecord *diff = append_roots(&roots, runner, a->outputs.artifacts,
                                              b->outputs.artifacts, names->pdata[i]);
        if (!diff)
            continue;
        FileLayout *file = MODEL_NEW(FileLayout, .path = name);
        file->sections = sections_publish(diff->sections, runner->redactor);
        file->layout = layout_publish(diff, runner->redactor);
        ARRAY_APPEND(&difference->files, file);
    }
    difference->roots = roots_publish(roots, runner->redactor, &difference->roots_left_out);
    return difference;
}

Difference *evidence_describe_difference(const BuildRunner *runner, const BuildRun *a,
                                         const BuildRun *b)
{
    g_autoptr(GPtrArray) names =
        output_files_list_differing(a->outputs.artifacts, b->outputs.artifacts);
    return describe_artifacts(runner, a, b, names);
}

/* Steals the reference to `difference`. */
static RecordedCause *create_cause(const char *input, bool is_confirmed, const char *fix,
                                   Difference *difference)
{
    RecordedCause *cause = MODEL_NEW(
        RecordedCause, .input = input, .status = is_confirmed ? CAUSE_CONFIRMED : CAUSE_SUSPECTED,
        .fix = fix, .roots_left_out = difference->roots_left_out,
        .earliest = MODEL_REF(difference->earliest), .settings = MODEL_REF(difference->settings));
    MODEL_SET(cause, artifacts, difference->artifacts);
    MODEL_SET(cause, roots, difference->roots);
    if (MODEL_HAS(difference, files))
        MODEL_SET(cause, files, difference->files);
    model_unref(difference);
    return cause;
}

/* Whether two versions of a file have the same bytes in another order. */
static bool is_permutation(const BuildRunner *runner, const OutputFile *a, const OutputFile *b)
{
    if (!a || !b || a->size != b->size)
        return false;
    ptrdiff_t count_deltas[UCHAR_MAX + 1] = {};
    for (int side = 0; side < 2; side++) {
        g_autofree char *path = output_file_get_store_path(side ? b : a, runner->store);
        g_autoptr(GBytes) bytes = file_map(path, nullptr);
        if (!bytes)
            return false;
        const unsigned char *data = g_bytes_get_data(bytes, nullptr);
        for (size_t i = 0; i < g_bytes_get_size(bytes); i++)
            count_deltas[data[i]] += side ? 1 : -1;
    }
    return memcmp(count_deltas, (ptrdiff_t[UCHAR_MAX + 1]){}, sizeof count_deltas) == 0;
}

static bool has_order_root(RootArray roots)
{
    FOR_EACH (root, roots)
        if (root->kind == KIND_ORDER)
            return true;
    return false;
}

/* Whether the cause, which two builds show, puts entries in another order. */
static bool changes_order(const RecordedCause *cause, const BuildRunner *runner, const BuildRun *a,
                          const BuildRun *b)
{
    if (has_order_root(cause->roots) || has_order_root(OR_EMPTY(cause->earliest)->roots))
        return true;
    const GPtrArray *const output_sets[][2] = {
        {a->outputs.artifacts, b->outputs.artifacts},
        {a->outputs.intermediates, b->outputs.intermediates}};
    for (size_t i = 0; i < G_N_ELEMENTS(output_sets); i++) {
        g_autoptr(GPtrArray) names =
            output_files_list_differing(output_sets[i][0], output_sets[i][1]);
        for (guint k = 0; k < MIN(names->len, MAX_DIFFED_FILES); k++)
            if (is_permutation(runner, output_files_find(output_sets[i][0], names->pdata[k]),
                               output_files_find(output_sets[i][1], names->pdata[k])))
                return true;
    }
    return false;
}

static void set_advice(RecordedCause *cause, const Advice *advice)
{
    if (advice && advice->detail)
        MODEL_SET(cause, detail, advice->detail);
    if (advice && advice->fix)
        MODEL_SET(cause, fix, advice->fix);
}

static RecordedCause *describe_cause(const Cause *found, const BuildRunner *runner)
{
    const Input *input = inputs[found->input];
    const BuildRun *a = found->held_run;
    const BuildRun *b = found->varied_run;
    RecordedCause *cause = create_cause(input->name, found->is_confirmed, input->fix,
                                        describe_artifacts(runner, a, b, found->artifacts));
    g_autofree char *a_value = redact_text(runner->redactor, a->values[found->input]);
    g_autofree char *b_value = redact_text(runner->redactor, b->values[found->input]);
    cause->values = MODEL_NEW(Sides, .a = a_value, .b = b_value);
    cause->proof =
        MODEL_NEW(Proof, .value_in_bytes = found->has_value_in_bytes,
                  .held_builds = found->held_builds, .varied_builds = found->varied_builds);
    if (input->order_fix && changes_order(cause, runner, a, b))
        MODEL_SET(cause, fix, input->order_fix);
    set_advice(cause, found->advice);
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if (found->partners[id])
            ARRAY_APPEND(&cause->only_with, inputs[id]->name);
    if (found->mediator != INPUT_COUNT) {
        MODEL_SET(cause, through, inputs[found->mediator]->name);
        MODEL_TAKE(cause, doubt,
                   g_strdup_printf("It changes only what %s changes too, and may do so only by "
                                   "disturbing that input. Fix that first, and check again.",
                                   cause->through));
    } else if (!found->is_confirmed) {
        MODEL_SET(cause, doubt, "Too few rebuilds showed the difference to rule out chance.");
    }
    return cause;
}

/* The names of the inputs that may have differed between the builds with noise. */
static char *list_unheld_inputs(const SearchResult *result)
{
    const bool has_unequal_sleeps =
        result->noise.a && build_runs_have_unequal_sleeps(result->noise.a, result->noise.b);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (InputId id = 0; id < INPUT_COUNT; id++)
        if ((inputs[id]->is_volatile && result->reference.levels[id] == LEVEL_FREE) ||
            (inputs[id]->is_drifting && result->failed_pinning != PINNING_NONE) ||
            (inputs[id]->advances_on_sleep && has_unequal_sleeps))
            g_ptr_array_add(names, (char *)inputs[id]->name);
    return text_join(names, ", ");
}

static Advice choose_noise_advice(NoiseKind kind, bool is_order)
{
    if (kind == NOISE_OF_JOBS)
        return (Advice){
            "The difference stops when one job runs at a time.",
            "Give each parallel job a file of its own, and join those in a fixed order."};
    if (kind == NOISE_PERSISTS_IN_THREADS)
        return (Advice){
            "The difference stays on one CPU, where threads that wait can still wake in another "
            "order.",
            "Order what threads produce by their input. Also look for a generator that rcec cannot "
            "seed, such as std::random_device or Java's Set.of, and sort what it orders."};
    if (kind != NOISE_PERSISTS)
        return (Advice){};
    static const char detail[] = "The difference stays when the build runs on one CPU.";
    return (Advice){
        detail,
        is_order ? "Sort the entries before they are written. Their order follows timing, or a "
                   "generator that rcec cannot seed, such as std::random_device or Java's Set.of."
                 : "Look for a value that rcec cannot hold: the CPU's random number generator "
                   "(std::random_device), a monotonic clock, or a name from mktemp. Use a "
                   "constant seed or a fixed name."};
}

static RecordedCause *describe_noise(const SearchResult *result, const BuildRunner *runner)
{
    g_autofree char *unheld = list_unheld_inputs(result);
    const RunPair pair = result->noise.a ? result->noise : result->unexplained;
    const Input *threads = result->noise_kind == NOISE_OF_THREADS ? inputs[INPUT_THREADS] : nullptr;
    RecordedCause *cause =
        create_cause(threads ? threads->name : NONDETERMINISTIC, result->noise.a && !*unheld,
                     threads ? threads->fix : NONDETERMINISTIC_FIX,
                     evidence_describe_difference(runner, pair.a, pair.b));
    const Advice advice =
        choose_noise_advice(result->noise_kind, changes_order(cause, runner, pair.a, pair.b));
    set_advice(cause, &advice);
    if (threads)
        MODEL_TAKE(
            cause, detail,
            g_strdup_printf("With one thread at a time, %u builds agree.", result->serial_builds));
    if (!result->noise.a)
        MODEL_SET(cause, doubt,
                  result->is_exhausted ? "The search ended before it explained the difference."
                                       : "Two builds differed, and no rebuild showed it again.");
    else if (*unheld)
        MODEL_TAKE(
            cause, doubt,
            g_strdup_printf("These inputs were not held, and may be the cause: %s.", unheld));
    return cause;
}

/* Noise that comes from which thread gets which random numbers is part of the cause `random`. */
static void add_seeded_noise(RecordedCauseArray *causes, const SearchResult *result,
                             const BuildRunner *runner)
{
    const Input *input = inputs[INPUT_RANDOM];
    const RunPair pair = result->reseeded;
    RecordedCause *cause = ARRAY_FIND(*causes, input, input->name);
    if (!cause) {
        cause = create_cause(input->name, true, input->fix,
                             evidence_describe_difference(runner, pair.a, pair.b));
        ARRAY_INSERT_SORTED(causes, input, cause);
        if (changes_order(cause, runner, pair.a, pair.b))
            set_advice(cause, &(Advice){.fix = input->order_fix});
        cause->proof = MODEL_NEW(Proof, .held_builds = result->serial_builds,
                                 .varied_builds = RESEEDED_BUILDS);
    }
    cause->status = CAUSE_CONFIRMED;
    MODEL_UNSET(cause, doubt);
    ARRAY_APPEND(&cause->disturbed_by, inputs[INPUT_THREADS]->name);
}

RecordedCauseArray evidence_list_causes(const SearchResult *result, const BuildRunner *runner)
{
    RecordedCauseArray causes = {};
    for (guint i = 0; i < result->causes->len; i++)
        ARRAY_INSERT_SORTED(&causes, input,
                            describe_cause(search_result_get_cause(result, i), runner));
    if (result->noise.a && result->noise_kind == NOISE_OF_SEED && !result->unexplained.a)
        add_seeded_noise(&causes, result, runner);
    else if (result->noise.a || result->unexplained.a)
        ARRAY_INSERT_SORTED(&causes, input, describe_noise(result, runner));
    return causes;
}
