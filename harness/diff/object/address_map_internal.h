/* Declarations shared by the address_map*.c files. */
#pragma once

#include "diff/object/address_map.h"

/* From `address` in A on, addresses in B are larger by `delta`, modulo 2^64. */
typedef struct {
    uint64_t address;
    uint64_t delta;
    uint64_t lookbehind; /* `delta` may already apply this many bytes earlier */
} AddressShift;

/* A loaded section, or a WebAssembly data segment. */
typedef struct {
    AddressShift start;
    uint64_t size;
    uint64_t end_delta;
    Bytes sides[2]; /* empty unless the section contains data */
    bool is_code;
} MappedSection;

struct AddressMap {
    GArray *sections;                /* of MappedSection, sorted by address */
    GArray *shifts;                  /* of AddressShift, sorted by address */
    GArray *section_starts;          /* of AddressShift, by A's section index */
    GHashTable *absent_string_cache; /* by string of A: 1 if B has it, 2 if not */
    AddressShift got;                /* the base of addresses in 32-bit x86 code */
    uint16_t machine;
    bool is_wasm;
    bool is_object;
    bool has_shifts;
    bool is_lenient; /* two constants with a common prefix match */
};

static inline uint64_t sign_extend(uint64_t number, unsigned bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((number & (2 * sign - 1)) ^ sign) - sign;
}
