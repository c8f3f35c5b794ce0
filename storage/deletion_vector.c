#include "storage/deletion_vector.h"

#include "base/error.h"

#include <zlib.h>

#define FILE_PREFIX "deletion_vector_"

enum { FILE_FORMAT = 1, MAGIC_NUMBER = 1681511377 };

/* What precedes the 32-bit bitmap in the portable 64-bit format, little endian. */
typedef struct {
    uint32_t magic, bucket_count_low, bucket_count_high, bucket_key;
} Header;

static uint32_t read_big_endian(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return GUINT32_FROM_BE(value);
}

static void append_big_endian(GByteArray *contents, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    g_byte_array_append(contents, (const guint8 *)&value, sizeof value);
}

static roaring_bitmap_t *decode(GMappedFile *mapped, const VectorPlace *place)
{
    size_t bytes = place->bytes;
    if (bytes < sizeof(Header) ||
        place->offset + bytes + 2 * sizeof(uint32_t) > g_mapped_file_get_length(mapped))
        return NULL;
    const char *data = g_mapped_file_get_contents(mapped) + place->offset + sizeof(uint32_t);
    if (*g_mapped_file_get_contents(mapped) != FILE_FORMAT ||
        read_big_endian(data - sizeof(uint32_t)) != bytes ||
        read_big_endian(data + bytes) != place->checksum ||
        (int64_t)crc32_z(0, (const Bytef *)data, bytes) != place->checksum)
        return NULL;
    return roaring_bitmap_portable_deserialize_safe(data + sizeof(Header), bytes - sizeof(Header));
}

roaring_bitmap_t *deletion_vector_read(Arena *arena, const Table *table, const DataFile *file, GError **error)
{
    if (!file->vector.path)
        return arena_own(arena, roaring_bitmap_create(), (GDestroyNotify)roaring_bitmap_free);
    const char *path = arena_printf(arena, "%s/%s", table->folder, file->vector.path);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &trouble);
    roaring_bitmap_t *deleted = mapped ? decode(mapped, &file->vector) : NULL;
    if (trouble && trouble->code != G_FILE_ERROR_NOENT)
        g_propagate_error(error, g_steal_pointer(&trouble));
    else if (!deleted)
        table_fail_damaged(table, path, mapped ? "is cut short or fails its checksum" : "is missing", error);
    return arena_own(arena, deleted, (GDestroyNotify)roaring_bitmap_free);
}

char *deletion_vector_path(Arena *arena, const char *attempt)
{
    return arena_printf(arena, FILE_PREFIX "%s.bin", attempt);
}

VectorPlace deletion_vector_append(GByteArray *contents, const char *path, roaring_bitmap_t *deleted)
{
    if (contents->len == 0)
        g_byte_array_append(contents, &(guint8){FILE_FORMAT}, 1);
    roaring_bitmap_run_optimize(deleted);
    size_t bytes = sizeof(Header) + roaring_bitmap_portable_size_in_bytes(deleted);
    VectorPlace place = {path, contents->len, (int64_t)bytes,
                         (int64_t)roaring_bitmap_get_cardinality(deleted)};

    append_big_endian(contents, bytes);
    guint start = contents->len;
    g_byte_array_set_size(contents, start + bytes);
    Header header = {.magic = GUINT32_TO_LE(MAGIC_NUMBER), .bucket_count_low = GUINT32_TO_LE(1)};
    memcpy(contents->data + start, &header, sizeof header);
    roaring_bitmap_portable_serialize(deleted, (char *)contents->data + start + sizeof header);
    place.checksum = (int64_t)crc32_z(0, contents->data + start, bytes);
    append_big_endian(contents, place.checksum);
    return place;
}

/* The UUID at the start of `text` in Z85: five digits for each four bytes. */
static char *encode_uuid(const char *text)
{
    static const char digits[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    enum { WORDS = 4, NIBBLES = 8, DIGITS = 5, BASE = 85 };
    char *encoded = g_malloc0(WORDS * DIGITS + 1);
    for (int word = 0; word < WORDS; word++) {
        uint32_t value = 0;
        for (int nibble = 0; nibble < NIBBLES; nibble++) {
            text += *text == '-';
            value = value << 4 | (uint32_t)g_ascii_xdigit_value(*text++);
        }
        for (int digit = DIGITS - 1; digit >= 0; digit--, value /= BASE)
            encoded[word * DIGITS + digit] = digits[value % BASE];
    }
    return encoded;
}

cJSON *deletion_vector_describe(const VectorPlace *place)
{
    g_autofree char *uuid = encode_uuid(place->path + strlen(FILE_PREFIX));
    cJSON *descriptor = cJSON_CreateObject();
    json_add_string(descriptor, "storageType", "u");
    json_add_string(descriptor, "pathOrInlineDv", uuid);
    json_add_int(descriptor, "offset", place->offset);
    json_add_int(descriptor, "sizeInBytes", place->bytes);
    json_add_int(descriptor, "cardinality", place->deleted_rows);
    return descriptor;
}
