#include "sql/coerce.h"

#include "sql/build.h"
#include "sql/session.h"
#include "sql/values/calendar.h"
#include "sql/values/number.h"

const Type *type_bounded_decimal(Arena *arena, int precision, int scale)
{
    return type_decimal(arena, MIN(precision, MAX_DECIMAL_PRECISION), MIN(scale, MAX_DECIMAL_PRECISION));
}

static const Type *as_decimal(Arena *arena, const Type *type)
{
    static const int digits[] = {
        [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 20};
    return type_is_integer(type) ? type_decimal(arena, digits[type->kind], 0) : type;
}

const Type *operand_as_decimal(Arena *arena, const Expr *operand)
{
    if (operand->kind != EXPR_LITERAL || !operand->text || !type_is_integer(operand->type) ||
        operand->type->kind == TYPE_TINYINT)
        return as_decimal(arena, operand->type);
    return type_decimal(arena, (int)strlen(operand->text) - (*operand->text == '-'), 0);
}

static const Type *wider_number(Arena *arena, const Type *a, const Type *b)
{
    if (type_is_floating(a) || type_is_floating(b))
        return type_simple(TYPE_DOUBLE);
    if (type_is_integer(a) && type_is_integer(b))
        return a->kind > b->kind ? a : b;
    a = as_decimal(arena, a);
    b = as_decimal(arena, b);
    int whole = MAX(a->precision - a->scale, b->precision - b->scale);
    int scale = MIN(MAX(a->scale, b->scale), MAX_DECIMAL_PRECISION - whole);
    return type_decimal(arena, whole + scale, scale);
}

static const Type *wider_than_string(const Type *other)
{
    if (type_is_numeric(other))
        return type_simple(type_is_integer(other) ? TYPE_BIGINT : TYPE_DOUBLE);
    return type_is_nested(other) || type_is_interval(other) ? NULL : other;
}

static const Type *wider_nested(Arena *arena, const Type *a, const Type *b)
{
    if (a->kind != TYPE_STRUCT) {
        const Type *element = type_wider(arena, a->element, b->element);
        if (a->kind == TYPE_ARRAY || !element)
            return element ? type_array(arena, element) : NULL;
        const Type *key = type_wider(arena, a->key, b->key);
        return key ? type_map(arena, key, element) : NULL;
    }
    if (a->fields->len != b->fields->len)
        return NULL;
    GPtrArray *fields = arena_list(arena);
    FOR_EACH (Field, field, a->fields) {
        const Field *other = b->fields->pdata[field_index];
        const Type *type = type_wider(arena, field->type, other->type);
        if (!type || !name_equal(field->name, other->name))
            return NULL;
        g_ptr_array_add(fields, field_new(arena, field->name, type));
    }
    return type_struct(arena, fields);
}

const Type *type_wider(Arena *arena, const Type *a, const Type *b)
{
    if (type_equal(a, b) || b->kind == TYPE_NULL)
        return a;
    if (a->kind == TYPE_NULL)
        return b;
    if (type_is_numeric(a) && type_is_numeric(b))
        return wider_number(arena, a, b);
    if (a->kind == TYPE_STRING || b->kind == TYPE_STRING)
        return wider_than_string(a->kind == TYPE_STRING ? b : a);
    if (type_is_datetime(a) && type_is_datetime(b))
        return a->kind == TYPE_TIMESTAMP || b->kind == TYPE_DATE ? a : b;
    if (a->kind != b->kind)
        return NULL;
    if (type_is_interval(a))
        return type_interval(arena, MIN(interval_first_unit(a), interval_first_unit(b)),
                             MAX(interval_last_unit(a), interval_last_unit(b)));
    return wider_nested(arena, a, b);
}

bool type_assignable(const Type *from, const Type *to)
{
    if (type_equal(from, to) || from->kind == TYPE_NULL ||
        (to->kind == TYPE_STRING && !type_is_nested(from)) ||
        (type_is_numeric(from) && type_is_numeric(to)) || (type_is_datetime(from) && type_is_datetime(to)))
        return true;
    if (from->kind != to->kind || list_length(from->fields) != list_length(to->fields))
        return false;
    FOR_EACH (Field, field, from->fields) {
        const Field *other = to->fields->pdata[field_index];
        if (!name_equal(field->name, other->name) || !type_assignable(field->type, other->type))
            return false;
    }
    return (!from->key || type_assignable(from->key, to->key)) &&
           (!from->element || type_assignable(from->element, to->element));
}

bool type_coercible(const Type *from, const Type *to)
{
    return type_assignable(from, to) ||
           (from->kind == TYPE_STRING && !type_is_nested(to) && !type_is_interval(to));
}

bool type_is_ordered(const Type *type)
{
    return !type_contains(type, TYPE_MAP);
}

const char *literal_local_text(Tree *tree, const Expr *literal)
{
    int64_t micros = 0;
    if (!tree->time_zone || literal->type->kind != TYPE_TIMESTAMP ||
        !timestamp_parse(text_of(literal->text), false, &micros))
        return literal->text;
    g_autoptr(GString) text = g_string_new(NULL);
    timestamp_print(zone_from_utc(session_zone(tree), micros), text);
    return arena_strdup(tree->arena, text->str);
}

/* Appends the literal's text in `type`, or returns false if that is left to the engine. */
static bool convert_literal(Tree *tree, const Expr *literal, const Type *type, GString *out)
{
    Text text = text_of(literal->text);
    bool exact = type_is_integer(literal->type) || literal->type->kind == TYPE_DECIMAL;
    int64_t integer = 0;
    Numeral numeral;
    Int128 unscaled = 0;
    if (exact && type_is_integer(type) && integer_parse(text, integer_max(type->kind), &integer))
        g_string_append(out, literal->text);
    else if (exact && type->kind == TYPE_DOUBLE)
        floating_print(g_ascii_strtod(literal->text, NULL), false, out);
    else if (exact && type->kind == TYPE_DECIMAL && numeral_parse(text, &numeral) &&
             numeral_to_decimal(&numeral, type->precision, type->scale, &unscaled))
        decimal_print(unscaled, type->scale, out);
    else
        return type_is_datetime(type) &&
               (literal->type->kind == TYPE_STRING || type_is_datetime(literal->type)) &&
               datetime_normalise(session_zone(tree), literal_local_text(tree, literal), type->kind, out);
    return true;
}

Expr *coerce(Tree *tree, Expr *value, const Type *type)
{
    if (value->kind != EXPR_LITERAL || !value->text || type_equal(value->type, type))
        return expr_cast(tree, value, type);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!convert_literal(tree, value, type, text))
        return expr_cast(tree, value, type);
    Expr *literal = expr_literal(tree, type, text->str);
    literal->position = value->position;
    return literal;
}
