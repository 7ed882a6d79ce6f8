/* A test case of E2 or of a conformance suite: a program, an optional correct version of it in the
 * subdirectory "twin", and its expectations in "case.json". */
#pragma once

#include "experiment/row.h"

#define CASE_FILE "case.json"
#define CASE_TWIN "twin"

/* Returns `program` without the twin and the case file. The caller owns the result. */
Program *case_get_sources(const Program *program);

/* Fails if the case of `row` lacks a file that the command names and that another case or a twin
 * has. The compiler would fail on the missing file, and appear to reject the fault. */
bool case_check_sources(const Row *row, GError **error);
