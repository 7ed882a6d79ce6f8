/* Registers the project's secrets and public names with the redactor. */
#pragma once

#include "build/runner.h"
#include "check/project.h"

/* Registers the credentials in the command and in the configuration of each git checkout of the
 * project as secrets, and the artifact patterns as public. */
void secrets_add_project(Redactor *redactor, const Project *project);

/* Registers the artifact names of the builds so far as public. Call it before they are written to
 * the record. */
void secrets_add_artifact_names(const BuildRunner *runner);
