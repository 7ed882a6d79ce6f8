/* The ELF-specific data of a layout. The `format_data` of a section's part is the section index. */
#pragma once

#include "format/layout.h"

#include <gelf.h>

typedef struct {
    Elf *elf;
    GElf_Ehdr header;
    GArray *sections; /* of ElfSection, by index */
} ElfFile;

typedef struct {
    GElf_Shdr header;
    const char *name; /* the name of its Part */
} ElfSection;

typedef struct {
    const char *name;          /* for STT_SECTION, the section name */
    const ElfSection *section; /* nullptr if it is undefined, absolute or common */
    GElf_Sym entry;
} ElfSymbol;

typedef struct {
    uint64_t offset;
    uint64_t addend;
    uint32_t type;
    uint32_t symbol;
} ElfRelocation;

/* Returns the data that `layout` owns, or nullptr if its format is not ELF. */
const ElfFile *elf_get_file(const Layout *layout);

/* Returns nullptr if `index` is 0 or out of range. */
const ElfSection *elf_get_section(const ElfFile *file, uint64_t index);

/* Returns a new array of the ElfSymbol in section `index`, which is empty unless that is a symbol
 * table. The layout owns the names. */
GArray *elf_read_symbols(const ElfFile *file, size_t index);

/* Returns a new array of the ElfRelocation in the REL or RELA section `index`. */
GArray *elf_read_relocations(const ElfFile *file, size_t index);
