#include "format/codec/decompression.h"

#include "util/error.h"
#include "util/file.h"

#include <bzlib.h>
#include <fcntl.h>
#include <lzma.h>
#include <sys/mman.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

constexpr size_t CHUNK_SIZE = 128 << 10;
constexpr size_t MAX_MEMORY_SIZE = 12 << 20;
constexpr int MAX_WINDOW_LOG = 30; /* log2 of the largest dictionary that is accepted */

typedef union {
    z_stream zlib;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
    bz_stream bzip2;
} Decoder;

/* The input and output of one decoder call, which sets `read_size` and `written_size`. */
typedef struct {
    Bytes input;
    uint8_t *output; /* CHUNK_SIZE bytes */
    size_t read_size;
    size_t written_size;
} DecoderBuffers;

typedef enum {
    DECODE_MORE,
    DECODE_END,
    DECODE_CORRUPT,
} DecodeStatus;

static bool init_zlib(Decoder *decoder, Codec codec)
{
    const int window_bits =
        codec == CODEC_DEFLATE ? -MAX_WBITS : MAX_WBITS + 16 * (codec == CODEC_GZIP);
    return inflateInit2(&decoder->zlib, window_bits) == Z_OK;
}

static DecodeStatus decode_zlib(Decoder *decoder, DecoderBuffers *buffers)
{
    z_stream *stream = &decoder->zlib;
    stream->next_in = buffers->input.data;
    stream->avail_in = (uInt)buffers->input.size;
    stream->next_out = buffers->output;
    stream->avail_out = CHUNK_SIZE;
    const int status = inflate(stream, Z_NO_FLUSH);
    buffers->read_size = buffers->input.size - stream->avail_in;
    buffers->written_size = CHUNK_SIZE - stream->avail_out;
    return status == Z_STREAM_END ? DECODE_END : status == Z_OK ? DECODE_MORE : DECODE_CORRUPT;
}

static void free_zlib(Decoder *decoder)
{
    inflateEnd(&decoder->zlib);
}

static bool init_xz(Decoder *decoder, Codec)
{
    return lzma_stream_decoder(&decoder->xz, UINT64_C(2) << MAX_WINDOW_LOG, 0) == LZMA_OK;
}

static DecodeStatus decode_xz(Decoder *decoder, DecoderBuffers *buffers)
{
    lzma_stream *stream = &decoder->xz;
    stream->next_in = buffers->input.data;
    stream->avail_in = buffers->input.size;
    stream->next_out = buffers->output;
    stream->avail_out = CHUNK_SIZE;
    const lzma_ret status = lzma_code(stream, LZMA_RUN);
    buffers->read_size = buffers->input.size - stream->avail_in;
    buffers->written_size = CHUNK_SIZE - stream->avail_out;
    return status == LZMA_STREAM_END ? DECODE_END
           : status == LZMA_OK       ? DECODE_MORE
                                     : DECODE_CORRUPT;
}

static void free_xz(Decoder *decoder)
{
    lzma_end(&decoder->xz);
}

static bool init_zstd(Decoder *decoder, Codec)
{
    decoder->zstd = ZSTD_createDCtx();
    return decoder->zstd && !ZSTD_isError(ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
                                                                 MAX_WINDOW_LOG));
}

static DecodeStatus decode_zstd(Decoder *decoder, DecoderBuffers *buffers)
{
    ZSTD_inBuffer input = {buffers->input.data, buffers->input.size, 0};
    ZSTD_outBuffer output = {buffers->output, CHUNK_SIZE, 0};
    const size_t status = ZSTD_decompressStream(decoder->zstd, &output, &input);
    buffers->read_size = input.pos;
    buffers->written_size = output.pos;
    return status == 0 ? DECODE_END : ZSTD_isError(status) ? DECODE_CORRUPT : DECODE_MORE;
}

static void free_zstd(Decoder *decoder)
{
    ZSTD_freeDCtx(decoder->zstd);
}

static bool init_bzip2(Decoder *decoder, Codec)
{
    return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
}

static DecodeStatus decode_bzip2(Decoder *decoder, DecoderBuffers *buffers)
{
    bz_stream *stream = &decoder->bzip2;
    stream->next_in = (char *)buffers->input.data;
    stream->avail_in = (unsigned)buffers->input.size;
    stream->next_out = (char *)buffers->output;
    stream->avail_out = CHUNK_SIZE;
    const int status = BZ2_bzDecompress(stream);
    buffers->read_size = buffers->input.size - stream->avail_in;
    buffers->written_size = CHUNK_SIZE - stream->avail_out;
    return status == BZ_STREAM_END ? DECODE_END : status == BZ_OK ? DECODE_MORE : DECODE_CORRUPT;
}

static void free_bzip2(Decoder *decoder)
{
    BZ2_bzDecompressEnd(&decoder->bzip2);
}

static const struct {
    const char *name;
    const char *stream_name;
    const char *magic;
    bool (*init)(Decoder *decoder, Codec codec);
    DecodeStatus (*decode)(Decoder *decoder, DecoderBuffers *buffers);
    void (*cleanup)(Decoder *decoder);
} codecs[] = {
    [CODEC_NONE] = {"stored", "(contents)", nullptr, nullptr, nullptr, nullptr},
    [CODEC_DEFLATE] = {"deflate", "(deflate stream)", nullptr, init_zlib, decode_zlib, free_zlib},
    [CODEC_ZLIB] = {"zlib", "(zlib stream)", nullptr, init_zlib, decode_zlib, free_zlib},
    [CODEC_GZIP] = {"gzip", "(gzip stream)", "\x1f\x8b\x08", init_zlib, decode_zlib, free_zlib},
    [CODEC_XZ] = {"xz", "(xz stream)", "\3757zXZ", init_xz, decode_xz, free_xz},
    [CODEC_ZSTD] = {"zstd", "(zstd stream)", "\x28\xb5\x2f\xfd", init_zstd, decode_zstd, free_zstd},
    [CODEC_BZIP2] = {"bzip2", "(bzip2 stream)", "BZh", init_bzip2, decode_bzip2, free_bzip2},
};

const char *codec_get_name(Codec codec)
{
    return codecs[codec].name;
}

const char *codec_get_stream_name(Codec codec)
{
    return codecs[codec].stream_name;
}

bool codec_matches_magic(Codec codec, Bytes bytes)
{
    if (codec == CODEC_ZSTD &&
        (bytes_read_le(bytes, 0, 4) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return true;
    return codecs[codec].magic && bytes_match_at(bytes, 0, codecs[codec].magic);
}

DecompressionLimit decompression_limit_create(size_t file_size, uint64_t max_size)
{
    return (DecompressionLimit){
        .max_size = max_size ? max_size : (UINT64_C(4) << 30) + 64 * (uint64_t)file_size};
}

static bool fail_spill_file(GError **error)
{
    return fail_errno(error, "cannot write a temporary file; set TMPDIR to a directory with room");
}

static void free_memory_buffer(DecompressedData *result)
{
    if (result->memory)
        result->limit->memory_size -= result->memory->len;
    g_clear_pointer(&result->memory, g_byte_array_unref);
}

static bool create_spill_file(DecompressedData *result, Fd *spill_fd)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "rcec-XXXXXX", nullptr);
    *spill_fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (*spill_fd < 0 || unlink(path) < 0 ||
        !fd_write_all(*spill_fd, result->memory->data, result->memory->len))
        return false;
    free_memory_buffer(result);
    return true;
}

static bool append_chunk(DecompressedData *result, Fd *spill_fd, Bytes chunk, GError **error)
{
    DecompressionLimit *limit = result->limit;
    limit->decompressed_size += chunk.size;
    if (limit->decompressed_size > limit->max_size)
        return fail(error, "the file expands past the limit of %" G_GUINT64_FORMAT " MiB",
                    limit->max_size >> 20);
    result->bytes.size += chunk.size;
    if (result->memory && limit->memory_size + chunk.size <= MAX_MEMORY_SIZE) {
        g_byte_array_append(result->memory, chunk.data, (guint)chunk.size);
        limit->memory_size += chunk.size;
        return true;
    }
    if (result->memory && !create_spill_file(result, spill_fd))
        return fail_spill_file(error);
    g_assert(*spill_fd >= 0);
    /* Zero chunks, typical of decompression bombs and disk images, become holes in a sparse
     * file. */
    const bool is_written = bytes_is_filled(chunk, 0)
                                ? lseek(*spill_fd, (off_t)chunk.size, SEEK_CUR) >= 0
                                : fd_write_all(*spill_fd, chunk.data, chunk.size);
    return is_written || fail_spill_file(error);
}

static bool decompress_stream(Codec codec, Bytes compressed, DecompressedData *result, Fd *spill_fd,
                              GError **error)
{
    g_autofree uint8_t *chunk = g_malloc(CHUNK_SIZE);
    Decoder decoder = {};
    DecodeStatus status = codecs[codec].init(&decoder, codec) ? DECODE_MORE : DECODE_CORRUPT;
    bool is_stored = true;
    while (status == DECODE_MORE && is_stored) {
        DecoderBuffers buffers = {bytes_slice(compressed, result->consumed_size, BYTES_WINDOW_SIZE),
                                  chunk, 0, 0};
        status = codecs[codec].decode(&decoder, &buffers);
        if (status == DECODE_MORE && buffers.read_size == 0 && buffers.written_size == 0)
            status = DECODE_CORRUPT;
        bytes_mark_read(bytes_slice(buffers.input, 0, buffers.read_size));
        result->consumed_size += buffers.read_size;
        is_stored = append_chunk(result, spill_fd, bytes_wrap(chunk, buffers.written_size), error);
    }
    codecs[codec].cleanup(&decoder);
    return is_stored &&
           (status == DECODE_END ||
            fail(error, "the %s stream is truncated or corrupt", codec_get_name(codec)));
}

static bool map_spill_file(DecompressedData *result, Fd spill_fd, GError **error)
{
    const size_t size = result->bytes.size;
    void *base = ftruncate(spill_fd, (off_t)size) < 0
                     ? MAP_FAILED
                     : mmap(nullptr, size, PROT_READ, MAP_SHARED, spill_fd, 0);
    if (base == MAP_FAILED)
        return fail_spill_file(error);
    result->spill = (SpillFile){.base = base, .size = size};
    result->bytes = (Bytes){base, size, &result->spill};
    return true;
}

DecompressedData *decompress(Codec codec, Bytes compressed, DecompressionLimit *limit,
                             GError **error)
{
    g_autoptr(DecompressedData) result = g_new0(DecompressedData, 1);
    result->limit = limit;
    result->memory = g_byte_array_new();
    g_auto(Fd) spill_fd = -1;
    do {
        if (!decompress_stream(codec, compressed, result, &spill_fd, error))
            return nullptr;
    } while (codec_matches_magic(codec, bytes_slice_from(compressed, result->consumed_size)));

    if (result->memory)
        result->bytes = bytes_wrap(result->memory->data, result->memory->len);
    else if (!map_spill_file(result, spill_fd, error))
        return nullptr;
    return g_steal_pointer(&result);
}

void decompressed_data_free(DecompressedData *result)
{
    if (!result)
        return;
    free_memory_buffer(result);
    if (result->spill.base)
        munmap(result->spill.base, result->spill.size);
    g_free(result);
}
