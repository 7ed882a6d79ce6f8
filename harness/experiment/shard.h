/* Splits a run into shards of equal expected cost. The split depends only on the toolchain files
 * and the corpora, so it is the same on every machine, whatever is installed. */
#pragma once

#include "model/run.h"

typedef struct {
    unsigned index; /* from 1 */
    unsigned count;
} Shard;

/* Parses "I/N". */
bool shard_parse(const char *text, Shard *shard, GError **error);

/* Removes the configurations of the other shards from the array, and returns the record's new
 * `shard`. `corpora` maps each corpus's name to its Corpus. */
RecordedShard *shard_select(Shard shard, GPtrArray *configurations, GHashTable *corpora);
