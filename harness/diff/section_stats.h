/* The positional comparison: the top-level sections that partition A, and the differing bytes in
 * each. */
#pragma once

#include "format/layout.h"
#include "model/difference.h"

/* Accumulates a record's `differing_bytes`, `sections` and `layout`. */
typedef struct {
    GTree *sections; /* the differing bytes by escaped name */
    SectionRowArray rows;
    int64_t merge_threshold; /* smaller adjacent sections share a row; 0 in a short layout */
} SectionStats;

/* `section_count` may be an estimate, and `size` is the total in bytes. */
SectionStats section_stats_create(size_t section_count, uint64_t size);
void section_stats_add(SectionStats *stats, const char *name, uint64_t size,
                       uint64_t differing_bytes, bool is_root);
void section_stats_write_record(const SectionStats *stats, DiffRecord *record);
void section_stats_clear(SectionStats *stats);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SectionStats, section_stats_clear)

/* Adds the section statistics of two files to `record`. `layout` is that of A, or nullptr.
 * `parts_with_roots` is the set of the names of the top-level parts that contain a root. */
void section_stats_describe_files(DiffRecord *record, const Layout *layout, Bytes a, Bytes b,
                                  GHashTable *parts_with_roots);

/* Implements diff_hash_sections. */
StringMap section_stats_hash_regions(Bytes bytes);
