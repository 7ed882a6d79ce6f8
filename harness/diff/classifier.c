#include "diff/classifier.h"

#include <string.h>

constexpr size_t MAX_TOKEN_RADIUS = 256; /* bytes scanned on each side of the difference */
constexpr size_t MAX_DATE_SIZE = 40;
constexpr size_t MAX_REORDERED_SIZE = 65536;
constexpr int64_t FIVE_YEARS_IN_SECONDS = 5 * 366 * 86400;

static const char delimiters[] = " \t\r\n\"'`=,;()<>[]{}|";

static bool is_delimiter(uint8_t byte)
{
    return byte == '\0' || strchr(delimiters, byte);
}

static bool is_digit(uint8_t byte)
{
    return g_ascii_isdigit(byte);
}

static bool is_token_byte(uint8_t byte)
{
    return !is_delimiter(byte);
}

static bool is_word_byte(uint8_t byte)
{
    return g_ascii_isalnum(byte);
}

/* Returns the run of bytes satisfying `predicate` that contains `offset` or ends at it. */
static Bytes find_run(Bytes text, size_t offset, bool (*predicate)(uint8_t))
{
    size_t start = offset;
    size_t end = offset;
    while (start > 0 && offset - start < MAX_TOKEN_RADIUS && predicate(text.data[start - 1]))
        start--;
    while (end < text.size && end - offset < MAX_TOKEN_RADIUS && predicate(text.data[end]))
        end++;
    return bytes_slice(text, start, end - start);
}

static bool matches_abbreviation(Bytes text, size_t offset, const char *names)
{
    for (; *names && bytes_has_range(text, offset, 3); names += 3)
        if (memcmp(text.data + offset, names, 3) == 0)
            return true;
    return false;
}

/* Returns the end offset of `pattern` if it matches at `offset`, or 0. '#' is a digit, '_' a digit
 * or a space, '*' any digits, 'M' a month and 'W' a weekday. */
static size_t match_date(Bytes text, size_t offset, const char *pattern)
{
    for (; *pattern; pattern++) {
        const uint8_t byte = (uint8_t)bytes_read_le(text, offset, 1);
        if (*pattern == '*') {
            while (is_digit((uint8_t)bytes_read_le(text, offset, 1)))
                offset++;
        } else if (*pattern == 'M' || *pattern == 'W') {
            if (!matches_abbreviation(text, offset,
                                      *pattern == 'W' ? "MonTueWedThuFriSatSun"
                                                      : "JanFebMarAprMayJunJulAugSepOctNovDec"))
                return 0;
            offset += 3;
        } else if (byte == (uint8_t)*pattern || (*pattern == '#' && is_digit(byte)) ||
                   (*pattern == '_' && (byte == ' ' || is_digit(byte)))) {
            offset++;
        } else {
            return 0;
        }
    }
    return offset;
}

static bool is_in_date(Bytes text, size_t offset)
{
    static const char *const patterns[] = {
        "##:##:##",     "##:##:##.*",   "##:##:## +####", "####-##-##",      "####-##-## ##:##",
        "####/##/##",   "##/##/####",   "M _* ####",      "M _*, ####",      "W M _* ##:##:## ####",
        "W M _* ##:##", "W, _* M ####", "#* M ####",      "20######T######",
    };
    text = bytes_slice(text, 0, offset + MAX_DATE_SIZE);
    for (size_t start = offset - MIN(offset, MAX_DATE_SIZE); start <= offset && start < text.size;
         start++) {
        if (!is_digit(text.data[start]) && !g_ascii_isupper(text.data[start]))
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
            if (match_date(text, start, patterns[i]) > offset)
                return true;
    }
    return false;
}

static uint64_t parse_number(Bytes digits, guint base)
{
    char text[24] = {};
    memcpy(text, digits.data, MIN(digits.size, sizeof text - 1));
    return g_ascii_strtoull(text, nullptr, base);
}

/* Parses a Unix timestamp, with or without fractional digits. Returns 0 if `digits` is not one. */
static uint64_t parse_epoch_seconds(Bytes digits)
{
    const uint64_t seconds = parse_number(bytes_slice(digits, 0, 10), 10);
    const bool has_valid_length = digits.size >= 10 && digits.size <= 19 && digits.size % 3 == 1;
    return has_valid_length && seconds > 1200000000 && seconds < INT32_MAX ? seconds : 0;
}

/* Such as 20250131, optionally followed by a time of day. */
static bool is_compact_date(Bytes digits)
{
    const uint64_t date = parse_number(bytes_slice(digits, 0, 8), 10);
    return (digits.size == 8 || digits.size == 12 || digits.size == 14) && date / 1000000 == 20 &&
           date / 100 % 100 - 1 < 12 && date % 100 - 1 < 31;
}

static bool are_timestamps(Bytes a, Bytes b, size_t offset)
{
    const Bytes a_digits = find_run(a, offset, is_digit);
    const Bytes b_digits = find_run(b, offset, is_digit);
    const uint64_t a_seconds = parse_epoch_seconds(a_digits);
    const uint64_t b_seconds = parse_epoch_seconds(b_digits);
    return (a_seconds && b_seconds &&
            MAX(a_seconds, b_seconds) - MIN(a_seconds, b_seconds) < FIVE_YEARS_IN_SECONDS) ||
           (is_compact_date(a_digits) && is_compact_date(b_digits)) ||
           (is_in_date(a, offset) && is_in_date(b, offset));
}

static bool has_path_prefix(Bytes token)
{
    const uint8_t second_byte = (uint8_t)bytes_read_le(token, 1, 1);
    return (bytes_match_at(token, 0, "/") && second_byte && second_byte != '/' &&
            second_byte != '*') ||
           bytes_match_at(token, 0, "./") || bytes_match_at(token, 0, "../") ||
           bytes_match_at(token, 0, "~/") || bytes_match_at(token, 1, ":\\") ||
           bytes_match_at(token, 0, "file:/");
}

static bool is_in_path(Bytes text, size_t offset)
{
    const Bytes token = find_run(text, offset, is_token_byte);
    const size_t start = (size_t)(token.data - text.data);
    const bool is_closing_tag = start > 0 && text.data[start - 1] == '<';
    if (has_path_prefix(token) && !is_closing_tag)
        return true;
    if (memmem(token.data, token.size, "://", 3))
        return false;
    size_t slash_count = 0;
    for (size_t i = 0; i < token.size; i++)
        slash_count += token.data[i] == '/';
    /* A path after an option or other text, or one that contains a space. Base64 has no dot. */
    return (slash_count >= 2 && (token.data[0] == '-' || memchr(token.data, '.', token.size))) ||
           (slash_count >= 1 && has_path_prefix(text));
}

static bool are_pointers(uint64_t a, uint64_t b)
{
    /* From where Linux loads a position-independent executable to the top of the stack. */
    static const struct {
        uint64_t start, end;
    } ranges[] = {
        {0x5500'0000'0000, 0x8000'0000'0000}, /* x86-64 */
        {0xaaaa'0000'0000, 0xffff'ffff'ff00}, /* AArch64, without the masks of 48 bits */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (MIN(a, b) >= ranges[i].start && MAX(a, b) < ranges[i].end)
            return true;
    return false;
}

bool classifier_are_stored_pointers(uint64_t a, uint64_t b, size_t differing_size)
{
    /* By default AArch64 randomises only 18 bits above the page offset, in at most three bytes. */
    const bool is_narrow_shift =
        (a >> 32 == 0xaaaa || a >> 32 == 0xffff) && a >> 32 == b >> 32 && (a - b) % 4096 == 0;
    return (differing_size >= 3 || is_narrow_shift) && are_pointers(a, b);
}

static uint64_t parse_hex_word(Bytes text, size_t offset)
{
    const Bytes word = find_run(text, offset, is_word_byte);
    return bytes_match_at(word, 0, "0x") ? parse_number(word, 16) : 0;
}

/* Returns a hash that is independent of the order of the words. */
static uint64_t hash_words(Bytes text)
{
    uint64_t sum = 0;
    for (size_t offset = 0; offset < text.size;) {
        size_t end = offset + 1;
        while (is_word_byte(text.data[offset]) && end < text.size && is_word_byte(text.data[end]))
            end++;
        sum += bytes_hash(bytes_slice(text, offset, end - offset), 0);
        offset = end;
    }
    return sum;
}

/* Skips a length prefix of up to two bytes before a path. The result is empty if there is no
 * path. */
static Bytes skip_length_prefix(Bytes text)
{
    for (size_t prefix_size = 0; prefix_size <= 2; prefix_size++)
        if (bytes_match_at(text, prefix_size, "/") &&
            has_path_prefix(bytes_slice_from(text, prefix_size)))
            return bytes_slice_from(text, prefix_size);
    return bytes_slice(text, 0, 0);
}

static bool differ_in_length_prefixed_path(Bytes a, Bytes b)
{
    a = skip_length_prefix(a);
    b = skip_length_prefix(b);
    const size_t offset = bytes_count_common_prefix(a, b);
    return offset > 0 && a.size != b.size && is_in_path(a, offset) && is_in_path(b, offset);
}

/* Whether the byte at `offset` is the length of a path that differs shortly after it. */
static bool is_length_of_path(Bytes a, Bytes b, size_t offset)
{
    if (a.size == b.size ||
        bytes_read_le(b, offset, 1) - bytes_read_le(a, offset, 1) != b.size - a.size)
        return false;
    a = bytes_slice_from(a, offset + 1);
    b = bytes_slice_from(b, offset + 1);
    offset = bytes_count_common_prefix(a, b);
    return offset > 0 && offset < MIN(a.size, b.size) && is_in_path(a, offset) &&
           is_in_path(b, offset);
}

RootKind classifier_get_text_kind(Bytes a, Bytes b)
{
    const size_t offset = bytes_count_common_prefix(a, b);
    if (are_timestamps(a, b, offset))
        return KIND_TIMESTAMP;
    if (a.size == b.size && a.size <= MAX_REORDERED_SIZE && hash_words(a) == hash_words(b))
        return KIND_ORDER;
    /* A path's length prefix differs first, so the end of the difference is tested too. */
    const size_t suffix_size =
        bytes_count_common_suffix(bytes_slice_from(a, offset), bytes_slice_from(b, offset));
    if (a.size > 0 && b.size > 0 &&
        (is_in_path(a, offset) || is_in_path(b, offset) ||
         (offset < 2 && differ_in_length_prefixed_path(a, b)) || is_length_of_path(a, b, offset) ||
         (offset < 2 && is_in_path(a, a.size - suffix_size) &&
          is_in_path(b, b.size - suffix_size) && suffix_size > 0 &&
          a.data[a.size - suffix_size] == '/')))
        return KIND_PATH;
    return are_pointers(parse_hex_word(a, offset), parse_hex_word(b, offset)) ? KIND_ADDRESS
                                                                              : KIND_UNKNOWN;
}
