#include "sql/widen.h"

#include "sql/analyse.h"
#include "sql/build.h"

const Field *type_field(const Type *type, const char *name)
{
    FOR_EACH (Field, field, type->fields)
        if (name_equal(field->name, name))
            return field;
    return NULL;
}

/* Most fields stay where they were, which spares wide structs a search for each. */
static const Field *counterpart(const Type *type, const Field *field, guint position)
{
    const Field *same = position < type->fields->len ? type->fields->pdata[position] : NULL;
    return same && g_str_equal(same->name, field->name) ? same : type_field(type, field->name);
}

/* Of an integer or a DECIMAL. */
static int whole_digits(const Type *type)
{
    static const int digits[] = {
        [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
    return type->kind == TYPE_DECIMAL ? type->precision - type->scale : digits[type->kind];
}

static const Type *widen_numbers(Arena *arena, const Type *first, const Type *second)
{
    if (type_is_integer(first) && type_is_integer(second))
        return first->kind > second->kind ? first : second;
    if (type_is_floating(first) || type_is_floating(second))
        return first->kind == TYPE_DECIMAL || second->kind == TYPE_DECIMAL ? NULL : type_simple(TYPE_DOUBLE);
    int scale = MAX(first->scale, second->scale);
    int precision = MAX(whole_digits(first), whole_digits(second)) + scale;
    return precision <= MAX_DECIMAL_PRECISION ? type_decimal(arena, precision, scale) : NULL;
}

static const Type *widen_structs(Arena *arena, const Type *first, const Type *second)
{
    GPtrArray *fields = arena_list(arena);
    FOR_EACH (Field, field, first->fields) {
        const Field *other = counterpart(second, field, field_index);
        const Type *type = other ? type_widen(arena, field->type, other->type) : field->type;
        if (!type)
            return NULL;
        g_ptr_array_add(fields, field_new(arena, field->name, type));
    }
    FOR_EACH (Field, field, second->fields)
        if (!counterpart(first, field, field_index))
            g_ptr_array_add(fields, field);
    return type_struct(arena, fields);
}

const Type *type_widen(Arena *arena, const Type *first, const Type *second)
{
    if (type_equal(first, second))
        return first;
    if (type_is_numeric(first) && type_is_numeric(second))
        return widen_numbers(arena, first, second);
    if (type_is_datetime(first) && type_is_datetime(second))
        return first->kind == TYPE_DATE ? second : second->kind == TYPE_DATE ? first : NULL;
    if (first->kind != second->kind || !type_is_nested(first) ||
        (first->key && !type_equal(first->key, second->key)))
        return NULL;
    if (first->kind == TYPE_STRUCT)
        return widen_structs(arena, first, second);
    const Type *element = type_widen(arena, first->element, second->element);
    if (!element)
        return NULL;
    return first->key ? type_map(arena, first->key, element) : type_array(arena, element);
}

static Widening widening_of_number(const Type *from, const Type *to)
{
    bool is_whole = type_is_integer(from) || (from->kind == TYPE_DECIMAL && from->scale == 0);
    if (to->kind == TYPE_STRING)
        return is_whole ? WIDENING_BY_VALUE : WIDENING_IMPOSSIBLE;
    if (type_is_integer(to))
        return type_is_integer(from) && from->kind < to->kind ? WIDENING_EXACT : WIDENING_IMPOSSIBLE;
    if (to->kind == TYPE_DOUBLE)
        return from->kind == TYPE_BIGINT || from->kind == TYPE_DECIMAL ? WIDENING_BY_VALUE : WIDENING_EXACT;
    if (to->kind != TYPE_DECIMAL || to->scale < from->scale)
        return WIDENING_IMPOSSIBLE;
    if (!type_is_floating(from) && whole_digits(from) <= whole_digits(to))
        return WIDENING_EXACT;
    return type_is_floating(from) || to->precision == MAX_DECIMAL_PRECISION ? WIDENING_BY_VALUE
                                                                            : WIDENING_IMPOSSIBLE;
}

static Widening widening_of_struct(const Type *from, const Type *to)
{
    Widening widening = WIDENING_FIELDS;
    FOR_EACH (Field, field, from->fields) {
        const Field *grown = counterpart(to, field, field_index);
        Widening own = grown ? type_widening(field->type, grown->type) : WIDENING_IMPOSSIBLE;
        widening = MAX(widening, own);
    }
    return widening;
}

Widening type_widening(const Type *from, const Type *to)
{
    if (type_equal(from, to))
        return WIDENING_NONE;
    if (type_is_numeric(from))
        return widening_of_number(from, to);
    if (from->kind == TYPE_DATE && type_is_datetime(to))
        return to->kind == TYPE_TIMESTAMP_NTZ ? WIDENING_EXACT : WIDENING_BY_VALUE;
    if (from->kind != to->kind || !type_is_nested(from) || (from->key && !type_equal(from->key, to->key)))
        return WIDENING_IMPOSSIBLE;
    if (from->kind == TYPE_STRUCT)
        return widening_of_struct(from, to);
    Widening widening = type_widening(from->element, to->element);
    return MAX(widening, WIDENING_EXACT);
}

Expr *retype_value(Tree *tree, Expr *value, const Type *type)
{
    if (type_equal(value->type, type))
        return value;
    if (value->type->kind == TYPE_BIGINT && type->kind == TYPE_DOUBLE)
        return expr_template(
            tree,
            "CASE WHEN ?1 NOT BETWEEN -9007199254740992 AND 9007199254740992 THEN raise_error("
            "'the column must become a DOUBLE, in which ' || ?1 || ' would lose digits: give it a"
            " DECIMAL type') ELSE CAST(?1 AS DOUBLE) END",
            value, NULL);
    if (!type_is_nested(type))
        return expr_cast(tree, value, type);
    Expr *call = expr_new(tree, *expr_template(tree, "weir_retype(?1)", value, NULL));
    call->type = type;
    return call;
}
