#include "engine/inference/shape_type.h"

#include "sql/widen.h"

enum {
    ANY_NUMBER = SEEN_INTEGER | SEEN_FRACTION | SEEN_SPECIAL | SEEN_INEXACT | SEEN_HUGE | SEEN_PADDED,
    ANY_MOMENT = SEEN_DATE | SEEN_TIMESTAMP,
    /* Room for every BIGINT, so that a column that was one stays at least as wide. */
    LEAST_WHOLE_DIGITS = 20,
};

typedef struct {
    Arena *arena;
    const FileSource *source;
} Rules;

static const Type *decide(const Rules *rules, const Shape *shape);

/* The plainest type that keeps every digit, or NULL. */
static const Type *number_type(Arena *arena, Facts facts)
{
    if (!(facts.seen & (SEEN_INTEGER | SEEN_FRACTION)))
        return NULL;
    if (!(facts.seen & (SEEN_FRACTION | SEEN_SPECIAL | SEEN_HUGE)))
        return type_simple(TYPE_BIGINT);
    if (!(facts.seen & (SEEN_INEXACT | SEEN_PADDED)))
        return type_simple(TYPE_DOUBLE);
    if ((facts.seen & SEEN_SPECIAL) || facts.whole_digits + facts.scale > MAX_DECIMAL_PRECISION)
        return facts.seen & SEEN_INEXACT ? NULL : type_simple(TYPE_DOUBLE);
    int precision = MAX(facts.whole_digits, LEAST_WHOLE_DIGITS) + facts.scale;
    return type_decimal(arena, MIN(precision, MAX_DECIMAL_PRECISION), facts.scale);
}

/* For values that were text, if they are all of one family; or NULL. */
static const Type *parsed_type(Arena *arena, Facts facts)
{
    if (facts.seen == SEEN_BOOLEAN)
        return type_simple(TYPE_BOOLEAN);
    if (!(facts.seen & ~ANY_NUMBER))
        return number_type(arena, facts);
    if (!(facts.seen & ~ANY_MOMENT))
        return type_simple(facts.seen & SEEN_TIMESTAMP ? TYPE_TIMESTAMP : TYPE_DATE);
    return NULL;
}

static const Type *either(Arena *arena, const Type *a, const Type *b)
{
    return a && b ? type_widen(arena, a, b) : a ?: b;
}

static const Type *first_scalar(const Rules *rules, const Shape *shape)
{
    const Type *parsed = parsed_type(rules->arena, shape->facts);
    const Type *type = parsed || !shape->facts.seen ? either(rules->arena, shape->declared, parsed) : NULL;
    bool stays_text = !shape->declared && (!rules->source->infer_column_types ||
                                           (rules->source->json.primitives_as_strings && !shape->is_folder));
    return type && !stays_text ? type : type_simple(TYPE_STRING);
}

/* Stray text among numbers or dates is dirt, and decides nothing. But 007 among integers shows that they were
 * codes all along. */
static const Type *wider_scalar(const Rules *rules, const Shape *shape)
{
    const Type *settled = shape->settled;
    Facts facts = shape->facts;
    bool is_whole = type_is_integer(settled) || (settled->kind == TYPE_DECIMAL && settled->scale == 0);
    if (is_whole && (facts.seen & SEEN_CODE) && !(facts.seen & SEEN_FRACTION))
        return type_simple(TYPE_STRING);
    /* A stored date becomes midnight in UTC. */
    bool may_gain_times = settled->kind == TYPE_DATE && !rules->source->time_zone;
    facts.seen &= type_is_numeric(settled) ? ANY_NUMBER : may_gain_times ? ANY_MOMENT : 0;
    const Type *parsed = parsed_type(rules->arena, facts);
    if (!shape->declared)
        return parsed ?: settled;
    const Type *needed = either(rules->arena, shape->declared, parsed);
    return either(rules->arena, settled, settled->kind == TYPE_DATE && !may_gain_times ? NULL : needed)
               ?: settled;
}

static GPtrArray *decide_fields(const Rules *rules, const Shape *shape, bool folders)
{
    bool takes_new = !shape->settled || rules->source->evolution <= EVOLUTION_ADD_AND_WIDEN;
    GPtrArray *fields = arena_list(rules->arena);
    FOR_EACH (Shape, field, shape->fields)
        if ((field->settled || takes_new) && field->is_folder == folders)
            g_ptr_array_add(fields, field_new(rules->arena, field->name, decide(rules, field)));
    return fields;
}

static const Type *decide(const Rules *rules, const Shape *shape)
{
    if (!shape)
        return type_simple(TYPE_STRING);
    const Type *settled = shape->settled;
    guint seen = shape->declared ? 0 : shape->facts.seen;
    /* So many keys are data, not names. */
    bool suits_struct = shape->fields && shape->fields->len < MAX_STRUCT_FIELDS;
    if (settled ? settled->kind == TYPE_STRUCT : seen == SEEN_OBJECT && suits_struct)
        return type_struct(rules->arena, decide_fields(rules, shape, false));
    if (settled ? settled->kind == TYPE_ARRAY : seen == SEEN_ARRAY)
        return type_array(rules->arena, decide(rules, shape->element));
    if (!settled)
        return first_scalar(rules, shape);
    return rules->source->evolution == EVOLUTION_ADD_AND_WIDEN ? wider_scalar(rules, shape) : settled;
}

const Type *shape_columns(Arena *arena, const Shape *record, const FileSource *source)
{
    const Rules rules = {arena, source};
    return type_struct(arena, arena_concat(arena, decide_fields(&rules, record, false),
                                           decide_fields(&rules, record, true)));
}

cJSON *shape_to_json(const Shape *shape, const Type *type)
{
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "name", shape->name);
    if (shape->is_folder)
        cJSON_AddTrueToObject(json, "folder");
    if (type->kind == TYPE_STRUCT) {
        cJSON *fields = cJSON_AddArrayToObject(json, "fields");
        FOR_EACH (Field, field, type->fields)
            cJSON_AddItemToArray(fields, shape_to_json(shape_find(shape, field->name), field->type));
    } else if (type->kind == TYPE_ARRAY) {
        cJSON_AddItemToObject(json, "element", shape_to_json(shape->element ?: &(Shape){0}, type->element));
    } else {
        cJSON_AddItemToObject(json, "type", type_to_json(type));
        if (shape->declared)
            cJSON_AddItemToObject(json, "declared", type_to_json(shape->declared));
        const int facts[] = {(int)shape->facts.seen, shape->facts.whole_digits, shape->facts.scale};
        cJSON_AddItemToObject(json, "facts", cJSON_CreateIntArray(facts, G_N_ELEMENTS(facts)));
    }
    return json;
}

static int number_at(const cJSON *numbers, int index)
{
    return (int)cJSON_GetNumberValue(cJSON_GetArrayItem(numbers, index));
}

static void load(Arena *arena, Shape *record, Shape *shape, const cJSON *json)
{
    static const Type any_struct = {.kind = TYPE_STRUCT}, any_array = {.kind = TYPE_ARRAY};
    const cJSON *facts = json_get(json, "facts"), *element = json_get(json, "element"), *field = NULL;
    shape->is_folder = json_bool(json, "folder");
    shape->settled = facts     ? type_from_json(arena, json_get(json, "type"), NULL)
                     : element ? &any_array
                               : &any_struct;
    if (facts)
        shape->facts = (Facts){number_at(facts, 0), number_at(facts, 1), number_at(facts, 2)};
    if (json_get(json, "declared"))
        shape->declared = type_from_json(arena, json_get(json, "declared"), NULL);
    if (element)
        load(arena, record, shape->element = shape_new(arena), element);
    cJSON_ArrayForEach (field, json_get(json, "fields"))
        load(arena, record, shape_field(arena, record, shape, json_string(field, "name")), field);
}

Shape *shape_from_json(Arena *arena, const cJSON *json)
{
    Shape *record = shape_new(arena);
    load(arena, record, record, json);
    return record;
}
