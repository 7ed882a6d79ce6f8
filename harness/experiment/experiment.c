#include "experiment/experiment.h"

#include "config/variant.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

/* The first is the default. NAME stands for experiment_NAME, which its directory defines. */
#define EXPERIMENTS(X) X(e1) X(e1_extended) X(sensitivity) X(e2) X(conformance) X(e3)

#define DECLARE_EXPERIMENT(name) extern const Experiment experiment_##name;
#define EXPERIMENT_ADDRESS(name) &experiment_##name,
EXPERIMENTS(DECLARE_EXPERIMENT)
static const Experiment *const experiments[] = {EXPERIMENTS(EXPERIMENT_ADDRESS)};

char *experiment_describe_all()
{
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "%s (the default)", experiments[0]->name);
    for (size_t i = 1; i < G_N_ELEMENTS(experiments); i++)
        g_string_append_printf(text, "%s%s", i + 1 < G_N_ELEMENTS(experiments) ? ", " : " and ",
                               experiments[i]->name);
    return g_string_free(text, FALSE);
}

const Experiment *experiment_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++) {
        if (!name || g_ascii_strcasecmp(experiments[i]->name, name) == 0)
            return experiments[i];
        g_ptr_array_add(names, (char *)experiments[i]->name);
    }
    g_autofree char *name_list = text_join(names, ", ");
    g_autofree char *suggestion = text_suggest_name(name, names);
    fail(error, "'%s' is not an experiment; there are: %s.%s", name, name_list, suggestion);
    return nullptr;
}

bool experiment_check_configuration(const json_t *configuration, const char *key, GError **error)
{
    const char *matrix = json_get_string(configuration, "experiment");
    g_auto(StringArray) matrices = {};
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        string_array_add_unique(&matrices, experiments[i]->matrix);
    if (matrix && !string_array_contains(matrices, matrix)) {
        g_autofree char *names = string_array_join(matrices, "\", \"");
        return fail(error, "%s.experiment: must be one of [\"%s\"]", key, names);
    }
    if (experiment_find(matrix, nullptr)->appends_flags ||
        variant_check_flags(configuration, error))
        return true;
    g_prefix_error(error, "%s: ", key);
    return false;
}
