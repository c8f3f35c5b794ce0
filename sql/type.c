#include "sql/type.h"

#include "base/error.h"

static const struct {
    Type type;
    const char *sql_name, *json_name;
} simple_types[] = {
    {{TYPE_NULL}, "VOID", "void"},
    {{TYPE_BOOLEAN}, "BOOLEAN", "boolean"},
    {{TYPE_TINYINT}, "TINYINT", "byte"},
    {{TYPE_SMALLINT}, "SMALLINT", "short"},
    {{TYPE_INT}, "INT", "integer"},
    {{TYPE_BIGINT}, "BIGINT", "long"},
    {{TYPE_FLOAT}, "FLOAT", "float"},
    {{TYPE_DOUBLE}, "DOUBLE", "double"},
    [TYPE_STRING] = {{TYPE_STRING}, "STRING", "string"},
    {{TYPE_BINARY}, "BINARY", "binary"},
    {{TYPE_DATE}, "DATE", "date"},
    {{TYPE_TIMESTAMP}, "TIMESTAMP", "timestamp"},
    {{TYPE_TIMESTAMP_NTZ}, "TIMESTAMP_NTZ", "timestamp_ntz"},
    {{TYPE_YEAR_MONTH_INTERVAL}, "INTERVAL YEAR TO MONTH", "interval year to month"},
    {{TYPE_DAY_TIME_INTERVAL}, "INTERVAL DAY TO SECOND", "interval day to second"},
};

const Type *type_simple(TypeKind kind)
{
    g_assert(kind < G_N_ELEMENTS(simple_types) && simple_types[kind].sql_name);
    return &simple_types[kind].type;
}

static const Type *type_new(Arena *arena, Type value)
{
    Type *type = ARENA_NEW(arena, Type);
    *type = value;
    return type;
}

const Type *type_decimal(Arena *arena, int precision, int scale)
{
    return type_new(arena, (Type){TYPE_DECIMAL, .precision = precision, .scale = scale});
}

const Type *type_array(Arena *arena, const Type *element)
{
    return type_new(arena, (Type){TYPE_ARRAY, .element = element});
}

const Type *type_map(Arena *arena, const Type *key, const Type *value)
{
    return type_new(arena, (Type){TYPE_MAP, .key = key, .element = value});
}

const Type *type_struct(Arena *arena, GPtrArray *fields)
{
    return type_new(arena, (Type){TYPE_STRUCT, .fields = fields});
}

const Type *type_interval(Arena *arena, IntervalUnit first, IntervalUnit last)
{
    Type type = {first <= UNIT_MONTH ? TYPE_YEAR_MONTH_INTERVAL : TYPE_DAY_TIME_INTERVAL};
    type.units_before = (int)(first - interval_first_unit(&type));
    type.units_after = (int)(interval_last_unit(&type) - last);
    return type_new(arena, type);
}

IntervalUnit interval_first_unit(const Type *type)
{
    return (type->kind == TYPE_YEAR_MONTH_INTERVAL ? UNIT_YEAR : UNIT_DAY) + type->units_before;
}

IntervalUnit interval_last_unit(const Type *type)
{
    return (type->kind == TYPE_YEAR_MONTH_INTERVAL ? UNIT_MONTH : UNIT_SECOND) - type->units_after;
}

const char *interval_unit_name(IntervalUnit unit)
{
    static const char *const names[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    return names[unit];
}

Field *field_new(Arena *arena, const char *name, const Type *type)
{
    Field *field = ARENA_NEW(arena, Field);
    *field = (Field){arena_strdup(arena, name), type};
    return field;
}

bool name_equal(const char *a, const char *b)
{
    for (; *a && *b; a = g_utf8_next_char(a), b = g_utf8_next_char(b))
        if (g_unichar_tolower(g_utf8_get_char(a)) != g_unichar_tolower(g_utf8_get_char(b)))
            return false;
    return *a == *b;
}

bool type_equal(const Type *a, const Type *b)
{
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->precision != b->precision || a->scale != b->scale ||
        a->units_before != b->units_before || a->units_after != b->units_after ||
        list_length(a->fields) != list_length(b->fields))
        return false;
    FOR_EACH (Field, field, a->fields) {
        const Field *other = b->fields->pdata[field_index];
        if (!name_equal(field->name, other->name) || !type_equal(field->type, other->type))
            return false;
    }
    return type_equal(a->key, b->key) && type_equal(a->element, b->element);
}

bool type_contains(const Type *type, TypeKind kind)
{
    if (!type)
        return false;
    FOR_EACH (Field, field, type->fields)
        if (type_contains(field->type, kind))
            return true;
    return type->kind == kind || type_contains(type->key, kind) || type_contains(type->element, kind);
}

bool type_is_integer(const Type *type)
{
    return type->kind >= TYPE_TINYINT && type->kind <= TYPE_BIGINT;
}

bool type_is_floating(const Type *type)
{
    return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

bool type_is_numeric(const Type *type)
{
    return type->kind >= TYPE_TINYINT && type->kind <= TYPE_DECIMAL;
}

bool type_is_interval(const Type *type)
{
    return type->kind == TYPE_YEAR_MONTH_INTERVAL || type->kind == TYPE_DAY_TIME_INTERVAL;
}

bool type_is_datetime(const Type *type)
{
    return type->kind >= TYPE_DATE && type->kind <= TYPE_TIMESTAMP_NTZ;
}

bool type_is_nested(const Type *type)
{
    return type->kind >= TYPE_ARRAY;
}

static const char *interval_name(Arena *arena, const Type *type)
{
    IntervalUnit first = interval_first_unit(type), last = interval_last_unit(type);
    if (first == last)
        return arena_printf(arena, "INTERVAL %s", interval_unit_name(first));
    return arena_printf(arena, "INTERVAL %s TO %s", interval_unit_name(first), interval_unit_name(last));
}

static const char *struct_name(Arena *arena, const Type *type)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    FOR_EACH (Field, field, type->fields)
        g_string_append_printf(fields, "%s%s: %s", field_index ? ", " : "", field->name,
                               type_name(arena, field->type));
    return arena_printf(arena, "STRUCT<%s>", fields->str);
}

const char *type_name(Arena *arena, const Type *type)
{
    switch (type->kind) {
    case TYPE_DECIMAL:
        return arena_printf(arena, "DECIMAL(%d,%d)", type->precision, type->scale);
    case TYPE_ARRAY:
        return arena_printf(arena, "ARRAY<%s>", type_name(arena, type->element));
    case TYPE_MAP:
        return arena_printf(arena, "MAP<%s, %s>", type_name(arena, type->key),
                            type_name(arena, type->element));
    case TYPE_STRUCT:
        return struct_name(arena, type);
    case TYPE_YEAR_MONTH_INTERVAL:
    case TYPE_DAY_TIME_INTERVAL:
        return interval_name(arena, type);
    default:
        return simple_types[type->kind].sql_name;
    }
}

static void add_fields(cJSON *json, const Type *type)
{
    cJSON *fields = cJSON_AddArrayToObject(json, "fields");
    FOR_EACH (Field, field, type->fields) {
        cJSON *member = json_append_object(fields);
        json_add_string(member, "name", field->name);
        cJSON_AddItemToObject(member, "type", type_to_json(field->type));
        cJSON_AddTrueToObject(member, "nullable");
        json_add_string(cJSON_AddObjectToObject(member, "metadata"), "comment", field->comment);
    }
}

cJSON *type_to_json(const Type *type)
{
    if (type->kind == TYPE_DECIMAL) {
        g_autofree char *name = g_strdup_printf("decimal(%d,%d)", type->precision, type->scale);
        return cJSON_CreateString(name);
    }
    if (!type_is_nested(type))
        return cJSON_CreateString(simple_types[type->kind].json_name);

    cJSON *json = cJSON_CreateObject();
    if (type->kind == TYPE_ARRAY) {
        json_add_string(json, "type", "array");
        cJSON_AddItemToObject(json, "elementType", type_to_json(type->element));
        cJSON_AddTrueToObject(json, "containsNull");
    } else if (type->kind == TYPE_MAP) {
        json_add_string(json, "type", "map");
        cJSON_AddItemToObject(json, "keyType", type_to_json(type->key));
        cJSON_AddItemToObject(json, "valueType", type_to_json(type->element));
        cJSON_AddTrueToObject(json, "valueContainsNull");
    } else {
        json_add_string(json, "type", "struct");
        add_fields(json, type);
    }
    return json;
}

static const Type *type_from_json_name(Arena *arena, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(simple_types); i++)
        if (g_strcmp0(name, simple_types[i].json_name) == 0)
            return &simple_types[i].type;
    if (!g_str_has_prefix(name, "decimal("))
        return NULL;
    char *end = NULL;
    gint64 precision = g_ascii_strtoll(name + strlen("decimal("), &end, 10);
    gint64 scale = *end == ',' ? g_ascii_strtoll(end + 1, &end, 10) : -1;
    bool valid = precision >= 1 && precision <= MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision;
    return valid && g_str_equal(end, ")") ? type_decimal(arena, (int)precision, (int)scale) : NULL;
}

static const Type *struct_from_json(Arena *arena, const cJSON *members, GError **error)
{
    GPtrArray *fields = arena_list(arena);
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, members) {
        const Type *type = type_from_json(arena, json_get(member, "type"), error);
        if (!type)
            return NULL;
        Field *field = field_new(arena, json_string(member, "name"), type);
        if (!field->name) {
            fail(error, WEIR_ERROR_INVALID, "a field of a schema has no name");
            return NULL;
        }
        field->comment = arena_strdup(arena, json_string(json_get(member, "metadata"), "comment"));
        g_ptr_array_add(fields, field);
    }
    return type_struct(arena, fields);
}

const Type *type_from_json(Arena *arena, const cJSON *json, GError **error)
{
    const char *name = cJSON_IsString(json) ? json->valuestring : json_string(json, "type");
    const Type *simple = cJSON_IsString(json) ? type_from_json_name(arena, name) : NULL;
    if (simple)
        return simple;
    if (g_strcmp0(name, "struct") == 0 && cJSON_IsArray(json_get(json, "fields")))
        return struct_from_json(arena, json_get(json, "fields"), error);
    if (g_strcmp0(name, "array") == 0) {
        const Type *element = type_from_json(arena, json_get(json, "elementType"), error);
        return element ? type_array(arena, element) : NULL;
    }
    if (g_strcmp0(name, "map") == 0) {
        const Type *key = type_from_json(arena, json_get(json, "keyType"), error);
        const Type *value = key ? type_from_json(arena, json_get(json, "valueType"), error) : NULL;
        return value ? type_map(arena, key, value) : NULL;
    }
    fail(error, WEIR_ERROR_INVALID, "unsupported data type %s", name ? name : "(missing)");
    return NULL;
}
