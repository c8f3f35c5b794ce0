/* One JSON object a line, typed by Spark's rules. DuckDB's reader cannot do this: it passes decimals through
 * doubles, respells numbers, and gives NULL for a key in another letter case. */
#include "base/error.h"
#include "engine/files/format.h"
#include "engine/files/json_cursor.h"
#include "engine/files/moment.h"
#include "sql/values/number.h"

/* A slot, and what the object at hand has for it. */
typedef struct Member Member;
struct Member {
    Slot *slot;
    Member *children;
    const char *name;
    Text usual_key; /* "name": */
    bool found;
    /* Values under keys in another letter case count only if the exact key is missing. */
    const char *inexact_value;
    int inexact_count;
};

typedef struct {
    JsonCursor cursor;
    Member row;
} Reader;

static bool read_value(JsonCursor *cursor, Member *member, idx_t index);

static void init_member(Arena *arena, Member *member, Slot *slot)
{
    member->slot = slot;
    member->children = arena_alloc(arena, slot->child_count * sizeof(Member));
    for (guint i = 0; i < slot->child_count; i++)
        init_member(arena, &member->children[i], &slot->children[i]);
    FOR_EACH (Field, field, slot->type->fields) {
        g_autoptr(cJSON) name = cJSON_CreateString(field->name);
        g_autofree char *quoted = json_print(name);
        member->children[field_index].name = field->name;
        member->children[field_index].usual_key = text_of(arena_printf(arena, "%s:", quoted));
    }
}

static void *new_reader(Arena *arena, const FileSource *source G_GNUC_UNUSED, Slot *row)
{
    Reader *reader = ARENA_NEW(arena, Reader);
    reader->cursor.unescaped = text_buffer_new(arena);
    init_member(arena, &reader->row, row);
    return reader;
}

static bool fail_repeated(JsonCursor *cursor, const Member *member)
{
    return fail(cursor->error, WEIR_ERROR_DATA, "the object has two keys for the column `%s`",
                member->slot->path);
}

static inline bool take_usual_key(JsonCursor *cursor, const Member *field)
{
    size_t length = text_length(field->usual_key);
    bool found = json_peek(cursor) == '"' && length <= (size_t)(cursor->line.end - cursor->at) &&
                 memcmp(cursor->at, field->usual_key.at, length) == 0;
    cursor->at += found ? length : 0;
    return found;
}

/* Reads a key. Gives the field that has exactly that name, or else passes over the value and gives NULL. */
static bool find_field(JsonCursor *cursor, Member *object, Member **exact)
{
    Text key, value;
    if (!json_read_key(cursor, &key))
        return false;
    const Slot *slot = slot_find(object->slot, key);
    Member *field = slot ? &object->children[slot - object->slot->children] : NULL;
    *exact = field && text_is(key, field->name) ? field : NULL;
    if (*exact)
        return true;
    if (field) {
        field->inexact_value = cursor->at;
        field->inexact_count++;
    }
    return json_skip_value(cursor, &value);
}

static bool read_members(JsonCursor *cursor, Member *object, idx_t index)
{
    /* Keys nearly always come in the schema's order. */
    Member *likely = object->children, *end = likely + object->slot->child_count;
    do {
        Member *field = likely;
        if ((likely == end || !take_usual_key(cursor, likely)) && !find_field(cursor, object, &field))
            return false;
        if (!field)
            continue;
        if (field->found)
            return fail_repeated(cursor, field);
        field->found = true;
        likely = field + 1;
        if (!read_value(cursor, field, index))
            return false;
    } while (json_take(cursor, ','));
    return json_close(cursor, '}');
}

static bool read_unfound(const JsonCursor *cursor, Member *field, idx_t index)
{
    JsonCursor earlier = *cursor;
    earlier.at = field->inexact_value;
    if (field->inexact_count > 1)
        return fail_repeated(&earlier, field);
    return field->inexact_count ? read_value(&earlier, field, index)
                                : slot_set_missing(field->slot, index, cursor->error);
}

static bool read_struct(JsonCursor *cursor, Member *object, idx_t index)
{
    Member *fields = object->children, *end = fields + object->slot->child_count;
    for (Member *field = fields; field < end; field++) {
        field->found = false;
        field->inexact_count = 0;
    }
    if (!json_take(cursor, '}') && !read_members(cursor, object, index))
        return false;
    for (Member *field = fields; field < end; field++)
        if (!field->found && !read_unfound(cursor, field, index))
            return false;
    return true;
}

static int compare_keys(const void *left, const void *right)
{
    duckdb_string_t *a = (duckdb_string_t *)left, *b = (duckdb_string_t *)right;
    uint32_t length = duckdb_string_t_length(*a), other_length = duckdb_string_t_length(*b);
    if (length != other_length)
        return length < other_length ? -1 : 1;
    return memcmp(duckdb_string_t_data(a), duckdb_string_t_data(b), length);
}

static bool check_keys_distinct(JsonCursor *cursor, const Slot *map, idx_t first)
{
    size_t count = map->entries - first;
    g_autofree duckdb_string_t *keys =
        g_memdup2((duckdb_string_t *)map->children[0].values + first, count * sizeof(duckdb_string_t));
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count; i++) {
        if (compare_keys(&keys[i - 1], &keys[i]) != 0)
            continue;
        const char *key = duckdb_string_t_data(&keys[i]);
        g_autofree char *shown = text_excerpt((Text){key, key + duckdb_string_t_length(keys[i])});
        return fail(cursor->error, WEIR_ERROR_DATA, "the map `%s` has the key \"%s\" twice", map->path,
                    shown);
    }
    return true;
}

static bool read_entry(JsonCursor *cursor, Member *collection)
{
    Slot *slot = collection->slot;
    idx_t entry = slot_add_entry(slot);
    if (slot->type->kind == TYPE_MAP) {
        Text key;
        if (!json_read_key(cursor, &key))
            return false;
        slot_set_bytes(&slot->children[0], entry, key);
    }
    return read_value(cursor, &collection->children[slot->child_count - 1], entry);
}

static bool read_collection(JsonCursor *cursor, Member *collection, idx_t index, char bracket)
{
    Slot *slot = collection->slot;
    idx_t first = slot->entries;
    if (!json_take(cursor, bracket)) {
        do {
            if (!read_entry(cursor, collection))
                return false;
        } while (json_take(cursor, ','));
        if (!json_close(cursor, bracket) || (bracket == '}' && !check_keys_distinct(cursor, slot, first)))
            return false;
    }
    slot_set_entries(slot, index, first);
    return true;
}

static bool read_nested(JsonCursor *cursor, Member *member, idx_t index)
{
    TypeKind kind = member->slot->type->kind;
    if (kind == TYPE_STRUCT && json_take(cursor, '{'))
        return read_struct(cursor, member, index);
    if (kind == TYPE_MAP && json_take(cursor, '{'))
        return read_collection(cursor, member, index, '}');
    if (kind == TYPE_ARRAY && json_take(cursor, '['))
        return read_collection(cursor, member, index, ']');
    Text written;
    if (!json_skip_value(cursor, &written))
        return false;
    if (kind != TYPE_STRING)
        return slot_refuse(member->slot, written, NULL, cursor->error);
    slot_set_bytes(member->slot, index, written);
    return true;
}

static bool store_base64(Slot *slot, idx_t index, Text text)
{
    /* GLib's decoder passes over what is not Base64, so the bytes must encode to the text again. */
    g_autofree char *given = g_strndup(text.at, text_length(text));
    gsize length = 0;
    g_autofree char *bytes = (char *)g_base64_decode(given, &length);
    g_autofree char *again = g_base64_encode((guchar *)bytes, length);
    slot_set_bytes(slot, index, (Text){bytes, bytes + length});
    return text_is(text, again);
}

static bool store_string(Slot *slot, idx_t index, Text text)
{
    switch (slot->type->kind) {
    case TYPE_STRING:
        slot_set_bytes(slot, index, text);
        return true;
    case TYPE_BINARY:
        return store_base64(slot, index, text);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return text_is_special_number(text) && slot_parse(slot, index, text);
    case TYPE_DECIMAL:
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return slot_parse(slot, index, text_trim(text));
    default:
        return false;
    }
}

static bool read_quoted(JsonCursor *cursor, Slot *slot, idx_t index)
{
    const char *start = cursor->at;
    Text text;
    if (!json_read_string(cursor, &text))
        return false;
    if (store_string(slot, index, text))
        return true;
    bool is_unquoted =
        type_is_integer(slot->type) || type_is_floating(slot->type) || slot->type->kind == TYPE_BOOLEAN;
    return slot_refuse(slot, (Text){start, cursor->at}, is_unquoted ? "it takes values without quotes" : NULL,
                       cursor->error);
}

static bool store_epoch_seconds(Slot *slot, idx_t index, Text text, GError **error)
{
    int64_t seconds = 0;
    if (!integer_parse(text, INT64_MAX, &seconds) || !moment_holds_seconds(seconds))
        return slot_refuse(slot, text, "a number must be whole seconds since 1970, before the year 10000",
                           error);
    ((int64_t *)slot->values)[index] = seconds * G_USEC_PER_SEC;
    return true;
}

static bool read_bare(JsonCursor *cursor, Slot *slot, idx_t index)
{
    Text text;
    if (!json_read_bare(cursor, &text))
        return false;
    if (text_is(text, "null")) {
        slot_set_null(slot, index);
        return true;
    }
    if (slot->type->kind == TYPE_TIMESTAMP)
        return store_epoch_seconds(slot, index, text, cursor->error);
    return (slot->type->kind != TYPE_BINARY && slot_parse(slot, index, text)) ||
           slot_refuse(slot, text, NULL, cursor->error);
}

/* The commonest value, in one pass. Leaves all but a plain number that surely fits to read_bare. */
static inline bool take_small_integer(JsonCursor *cursor, Slot *slot, idx_t index)
{
    enum { SAFE_INT_DIGITS = 9, SAFE_BIGINT_DIGITS = 18 };
    TypeKind kind = slot->type->kind;
    if (kind != TYPE_BIGINT && kind != TYPE_INT)
        return false;
    const char *start = cursor->at, *end = start;
    uint64_t value = 0;
    for (; is_digit(*end); end++)
        value = value * 10 + (*end - '0');
    if (end == start || *start == '0' || (*end != ',' && *end != '}') ||
        end - start > (kind == TYPE_INT ? SAFE_INT_DIGITS : SAFE_BIGINT_DIGITS))
        return false;
    if (kind == TYPE_INT)
        ((int32_t *)slot->values)[index] = (int32_t)value;
    else
        ((int64_t *)slot->values)[index] = (int64_t)value;
    cursor->at = end;
    return true;
}

static bool read_value(JsonCursor *cursor, Member *member, idx_t index)
{
    char first = json_peek(cursor);
    if (take_small_integer(cursor, member->slot, index))
        return true;
    if (first == '"')
        return read_quoted(cursor, member->slot, index);
    if (first == '{' || first == '[')
        return read_nested(cursor, member, index);
    return read_bare(cursor, member->slot, index);
}

static bool read_line(void *state, Text line, idx_t index, bool *is_row, GError **error)
{
    Reader *reader = state;
    JsonCursor *cursor = &reader->cursor;
    *cursor = (JsonCursor){line, line.at, cursor->unescaped, error};
    if (json_peek(cursor) == '[')
        return fail(
            error, WEIR_ERROR_DATA,
            "the line starts a JSON array, which is not supported: write one object a line (JSON Lines)");
    *is_row = cursor->at < line.end;
    if (!*is_row)
        return true;
    if (!json_take(cursor, '{'))
        return json_fail_expecting(cursor, "an object");
    if (!read_struct(cursor, &reader->row, index))
        return false;
    json_peek(cursor);
    return cursor->at == line.end ||
           json_fail_expecting(cursor, "a line break (LF or CRLF) after the object");
}

static bool can_split(const FileSource *source G_GNUC_UNUSED)
{
    return true;
}

const Format json_format = {can_split, new_reader, NULL, read_line};
