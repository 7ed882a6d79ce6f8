/* The output of a build. Only a bounded head and tail are kept. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Redactor Redactor; /* util/redactor.h includes jansson */

constexpr int64_t LOG_MAX_HEAD_SIZE = 512 * 1024; /* the maximum size of `head` */

typedef struct {
    GString *head;
    GString *tail;
    uint64_t dropped_size; /* bytes discarded between `head` and `tail` */
} BuildLog;

void log_init(BuildLog *log);
void log_clear(BuildLog *log);
void log_append(BuildLog *log, const char *data, size_t size);

bool log_contains(const BuildLog *log, const char *text);

/* Returns the head and the tail, redacted. The caller frees this and the next two results. */
char *log_get_text(const BuildLog *log, const Redactor *redactor);

/* Returns the last lines, redacted, and short enough for a record or a terminal. */
char *log_get_tail(const BuildLog *log, const Redactor *redactor);

/* Returns the first characters, redacted, and equally short. */
char *log_get_head(const BuildLog *log, const Redactor *redactor);

/* Returns the number of bytes appended, including discarded ones. */
uint64_t log_get_size(const BuildLog *log);
