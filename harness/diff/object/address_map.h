/* Maps the addresses of program A's code and data to those in B. A changed number is a consequence
 * only if it points to the same target in both. */
#pragma once

#include "diff/leaf.h"
#include "diff/object/symbols.h"

typedef struct AddressMap AddressMap;

/* `symbols` is nullptr for WebAssembly. The layouts must outlive the result. */
AddressMap *address_map_new(const Layout *a, const Layout *b, const SymbolTables *symbols);
void address_map_free(AddressMap *map);

/* Whether any section, symbol or data has moved. */
bool address_map_has_shifts(const AddressMap *map);

/* Whether address `a` in A and address `b` in B have the same target. */
bool address_map_match_addresses(const AddressMap *map, uint64_t a, uint64_t b);

/* Like address_map_match_addresses, for two offsets in the section that has `section_index` in
 * A. */
bool address_map_match_offsets(const AddressMap *map, size_t section_index, uint64_t a, uint64_t b);

/* Returns how many bytes from these offsets on belong to an address or displacement that moved with
 * its target. `part` is A's, and `leaf` has both versions of it. */
size_t address_map_match_relocated_bytes(const AddressMap *map, const Part *part,
                                         const LeafPair *leaf, size_t a_offset, size_t b_offset);

/* Whether a hunk that does not match may still be an address: its two targets have a common prefix,
 * or the architecture's instructions are not decoded. */
bool address_map_may_be_relocated(const AddressMap *map, const Part *part, const LeafPair *leaf,
                                  const Hunk *hunk);
