#include "pipeline/storable.h"

static const char *repeated_name(const GPtrArray *fields)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (Field, field, fields)
        if (!g_hash_table_add(seen, g_utf8_strdown(field->name, -1)))
            return field->name;
    return NULL;
}

/* What is wrong with a column of `type`, or NULL. */
static const char *flaw(const Type *type)
{
    if (!type)
        return NULL;
    if (type->kind == TYPE_NULL)
        return "a NULL without a type (VOID), which a table cannot store: CAST it to a type";
    if (type->kind == TYPE_YEAR_MONTH_INTERVAL || type->kind == TYPE_DAY_TIME_INTERVAL)
        return "an interval, which a table cannot store: turn it into a number";
    if (type->kind == TYPE_STRUCT && !list_length(type->fields))
        return "a STRUCT without fields, which a table cannot store";
    if (type->kind == TYPE_STRUCT && repeated_name(type->fields))
        return "a STRUCT with two fields of one name: rename one";
    FOR_EACH (Field, field, type->fields) {
        const char *found = *field->name ? flaw(field->type) : "a STRUCT with a field that has no name";
        if (found)
            return found;
    }
    const char *in_key = flaw(type->key);
    return in_key ? in_key : flaw(type->element);
}

bool storable_check_names(const Type *schema, Position position, GError **error)
{
    const char *repeated = repeated_name(schema->fields);
    return !repeated || fail_at(error, position, "two columns are named `%s`: rename or drop one", repeated);
}

bool storable_check(const Type *schema, Position position, GError **error)
{
    if (!list_length(schema->fields))
        return fail_at(error, position, "a table needs at least one column");
    FOR_EACH (Field, field, schema->fields) {
        const char *found = flaw(field->type);
        if (found)
            return fail_at(error, position, "the column `%s` holds %s", field->name, found);
        if (!*field->name)
            return fail_at(error, position, "column %u has no name", field_index + 1);
    }
    return storable_check_names(schema, position, error);
}
