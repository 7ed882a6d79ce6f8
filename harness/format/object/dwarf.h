/* Iterates over the attributes in .debug_info, with the raw bytes of each. libdw does not expose
 * those bytes, and reads neither WebAssembly nor zstd sections. */
#pragma once

#include "format/layout.h"

/* If `name` is a DWARF section, sets `*kind` and returns true. */
bool dwarf_classify_section(const char *name, PartKind *kind);

typedef enum {
    DWARF_CONSTANT,
    DWARF_EXPRESSION,
    DWARF_INLINE_STRING,      /* without its NUL */
    DWARF_STRING_OFFSET,      /* an offset in .debug_str */
    DWARF_LINE_STRING_OFFSET, /* an offset in .debug_line_str */
    DWARF_STRING_INDEX,       /* into .debug_str_offsets */
    DWARF_REFERENCE,          /* an address, or a reference to a DIE or a table */
} DwarfClass;

typedef struct {
    uint32_t tag;  /* of the enclosing DIE */
    uint32_t name; /* a DW_AT constant */
    DwarfClass class;
    Bytes bytes;
    uint64_t value;
} DwarfAttribute;

typedef struct {
    Cursor section;
    Cursor unit; /* over the whole unit, header included */
    Bytes abbreviations;
    size_t offset_size;
    size_t address_size;
    uint64_t version;
    uint64_t abbreviation_offset; /* of the unit's table in .debug_abbrev */
    uint64_t loaded_offset;       /* of the table in `abbreviation_index` */
    uint64_t remaining_steps;     /* bounds the work on a corrupt file */
    GArray *abbreviation_index;   /* the offset of each abbreviation, by code */
    Cursor abbreviation;          /* at the next attribute specification */
    uint32_t tag;
} DwarfReader;

/* `info` and `abbreviations` are .debug_info and .debug_abbrev, and must outlive the reader. */
DwarfReader dwarf_reader_create(Bytes info, Bytes abbreviations, bool is_big_endian);
void dwarf_reader_clear(DwarfReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DwarfReader, dwarf_reader_clear)

/* Advances to the next unit. Returns false at the end, or on corruption, which also sets
 * `section.has_failed`. */
bool dwarf_read_next_unit(DwarfReader *reader);

/* Reads the next attribute of the unit. Returns false at its end, or on corruption, which also sets
 * `unit.has_failed`. */
bool dwarf_read_next_attribute(DwarfReader *reader, DwarfAttribute *attribute);

/* Returns a static string such as "DW_AT_comp_dir". */
const char *dwarf_get_attribute_name(uint32_t name);
