#include "config/installation.h"

#include "util/hash.h"
#include "util/json.h"
#include "util/redactor.h"
#include "util/text.h"

#include <string.h>

char *installation_get_inherited_value(const char *name, const char *fallback)
{
    if (g_getenv(name))
        return g_strdup(g_getenv(name));
    return g_str_has_prefix(fallback, "~/")
               ? g_build_filename(g_get_home_dir(), fallback + 1, nullptr)
               : g_strdup(fallback);
}

/* A command, or a sentence. */
static char *get_install_hint(const Toolchain *toolchain)
{
    const json_t *install = json_object_get(toolchain->json, "install");
    if (json_get_string(install, "manual"))
        return g_strdup(json_get_string(install, "manual"));
    g_autofree char *installer = catalog_get_data_path("ci/install-toolchains");
    g_autofree char *makefile = catalog_get_data_path("Makefile");
    g_autofree char *make_variable = g_strconcat("TOOLCHAINS=", toolchain->name, nullptr);
    if (json_object_size(install) > 0 && g_file_test(makefile, G_FILE_TEST_EXISTS))
        return text_quote_argv((const char *const[]){"make", "toolchains", make_variable, nullptr});
    if (json_object_size(install) > 0)
        return text_quote_argv((const char *const[]){installer, toolchain->name, nullptr});
    return g_strdup_printf("Put %s on PATH.", json_get_string(toolchain->json, "tool"));
}

static char *redact_optional(const Redactor *redactor, const char *text)
{
    return text ? redact_bytes(redactor, text, strlen(text)) : nullptr;
}

ToolchainStatus *installation_describe_status(const Installation *installation,
                                              const Redactor *redactor)
{
    const Toolchain *toolchain = installation->configuration->toolchain;
    g_autofree char *install_hint = installation->tool ? nullptr : get_install_hint(toolchain);
    ToolchainStatus *status = MODEL_NEW(ToolchainStatus, .name = installation->configuration->name,
                                        .installed = installation->tool != nullptr,
                                        .version_is_assumed = installation->version_is_assumed);
    MODEL_TAKE(status, toolchain, text_escape_string(toolchain->name));
    MODEL_TAKE(status, tool, redact_optional(redactor, installation->tool));
    MODEL_TAKE(status, compiler, redact_optional(redactor, installation->compiler));
    MODEL_TAKE(status, version, redact_optional(redactor, installation->version));
    MODEL_TAKE(status, problem, redact_optional(redactor, installation->unavailable_reason));
    MODEL_TAKE(status, install, redact_optional(redactor, install_hint));
    return status;
}

json_t *installation_get_definition(const Installation *installation)
{
    static const char *const irrelevant_keys[] = {
        "name",      "corpus",      "note",     "seconds", "timeout",    "probe",
        "choices",   "experiment",  "remedies", "explain", "undeclared", "documented",
        "main_case", "run_timeout", "ignore",   "flaky",   "version"};
    const Configuration *configuration = installation->configuration;
    json_t *definition = json_deep_copy(configuration->json);
    for (size_t i = 0; i < G_N_ELEMENTS(irrelevant_keys); i++)
        json_object_del(definition, irrelevant_keys[i]);
    g_autoptr(json_t) toolchain_environment =
        json_deep_copy(json_object_get(configuration->toolchain->json, "environment"));
    if (toolchain_environment)
        json_object_update_missing(json_ensure_object(definition, "environment"),
                                   toolchain_environment);
    if (json_object_size(installation->choices) > 0)
        json_object_set_new(definition, "choices", json_deep_copy(installation->choices));
    return definition;
}

/* Adds the SHA-256 of "name=value" for each inherited variable that reaches the builds. */
static void hash_inherited(StringMap *digests, const Configuration *configuration)
{
    const json_t *toolchain = configuration->toolchain->json;
    const char *name;
    const json_t *fallback;
    json_object_foreach (json_object_get(toolchain, "inherit"), name, fallback) {
        if (json_object_get(json_object_get(toolchain, "environment"), name) ||
            MAP_FIND(configuration->declared->environment, name))
            continue;
        g_autofree char *value =
            installation_get_inherited_value(name, json_string_value(fallback));
        g_autofree char *assignment = g_strconcat(name, "=", value, nullptr);
        const Sha256 digest = sha256_hash_bytes(assignment, strlen(assignment));
        MAP_PUT(digests, name, digest.hex);
    }
}

RecordedConfiguration *installation_describe(const Installation *installation,
                                             const Redactor *redactor)
{
    const Configuration *configuration = installation->configuration;
    g_autoptr(json_t) definition = installation_get_definition(installation);
    g_autofree char *line = json_format_line(definition);
    const Sha256 digest = sha256_hash_bytes(line, strlen(line));
    redact_json(redactor, definition);
    g_autoptr(ToolchainStatus) status = installation_describe_status(installation, redactor);
    RecordedConfiguration *recorded = MODEL_NEW(
        RecordedConfiguration, .name = status->name, .toolchain = status->toolchain,
        .corpus = configuration->corpus, .definition = MODEL_DECODE(Definition, definition),
        .definition_sha256 = digest.hex, .installed = status->installed, .tool = status->tool,
        .compiler = status->compiler, .version = status->version,
        .version_is_assumed = status->version_is_assumed, .problem = status->problem,
        .undeclared = configuration->undeclared, .flaky = configuration->flaky);
    hash_inherited(&recorded->inherited_sha256, configuration);
    return recorded;
}
