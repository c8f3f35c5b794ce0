#include "engine/inference/shape.h"

#include "engine/files/slot.h"
#include "sql/widen.h"

Shape *shape_new(Arena *arena)
{
    return ARENA_NEW(arena, Shape);
}

bool facts_are_news(Facts known, Facts facts)
{
    return (facts.seen & ~known.seen) || facts.whole_digits > known.whole_digits || facts.scale > known.scale;
}

void facts_add(Facts *known, Facts facts)
{
    *known = (Facts){known->seen | facts.seen, MAX(known->whole_digits, facts.whole_digits),
                     MAX(known->scale, facts.scale)};
}

Shape *shape_find(const Shape *shape, const char *name)
{
    if (!shape->fields)
        return NULL;
    Shape *found = g_hash_table_lookup(shape->by_name, name);
    g_autofree char *lower = found ? NULL : g_utf8_strdown(name, -1);
    return found ?: g_hash_table_lookup(shape->by_name, lower);
}

bool shape_has_room(const Shape *record, const Shape *shape)
{
    return record->descendants < MAX_SHAPE_FIELDS &&
           (shape == record || list_length(shape->fields) < MAX_STRUCT_FIELDS);
}

Shape *shape_field(Arena *arena, Shape *record, Shape *shape, const char *name)
{
    Shape *field = shape_find(shape, name);
    if (field || !*name || !shape_has_room(record, shape))
        return field;
    if (!shape->fields) {
        shape->fields = arena_list(arena);
        shape->by_name =
            arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
    }
    field = shape_new(arena);
    field->name = arena_strdup(arena, name);
    g_ptr_array_add(shape->fields, field);
    g_hash_table_insert(shape->by_name, (char *)field->name, field);
    g_hash_table_insert(shape->by_name, arena_own(arena, g_utf8_strdown(name, -1), g_free), field);
    record->descendants++;
    return field;
}

static const Type *copy_type(Arena *arena, const Type *type)
{
    g_autoptr(cJSON) json = type_to_json(type);
    return type_from_json(arena, json, NULL);
}

static void add_declared(Arena *arena, Shape *shape, const Type *type)
{
    if (shape->declared && type_equal(shape->declared, type))
        return;
    const Type *both = shape->declared ? type_widen(arena, shape->declared, type) : type;
    if (both)
        shape->declared = copy_type(arena, both);
    else
        shape->facts.seen |= SEEN_TEXT;
}

static void declare(Arena *arena, Shape *record, Shape *shape, const Type *type)
{
    if (type->kind == TYPE_STRUCT) {
        shape->facts.seen |= SEEN_OBJECT;
        FOR_EACH (Field, column, type->fields) {
            Shape *field = shape_field(arena, record, shape, column->name);
            if (field)
                declare(arena, record, field, column->type);
        }
    } else if (type->kind == TYPE_ARRAY) {
        shape->facts.seen |= SEEN_ARRAY;
        shape->element = shape->element ?: shape_new(arena);
        declare(arena, record, shape->element, type->element);
    } else if (type->kind != TYPE_NULL) {
        add_declared(arena, shape, type);
    }
}

void shape_declare(Arena *arena, Shape *record, const Type *columns)
{
    declare(arena, record, record, columns);
}

/* By their loose names, the fields of `shape` that none of `other`'s matches more closely. */
static GHashTable *unmatched_fields(const Shape *shape, const Shape *other)
{
    GHashTable *fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Shape, field, shape->fields)
        if (!shape_find(other, field->name))
            g_hash_table_insert(fields, slot_fold_name(text_of(field->name)), field);
    return fields;
}

static Shape *take_loose_match(GHashTable *unmatched, const char *name)
{
    g_autofree char *loose = slot_fold_name(text_of(name));
    Shape *field = g_hash_table_lookup(unmatched, loose);
    g_hash_table_remove(unmatched, loose);
    return field;
}

static void merge(Arena *arena, Shape *record, Shape *shape, const Shape *other, const char *path)
{
    facts_add(&shape->facts, other->facts);
    shape->is_folder |= other->is_folder;
    shape->doubt = shape->doubt ?: other->doubt;
    shape->first_file = shape->first_file ?: other->first_file ?: path;
    if (other->declared)
        add_declared(arena, shape, other->declared);
    if (other->element) {
        shape->element = shape->element ?: shape_new(arena);
        merge(arena, record, shape->element, other->element, path);
    }
    g_autoptr(GHashTable) unmatched = NULL;
    FOR_EACH (Shape, theirs, other->fields) {
        Shape *field = shape_find(shape, theirs->name);
        if (!field) {
            unmatched = unmatched ?: unmatched_fields(shape, other);
            field =
                take_loose_match(unmatched, theirs->name) ?: shape_field(arena, record, shape, theirs->name);
        }
        if (field)
            merge(arena, record, field, theirs, path);
    }
}

void shape_merge(Arena *arena, Shape *record, const Shape *other, const char *path)
{
    merge(arena, record, record, other, path);
}
