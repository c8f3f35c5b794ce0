#include "pipeline/table_name.h"

#include "base/name_part.h"
#include "sql/type.h"

static const char *check_part(Arena *arena, const char *what, const char *written, Position position,
                              GError **error)
{
    g_autoptr(GError) fault = NULL;
    const char *part = name_part_check(arena, what, written, &fault);
    if (!part)
        fail_at(error, position, "%s", fault->message);
    return part;
}

bool defaults_init(Arena *arena, const char *catalog, const char *schema, Defaults *defaults, GError **error)
{
    const Position nowhere = {0};
    catalog = check_part(arena, "catalog", catalog ? catalog : "main", nowhere, error);
    schema = catalog ? check_part(arena, "schema", schema ? schema : "default", nowhere, error) : NULL;
    *defaults = (Defaults){catalog, schema};
    return schema != NULL;
}

bool table_name_is_bare(const GPtrArray *parts)
{
    return parts->len == 1 || (parts->len == 2 && name_equal(parts->pdata[0], "live"));
}

const char *table_name_full(Arena *arena, const Defaults *defaults, const GPtrArray *parts, Position position,
                            GError **error)
{
    static const char *const kinds[] = {"catalog", "schema", "table"};
    const char *full[] = {defaults->catalog, defaults->schema, NULL};
    guint given = table_name_is_bare(parts) ? 1 : parts->len;
    if (given > G_N_ELEMENTS(full)) {
        fail_at(error, position, "a table's name has three parts at most: catalog.schema.table");
        return NULL;
    }
    for (guint from_end = given; from_end > 0; from_end--) {
        size_t i = G_N_ELEMENTS(full) - from_end;
        full[i] = check_part(arena, kinds[i], parts->pdata[parts->len - from_end], position, error);
        if (!full[i])
            return NULL;
    }
    return arena_printf(arena, "%s.%s.%s", full[0], full[1], full[2]);
}

static const char *skip_part(const char *name, const char *part)
{
    size_t length = strlen(part);
    return strncmp(name, part, length) == 0 && name[length] == '.' ? name + length + 1 : name;
}

const char *table_name_short(const Defaults *defaults, const char *full_name)
{
    const char *in_catalog = skip_part(full_name, defaults->catalog);
    if (in_catalog == full_name)
        return full_name;
    const char *name = skip_part(in_catalog, defaults->schema);
    return g_str_has_prefix(name, "live.") ? full_name : name;
}
