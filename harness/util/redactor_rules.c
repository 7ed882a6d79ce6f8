/* Creates the rules of a redactor. */
#include "util/redactor_internal.h"
#include "util/sensitive_values.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A shorter secret is redacted only where its syntax marks it. */
constexpr size_t MIN_SECRET_SIZE = 3;
/* Paths, URLs and compiler flags share shorter fragments with ordinary text. */
constexpr size_t MIN_STRUCTURED_FRAGMENT_SIZE = 24;

static void free_rule(void *data)
{
    Rule *rule = data;
    g_free(rule->value);
    g_free(rule->placeholder);
    g_free(rule->expansion);
    g_free(rule);
}

Redactor *redactor_new_child(const Redactor *parent)
{
    Redactor *redactor = g_new(Redactor, 1);
    *redactor = (Redactor){
        .parent = parent,
        .rules = g_ptr_array_new_with_free_func(free_rule),
        .disabled_rules = g_hash_table_new(nullptr, nullptr),
        .public_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    return redactor;
}

void redactor_free(Redactor *redactor)
{
    g_ptr_array_unref(redactor->rules);
    g_hash_table_unref(redactor->disabled_rules);
    g_hash_table_unref(redactor->public_names);
    g_free(redactor);
}

GPtrArray *redactor_list_rules(const Redactor *redactor)
{
    GPtrArray *rules = g_ptr_array_new();
    for (const Redactor *owner = redactor; owner; owner = owner->parent) {
        for (guint i = owner->rules->len; i-- > 0;) {
            const Redactor *ancestor = redactor;
            while (ancestor &&
                   !g_hash_table_contains(ancestor->disabled_rules, owner->rules->pdata[i]))
                ancestor = ancestor->parent;
            if (!ancestor)
                g_ptr_array_add(rules, owner->rules->pdata[i]);
        }
    }
    return rules;
}

bool redactor_is_public_name(const Redactor *redactor, const char *text, size_t size)
{
    g_autofree char *name = g_strndup(text, size);
    for (; redactor && size > 0 && strlen(name) == size; redactor = redactor->parent)
        if (g_hash_table_contains(redactor->public_names, name))
            return true;
    return false;
}

static Rule *add_rule(Redactor *redactor, RuleKind kind, const char *value, const char *placeholder)
{
    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){.kind = kind,
                   .value = g_strdup(value),
                   .size = strlen(value),
                   .placeholder = g_strdup(placeholder),
                   .is_whole_word = strlen(value) < SENSITIVE_MIN_SIZE,
                   .min_fragment_size = SENSITIVE_MIN_SIZE};
    g_ptr_array_add(redactor->rules, rule);
    return rule;
}

void redactor_add_rule(Redactor *redactor, const char *value, const char *placeholder)
{
    if (*value)
        add_rule(redactor, RULE_LOCATION, value, placeholder)->is_whole_word = false;
}

/* Returns shell code that expands to `value` in the current directory, or nullptr. */
static const char *find_expansion(const char *value, const char *placeholder)
{
    static const char *const expansions[][2] = {
        {"~", "${HOME}"},
        {"$USER", "$(id -un)"},
        {"$HOSTNAME", "$(uname -n)"},
        {"$PROJECT", "$(git rev-parse --show-toplevel)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expansions); i++)
        if (g_str_equal(placeholder, expansions[i][0]))
            return expansions[i][1];
    g_autofree char *physical_cwd = realpath(".", nullptr);
    g_autofree char *logical_cwd = g_get_current_dir();
    return !g_strcmp0(value, physical_cwd)   ? "$(pwd -P)"
           : g_str_equal(value, logical_cwd) ? "${PWD}"
                                             : nullptr;
}

void redactor_add_word(Redactor *redactor, const char *value, const char *placeholder)
{
    if (strlen(value) > 1)
        add_rule(redactor, RULE_LOCATION, value, placeholder)->expansion =
            g_strdup(find_expansion(value, placeholder));
}

/* If a variable has the value `secret`, the new rule reuses its placeholder. */
static void add_secret_rule(Redactor *redactor, const char *secret)
{
    if (strlen(secret) < MIN_SECRET_SIZE)
        return;
    g_autoptr(GPtrArray) rules = redactor_list_rules(redactor);
    const Rule *variable = nullptr;
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule->kind == RULE_SECRET && g_str_equal(rule->value, secret))
            return;
        if (rule->kind == RULE_VARIABLE && g_str_equal(rule->value, secret))
            variable = rule;
    }
    add_rule(redactor, RULE_SECRET, secret, variable ? variable->placeholder : SECRET_PLACEHOLDER)
        ->expansion = variable ? g_strdup(variable->expansion) : nullptr;
}

void redactor_add_secret(Redactor *redactor, const char *secret)
{
    g_autofree char *encoded = g_uri_escape_string(secret, nullptr, FALSE);
    add_secret_rule(redactor, secret);
    add_secret_rule(redactor, encoded);
}

void redactor_add_credentials(Redactor *redactor, const char *text)
{
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    credentials_extract(secrets, text);
    for (guint i = 0; i < secrets->len; i++)
        redactor_add_secret(redactor, secrets->pdata[i]);
}

/* Disables the rules of the variables whose values `text` contains. */
static void disable_variables(Redactor *redactor, const char *text, bool keeps_expandable)
{
    for (const Redactor *owner = redactor; owner; owner = owner->parent) {
        for (guint i = 0; i < owner->rules->len; i++) {
            Rule *rule = owner->rules->pdata[i];
            if (rule->kind == RULE_VARIABLE && !(keeps_expandable && rule->expansion) &&
                strstr(text, rule->value))
                g_hash_table_add(redactor->disabled_rules, rule);
        }
    }
}

void redactor_add_command(Redactor *redactor, const char *const *argv)
{
    g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
    credentials_extract_from_argv(secrets, argv);
    for (guint i = 0; i < secrets->len; i++)
        redactor_add_secret(redactor, secrets->pdata[i]);
    for (; *argv; argv++)
        disable_variables(redactor, *argv, true);
}

void redactor_add_public_name(Redactor *redactor, const char *name)
{
    if (g_hash_table_add(redactor->public_names, g_strdup(name)))
        disable_variables(redactor, name, false);
}

static Rule *add_variable_rule(Redactor *redactor, RuleKind kind, const char *name,
                               const char *value)
{
    g_autofree char *placeholder = g_strconcat("$", name, nullptr);
    Rule *rule = add_rule(redactor, kind, value, placeholder);
    if (kind == RULE_SECRET)
        return rule;
    if (*value == '/' || strchr(value, ' ') || strstr(value, "://") || !sensitive_is_opaque(value))
        rule->min_fragment_size = MIN_STRUCTURED_FRAGMENT_SIZE;
    return rule;
}

/* Whether a pasted command can refer to the variable: the shell itself does not change it. */
static bool is_stable_variable(const char *name)
{
    static const char *const volatile_names[] = {"PWD", "OLDPWD", "_", "[0-9]*", nullptr};
    return !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
           !text_matches_any(name, volatile_names);
}

static void add_variable(Redactor *redactor, const char *name, const char *value)
{
    const bool is_secret = sensitive_is_secret(name, value);
    const RuleKind kind = is_secret ? RULE_SECRET : RULE_VARIABLE;
    if (strlen(value) < (is_secret ? MIN_SECRET_SIZE : SENSITIVE_MIN_SIZE) ||
        (!is_secret && sensitive_is_public_variable(name, value)))
        return;
    /* Excerpts end at line boundaries, so each line of a value gets a rule. */
    g_auto(GStrv) lines = g_strsplit_set(value, "\r\n", -1);
    for (char **line = lines; lines[1] && *line; line++)
        if (strlen(*line) >= SENSITIVE_MIN_SIZE && !sensitive_is_repetitive(*line, strlen(*line)))
            add_variable_rule(redactor, kind, name, *line);
    Rule *rule = add_variable_rule(redactor, kind, name, value);
    g_autoptr(GArray) spans = credentials_find(value, strlen(value), CREDENTIALS_IN_COMMAND);
    if ((is_secret || spans->len > 0 || sensitive_is_opaque(value)) && is_stable_variable(name))
        rule->expansion = g_strdup_printf("${%s:?}", name);
    if (is_secret)
        redactor_add_secret(redactor, value);
}

static void add_variable_credentials(Redactor *redactor, const char *name, const char *value)
{
    static const char *const url_names[] = {"*_proxy", "*_PROXY", "*_URL",
                                            "*_URI",   "*DSN",    nullptr};
    const bool lacks_scheme = text_matches_any(name, url_names) && !strstr(value, "://");
    g_autofree char *text = g_strconcat(lacks_scheme ? "http://" : "", value, nullptr);
    redactor_add_credentials(redactor, text);
}

Redactor *redactor_new()
{
    /* Generic user names identify nobody, and occur as ordinary words in logs. */
    static const char *const generic_users[] = {"root",   "build",  "builder", "user", "test",
                                                "runner", "debian", "ubuntu",  "node", nullptr};
    Redactor *redactor = redactor_new_child(nullptr);
    g_auto(GStrv) names = g_listenv();
    qsort(names, g_strv_length(names), sizeof *names, text_compare_elements);
    for (char **name = names; *name; name++)
        if (g_getenv(*name))
            add_variable(redactor, *name, g_getenv(*name));
    for (char **name = names; *name; name++)
        if (g_getenv(*name))
            add_variable_credentials(redactor, *name, g_getenv(*name));
    g_autofree char *current_directory = g_get_current_dir();
    if (strlen(current_directory) >= SENSITIVE_MIN_SIZE &&
        !g_strcmp0(g_getenv("PWD"), current_directory))
        redactor_add_word(redactor, current_directory, "$PWD");
    if (!g_strv_contains(generic_users, g_get_user_name()))
        redactor_add_word(redactor, g_get_user_name(), "$USER");
    if (strcmp(g_get_host_name(), "localhost") != 0)
        redactor_add_word(redactor, g_get_host_name(), "$HOSTNAME");
    redactor_add_word(redactor, g_get_home_dir(), "~");
    return redactor;
}
