#include "engine/files/encoding.h"

#include <errno.h>

#include "base/error.h"

enum { INPUT_BYTES = 16 * 1024 };

struct Converter {
    GIConv iconv;
    size_t unit_bytes;
    char input[INPUT_BYTES], *next;
    gsize left;
};

typedef struct {
    const char *bytes;
    size_t length;
    const char *name;
} Signature;

static const Signature *find_signature(Text start, const Signature *signatures)
{
    for (; signatures->bytes; signatures++)
        if (text_length(start) >= signatures->length &&
            memcmp(start.at, signatures->bytes, signatures->length) == 0)
            return signatures;
    return NULL;
}

static bool check_is_text(Text start, GError **error)
{
    static const Signature others[] = {
        {"PK\x03\x04", 4, "a ZIP archive or a workbook, not text: unpack it, or save it as CSV"},
        {"\xD0\xCF\x11\xE0", 4, "a workbook, not text: save it as CSV"},
        {"PAR1\x15", 5,
         "Parquet, not text: set format => 'parquet', and do not compress the file as a whole"},
        {"BZh91AY", 7, "bzip2 data, which is not supported: use gzip or zstd"},
        {"\xFD"
         "7zXZ",
         5, "xz data, which is not supported: use gzip or zstd"},
        {"\x04\x22\x4D\x18", 4, "LZ4 data, which is not supported: use gzip or zstd"},
        {"Obj\x01", 4, "Avro, which is not supported"},
        {NULL},
    };
    const Signature *other = find_signature(start, others);
    if (other)
        return fail(error, WEIR_ERROR_DATA, "the file is %s", other->name);
    const char *at = start.at;
    return text_length(start) < 4 || !at[0] == !at[1] || !at[0] != !at[2] || !at[1] != !at[3] ||
           fail(error, WEIR_ERROR_DATA,
                "the file seems to be UTF-16 without a byte order mark: set encoding => '%s'",
                at[0] ? "UTF-16LE" : "UTF-16BE");
}

/* Of `ascii` in the encoding, with any byte order mark that it puts first. */
static size_t spelt_length(const char *name, const char *ascii)
{
    gsize length = 0;
    g_free(g_convert(ascii, -1, name, "UTF-8", NULL, &length, NULL));
    return length;
}

bool encoding_find(Text start, const char *stated, Encoding *encoding, GError **error)
{
    static const Signature marks[] = {
        {"\xEF\xBB\xBF", 3, NULL},   {"\xFF\xFE\0\0", 4, "UTF-32LE"}, {"\0\0\xFE\xFF", 4, "UTF-32BE"},
        {"\xFF\xFE", 2, "UTF-16LE"}, {"\xFE\xFF", 2, "UTF-16BE"},     {NULL},
    };
    const Signature *mark = find_signature(start, marks);
    const char *name = mark ? mark->name : stated;
    size_t unit_bytes = name ? spelt_length(name, "\n\n") - spelt_length(name, "\n") : 1;
    *encoding = (Encoding){name, mark ? mark->length : 0, CLAMP(unit_bytes, 1, MAX_UNIT_BYTES)};
    return mark || encoding->unit_bytes > 1 || check_is_text(start, error);
}

void encoding_spell(const Encoding *encoding, char c, char unit[MAX_UNIT_BYTES])
{
    gsize length = 0;
    g_autofree char *spelt =
        encoding->name ? g_convert(&c, 1, encoding->name, "UTF-8", NULL, &length, NULL) : NULL;
    memset(unit, c, MAX_UNIT_BYTES);
    if (length >= encoding->unit_bytes && spelt)
        memcpy(unit, spelt + length - encoding->unit_bytes, encoding->unit_bytes);
}

bool encoding_seems_code_page(Text sample)
{
    int lines = 0;
    bool is_counted = false;
    for (const char *at = sample.at; at < sample.end; at++) {
        guchar byte = *at;
        is_counted = is_counted && byte != '\n' && byte != '\r';
        if (byte < '\t' || byte >= 0xFE ||
            (byte >= 0x80 && g_unichar_validate(g_utf8_get_char_validated(at, sample.end - at))))
            return false;
        lines += byte >= 0x80 && !is_counted;
        is_counted = is_counted || byte >= 0x80;
    }
    return lines > 1;
}

static void close_converter(void *converter)
{
    g_iconv_close(((Converter *)converter)->iconv);
}

Converter *converter_new(Arena *arena, const Encoding *encoding)
{
    Converter *converter = ARENA_NEW(arena, Converter);
    converter->iconv = g_iconv_open("UTF-8", encoding->name);
    converter->unit_bytes = encoding->unit_bytes;
    converter->next = converter->input;
    return arena_own(arena, converter, close_converter);
}

void converter_reset(Converter *converter)
{
    converter->left = 0;
    g_iconv(converter->iconv, NULL, NULL, NULL, NULL);
}

bool converter_read(Converter *converter, Bytes *bytes, char *buffer, size_t room, size_t *got,
                    GError **error)
{
    size_t added = 0;
    memmove(converter->input, converter->next, converter->left);
    converter->next = converter->input;
    if (!bytes_read(bytes, converter->input + converter->left, INPUT_BYTES - converter->left, &added, error))
        return false;
    converter->left += added;
    char *out = buffer;
    while (converter->left &&
           g_iconv(converter->iconv, &converter->next, &converter->left, &out, &room) == (gsize)-1 &&
           (errno == EILSEQ || (errno == EINVAL && !added)) && room > MAX_UNIT_BYTES) {
        /* Kept for the quarantine, after a byte that no UTF-8 has. */
        size_t length = MIN(converter->unit_bytes, converter->left);
        *out++ = '\xFF';
        for (size_t i = 0; i < length; i++, converter->next++)
            *out++ = *converter->next == '\n' ? '?' : *converter->next;
        converter->left -= length;
        room -= length + 1;
    }
    *got = out - buffer;
    return true;
}
