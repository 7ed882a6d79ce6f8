/* Deferred handling of SIGINT, SIGTERM and SIGHUP. The signal stays blocked and pending during
 * shutdown, so any thread can detect it, and terminates the process after cleanup. */
#pragma once

#include <glib.h>

/* Blocks these signals, and ignores SIGPIPE and SIGXFSZ. Call it before any thread starts. */
void interrupt_defer();

/* Fails with "interrupted" if a signal is pending. */
bool interrupt_check(GError **error);

/* Returns a signalfd that is readable while a signal is pending. The caller closes it. */
int interrupt_open_fd();

/* Unblocks a pending signal, which terminates the process. Returns if none is pending. */
void interrupt_deliver();
