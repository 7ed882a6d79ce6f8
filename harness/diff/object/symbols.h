/* The symbols of two ELF files, matched by name. */
#pragma once

#include "diff/alignment.h"
#include "format/object/elf.h"

/* The two symbols of a name that occurs exactly once in each table. */
typedef struct {
    const ElfSymbol *a;
    const ElfSymbol *b;
} SymbolPair;

typedef struct {
    GArray *tables[2];         /* of ElfSymbol */
    GArray *sorted_symbols[2]; /* of ElfSymbol *: those in a section, by section and value */
    GArray *pairs;             /* of SymbolPair, in A's order; empty if the tables are equal */
    GArray *sorted_pairs;      /* those in same-named sections, by A's section and value */
} SymbolTables;

/* Reads the symbol table `table_name` from both layouts, either of which may lack it. */
SymbolTables *symbols_new(const Layout *a, const Layout *b, const char *table_name);
void symbols_free(SymbolTables *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolTables, symbols_free)

/* Whether `name` is a compiler-generated local label, which is numbered sequentially. */
bool symbol_is_label(Bytes name);

/* Returns `name` without a suffix of a dot and eight hexadecimal digits, if it has one. Under LTO,
 * the label of a unit's debug entries is its source file's name plus such a checksum of them. */
Bytes symbol_strip_checksum(Bytes name);

/* Returns the offset of `symbol` in its section. */
uint64_t symbol_get_offset(const ElfSymbol *symbol);

/* Returns the name of the symbol that contains `offset` of `section`, or nullptr. */
const char *symbols_find_name(SymbolTables *symbols, size_t side, const ElfSection *section,
                              uint64_t offset);

/* Returns the pairs in A's `section`, sorted by offset. `symbols` owns them. */
const SymbolPair *symbols_get_section_pairs(const SymbolTables *symbols, const ElfSection *section,
                                            size_t *count);

/* Splits two versions of a section at their paired symbols, into Hunks that partition each side.
 * Each symbol is then compared with its counterpart, wherever it has moved. The caller owns the
 * array. */
GArray *symbols_split_section(const SymbolTables *symbols, const ElfSection *section, size_t a_size,
                              size_t b_size);
