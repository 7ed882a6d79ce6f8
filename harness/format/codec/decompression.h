/* Decompression with a size limit. A large result is spilled to an unlinked temporary file. */
#pragma once

#include "format/bytes.h"

typedef enum {
    CODEC_NONE,
    CODEC_DEFLATE,
    CODEC_ZLIB,
    /* These are also file formats. */
    CODEC_GZIP,
    CODEC_XZ,
    CODEC_ZSTD,
    CODEC_BZIP2,
} Codec;

/* The limit on, and the running total of, the decompressed bytes of one file and all files nested
 * in it. */
typedef struct {
    uint64_t max_size;
    uint64_t decompressed_size;
    size_t memory_size; /* the decompressed bytes now on the heap */
} DecompressionLimit;

/* Returns a limit of `max_size` decompressed bytes. If that is 0, uses the default of 4 GiB plus 64
 * times `file_size`. */
DecompressionLimit decompression_limit_create(size_t file_size, uint64_t max_size);

typedef struct {
    Bytes bytes;
    size_t consumed_size; /* of the compressed input */
    DecompressionLimit *limit;
    GByteArray *memory;
    SpillFile spill;
} DecompressedData;

/* Decompresses the stream at the start of `compressed`, and any concatenated streams of the same
 * codec. Verifies checksums. The caller owns the result, which `limit` must outlive. */
DecompressedData *decompress(Codec codec, Bytes compressed, DecompressionLimit *limit,
                             GError **error);

void decompressed_data_free(DecompressedData *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DecompressedData, decompressed_data_free)

/* Return static strings such as "gzip" and "(gzip stream)". */
const char *codec_get_name(Codec codec);
const char *codec_get_stream_name(Codec codec);

/* Whether `bytes` starts with the magic number of `codec`. */
bool codec_matches_magic(Codec codec, Bytes bytes);
