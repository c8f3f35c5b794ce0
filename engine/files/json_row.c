/* A JSON object, typed by Spark's rules. DuckDB's reader cannot do this: it passes decimals through doubles,
 * respells numbers, and gives NULL for a key in another letter case. */
#include "engine/files/json_row.h"

#include "base/error.h"
#include "engine/files/json_value.h"

/* A slot, and what the object at hand has for it. */
typedef struct Member Member;
struct Member {
    Slot *slot;
    Member *children;
    Text usual_key;           /* "name": */
    Member *first, *follower; /* the key that came first within it last time, and next after it; or NULL */
    bool found;
    /* A key that is spelt otherwise counts only if the exact one is missing. */
    Text inexact; /* the key and its value */
    const char *inexact_value;
    int inexact_count;
};

struct JsonRow {
    JsonCursor cursor;
    Row *row;
    Member root;
    bool is_misfit; /* the failure is a value of another type, and no fault of syntax */
    /* What is amiss within an array or a map rescues all of it. */
    int collection_depth;
    bool collection_has_extra;
};

static bool read_value(JsonRow *json, Member *member, idx_t index);

static void init_member(Arena *arena, Member *member, Slot *slot)
{
    member->slot = slot;
    member->children = arena_alloc(arena, slot->child_count * sizeof(Member));
    for (guint i = 0; i < slot->child_count; i++)
        init_member(arena, &member->children[i], &slot->children[i]);
    FOR_EACH (Field, field, slot->type->fields) {
        g_autoptr(cJSON) name = cJSON_CreateString(field->name);
        g_autofree char *quoted = json_print(name);
        member->children[field_index].usual_key = text_of(arena_printf(arena, "%s:", quoted));
    }
}

JsonRow *json_row_new(Arena *arena, Row *row)
{
    JsonRow *json = ARENA_NEW(arena, JsonRow);
    *json = (JsonRow){.cursor.unescaped = text_buffer_new(arena), .row = row};
    init_member(arena, &json->root, row->columns);
    return json;
}

static bool fail_repeated(const JsonRow *json, const Member *member)
{
    return fail(json->cursor.error, WEIR_ERROR_DATA, "the object has two keys for the column `%s`",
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

static void rescue_member(JsonRow *json, Text written)
{
    GString *rescued = json->row->rescued;
    if (json->collection_depth)
        json->collection_has_extra = true;
    else if (rescued)
        g_string_append_c(g_string_append_len(rescued, written.at, (gssize)text_length(written)), ',');
}

/* Reads a key. Gives the field that has exactly that name, or else passes over the value and gives NULL. */
static bool find_field(JsonRow *json, Member *object, Member **exact)
{
    JsonCursor *cursor = &json->cursor;
    Text key, value;
    json_peek(cursor);
    const char *start = cursor->at;
    if (!json_read_key(cursor, &key))
        return false;
    const Slot *slot = slot_find(object->slot, key);
    Member *field = slot ? &object->children[slot - object->slot->children] : NULL;
    *exact = field && text_is(key, slot->name) ? field : NULL;
    if (*exact)
        return true;
    if (!json_skip_value(cursor, &value))
        return false;
    if (!field || field->inexact_count++) {
        rescue_member(json, (Text){start, value.end});
        return true;
    }
    field->inexact = (Text){start, value.end};
    field->inexact_value = value.at;
    return true;
}

/* Makes the members that were rescued from `start` on an object of the field's name. */
static void nest_rescued(GString *rescued, gsize start, const Member *field)
{
    g_string_insert_c(rescued, (gssize)start, '{');
    g_string_insert_len(rescued, (gssize)start, field->usual_key.at, (gssize)text_length(field->usual_key));
    g_string_insert_c(rescued, (gssize)rescued->len - 1, '}');
}

static bool read_or_rescue(JsonRow *json, Member *field, idx_t index)
{
    GString *rescued = json->row->rescued;
    gsize rescued_before = rescued->len;
    Text value = {json->cursor.at};
    bool is_read = read_value(json, field, index);
    if (G_LIKELY(is_read && !json->collection_has_extra)) {
        if (rescued->len > rescued_before)
            nest_rescued(rescued, rescued_before, field);
        return true;
    }
    if (!is_read && !json->is_misfit)
        return false;
    json->is_misfit = json->collection_has_extra = false;
    g_clear_error(json->cursor.error);
    json->cursor.at = value.at;
    if (!json_skip_value(&json->cursor, &value))
        return false;
    if (!is_read)
        slot_set_null(field->slot, index);
    g_string_append_len(rescued, field->usual_key.at, (gssize)text_length(field->usual_key));
    rescue_member(json, value);
    return true;
}

static inline bool read_field(JsonRow *json, Member *field, idx_t index)
{
    return json->row->rescued && !json->collection_depth ? read_or_rescue(json, field, index)
                                                         : read_value(json, field, index);
}

static bool read_members(JsonRow *json, Member *object, idx_t index)
{
    JsonCursor *cursor = &json->cursor;
    /* Keys nearly always come in the order in which they came before. */
    Member **likely = &object->first;
    do {
        Member *field = *likely;
        if ((!field || !take_usual_key(cursor, field)) && !find_field(json, object, &field))
            return false;
        if (!field)
            continue;
        if (field->found)
            return fail_repeated(json, field);
        field->found = true;
        *likely = field;
        likely = &field->follower;
        if (!read_field(json, field, index))
            return false;
    } while (json_take(cursor, ','));
    return json_close(cursor, '}');
}

static bool read_unfound(JsonRow *json, const Member *object, Member *field, idx_t index)
{
    if (field->inexact_count > 1)
        return fail_repeated(json, field);
    if (field->inexact_count) {
        const char *after = json->cursor.at;
        json->cursor.at = field->inexact_value;
        bool is_read = read_field(json, field, index);
        json->cursor.at = after;
        return is_read;
    }
    if (object == &json->root)
        return row_set_missing(json->row, field - object->children, index, json->cursor.error);
    slot_set_null(field->slot, index);
    return true;
}

static bool read_struct(JsonRow *json, Member *object, idx_t index)
{
    Member *fields = object->children, *end = fields + object->slot->child_count;
    for (Member *field = fields; field < end; field++) {
        field->found = false;
        field->inexact_count = 0;
    }
    if (!json_take(&json->cursor, '}') && !read_members(json, object, index))
        return false;
    for (Member *field = fields; field < end; field++) {
        if (!field->found && !read_unfound(json, object, field, index))
            return false;
        if (field->found && field->inexact_count)
            rescue_member(json, field->inexact);
    }
    return true;
}

static bool read_key(JsonRow *json, Slot *keys, idx_t entry)
{
    Text key = text_of("");
    bool is_read = json_read_key(&json->cursor, &key);
    if (slot_parse(keys, entry, is_read ? key : text_of("")) || !is_read)
        return is_read;
    json->is_misfit = true;
    return slot_refuse(keys, key, NULL, json->cursor.error);
}

static bool read_entry(JsonRow *json, Member *collection)
{
    Slot *slot = collection->slot;
    Member *value = &collection->children[slot->child_count - 1];
    idx_t entry = slot_add_entry(slot);
    if ((slot->type->kind != TYPE_MAP || read_key(json, &slot->children[0], entry)) &&
        read_value(json, value, entry))
        return true;
    /* No row refers to the entry, but DuckDB may look at it. */
    slot_set_null(value->slot, entry);
    return false;
}

static bool read_entries(JsonRow *json, Member *collection, char bracket)
{
    idx_t first = collection->slot->entries;
    do {
        if (!read_entry(json, collection))
            return false;
    } while (json_take(&json->cursor, ','));
    if (!json_close(&json->cursor, bracket))
        return false;
    const Type *key = collection->slot->type->key;
    json->is_misfit =
        key && key->kind == TYPE_STRING && !json_check_keys_distinct(&json->cursor, collection->slot, first);
    return !json->is_misfit;
}

static bool read_collection(JsonRow *json, Member *collection, idx_t index, char bracket)
{
    idx_t first = collection->slot->entries;
    json->collection_depth++;
    bool is_read = json_take(&json->cursor, bracket) || read_entries(json, collection, bracket);
    json->collection_depth--;
    slot_set_entries(collection->slot, index, first);
    return is_read;
}

static bool read_nested(JsonRow *json, Member *member, idx_t index)
{
    JsonCursor *cursor = &json->cursor;
    TypeKind kind = member->slot->type->kind;
    if (kind == TYPE_STRUCT && json_take(cursor, '{'))
        return read_struct(json, member, index);
    if (kind == TYPE_MAP && json_take(cursor, '{'))
        return read_collection(json, member, index, '}');
    if (kind == TYPE_ARRAY && json_take(cursor, '['))
        return read_collection(json, member, index, ']');
    Text written;
    if (!json_skip_value(cursor, &written))
        return false;
    if ((json->is_misfit = kind != TYPE_STRING))
        return slot_refuse(member->slot, written, NULL, cursor->error);
    slot_set_bytes(member->slot, index, written);
    return true;
}

/* The commonest value, in one pass. Leaves all but a plain number that surely fits to json_read_scalar. */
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

static bool read_value(JsonRow *json, Member *member, idx_t index)
{
    char first = json_peek(&json->cursor);
    if (take_small_integer(&json->cursor, member->slot, index))
        return true;
    if (first == '{' || first == '[')
        return read_nested(json, member, index);
    return json_read_scalar(&json->cursor, member->slot, index, &json->is_misfit);
}

/* An object around the records, or one of another kind, must not become a row of NULLs. */
static bool check_some_key_counts(const JsonRow *json, Text text)
{
    for (guint i = 0; i < json->root.slot->child_count; i++)
        if (json->root.children[i].found || json->root.children[i].inexact_count)
            return true;
    return json->row->rescued || !memchr(text.at, '"', text_length(text)) ||
           fail(json->cursor.error, WEIR_ERROR_DATA,
                "none of the object's keys is a column, such as `%s`: if it wraps the records, declare them "
                "as an "
                "ARRAY and explode it",
                json->root.slot->children[0].path);
}

bool json_row_store(JsonRow *json, Text text, idx_t index, GError **error)
{
    JsonCursor *cursor = &json->cursor;
    *cursor = (JsonCursor){text, text.at, cursor->unescaped, error};
    json->is_misfit = json->collection_has_extra = false;
    if (!json_take(cursor, '{'))
        return json_fail_expecting(cursor, "an object");
    if (!read_struct(json, &json->root, index))
        return false;
    json_peek(cursor);
    return (cursor->at == text.end || json_fail_expecting(cursor, "a line break after the object")) &&
           check_some_key_counts(json, text);
}
