#include "exec/log.h"

#include "util/redactor.h"
#include "util/text.h"

#include <string.h>

constexpr size_t MAX_TAIL_LINES = 20;
constexpr int MAX_EXCERPT_SIZE = 4000;

void log_init(BuildLog *log)
{
    *log = (BuildLog){g_string_new(nullptr), g_string_new(nullptr), 0};
}

void log_clear(BuildLog *log)
{
    if (log->head) {
        g_string_free(log->head, TRUE);
        g_string_free(log->tail, TRUE);
    }
    *log = (BuildLog){};
}

void log_append(BuildLog *log, const char *data, size_t size)
{
    const size_t head_size = MIN(size, LOG_MAX_HEAD_SIZE - log->head->len);
    g_string_append_len(log->head, data, (gssize)head_size);
    g_string_append_len(log->tail, data + head_size, (gssize)(size - head_size));
    if (log->tail->len > 2 * (size_t)LOG_MAX_HEAD_SIZE) {
        const size_t excess_size = log->tail->len - LOG_MAX_HEAD_SIZE;
        g_string_erase(log->tail, 0, (gssize)excess_size);
        log->dropped_size += excess_size;
    }
}

bool log_contains(const BuildLog *log, const char *text)
{
    return memmem(log->head->str, log->head->len, text, strlen(text)) ||
           memmem(log->tail->str, log->tail->len, text, strlen(text));
}

char *log_get_text(const BuildLog *log, const Redactor *redactor)
{
    if (log->dropped_size == 0) {
        g_autoptr(GString) contents = g_string_new_len(log->head->str, (gssize)log->head->len);
        g_string_append_len(contents, log->tail->str, (gssize)log->tail->len);
        return redact_bytes(redactor, contents->str, contents->len);
    }
    g_autofree char *head = redact_excerpt(redactor, log->head->str, log->head->len);
    g_autofree char *tail = redact_excerpt(redactor, log->tail->str, log->tail->len);
    g_autofree char *dropped_text = text_format_count(log->dropped_size, "byte");
    return g_strdup_printf("%s\n[%s left out]\n%s", head, dropped_text, tail);
}

char *log_get_tail(const BuildLog *log, const Redactor *redactor)
{
    g_autofree char *text = g_strchomp(log_get_text(log, redactor));
    const char *const end = text + strlen(text);
    const char *start = end;
    for (int line_count = 0; start > text && end - start < MAX_EXCERPT_SIZE;) {
        if (start[-1] == '\n' && ++line_count == MAX_TAIL_LINES)
            break;
        start = g_utf8_prev_char(start);
    }
    return g_strdup(start);
}

char *log_get_head(const BuildLog *log, const Redactor *redactor)
{
    g_autofree char *text = log_get_text(log, redactor);
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_EXCERPT_SIZE));
}

uint64_t log_get_size(const BuildLog *log)
{
    return log->head->len + log->dropped_size + log->tail->len;
}
