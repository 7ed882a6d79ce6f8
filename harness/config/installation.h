/* The installed tool that builds a configuration on this machine. */
#pragma once

#include "config/catalog.h"
#include "model/host.h"
#include "util/redactor.h"

typedef struct {
    const Configuration *configuration;
    char *tool;               /* its path; nullptr if the configuration cannot be built here */
    char *compiler;           /* the variant of the tool that the configuration runs; or nullptr */
    char *version;            /* nullptr if there is no version command */
    bool version_is_assumed;  /* `version` is the tool's, but the builds may not run that tool */
    json_t *choices;          /* {name: the value that passed the probe} */
    char *unavailable_reason; /* why `tool` is nullptr */
} Installation;

/* The value of a variable in a toolchain's "inherit": the caller's, else `fallback` with "~/"
 * expanded. The caller frees it. */
char *installation_get_inherited_value(const char *name, const char *fallback);

/* A new object with the configuration's members that affect its builds. It is not redacted, and its
 * placeholders are not expanded. */
json_t *installation_get_definition(const Installation *installation);

/* New redacted entries of "configurations", for the record of rcec doctor and for that of a run. */
ToolchainStatus *installation_describe_status(const Installation *installation,
                                              const Redactor *redactor);
RecordedConfiguration *installation_describe(const Installation *installation,
                                             const Redactor *redactor);
