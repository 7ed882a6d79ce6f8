/* Declarations shared by the commands. A command is one file here and one table row in main.c. */
#pragma once

#include "model/types.h"

#include <stdio.h>

typedef enum {
    EXIT_OK = 0,
    EXIT_DIFFERENT = 1,
    EXIT_ERROR = 2,
    EXIT_BUILD_FAILED = 3,
} ExitStatus;

/* argv[0] is the command's name. A command that sets *error returns EXIT_ERROR. */
typedef ExitStatus CommandMain(char **argv, GError **error);

CommandMain command_bootstrap;
CommandMain command_bundle;
CommandMain command_check;
CommandMain command_compare;
CommandMain command_declare;
CommandMain command_diff;
CommandMain command_doctor;
CommandMain command_import;
CommandMain command_inputs;
CommandMain command_merge;
CommandMain command_report;
CommandMain command_run;

/* What `rcec NAME --help` prints, and the options that NAME takes. */
typedef struct {
    const char *operands;
    const char *summary;
    const char *example;
    const GOptionEntry *options;
} Usage;

/* Parses the options, and returns the remaining operands; nullptr on an error. Declare each string
 * option as a filename, so that its bytes are unchanged in any locale. */
GStrv command_parse(const Usage *usage, char **argv, GError **error);

/* Fails with an error that names `option` unless min <= value <= max. */
bool command_check_range(const char *option, double value, double min, double max, GError **error);

/* The value of a numeric option that was not given. */
constexpr int OPTION_UNSET = G_MININT;

/* Checks --jobs, --repeat and --timeout. Each may be OPTION_UNSET. */
bool command_check_build_options(int jobs, int repeat, double timeout, GError **error);

/* Whether standard output is a terminal, NO_COLOR is unset or empty, and TERM is not "dumb". */
bool command_uses_colour();

/* Prints the formatted text through text_make_printable, and a newline. */
[[gnu::format(printf, 2, 3)]]
void command_print_line(FILE *stream, const char *format, ...);

/* A conformance suite passes or fails; any other experiment only measures, and succeeds whatever
 * its verdicts. */
ExitStatus command_get_run_status(const RunRecord *record);
