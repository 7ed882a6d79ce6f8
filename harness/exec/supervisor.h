/* The parent process of one build: rcec itself, executed with a hidden command.
 *
 * It reads a plan from the socket on standard input, runs the steps, kills all remaining
 * descendants, and writes a response to the socket. When the socket closes, because of a timeout,
 * an interrupt or the termination of rcec, it kills the build immediately. */
#pragma once

#include <glib.h>

#define SUPERVISOR_COMMAND "__supervise"

/* The executable is passed as a file descriptor, which a sandbox cannot hide and `make` cannot
 * replace. */
#define SUPERVISOR_FD 3
#define SUPERVISOR_PROGRAM "/proc/self/fd/" G_STRINGIFY(SUPERVISOR_FD)

bool supervisor_main(GError **error);
