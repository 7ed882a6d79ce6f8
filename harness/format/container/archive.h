/* Code shared by the archive formats. libarchive lists the members of tar, cpio and ar; header
 * fields are parsed here, because every header byte must belong to a part. */
#pragma once

#include "format/layout.h"

struct archive;

typedef struct {
    int (*enable)(struct archive *archive); /* enables this format in libarchive */
    size_t first_member_offset;
    /* Optional. Returns the size that the header at the start of `remaining` declares, which
     * libarchive would allocate before it checks that the bytes exist. */
    uint64_t (*get_declared_size)(Bytes remaining);
    /* Optional. Returns the synthetic name of a member that is archive metadata, else nullptr. */
    const char *(*get_synthetic_name)(const char *name);
} ArchiveFormat;

/* Adds a PART_MEMBER for each member, with its header size as `format_data`. That size includes a
 * link target if libarchive reads it with the header. */
bool archive_add_members(Layout *layout, const ArchiveFormat *format, GError **error);

typedef enum {
    FIELD_OCTAL,
    FIELD_DECIMAL,
    FIELD_HEX,
    FIELD_LITTLE_ENDIAN, /* binary */
    FIELD_PDP_ENDIAN,    /* two little-endian 16-bit words, the high word first */
    FIELD_TEXT,
} FieldEncoding;

/* A field of a header. An array of them is terminated by an element with `size` 0. */
typedef struct {
    const char *name; /* nullptr for a derived field, such as a size */
    uint16_t offset;
    uint16_t size;
    FieldEncoding encoding;
    PartKind kind;
} HeaderField;

/* Decodes the numeric `field` of `header`. */
uint64_t field_read_number(const HeaderField *field, Bytes header);

/* Adds each named field as a text part. The bytes outside all `fields` are added as the part
 * `remainder_name`, unless they are all zero. */
void header_add_fields(Layout *layout, Bytes header, const HeaderField *fields,
                       const char *remainder_name);

/* Adds a member's header, its body of `size` bytes, and the padding that follows. */
void member_add_body(Layout *member_layout, const Part *member, uint64_t size);
