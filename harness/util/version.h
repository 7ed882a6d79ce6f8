/* The only definition of the program's version. */
#pragma once

#define RCEC_VERSION "0.1.0"

/* The "format" of every record that this version writes. */
constexpr int RECORD_FORMAT = 1;
