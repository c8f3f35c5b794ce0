#include "engine/files/json_value.h"

#include "base/error.h"
#include "sql/values/number.h"

static int compare_keys(const void *left, const void *right)
{
    duckdb_string_t *a = (duckdb_string_t *)left, *b = (duckdb_string_t *)right;
    uint32_t length = duckdb_string_t_length(*a), other_length = duckdb_string_t_length(*b);
    if (length != other_length)
        return length < other_length ? -1 : 1;
    return memcmp(duckdb_string_t_data(a), duckdb_string_t_data(b), length);
}

bool json_check_keys_distinct(JsonCursor *cursor, const Slot *map, idx_t first)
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

static bool store_quoted(Slot *slot, idx_t index, Text text, Text written, GError **error)
{
    if (store_string(slot, index, text))
        return true;
    bool is_unquoted =
        type_is_integer(slot->type) || type_is_floating(slot->type) || slot->type->kind == TYPE_BOOLEAN;
    return slot_refuse(slot, written, is_unquoted ? "it takes values without quotes" : NULL, error);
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

static bool store_bare(Slot *slot, idx_t index, Text text, GError **error)
{
    if (text_is(text, "null")) {
        slot_set_null(slot, index);
        return true;
    }
    if (slot->type->kind == TYPE_TIMESTAMP && !slot->spelling->is_exact && !slot->spelling->timestamp_pattern)
        return store_epoch_seconds(slot, index, text, error);
    return (slot->type->kind != TYPE_BINARY && slot_parse(slot, index, text)) ||
           slot_refuse(slot, text, NULL, error);
}

bool json_read_scalar(JsonCursor *cursor, Slot *slot, idx_t index, bool *is_misfit)
{
    const char *start = cursor->at;
    Text text;
    if (!(*start == '"' ? json_read_string(cursor, &text) : json_read_bare(cursor, &text)))
        return false;
    if (*start == '"' ? store_quoted(slot, index, text, (Text){start, cursor->at}, cursor->error)
                      : store_bare(slot, index, text, cursor->error))
        return true;
    *is_misfit = error_code(*cursor->error) == WEIR_ERROR_DATA;
    return false;
}
