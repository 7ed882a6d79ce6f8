#include "cli/command.h"
#include "cli/record_output.h"
#include "config/machine.h"
#include "config/tool_lookup.h"
#include "exec/cpus.h"
#include "experiment/experiment.h"
#include "input/host_capabilities.h"
#include "util/error.h"
#include "util/interrupt.h"

typedef struct {
    const Catalog *catalog;
    Workspace *workspace;
    DoctorRecord *record;
} DoctorContext;

static bool is_audit_installation(const Installation *installation)
{
    return !experiment_find(installation->configuration->experiment, nullptr)->compares_builds;
}

/* Whether the entry at `index` is an audit's, and another entry reports the same for its tool. */
static bool is_redundant(const GPtrArray *installations, guint index)
{
    const Installation *installation = installations->pdata[index];
    for (guint i = 0; is_audit_installation(installation) && i < installations->len; i++) {
        const Installation *other = installations->pdata[i];
        if ((i < index || !is_audit_installation(other)) &&
            other->configuration->toolchain == installation->configuration->toolchain &&
            g_strcmp0(other->tool, installation->tool) == 0 &&
            g_strcmp0(other->unavailable_reason, installation->unavailable_reason) == 0)
            return true;
    }
    return false;
}

static bool collect_diagnostics(Task *task, void *data, GError **error)
{
    const DoctorContext *context = data;
    g_autoptr(GPtrArray) installations =
        installations_find(task, context->catalog->configurations, context->workspace, error);
    g_autoptr(Redactor) redactor = redactor_new();
    redactor_add_rule(redactor, workspace_get_path(context->workspace), "$WORK");
    for (guint i = 0; installations && i < installations->len; i++)
        if (!is_redundant(installations, i))
            ARRAY_APPEND(&context->record->configurations,
                         installation_describe_status(installations->pdata[i], redactor));
    const HostOptions options = {.prepares_locale = true, .has_repository = true};
    g_autoptr(HostCapabilities) host =
        installations ? host_capabilities_new(task, context->workspace, &options, error) : nullptr;
    for (InputId id = 0; host && id < INPUT_COUNT; id++)
        ARRAY_APPEND(&context->record->inputs,
                     MODEL_NEW(InputStatus, .input = inputs[id]->name, .held = host->is_held[id],
                               .varied = !host->unsupported_reason[id],
                               .reason = host->unsupported_reason[id]));
    return host != nullptr;
}

ExitStatus command_doctor(char **argv, GError **error)
{
    g_auto(GStrv) configs = nullptr;
    gboolean as_json = FALSE;
    const GOptionEntry options[] = {
        {"configs", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &configs, "The toolchain files; repeatable",
         "DIR"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print the findings as JSON", nullptr},
        G_OPTION_ENTRY_NULL,
    };
    const Usage usage = {"", "Show what works on this machine, and how to get the rest.",
                         "rcec doctor", options};
    g_auto(GStrv) operands = command_parse(&usage, argv, error);
    if (!operands || (*operands && !fail(error, "doctor takes no operand, not '%s'", *operands)))
        return EXIT_ERROR;
    g_autofree char *default_configs = catalog_get_data_path("configs");

    interrupt_defer();
    g_autoptr(Catalog) catalog = catalog_load(
        configs ? (const char *const *)configs : (const char *const[]){default_configs, nullptr},
        experiment_check_configuration, error);
    g_autoptr(Workspace) workspace = catalog ? workspace_new(error) : nullptr;
    g_autoptr(DoctorRecord) record = MODEL_NEW(DoctorRecord, RECORD_HEADER(RECORD_DOCTOR));
    DoctorContext context = {catalog, workspace, record};
    if (!workspace || !scheduler_run(cpus_get_count(), collect_diagnostics, &context, error))
        return EXIT_ERROR;
    ARRAY_APPEND(&record->machines, machine_describe());
    const RecordOutput output = {.as_json = as_json};
    return record_output_emit(&(Record){RECORD_DOCTOR, .doctor = record}, &output, error)
               ? EXIT_OK
               : EXIT_ERROR;
}
