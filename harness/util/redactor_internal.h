/* Declarations that are internal to the redactor. */
#pragma once

#include "util/credentials.h"
#include "util/redactor.h"

#define SECRET_PLACEHOLDER "$SECRET"

typedef enum {
    RULE_LOCATION, /* a directory, or the name of the user or the host */
    RULE_VARIABLE, /* an environment value that is not known to be secret */
    RULE_SECRET,
} RuleKind;

typedef struct {
    RuleKind kind;
    char *value;
    size_t size;
    char *placeholder;
    char *expansion; /* shell code that expands to `value`, or nullptr */
    bool is_whole_word;
    size_t min_fragment_size; /* of a partial match */
} Rule;

struct Redactor {
    const Redactor *parent;
    GPtrArray *rules;           /* of Rule, in insertion order */
    GHashTable *disabled_rules; /* a set of Rule, which may belong to an ancestor */
    GHashTable *public_names;
};

typedef enum {
    FORM_TEXT,
    FORM_EXCERPT,
    FORM_NAME,
    FORM_HEX_DUMP,
    FORM_SHELL_WORD,
} TextForm;

/* The byte range [start, end) to replace. */
typedef struct {
    size_t start;
    size_t end;
    const Rule *rule; /* nullptr for a credential detected only by its syntax */
} Match;

/* Returns the enabled rules, newest first. The array borrows them. */
GPtrArray *redactor_list_rules(const Redactor *redactor);

bool redactor_is_public_name(const Redactor *redactor, const char *text, size_t size);

/* Returns a sorted array of disjoint Match that covers `spans` and all matches of the rules. */
GArray *redactor_find_matches(const Redactor *redactor, const char *text, size_t size,
                              TextForm form, const GArray *spans);
