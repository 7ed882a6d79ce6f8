/* E3 measures how much compiler flags change numerical results. Each kernel is built and run under
 * each flag set. */
#include "config/machine.h"
#include "experiment/audit/audit.h"
#include "experiment/e3/certificate.h"
#include "experiment/e3/deviation.h"
#include "model/matrix.h"
#include "util/error.h"
#include "util/file.h"
#include "util/json.h"

#include <string.h>

constexpr size_t BUILDS_PER_CELL = 1;
/* The results of all runs of a cell are in memory together. */
constexpr size_t MAX_STORED_RESULTS = 1 << 24;

static size_t get_run_count(const Row *row)
{
    return (size_t)MAX(row->configuration->declared->runs, 1);
}

static bool prepare_row(Row *row, GError **error)
{
    const Definition *declared = row->configuration->declared;
    if (!declared->level || declared->baseline.count == 0 || declared->run.count == 0)
        return fail(error,
                    "%s: %s: a configuration of e3 needs \"baseline\", \"flag_sets\" and \"run\"",
                    row->configuration->toolchain->path, row->configuration->name);
    g_autoptr(Kernel) kernel = kernel_load(row->program, error);
    if (kernel && kernel->result_count * get_run_count(row) > MAX_STORED_RESULTS)
        return fail(
            error, "%s: %s: %zu runs of the %zu results of %s exceed %zu results; lower \"runs\"",
            row->configuration->toolchain->path, row->configuration->name, get_run_count(row),
            kernel->result_count, row->program->name, MAX_STORED_RESULTS);
    return kernel && audit_prepare_row(row, BUILDS_PER_CELL, error);
}

/* The build and the runs of one kernel under one flag set. */
typedef struct {
    const Row *row;
    const Kernel *kernel;
    Cell *cell; /* receives `failure` if the build or a run fails */
    const char *log_name;
    CompileRun *compile_run;
} KernelBuild;

static bool fail_build(const KernelBuild *build, const BuildResult *result, Verdict verdict,
                       GError **error)
{
    const Redactor *redactor = build->compile_run->directories.redactor;
    build->cell->verdict = verdict;
    MODEL_SET(build->cell, failure,
              row_describe_failure(build->row, build->log_name, result, redactor, error));
    return build->cell->failure != nullptr;
}

static bool build_kernel(const KernelBuild *build, GError **error)
{
    if (!compile_run_execute(build->compile_run, error))
        return false;
    return !build->compile_run->build.result.failure ||
           fail_build(build, &build->compile_run->build.result, VERDICT_BUILD_FAILED, error);
}

/* Called before each command, since a kernel may modify the file that an oracle reads next. */
static bool write_inputs(const KernelBuild *build, GError **error)
{
    g_autofree char *path = compile_run_get_path(build->compile_run, KERNEL_INPUTS_FILE);
    g_autoptr(GBytes) bytes = numbers_to_bytes(build->kernel->type, build->kernel->inputs);
    return file_write(path, g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), error);
}

/* Parses the modes from the kernel's stdout, since only that process can read its FPU state. */
static void record_fpu_modes(Cell *cell, const BuildLog *log)
{
    const bool flushes_to_zero = log_contains(log, "flush-to-zero on");
    if (flushes_to_zero || log_contains(log, "flush-to-zero off"))
        MODEL_SET(cell, flush_to_zero, flushes_to_zero);
    const bool zeroes_denormals = log_contains(log, "denormals-are-zero on");
    if (zeroes_denormals || log_contains(log, "denormals-are-zero off"))
        MODEL_SET(cell, denormals_are_zero, zeroes_denormals);
}

/* A kernel that computes on an accelerator names it in a line "device: NAME". */
static void record_device(const KernelBuild *build, const BuildLog *stdout_log)
{
    g_autofree char *text = log_get_head(stdout_log, build->compile_run->directories.redactor);
    g_autoptr(GRegex) device_regex = g_regex_new("^device: (.+)$", G_REGEX_MULTILINE, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (g_regex_match(device_regex, text, 0, &match))
        MODEL_TAKE(build->cell, device, g_match_info_fetch(match, 1));
}

/* Runs `command`, and reads `results_file` into `results`. If the command fails, or the cell has
 * already failed, `results` stays nullptr. */
static bool run_result_command(const KernelBuild *build, const json_t *command,
                               const char *results_file, GArray **results, GError **error)
{
    if (build->cell->failure)
        return true;
    g_autofree char *path = compile_run_get_path(build->compile_run, results_file);
    unlink(path); /* a source file of that name must not be read as the results */
    g_auto(BuildRun) execution = {};
    BuildResult *result = &execution.result;
    if (!write_inputs(build, error) ||
        !compile_run_execute_followup(build->compile_run, command, &execution, error))
        return false;
    record_fpu_modes(build->cell, &result->stdout_log);
    record_device(build, &result->stdout_log);
    g_autoptr(GError) read_error = nullptr;
    *results = result->failure ? nullptr : kernel_read_results(build->kernel, path, &read_error);
    if (read_error)
        result->failure = g_strconcat("after the program ran, ", read_error->message, nullptr);
    return *results || fail_build(build, result,
                                  result->timed_out ? VERDICT_TIMED_OUT : VERDICT_CRASHED, error);
}

/* Runs the kernel as many times as the configuration's "runs" says, each in a new process. Sets
 * `runs` to a GArray of results for each run, or leaves it nullptr if any run failed. */
static bool run_kernel(const KernelBuild *build, GPtrArray **runs, GError **error)
{
    g_autoptr(GPtrArray) completed_runs =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    do {
        GArray *results = nullptr;
        if (!run_result_command(build, json_object_get(build->row->configuration->json, "run"),
                                KERNEL_RESULTS_FILE, &results, error))
            return false;
        if (!results)
            return true;
        g_ptr_array_add(completed_runs, results);
    } while (completed_runs->len < get_run_count(build->row));
    *runs = g_steal_pointer(&completed_runs);
    return true;
}

/* Sets the cell's `runs`, and a digest that covers each distinct output once. */
static void record_runs(Cell *cell, const Kernel *kernel, const GPtrArray *runs)
{
    g_autoptr(GHashTable) distinct_outputs =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    g_autoptr(GByteArray) outputs = g_byte_array_new();
    for (guint i = 0; i < runs->len; i++) {
        GBytes *output = numbers_to_bytes(kernel->type, runs->pdata[i]);
        if (g_hash_table_add(distinct_outputs, output))
            g_byte_array_append(outputs, g_bytes_get_data(output, nullptr),
                                (guint)g_bytes_get_size(output));
    }
    audit_set_digest(cell, KERNEL_RESULTS_FILE, outputs->data, outputs->len);
    if (runs->len > 1)
        cell->runs = MODEL_NEW(RunVariation, .count = runs->len,
                               .distinct = g_hash_table_size(distinct_outputs),
                               .against_first = deviation_describe_variation(kernel, runs));
}

/* The baseline results and the reference of a kernel, shared by all flag sets of one compiler. */
typedef struct {
    GPtrArray *runs; /* the results of each run */
    Reference *reference;
    Failure *failure; /* of the baseline or the external oracle; if set, the rest is unused */
} Baseline;

static void free_baseline(void *data)
{
    Baseline *baseline = data;
    g_clear_pointer(&baseline->runs, g_ptr_array_unref);
    g_clear_pointer(&baseline->reference, reference_free);
    model_unref(baseline->failure);
    g_free(baseline);
}

static void *create_baseline(const void *data, GError **error)
{
    const Row *row = ((const KernelBuild *)data)->row;
    const Kernel *kernel = ((const KernelBuild *)data)->kernel;
    const json_t *oracle_command = json_object_get(kernel->json, "oracle");
    g_autoptr(Cell) cell = audit_new_cell(row);
    g_autoptr(CompileRun) compile_run = compile_run_new(
        row, row->program,
        (CompileFlags){.list = row->configuration->declared->baseline, .replaces_own = true});
    const KernelBuild build = {row, kernel, cell, "baseline", compile_run};
    g_autoptr(GPtrArray) baseline_runs = nullptr;
    g_autoptr(GArray) external_results =
        kernel->recorded_results ? g_array_ref(kernel->recorded_results) : nullptr;
    if (!build_kernel(&build, error) || !run_kernel(&build, &baseline_runs, error) ||
        (oracle_command && !run_result_command(&build, oracle_command, KERNEL_REFERENCE_FILE,
                                               &external_results, error)))
        return nullptr;
    Baseline *baseline = g_new0(Baseline, 1);
    baseline->failure = MODEL_REF(cell->failure);
    if (baseline->failure)
        MODEL_TAKE(baseline->failure, reason,
                   g_strdup_printf("the %s failed: %s", baseline_runs ? "oracle" : "baseline",
                                   baseline->failure->reason));
    else
        baseline->reference = reference_new(kernel, external_results);
    baseline->runs = g_steal_pointer(&baseline_runs);
    return baseline;
}

static const Baseline *get_or_create_baseline(const KernelBuild *build, GError **error)
{
    const Row *row = build->row;
    g_autoptr(json_t) definition = installation_get_definition(row->installation);
    static const char *const flag_set_keys[] = {"flags", "level", "cpu_features"};
    for (size_t i = 0; i < G_N_ELEMENTS(flag_set_keys); i++)
        json_object_del(definition, flag_set_keys[i]);
    g_autofree char *definition_text = json_format_line(definition);
    g_autofree char *key = g_strjoin("\n", row->configuration->toolchain->path,
                                     row->program->directory, definition_text, nullptr);
    return memo_get_or_create(row->session->memo, key, create_baseline, build, free_baseline,
                              error);
}

static char *describe_missing_cpu_feature(const Row *row)
{
    const StringArray required_features = row->configuration->declared->cpu_features;
    if (required_features.count == 0)
        return nullptr;
    g_autoptr(Machine) machine = machine_describe();
    g_auto(GStrv) available_features = g_strsplit(machine->cpu_features, " ", -1);
    FOR_EACH (feature, required_features)
        if (!g_strv_contains((const char *const *)available_features, feature))
            return g_strconcat("this CPU lacks the feature ", feature, nullptr);
    return nullptr;
}

static bool evaluate_results(const KernelBuild *build, const GPtrArray *runs, GError **error)
{
    Cell *cell = build->cell;
    const Kernel *kernel = build->kernel;
    const Baseline *baseline = get_or_create_baseline(build, error);
    if (!baseline)
        return false;
    if (baseline->failure) {
        cell->verdict = VERDICT_VOID;
        cell->failure = MODEL_REF(baseline->failure);
        return true;
    }
    deviation_evaluate_cell(cell, kernel, baseline->reference, baseline->runs, runs);
    record_runs(cell, kernel, runs);
    g_autofree char *executable_path =
        compile_run_get_path(build->compile_run, build->compile_run->first_output);
    g_autoptr(ElfImage) image = elf_image_open(executable_path);
    if (image) {
        g_auto(StringArray) imports = elf_image_list_vector_imports(image);
        MODEL_SET(cell, vector_imports, imports);
    }
    /* The proof is of the error bound, which only the level "bounded" requires. */
    if (!kernel->needs_certificate || cell->level != EQUIVALENCE_BOUNDED)
        return true;
    if (!certificate_add_to_cell(cell, build->compile_run, kernel, image, runs, error))
        return false;
    if (cell->verdict == VERDICT_NOT_REFUTED && cell->certificate->certified)
        cell->verdict = VERDICT_CERTIFIED;
    return true;
}

static bool evaluate_kernel(const Row *row, Cell *cell, GError **error)
{
    g_autoptr(Kernel) kernel = kernel_load(row->program, error);
    if (!kernel)
        return false;
    cell->bound = json_deep_copy(json_object_get(kernel->json, "bound"));
    if (cell->level == EQUIVALENCE_EXACT && kernel->lane_count > 0)
        cell->level = EQUIVALENCE_BITWISE_IN_CLASS;
    MODEL_TAKE(cell, reason, describe_missing_cpu_feature(row));
    if (cell->reason) {
        cell->verdict = VERDICT_NOT_TESTED;
        return true;
    }
    g_autoptr(CompileRun) compile_run = compile_run_new(
        row, row->program,
        (CompileFlags){.list = row->configuration->declared->flags, .replaces_own = true});
    const KernelBuild build = {row, kernel, cell, row->program->name, compile_run};
    g_autoptr(GPtrArray) runs = nullptr;
    return build_kernel(&build, error) && run_kernel(&build, &runs, error) &&
           (!runs || evaluate_results(&build, runs, error));
}

static bool measure_row(Task *, void *data, GError **error)
{
    const Row *row = data;
    g_autoptr(Cell) cell = audit_new_cell(row);
    cell->level = row->configuration->declared->level;
    return audit_measure_cell(row, cell, BUILDS_PER_CELL, evaluate_kernel, error);
}

static void summarize_cells(AuditSummary *summary, const RecordedConfiguration *configuration,
                            CellArray cells)
{
    bool is_level_kept = true;
    FOR_EACH (cell, cells)
        is_level_kept &= verdict_keeps_level(cell->verdict);
    const bool is_refuted = cells_count_verdict(cells, VERDICT_REFUTED) > 0;
    summary->level = configuration->definition->level;
    MODEL_SET(summary, kept, is_refuted ? ANSWER_NO : is_level_kept ? ANSWER_YES : ANSWER_UNKNOWN);
    summary->hypothesis = is_refuted      ? HYPOTHESIS_REFUTED
                          : is_level_kept ? HYPOTHESIS_HOLDS
                                          : HYPOTHESIS_UNDECIDED;
}

static void finalize_record(RunRecord *record)
{
    audit_finalize_record(record, summarize_cells);
}

const Experiment experiment_e3 = {
    .name = "e3",
    .matrix = "e3",
    .column_kind = COLUMN_PROGRAM,
    .appends_flags = true,
    .prepare_row = prepare_row,
    .measure_row = measure_row,
    .finalize_record = finalize_record,
};
