/* CRC-32 with a table that is filled at run time. It needs no library and no header. */
static unsigned table[256];
const char *volatile message = "123456789";

static void fill_table(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder & 1 ? remainder >> 1 ^ 0xedb88320U : remainder >> 1;
        table[byte] = remainder;
    }
}

int main(void)
{
    unsigned crc = 0xffffffffU;
    fill_table();
    for (const char *at = message; *at; at++)
        crc = table[(crc ^ (unsigned char)*at) & 0xff] ^ crc >> 8;
    return ~crc != 0xcbf43926U;
}
