#include "pipeline/pushed.h"

#include "pipeline/column_list.h"

#define RESCUED_COLUMN "_rescued_data"

static const char *escaped(Arena *arena, const char *text, const char *special, const char *replacement)
{
    GString *copy = g_string_new(text);
    g_string_replace(copy, special, replacement, 0);
    return arena_own(arena, g_string_free(copy, false), g_free);
}

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

static const char *query_of_columns(Arena *arena, const Statement *table)
{
    g_autoptr(GString) values = g_string_new(NULL), schema = g_string_new(NULL);
    const char *rescue = "";
    FOR_EACH (ColumnDefinition, column, table->columns) {
        const char *name = arena_printf(arena, "`%s`", escaped(arena, column->name, "`", "``"));
        if (column->generated || column->identity)
            continue;
        if (g_ascii_strcasecmp(column->name, RESCUED_COLUMN) == 0)
            rescue = ", rescuedDataColumn => '" RESCUED_COLUMN "'";
        else
            append_item(schema, arena_printf(arena, "%s %s", name, type_name(arena, column->type)));
        append_item(values, !column->default_value
                                ? name
                                : arena_printf(arena, "coalesce(%s, CAST((%s) AS %s)) AS %s", name,
                                               column->value_text + strlen("DEFAULT"),
                                               type_name(arena, column->type), name));
    }
    return arena_printf(
        arena, "SELECT %s FROM STREAM read_files('" PUSHED_PATH "', format => 'json', schema => '%s'%s)",
        values->str, escaped(arena, escaped(arena, schema->str, "\\", "\\\\"), "'", "\\'"), rescue);
}

const Statement *pushed_statement(Tree *tree, const Statement *table, GError **error)
{
    Arena *arena = tree->arena;
    if (list_length(table->columns) && !column_list_has_types(table)) {
        fail_at(error, table->name_position,
                "nothing feeds this streaming table: give it a query or a flow; or, to push rows to it, "
                "columns with "
                "types or no columns at all");
        return NULL;
    }
    Statement *fed = ARENA_NEW(arena, Statement);
    *fed = *table;
    fed->query_text = list_length(table->columns) ? query_of_columns(arena, table)
                                                  : "SELECT * FROM STREAM read_files('" PUSHED_PATH
                                                    "', format => 'json')";
    const Source *source = source_new(arena, position_path(table->name_position),
                                      position_line(table->name_position), fed->query_text, NULL, error);
    fed->query = source ? parse_query(tree, source, error) : NULL;
    return fed->query ? fed : NULL;
}

bool pushed_fits(const FileSource *source)
{
    bool is_json = source->format == FORMAT_JSON ||
                   (source->format == FORMAT_UNSTATED && g_str_equal(source->path, PUSHED_PATH));
    return is_json && source->multi_line != CHOICE_ON && !source->encoding;
}
