#include "engine/files/slot.h"

#include <math.h>

#include "base/error.h"
#include "engine/files/moment.h"
#include "sql/values/number.h"

static void init_slot(Arena *arena, Slot *slot, const Type *type, const char *path)
{
    guint count = list_length(type->fields) + (type->key != NULL) + (type->element != NULL);
    *slot = (Slot){type, path, arena_alloc(arena, count * sizeof(Slot)), count};
    if (type->key)
        init_slot(arena, &slot->children[0], type->key, path);
    if (type->element)
        init_slot(arena, &slot->children[count - 1], type->element, arena_printf(arena, "%s[]", path));
    if (type->kind != TYPE_STRUCT)
        return;
    slot->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    arena_own(arena, slot->by_name, (GDestroyNotify)g_hash_table_unref);
    FOR_EACH (Field, field, type->fields) {
        Slot *child = &slot->children[field_index];
        init_slot(arena, child, field->type,
                  path ? arena_printf(arena, "%s.%s", path, field->name) : field->name);
        g_hash_table_insert(slot->by_name, g_utf8_strdown(field->name, -1), child);
    }
}

Slot *slots_new(Arena *arena, const Type *schema)
{
    Slot *row = ARENA_NEW(arena, Slot);
    init_slot(arena, row, schema, NULL);
    return row;
}

static duckdb_logical_type struct_type(const GPtrArray *fields)
{
    g_autofree duckdb_logical_type *types = g_new(duckdb_logical_type, fields->len);
    g_autofree const char **names = g_new(const char *, fields->len);
    FOR_EACH (Field, field, fields) {
        types[field_index] = slot_duckdb_type(field->type);
        names[field_index] = field->name;
    }
    duckdb_logical_type type = duckdb_create_struct_type(types, names, fields->len);
    for (guint i = 0; i < fields->len; i++)
        duckdb_destroy_logical_type(&types[i]);
    return type;
}

duckdb_logical_type slot_duckdb_type(const Type *type)
{
    static const duckdb_type simple[] = {
        [TYPE_BOOLEAN] = DUCKDB_TYPE_BOOLEAN,     [TYPE_TINYINT] = DUCKDB_TYPE_TINYINT,
        [TYPE_SMALLINT] = DUCKDB_TYPE_SMALLINT,   [TYPE_INT] = DUCKDB_TYPE_INTEGER,
        [TYPE_BIGINT] = DUCKDB_TYPE_BIGINT,       [TYPE_FLOAT] = DUCKDB_TYPE_FLOAT,
        [TYPE_DOUBLE] = DUCKDB_TYPE_DOUBLE,       [TYPE_STRING] = DUCKDB_TYPE_VARCHAR,
        [TYPE_BINARY] = DUCKDB_TYPE_BLOB,         [TYPE_DATE] = DUCKDB_TYPE_DATE,
        [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP, [TYPE_TIMESTAMP_NTZ] = DUCKDB_TYPE_TIMESTAMP,
    };
    if (type->kind == TYPE_DECIMAL)
        return duckdb_create_decimal_type(type->precision, type->scale);
    if (type->kind == TYPE_STRUCT)
        return struct_type(type->fields);
    if (!type->element)
        return duckdb_create_logical_type(simple[type->kind]);
    duckdb_logical_type key = type->key ? slot_duckdb_type(type->key) : NULL;
    duckdb_logical_type element = slot_duckdb_type(type->element);
    duckdb_logical_type whole = key ? duckdb_create_map_type(key, element) : duckdb_create_list_type(element);
    duckdb_destroy_logical_type(&key);
    duckdb_destroy_logical_type(&element);
    return whole;
}

static duckdb_vector child_vector(const Slot *slot, guint index)
{
    if (slot->type->kind == TYPE_STRUCT)
        return duckdb_struct_vector_get_child(slot->vector, index);
    duckdb_vector entries = duckdb_list_vector_get_child(slot->vector);
    return slot->type->kind == TYPE_MAP ? duckdb_struct_vector_get_child(entries, index) : entries;
}

static void attach(Slot *slot, duckdb_vector vector)
{
    slot->vector = vector;
    slot->values = slot->type->kind == TYPE_STRUCT ? NULL : duckdb_vector_get_data(vector);
    for (guint i = 0; i < slot->child_count; i++)
        attach(&slot->children[i], child_vector(slot, i));
}

void slots_begin_chunk(Slot *row, duckdb_data_chunk chunk)
{
    for (guint i = 0; i < row->child_count; i++)
        attach(&row->children[i], duckdb_data_chunk_get_vector(chunk, i));
}

void slots_end_chunk(Slot *row)
{
    if (row->type->element)
        duckdb_list_vector_set_size(row->vector, row->entries);
    row->entries = row->capacity = 0;
    for (guint i = 0; i < row->child_count; i++)
        slots_end_chunk(&row->children[i]);
}

Slot *slot_find(const Slot *slot, Text name)
{
    char lower[64];
    size_t length = text_length(name), done = 0;
    if (memchr(name.at, '\0', length))
        return NULL;
    for (; done < length && done < sizeof lower - 1 && !(name.at[done] & 0x80); done++)
        lower[done] = g_ascii_tolower(name.at[done]);
    lower[done] = '\0';
    g_autofree char *general = done < length ? g_utf8_strdown(name.at, (gssize)length) : NULL;
    return g_hash_table_lookup(slot->by_name, general ? general : lower);
}

idx_t slot_add_entry(Slot *slot)
{
    if (slot->entries == slot->capacity) {
        slot->capacity = MAX(2 * slot->capacity, duckdb_vector_size());
        duckdb_list_vector_set_size(slot->vector, slot->entries);
        if (duckdb_list_vector_reserve(slot->vector, slot->capacity) != DuckDBSuccess)
            g_error("no memory for the entries of %s", slot->path);
        attach(slot, slot->vector);
    }
    return slot->entries++;
}

void slot_set_entries(Slot *slot, idx_t index, idx_t first)
{
    ((duckdb_list_entry *)slot->values)[index] = (duckdb_list_entry){first, slot->entries - first};
}

void slot_set_null(Slot *slot, idx_t index)
{
    duckdb_vector_ensure_validity_writable(slot->vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(slot->vector), index);
    if (slot->type->element)
        slot_set_entries(slot, index, slot->entries);
    else
        for (guint i = 0; i < slot->child_count; i++)
            slot_set_null(&slot->children[i], index);
}

bool slot_set_missing(Slot *slot, idx_t index, GError **error)
{
    if (slot->fallback)
        return slot_parse(slot, index, text_of(slot->fallback)) ||
               slot_refuse(slot, text_of(slot->fallback), "it comes from the name of the file's folder",
                           error);
    slot_set_null(slot, index);
    return true;
}

void slot_set_bytes(Slot *slot, idx_t index, Text bytes)
{
    duckdb_string_t *value = (duckdb_string_t *)slot->values + index;
    size_t length = text_length(bytes);
    if (length > sizeof value->value.inlined.inlined) {
        duckdb_vector_assign_string_element_len(slot->vector, index, bytes.at, length);
        return;
    }
    *value = (duckdb_string_t){.value.inlined.length = length};
    memcpy(value->value.inlined.inlined, bytes.at, length);
}

static size_t integer_bytes(const Type *type)
{
    if (type->kind != TYPE_DECIMAL)
        return (size_t)1 << (type->kind - TYPE_TINYINT);
    return type->precision <= 4 ? 2 : type->precision <= 9 ? 4 : type->precision <= 18 ? 8 : 16;
}

static inline void store_integer(Slot *slot, idx_t index, size_t bytes, Int128 value)
{
    if (bytes == 8)
        ((int64_t *)slot->values)[index] = (int64_t)value;
    else if (bytes == 4)
        ((int32_t *)slot->values)[index] = (int32_t)value;
    else if (bytes == 2)
        ((int16_t *)slot->values)[index] = (int16_t)value;
    else if (bytes == 1)
        ((int8_t *)slot->values)[index] = (int8_t)value;
    else
        ((duckdb_hugeint *)slot->values)[index] = (duckdb_hugeint){(uint64_t)value, (int64_t)(value >> 64)};
}

static bool parse_integer(Slot *slot, idx_t index, Text text)
{
    int64_t value = 0;
    bool fits = integer_parse(text, integer_max(slot->type->kind), &value);
    store_integer(slot, index, integer_bytes(slot->type), value);
    return fits;
}

static bool parse_decimal(Slot *slot, idx_t index, Text text)
{
    Int128 value = 0;
    Numeral numeral;
    bool fits = numeral_parse(text, &numeral) &&
                numeral_to_decimal(&numeral, slot->type->precision, slot->type->scale, &value);
    store_integer(slot, index, integer_bytes(slot->type), value);
    return fits;
}

/* Stricter than a cast, which takes 5d and 0x1p3, and makes 1e999 an infinity. */
static bool read_floating(Text text, bool is_float, double *value)
{
    enum { EXACT_FLOAT_DIGITS = 7, EXACT_DOUBLE_DIGITS = 15 };
    Numeral numeral;
    if (!numeral_parse(text, &numeral))
        return text_is_special_number(text) && floating_parse(text, is_float, value);
    int exact_digits = is_float ? EXACT_FLOAT_DIGITS : EXACT_DOUBLE_DIGITS, scale = -numeral.exponent;
    Int128 digits = 0;
    if (scale < 0 || scale > exact_digits || !numeral_to_decimal(&numeral, exact_digits, scale, &digits) ||
        !digits)
        return floating_parse(text, is_float, value) && isfinite(*value);
    /* Both numbers are exact, so one division rounds correctly. */
    double dividend = (double)(int64_t)digits, divisor = (double)(int64_t)power_of_ten(scale);
    *value = is_float ? (float)dividend / (float)divisor : dividend / divisor;
    return true;
}

static bool parse_floating(Slot *slot, idx_t index, Text text)
{
    double value = 0;
    bool is_float = slot->type->kind == TYPE_FLOAT, fits = read_floating(text, is_float, &value);
    if (is_float)
        ((float *)slot->values)[index] = (float)value;
    else
        ((double *)slot->values)[index] = value;
    return fits;
}

static bool parse_moment(Slot *slot, idx_t index, Text text)
{
    Moment moment;
    if (!moment_read(text, &moment) || (moment.has_zone && slot->type->kind == TYPE_TIMESTAMP_NTZ))
        return false;
    if (slot->type->kind == TYPE_DATE)
        ((int32_t *)slot->values)[index] = moment.days;
    else
        ((int64_t *)slot->values)[index] = moment.days * G_TIME_SPAN_DAY + moment.time_us - moment.zone_us;
    return true;
}

bool slot_parse(Slot *slot, idx_t index, Text text)
{
    switch (slot->type->kind) {
    case TYPE_BOOLEAN:
        ((bool *)slot->values)[index] = text_is_word(text, "true");
        return ((bool *)slot->values)[index] || text_is_word(text, "false");
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        return parse_integer(slot, index, text);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return parse_floating(slot, index, text);
    case TYPE_DECIMAL:
        return parse_decimal(slot, index, text);
    case TYPE_STRING:
    case TYPE_BINARY:
        slot_set_bytes(slot, index, text);
        return true;
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return parse_moment(slot, index, text);
    default:
        return false;
    }
}

static const char *expected_form(const Type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return "it takes true and false";
    case TYPE_DATE:
        return "it takes dates like 2026-01-31";
    case TYPE_TIMESTAMP:
        return "it takes times like 2026-01-31T23:59:00.5+02:00";
    case TYPE_TIMESTAMP_NTZ:
        return "it takes times like 2026-01-31T23:59:00.5, without a zone";
    case TYPE_BINARY:
        return "it takes a string in Base64";
    case TYPE_ARRAY:
        return "it takes an array";
    case TYPE_MAP:
    case TYPE_STRUCT:
        return "it takes an object";
    default:
        return type_is_integer(type) ? "it takes whole numbers like -1234, within its range"
                                     : "it takes numbers like -1234.5, within its range";
    }
}

bool slot_refuse(const Slot *slot, Text value, const char *advice, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *shown = text_excerpt(value);
    return fail(error, WEIR_ERROR_DATA,
                "%s does not fit the column `%s` of type %s (%s): correct the file, or declare the column as "
                "STRING and convert it in the query",
                shown, slot->path, type_name(arena, slot->type), advice ? advice : expected_form(slot->type));
}
