/* A thread-safe memoization table: each value is created once. */
#pragma once

#include <glib.h>

typedef struct Memo Memo;

Memo *memo_new();
void memo_free(Memo *memo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Memo, memo_free)

typedef void *MemoFactory(const void *data, GError **error);

/* Returns the value for `key`, which `memo` owns. The first caller runs `create(data)` while the
 * others block. If `create` fails, returns nullptr and caches nothing. */
const void *memo_get_or_create(Memo *memo, const char *key, MemoFactory *create, const void *data,
                               GDestroyNotify destroy, GError **error);
