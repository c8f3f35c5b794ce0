#include "engine/files/cell_json.h"

#include "sql/values/calendar.h"
#include "sql/values/number.h"

static Int128 integer_at(const Slot *slot, idx_t index)
{
    switch (slot_integer_bytes(slot->type)) {
    case 1:
        return ((int8_t *)slot->values)[index];
    case 2:
        return ((int16_t *)slot->values)[index];
    case 4:
        return ((int32_t *)slot->values)[index];
    case 8:
        return ((int64_t *)slot->values)[index];
    default: {
        duckdb_hugeint value = ((duckdb_hugeint *)slot->values)[index];
        return value.upper * ((Int128)1 << 64) + value.lower;
    }
    }
}

static void append_bytes(GString *out, const Slot *slot, idx_t index, TypeKind wanted)
{
    duckdb_string_t *value = (duckdb_string_t *)slot->values + index;
    Text bytes = {duckdb_string_t_data(value), duckdb_string_t_data(value) + duckdb_string_t_length(*value)};
    bool is_text = wanted == TYPE_STRING || (wanted != TYPE_BINARY && slot->type->kind == TYPE_STRING);
    g_autofree char *base64 = is_text ? NULL : g_base64_encode((const guchar *)bytes.at, text_length(bytes));
    text_append_json(out, is_text ? bytes : text_of(base64));
}

static void append_moment(GString *out, const Slot *slot, idx_t index)
{
    g_string_append_c(out, '"');
    if (slot->type->kind == TYPE_DATE)
        date_print(((int32_t *)slot->values)[index], out);
    else
        timestamp_print(((int64_t *)slot->values)[index], out);
    g_string_append_c(out, '"');
}

static void append_struct(GString *out, const Slot *slot, idx_t index, const Slot *target)
{
    g_string_append_c(out, '{');
    gsize start = out->len;
    for (const Slot *field = slot->children; field < slot->children + slot->child_count; field++) {
        const Slot *match = target && target->by_name ? slot_find(target, text_of(field->name)) : NULL;
        /* A NULL that no column takes is nothing to rescue. */
        if (target && target->by_name && !match &&
            !duckdb_validity_row_is_valid(duckdb_vector_get_validity(field->vector), index))
            continue;
        g_string_append(out, out->len > start ? "," : "");
        text_append_json(out, text_of(field->name));
        g_string_append_c(out, ':');
        cell_append_json(out, field, index, match);
    }
    g_string_append_c(out, '}');
}

static void append_key(GString *out, const Slot *keys, idx_t index, const Slot *target)
{
    g_autoptr(GString) key = g_string_new(NULL);
    cell_append_json(key, keys, index, target);
    if (*key->str == '"')
        g_string_append_len(out, key->str, (gssize)key->len);
    else
        text_append_json(out, text_in(key));
    g_string_append_c(out, ':');
}

static void append_collection(GString *out, const Slot *slot, idx_t index, const Slot *target)
{
    bool is_map = slot->type->kind == TYPE_MAP;
    const Slot *targets = target && target->type->kind == slot->type->kind ? target->children : NULL;
    duckdb_list_entry entries = ((duckdb_list_entry *)slot->values)[index];
    g_string_append_c(out, is_map ? '{' : '[');
    for (idx_t i = 0; i < entries.length; i++) {
        g_string_append(out, i ? "," : "");
        if (is_map)
            append_key(out, &slot->children[0], entries.offset + i, targets);
        cell_append_json(out, &slot->children[is_map], entries.offset + i, targets ? &targets[is_map] : NULL);
    }
    g_string_append_c(out, is_map ? '}' : ']');
}

void cell_append_json(GString *out, const Slot *slot, idx_t index, const Slot *target)
{
    TypeKind kind = slot->type->kind, wanted = target ? target->type->kind : TYPE_NULL;
    if (slot->vector && !duckdb_validity_row_is_valid(duckdb_vector_get_validity(slot->vector), index))
        g_string_append(out, "null");
    else if (kind == TYPE_BOOLEAN)
        g_string_append(out, ((bool *)slot->values)[index] ? "true" : "false");
    else if (kind == TYPE_FLOAT)
        floating_print(((float *)slot->values)[index], wanted != TYPE_DOUBLE, out);
    else if (kind == TYPE_DOUBLE)
        floating_print(((double *)slot->values)[index], false, out);
    else if (type_is_numeric(slot->type))
        decimal_print(integer_at(slot, index), slot->type->scale, out);
    else if (type_is_datetime(slot->type))
        append_moment(out, slot, index);
    else if (kind == TYPE_STRUCT)
        append_struct(out, slot, index, target);
    else if (slot->type->element)
        append_collection(out, slot, index, target);
    else
        append_bytes(out, slot, index, wanted);
}
