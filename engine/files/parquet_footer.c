/* The footer is a struct in Thrift's compact protocol. Its values are only passed over. */
#include "engine/files/parquet_footer.h"

#include <unistd.h>

enum { MOST_SCHEMA_BYTES = 256 * 1024, MOST_DEPTH = 8 };
enum { STOP, YES, NO, BYTE, I16, I32, I64, BINARY = 8, LIST, STRUCT = 12 };

typedef struct {
    const uint8_t *at, *end;
} Cursor;

static bool take_byte(Cursor *cursor, uint8_t *byte)
{
    if (cursor->at == cursor->end)
        return false;
    *byte = *cursor->at++;
    return true;
}

static bool take_varint(Cursor *cursor, uint64_t *number)
{
    *number = 0;
    uint8_t byte = 0;
    for (int shift = 0; shift < 64 && take_byte(cursor, &byte); shift += 7) {
        *number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

static bool skip_value(Cursor *cursor, int kind, int depth);

static bool skip_structs(Cursor *cursor, int depth)
{
    uint8_t header = 0;
    if (!take_byte(cursor, &header) || (header & 15) != STRUCT)
        return false;
    uint64_t count = header >> 4;
    if (count == 15 && !take_varint(cursor, &count))
        return false;
    for (; count; count--)
        if (!skip_value(cursor, STRUCT, depth))
            return false;
    return true;
}

/* A field's header has its kind, and how far its number is from the last one's, or 0 if the number follows.
 */
static bool skip_fields(Cursor *cursor, int depth)
{
    uint64_t number = 0;
    for (uint8_t header = 0; take_byte(cursor, &header);) {
        if (header == STOP)
            return true;
        if ((header >> 4 == 0 && !take_varint(cursor, &number)) || !skip_value(cursor, header & 15, depth))
            return false;
    }
    return false;
}

static bool skip_value(Cursor *cursor, int kind, int depth)
{
    uint64_t number = 0;
    switch (kind) {
    case YES:
    case NO:
        return true;
    case BYTE:
        return take_byte(cursor, &(uint8_t){0});
    case I16:
    case I32:
    case I64:
        return take_varint(cursor, &number);
    case BINARY:
        if (!take_varint(cursor, &number) || number > (uint64_t)(cursor->end - cursor->at))
            return false;
        cursor->at += number;
        return true;
    case STRUCT:
        return depth < MOST_DEPTH && skip_fields(cursor, depth + 1);
    default:
        return false;
    }
}

/* The first field is the format's version, and the second the schema. */
static bool skip_to_schema_end(Cursor *cursor)
{
    uint8_t header = 0;
    return take_byte(cursor, &header) && header == (1 << 4 | I32) && skip_value(cursor, I32, 0) &&
           take_byte(cursor, &header) && header == (1 << 4 | LIST) && skip_structs(cursor, 0);
}

GBytes *parquet_footer_schema(const Bytes *bytes, int64_t size)
{
    struct {
        uint32_t length;
        char magic[4];
    } trailer;
    int descriptor = bytes_descriptor(bytes);
    int64_t end = size - (int64_t)sizeof trailer;
    if (end < 0 || pread(descriptor, &trailer, sizeof trailer, end) != sizeof trailer ||
        memcmp(trailer.magic, "PAR1", sizeof trailer.magic) != 0 || GUINT32_FROM_LE(trailer.length) > end)
        return NULL;
    uint32_t length = GUINT32_FROM_LE(trailer.length), wanted = MIN(length, MOST_SCHEMA_BYTES);
    g_autofree uint8_t *footer = g_malloc(wanted + 1);
    Cursor cursor = {footer, footer + wanted};
    if (pread(descriptor, footer, wanted, end - length) != wanted || !skip_to_schema_end(&cursor))
        return NULL;
    return g_bytes_new(footer, cursor.at - footer);
}
