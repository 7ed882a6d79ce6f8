#include "util/memo.h"

typedef struct {
    GMutex lock;
    void *value;
    GDestroyNotify destroy;
} MemoEntry;

struct Memo {
    GMutex lock;
    GHashTable *entries;
};

static void free_entry(void *data)
{
    MemoEntry *entry = data;
    if (entry->value)
        entry->destroy(entry->value);
    g_mutex_clear(&entry->lock);
    g_free(entry);
}

Memo *memo_new()
{
    Memo *memo = g_new(Memo, 1);
    g_mutex_init(&memo->lock);
    memo->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    return memo;
}

void memo_free(Memo *memo)
{
    g_hash_table_unref(memo->entries);
    g_mutex_clear(&memo->lock);
    g_free(memo);
}

static MemoEntry *ensure_entry(Memo *memo, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&memo->lock);
    MemoEntry *entry = g_hash_table_lookup(memo->entries, key);
    if (!entry) {
        entry = g_new0(MemoEntry, 1);
        g_mutex_init(&entry->lock);
        g_hash_table_insert(memo->entries, g_strdup(key), entry);
    }
    return entry;
}

const void *memo_get_or_create(Memo *memo, const char *key, MemoFactory *create, const void *data,
                               GDestroyNotify destroy, GError **error)
{
    MemoEntry *entry = ensure_entry(memo, key);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&entry->lock);
    if (!entry->value) {
        entry->value = create(data, error);
        entry->destroy = destroy;
    }
    return entry->value;
}
