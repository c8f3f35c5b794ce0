#include "sql/cast_duckdb.h"

#include "sql/functions/families.h"
#include "sql/print_duckdb.h"
#include "sql/values/number.h"

static const char *finish(Arena *arena, GString *text)
{
    return arena_own(arena, g_string_free(text, FALSE), g_free);
}

size_t form_piece_length(const char *form)
{
    return *form == '\'' || *form == '"' ? (size_t)(strchr(form + 1, *form) + 1 - form) : 1;
}

const char *form_apply(Arena *arena, const char *form, const char *value)
{
    GString *out = g_string_new(NULL);
    for (size_t length = 0; *form; form += length) {
        bool is_value = form[0] == '$' && form[1] == '1';
        length = is_value ? 2 : form_piece_length(form);
        g_string_append_len(out, is_value ? value : form, is_value ? -1 : (gssize)length);
    }
    return finish(arena, out);
}

const char *form_type(Arena *arena, const Type *type)
{
    GString *out = g_string_new(NULL);
    print_duckdb_type(type, out);
    return finish(arena, out);
}

const char *form_string(Arena *arena, const char *text)
{
    GString *out = g_string_new(NULL);
    print_duckdb_string(text, out);
    return finish(arena, out);
}

const char *form_name(Arena *arena, const char *name)
{
    GString *out = g_string_new(NULL);
    print_duckdb_name(name, out);
    return finish(arena, out);
}

static const char *on_field(Arena *arena, const char *form, guint index)
{
    return form_apply(arena, form, arena_printf(arena, "struct_extract_at($1, %u)", index + 1));
}

static const char *on_elements(Arena *arena, const char *form)
{
    return arena_printf(arena, "list_transform($1, lambda e: %s)", form_apply(arena, form, "e"));
}

/* How the values inside an array, a map or a struct are written. */
typedef struct {
    const char *(*value)(Arena *arena, const Type *type);
    const char *(*key)(Arena *arena, const Type *type);
    const char *comma, *colon;
    bool names_fields; /* and leaves out those that are NULL */
} Notation;

static const char *write_struct(Arena *arena, const Type *type, const Notation *notation)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "CASE WHEN $1 IS NOT NULL THEN '{' || concat_ws('%s'", notation->comma);
    FOR_EACH (Field, field, type->fields) {
        const char *value = on_field(arena, notation->value(arena, field->type), field_index);
        if (notation->names_fields)
            g_string_append_printf(out, ", weir_json_string(%s) || ':' || %s",
                                   form_string(arena, field->name), value);
        else
            g_string_append_printf(out, ", coalesce(%s, 'null')", value);
    }
    return finish(arena, g_string_append(out, ") || '}' END"));
}

static const char *write_nested(Arena *arena, const Type *type, const Notation *notation)
{
    if (type->kind == TYPE_STRUCT)
        return write_struct(arena, type, notation);
    const char *element = arena_printf(arena, "coalesce(%s, 'null')", notation->value(arena, type->element));
    if (type->kind == TYPE_ARRAY)
        return arena_printf(arena, "('[' || weir_join(%s, '%s') || ']')", on_elements(arena, element),
                            notation->comma);
    const char *entry =
        arena_printf(arena, "%s || '%s' || %s", on_field(arena, notation->key(arena, type->key), 0),
                     notation->colon, on_field(arena, element, 1));
    return arena_printf(arena, "('{' || weir_join(%s, '%s') || '}')",
                        form_apply(arena, on_elements(arena, entry), "map_entries($1)"), notation->comma);
}

static const char *to_string(Arena *arena, const Type *type)
{
    static const char *const forms[TYPE_STRUCT + 1] = {
        [TYPE_FLOAT] = "weir_float_text($1)",
        [TYPE_DOUBLE] = "weir_double_text($1)",
        [TYPE_DECIMAL] = "weir_decimal_text($1)",
        [TYPE_STRING] = "$1",
        [TYPE_BINARY] = "decode($1, 'replace')",
        [TYPE_DATE] = "weir_date_text($1)",
        [TYPE_TIMESTAMP] = "weir_timestamp_text(" LOCAL_TIME("$1") ")",
        [TYPE_TIMESTAMP_NTZ] = "weir_timestamp_text($1)",
    };
    if (type_is_nested(type))
        return write_nested(arena, type, &(Notation){to_string, to_string, ", ", " -> "});
    if (type_is_interval(type))
        return arena_printf(arena, "weir_interval_text($1, %d, %d)", interval_first_unit(type),
                            interval_last_unit(type));
    return forms[type->kind] ? forms[type->kind] : "CAST($1 AS VARCHAR)";
}

static const char *json_key(Arena *arena, const Type *type)
{
    /* Spark writes the number that it keeps inside. */
    const char *text = type->kind == TYPE_DATE  ? "CAST($1 - DATE '1970-01-01' AS VARCHAR)"
                       : type_is_datetime(type) ? "CAST(epoch_us($1) AS VARCHAR)"
                                                : to_string(arena, type);
    return arena_printf(arena, "weir_json_string(%s)", text);
}

const char *json_duckdb(Arena *arena, const Type *type)
{
    const char *text = NULL;
    switch (type->kind) {
    case TYPE_ARRAY:
    case TYPE_MAP:
    case TYPE_STRUCT:
        return write_nested(arena, type, &(Notation){json_duckdb, json_key, ",", ":", true});
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return arena_printf(arena, "weir_json_number(%s)", to_string(arena, type));
    case TYPE_DECIMAL:
        return "weir_decimal_json($1)";
    case TYPE_BINARY:
        text = "base64($1)";
        break;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        text = arena_printf(arena, "weir_time_format($1, 'yyyy-MM-dd''T''HH:mm:ss.SSS%s)",
                            type->kind == TYPE_TIMESTAMP ? "XXXXX'$Z" : "'");
        break;
    default:
        text = to_string(arena, type);
    }
    return type->kind < TYPE_STRING ? text : arena_printf(arena, "weir_json_string(%s)", text);
}

const char *sort_key_duckdb(Arena *arena, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return on_elements(
            arena, arena_printf(arena, "row($1 IS NOT NULL, %s)", sort_key_duckdb(arena, type->element)));
    if (type->kind != TYPE_STRUCT)
        return "$1";
    GString *out = g_string_new("CASE WHEN $1 IS NOT NULL THEN row(");
    FOR_EACH (Field, field, type->fields)
        g_string_append_printf(out, "%s%s, %s", field_index ? ", " : "",
                               on_field(arena, "$1 IS NOT NULL", field_index),
                               on_field(arena, sort_key_duckdb(arena, field->type), field_index));
    return finish(arena, g_string_append(out, ") END"));
}

static const char *natively(Arena *arena, const char *value, const Type *to, bool is_try)
{
    return arena_printf(arena, "%sCAST(%s AS %s)", is_try ? "TRY_" : "", value, form_type(arena, to));
}

static const char *from_string(Arena *arena, const Type *to, bool is_try)
{
    const char *lenient = is_try ? "true" : "false";
    if (type_is_integer(to))
        return natively(arena, arena_printf(arena, "weir_to_integer($1, %d, %s)", to->kind, lenient), to,
                        false);
    if (to->kind == TYPE_DECIMAL)
        return decimal_from_unscaled(
            arena, arena_printf(arena, "weir_to_decimal($1, %d, %d, %s)", to->precision, to->scale, lenient),
            to);
    static const char *const readers[TYPE_STRUCT + 1] = {
        [TYPE_BOOLEAN] = "boolean", [TYPE_FLOAT] = "float",         [TYPE_DOUBLE] = "double",
        [TYPE_DATE] = "date",       [TYPE_TIMESTAMP] = "timestamp", [TYPE_TIMESTAMP_NTZ] = "timestamp_ntz",
    };
    if (readers[to->kind])
        return arena_printf(arena, "weir_to_%s($1, %s%s)", readers[to->kind], lenient,
                            to->kind == TYPE_TIMESTAMP ? "$Z" : "");
    return to->kind == TYPE_BINARY ? "encode($1)" : NULL;
}

static const char *between_numbers(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    enum { DIGITS_EXACT_IN_DOUBLE = 15 };
    if (type_is_integer(to))
        return natively(arena, type_is_integer(from) ? "$1" : "trunc($1)", to, is_try);
    if (to->kind == TYPE_DECIMAL && !type_is_integer(from) &&
        (type_is_floating(from) || to->scale < from->scale))
        return decimal_from_unscaled(arena,
                                     arena_printf(arena, "weir_%s_rescale($1, %d, %d, %s)",
                                                  type_is_floating(from) ? "double" : "decimal",
                                                  to->precision, to->scale, is_try ? "true" : "false"),
                                     to);
    if (to->kind == TYPE_FLOAT && from->kind == TYPE_DOUBLE)
        return "weir_double_to_float($1)";
    if (to->kind == TYPE_FLOAT && from->kind == TYPE_DECIMAL)
        return "weir_to_float(weir_decimal_text($1), false)";
    if (to->kind == TYPE_DOUBLE && from->precision > DIGITS_EXACT_IN_DOUBLE)
        return "weir_decimal_to_double($1)";
    return natively(arena, "$1", to, is_try);
}

/* Casts `value`, a form of the type `kind`. */
static const char *by_way_of(Arena *arena, const char *value, TypeKind kind, const Type *to, bool is_try)
{
    return form_apply(arena, cast_duckdb(arena, type_simple(kind), to, is_try), value);
}

/* In months or microseconds. */
static int64_t last_unit_size(const Type *interval)
{
    static const int64_t sizes[] = {
        12, 1, G_TIME_SPAN_DAY, G_TIME_SPAN_HOUR, G_TIME_SPAN_MINUTE, G_TIME_SPAN_SECOND};
    return sizes[interval_last_unit(interval)];
}

static const char *to_interval(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    int64_t size = last_unit_size(to);
    if (type_is_integer(from))
        return natively(arena, arena_printf(arena, "$1::HUGEINT * %" G_GINT64_FORMAT, size), to, is_try);
    if (from->kind != to->kind)
        return NULL;
    return interval_last_unit(to) >= interval_last_unit(from)
               ? "$1"
               : natively(arena, arena_printf(arena, "$1 - $1 %% %" G_GINT64_FORMAT, size), to, false);
}

static const char *to_number(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    if (type_is_numeric(from))
        return between_numbers(arena, from, to, is_try);
    if (from->kind == TYPE_BOOLEAN)
        return by_way_of(arena, "CAST($1 AS INTEGER)", TYPE_INT, to, is_try);
    if (from->kind == TYPE_TIMESTAMP)
        return type_is_integer(to)
                   ? by_way_of(arena, "weir_floor_divide(epoch_us($1), 1000000)", TYPE_BIGINT, to, is_try)
                   : by_way_of(arena, "(epoch_us($1) / 1e6)", TYPE_DOUBLE, to, is_try);
    if (type_is_interval(from) && type_is_integer(to))
        return natively(arena, arena_printf(arena, "$1 // %" G_GINT64_FORMAT, last_unit_size(from)), to,
                        is_try);
    return NULL;
}

static const char *number_to_timestamp(Arena *arena, const Type *from, bool is_try)
{
    const char *micros = type_is_integer(from)    ? "CAST($1 AS BIGINT) * 1000000"
                         : type_is_floating(from) ? "CAST(trunc(CAST($1 AS DOUBLE) * 1e6) AS BIGINT)"
                                                  : "CAST(trunc($1 * 1000000::DECIMAL(38,0)) AS BIGINT)";
    return arena_printf(
        arena, is_try && type_is_floating(from) ? "TRY(make_timestamp(%s))" : "make_timestamp(%s)", micros);
}

static const char *between_datetimes(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    const char *local = from->kind == TYPE_TIMESTAMP ? LOCAL_TIME("$1") : "$1";
    if (from->kind == TYPE_DATE || to->kind == TYPE_DATE)
        local = natively(arena, local, to, is_try);
    return to->kind == TYPE_TIMESTAMP ? form_apply(arena, INSTANT("$1"), local) : local;
}

static const char *between_structs(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    if (from->fields->len != to->fields->len)
        return NULL;
    g_autoptr(GString) fields = g_string_new(NULL);
    FOR_EACH (Field, field, to->fields) {
        const char *form =
            cast_duckdb(arena, ((Field *)from->fields->pdata[field_index])->type, field->type, is_try);
        if (!form)
            return NULL;
        g_string_append_printf(fields, "%s%s: %s", field_index ? ", " : "", form_name(arena, field->name),
                               on_field(arena, form, field_index));
    }
    return arena_printf(arena, "CASE WHEN $1 IS NOT NULL THEN {%s} END", fields->str);
}

static const char *between_nested(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    if (from->kind == TYPE_STRUCT)
        return between_structs(arena, from, to, is_try);
    const char *element = cast_duckdb(arena, from->element, to->element, is_try);
    if (!element || from->kind == TYPE_ARRAY)
        return element ? on_elements(arena, element) : NULL;
    const char *key = cast_duckdb(arena, from->key, to->key, false);
    if (!key)
        return NULL;
    const char *entry =
        arena_printf(arena, "row(%s, %s)", on_field(arena, key, 0), on_field(arena, element, 1));
    return arena_printf(arena, "map_from_entries(%s)",
                        form_apply(arena, on_elements(arena, entry), "map_entries($1)"));
}

const char *cast_duckdb(Arena *arena, const Type *from, const Type *to, bool is_try)
{
    if (type_equal(from, to))
        return "$1";
    if (from->kind == TYPE_NULL)
        /* The value is computed, for it may raise an error. */
        return natively(arena, "$1", to, false);
    if (to->kind == TYPE_STRING)
        return to_string(arena, from);
    if (from->kind == TYPE_STRING)
        return from_string(arena, to, is_try);
    if (type_is_numeric(to))
        return to_number(arena, from, to, is_try);
    if (type_is_interval(to))
        return to_interval(arena, from, to, is_try);
    if (type_is_numeric(from))
        return to->kind == TYPE_BOOLEAN     ? "($1 <> 0)"
               : to->kind == TYPE_TIMESTAMP ? number_to_timestamp(arena, from, is_try)
                                            : NULL;
    if (type_is_datetime(from) && type_is_datetime(to))
        return between_datetimes(arena, from, to, is_try);
    return from->kind == to->kind ? between_nested(arena, from, to, is_try) : NULL;
}

static const Type *with_decimals_as_text(Arena *arena, const Type *type)
{
    if (type->kind == TYPE_DECIMAL)
        return type_simple(TYPE_STRING);
    Type *copy = ARENA_NEW(arena, Type);
    *copy = *type;
    copy->element = type->element ? with_decimals_as_text(arena, type->element) : NULL;
    copy->fields = arena_list(arena);
    FOR_EACH (Field, field, type->fields)
        g_ptr_array_add(copy->fields,
                        field_new(arena, field->name, with_decimals_as_text(arena, field->type)));
    return copy;
}

/* By way of its text, a DOUBLE becomes the DECIMAL that it was written as. */
const char *retype_duckdb(Arena *arena, const Type *type)
{
    return arena_printf(arena, "CAST(CAST($1 AS %s) AS %s)",
                        form_type(arena, with_decimals_as_text(arena, type)), form_type(arena, type));
}
