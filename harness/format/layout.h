/* A file split into named parts. Every byte of the file belongs to at least one part.
 *
 * A name in parentheses is synthetic; any other is stored in the file. The part with the empty name
 * is the body of a wrapper, such as a member or a gzip file, and adds no component to a
 * MemberPath. */
#pragma once

#include "format/codec/decompression.h"

/* The type of a part's contents, which determines how it is compared. */
typedef enum {
    /* Content. */
    PART_FILE,   /* a file, in any format */
    PART_MEMBER, /* a file and its metadata, which layout_open_member splits */
    PART_TEXT,
    PART_DATA,
    PART_CODE,
    PART_STRINGS,     /* NUL-terminated strings */
    PART_DEBUG_INFO,  /* DWARF entries */
    PART_DEBUG_LINES, /* file names mixed with addresses */
    /* Metadata, as readable text. */
    PART_TIME,
    PART_OWNER,
    PART_MODE,
    PART_ORDER,
    PART_CODEC_OPTION,
    PART_VALUE,
    PART_TABLE, /* "key\tvalue" lines; a missing key is reported by another part */
    /* Derived from other parts. */
    PART_SYMBOLS,
    PART_RELOCATIONS,
    PART_INDEX,      /* a table that describes or locates code or data */
    PART_NAME_INDEX, /* copies or offsets of strings that are stored elsewhere */
    PART_OFFSETS,
    PART_CHECKSUM,
    PART_CHECKSUM_LIST, /* of members that may be outside this archive */
    PART_BUILD_ID,
    PART_PADDING,
} PartKind;

static inline bool part_kind_is_derived(PartKind kind)
{
    return kind >= PART_SYMBOLS;
}

static inline bool part_kind_is_metadata(PartKind kind)
{
    return kind >= PART_TIME && !part_kind_is_derived(kind);
}

typedef struct {
    const char *name;               /* unique in its layout */
    Bytes bytes;                    /* as stored in the file, or text that the layout owns */
    DecompressedData *decompressed; /* nullptr until part_get_contents needs it */
    uint64_t format_data;           /* such as a section index or a header size */
    PartKind kind : 8;
    Codec codec : 8;
    unsigned prefix_size : 8; /* bytes before the compressed stream */
} Part;

typedef struct Layout Layout;

typedef struct {
    const char *name;
    /* Whether `bytes` has this format. `name` is the member or file name, and may be empty. */
    bool (*detect)(Bytes bytes, const char *name);
    /* Adds the parts. Bytes that no part covers become gap parts. */
    bool (*split)(Layout *layout, GError **error);
    /* Adds the parts of a PART_MEMBER to `member_layout`. */
    void (*split_member)(const Layout *layout, const Part *member, Layout *member_layout);
    /* Optional. Returns a member's bytes outside its part, such as a zip directory entry. */
    Bytes (*get_member_entry)(const Layout *layout, const Part *member);
    Codec wrapper_codec; /* of its body, if it is a wrapper; its magic number replaces `detect` */
    bool is_object_file; /* its parts refer to each other by offset and address */
} Format;

struct Layout {
    const Format *format; /* nullptr for a member */
    Bytes bytes;
    DecompressionLimit *decompression_limit;
    GArray *parts;             /* of Part */
    GHashTable *index_by_name; /* to part index + 1; nullptr while there are few parts */
    GHashTable *duplicate_counts;
    GStringChunk *string_pool;
    size_t string_pool_size;
    bool is_big_endian;
    void *state; /* format-specific */
    GDestroyNotify free_state;
};

constexpr int LAYOUT_MAX_PARTS = 2'000'000;
constexpr int LAYOUT_MAX_NESTING = 32;

/* Splits `bytes` as `format`. The caller owns the result, which `bytes` and `limit` must
 * outlive. */
Layout *layout_open(const Format *format, Bytes bytes, DecompressionLimit *limit, GError **error);
/* Splits a PART_MEMBER into metadata and body. The caller owns the result. */
Layout *layout_open_member(const Layout *layout, const Part *member);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

static inline Part *layout_get_part(const Layout *layout, size_t index)
{
    return &g_array_index(layout->parts, Part, index);
}

/* Returns the part called `name`, or nullptr. */
Part *layout_find_part(const Layout *layout, const char *name);

/* Whether the part's name is stored in the file, and so is neither synthetic nor empty. */
bool part_has_stored_name(const Part *part);

/* Whether `part` is a body whose codec is also a file format. */
bool part_is_compressed_body(const Part *part);

/* Sets `*contents` to the part's bytes, decompressed if necessary. They live as long as
 * `layout`. */
bool part_get_contents(const Layout *layout, Part *part, Bytes *contents, GError **error);

/* A contiguous byte range of the file. */
typedef struct {
    const char *name;
    size_t offset;
    size_t size;
    const Part *part;
} Region;

/* Returns a new array of Region that partitions the file, by offset. Names may repeat, and `layout`
 * owns them. */
GArray *layout_list_regions(const Layout *layout);

/* For format parsers. A returned Part is valid until the next part is added. */

/* Adds a part with a synthetic name. */
Part *layout_add_part(Layout *layout, const char *name, PartKind kind, Bytes bytes);
/* Adds a part with a name from the file. A duplicate name gets a number: ".text (2)". */
Part *layout_add_named(Layout *layout, Bytes name, PartKind kind, Bytes bytes);
/* Add a part that contains a copy of `bytes`, or the formatted text. */
Part *layout_add_copy(Layout *layout, const char *name, PartKind kind, Bytes bytes);
[[gnu::format(printf, 4, 5)]]
Part *layout_add_text(Layout *layout, const char *name, PartKind kind, const char *format, ...);

/* Adds the bytes from `offset` to the start of the last added part, as that part's header. */
void layout_add_header(Layout *layout, size_t offset);

/* Fails if the number of parts or the size of the string pool exceeds its limit. */
bool layout_check_limits(const Layout *layout, GError **error);
