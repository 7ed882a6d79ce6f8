/* Declarations shared by the program*.c files. */
#pragma once

#include "diff/object/address_map.h"
#include "diff/object/program.h"

#define UNEXPLAINED_NOTE UNDECIDED_NOTE_PREFIX "nothing that moved explains it"

/* A string table that differs. */
typedef struct {
    const char *name;
    Bytes sides[2];
    GHashTable *changed_ends[2]; /* the end offsets of the strings that are roots */
} StringTable;

typedef struct AttributeIndex AttributeIndex;

struct ProgramPair {
    Findings *findings;
    const MemberPath *path;
    const Layout *layouts[2];
    PathChangeSet *path_changes;
    FindingTotals initial_totals; /* before this program was compared */
    const Part *part;             /* A's side of the pair being compared */
    GArray *string_tables;        /* of StringTable */
    GArray *resizes;              /* of StringResize, for loaded strings */
    GArray *unmatched_strings[2]; /* of TextItem: loaded, and missing in the other side's part */
    StringReordering reordering;
    GHashTable *parts_with_roots;    /* set of part names */
    GHashTable *moved_path_sections; /* names of the sections that a path left or entered */
    bool has_loaded_root;
    bool has_code_root;
    bool has_order_root;
    bool has_name_table_root; /* a symbol or section name differs */
    bool has_debug_shift;     /* debug entries or line tables changed or moved */
    /* The remaining fields are initialised lazily. */
    SymbolTables *symbols;
    AddressMap *address_map;
    GArray *functions; /* of WasmFunction */
    char function_name[256];
    AttributeIndex *attribute_index;
    GHashTable *unit_labels[2]; /* names of the symbols in .debug_info */
    GArray *linked_symbols[2];  /* of the symbol table that relocations last used */
    uint64_t linked_table_indexes[2];
};

/* Returns the ELF section of the part `name`, or nullptr if there is none. */
const ElfSection *program_find_section(const ProgramPair *program, size_t side, const char *name);

/* Returns nullptr unless the programs are ELF. */
SymbolTables *program_get_symbols(ProgramPair *program);

const AddressMap *program_get_address_map(ProgramPair *program);

/* Whether code or data has moved or code has a root, so that the tables describing it must
 * differ. */
bool program_has_code_change(ProgramPair *program);

/* Returns the decompressed bytes of a section; empty if it is missing or corrupt. */
Bytes program_get_contents(const ProgramPair *program, size_t side, const char *name);

/* Whether offsets `a` and `b` into the string table named `table` give the same string, or the two
 * versions of a root. A null `table` means any debug string table. */
bool program_is_same_string(const ProgramPair *program, const char *table, uint64_t a, uint64_t b);

/* Returns how many bytes from these offsets on belong to a string-table offset that satisfies
 * program_is_same_string. */
size_t program_match_string_offset(const ProgramPair *program, const LeafPair *leaf,
                                   size_t a_offset, size_t b_offset);

/* Like program_match_string_offset, but also matches an address that moved with its target. */
size_t program_match_relocated_bytes(const LeafPair *leaf, size_t a_offset, size_t b_offset);

/* Adds a root in `part_name`, as undecided if it may be just a consequence of a changed path. */
void program_add_root(ProgramPair *program, const char *part_name, RootDifference root);

/* Counts all differing bytes of a table as a consequence. */
void program_add_table_consequence(const LeafPair *leaf);

/* Whether a path has changed, but no code and nothing that is an independent cause. Symbols and
 * table entries may then have moved, but are otherwise the same. */
bool program_has_only_path_changes(const ProgramPair *program);

/* Adds an undecided root for a difference, described by `a` and `b`, that no move explains. */
void program_add_unexplained_root(ProgramPair *program, const char *part_name, const char *symbol,
                                  const char *a, const char *b);

/* Whether the section `name` has the same size on both sides. */
bool program_has_equal_size(const ProgramPair *program, const char *name);

/* Whether `a` and `b`, views of `leaf`, differ only in relocated values. If not, adds `root` as
 * undecided, with the first unexplained byte as its values. */
bool program_check_relocated_range(const LeafPair *leaf, Bytes a, Bytes b, RootDifference root);

/* These add a root for a difference that no move explains, where that is decidable. */
void program_check_table(ProgramPair *program, const LeafPair *leaf, bool is_loaded);
void program_check_headers(ProgramPair *program);

void program_compare_strings(ProgramPair *program, LeafPair *leaf);
void program_compare_symbols(ProgramPair *program, const LeafPair *leaf);
void program_compare_relocations(ProgramPair *program, const LeafPair *leaf);
/* Adds a root if the symbols of A's `section` are ordered differently in B. */
void program_compare_symbol_order(ProgramPair *program, const LeafPair *leaf,
                                  const ElfSection *section);

void program_compare_debug_info(ProgramPair *program, LeafPair *leaf);
/* Returns the name of the DWARF attribute that refers to `offset` of A's string table `table`, or
 * nullptr. */
const char *program_find_attribute(ProgramPair *program, const char *table, uint64_t offset);
void attribute_index_free(AttributeIndex *index);
