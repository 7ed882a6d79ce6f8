#include "format/format.h"

#define FORMAT_ADDRESS(name) &(name),
static const Format *const formats[] = {FORMATS(FORMAT_ADDRESS)};

const Format *format_detect(Bytes bytes, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        const Codec codec = formats[i]->wrapper_codec;
        if (codec ? codec_matches_magic(codec, bytes) : formats[i]->detect(bytes, name))
            return formats[i];
    }
    return nullptr;
}
