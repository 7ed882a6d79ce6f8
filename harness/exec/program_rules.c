#include "exec/program_rules.h"

#include "util/embedded.h"
#include "util/json.h"

static const char *const *read_list(const json_t *json, const char *key)
{
    return (const char *const *)json_to_strv(json_object_get(json, key));
}

static void *load_rules(void *)
{
    g_autoptr(json_t) json = embedded_load_json("programs");
    const ProgramRules rules = {.cpuid_arguments = g_hash_table_new(g_str_hash, g_str_equal),
                                .schedulers = read_list(json, "schedulers"),
                                .habitual_listers = read_list(json, "habitual_listers"),
                                .verifiers = read_list(json, "verifiers"),
                                .time_seeded_sections = read_list(json, "time_seeded_sections"),
                                .compilers = read_list(json, "compilers"),
                                .cpu_options = read_list(json, "cpu_options"),
                                .tuning_options = read_list(json, "tuning_options")};
    const char *program;
    const json_t *globs;
    json_object_foreach (json_object_get(json, "cpuid_arguments"), program, globs)
        g_hash_table_insert(rules.cpuid_arguments, g_strdup(program), json_to_strv(globs));
    return g_memdup2(&rules, sizeof rules);
}

const ProgramRules *program_rules_get()
{
    static GOnce loaded = G_ONCE_INIT;
    return g_once(&loaded, load_rules, nullptr);
}
