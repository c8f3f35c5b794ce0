#include "sql/build.h"
#include "sql/cast_duckdb.h"
#include "sql/printer.h"
#include "sql/slim.h"

static void print_values(Printer *printer, const Rel *values)
{
    FOR_EACH (GPtrArray, row, values->rows) {
        put(printer, row_index ? ", (" : "VALUES (");
        print_exprs(printer, row);
        put(printer, row->len ? ")" : "NULL)");
    }
    if (list_length(values->rows))
        return;
    put(printer, list_length(values->columns) ? "SELECT " : "SELECT NULL");
    FOR_EACH (Column, column, values->columns)
        print_duckdb_type(column->type, g_string_append(printer->out, column_index ? ", NULL::" : "NULL::"));
    put(printer, " WHERE false");
}

static void print_generated(Printer *printer, const Rel *rel)
{
    Arena *arena = printer->tree->arena;
    const Expr *generator = rel->exprs->pdata[0];
    g_auto(GStrv) lists = g_strsplit(call_form(printer->tree, generator), ";", 0);
    print_columns(printer, rel->input->columns);
    for (guint i = 0; lists[i]; i++) {
        put(printer, ", unnest(");
        print_form(printer,
                   rel->outer ? form_apply(arena, "CASE WHEN len($1) > 0 THEN $1 ELSE [NULL] END", lists[i])
                              : lists[i],
                   generator);
        const Column *column = rel->columns->pdata[list_length(rel->input->columns) + i];
        g_string_append_printf(printer->out, ") AS c%d", column->id);
    }
    print_from_where(printer, rel->input);
}

bool print_duckdb_query(Tree *tree, const Rel *rel, const LeafPrinter *leaves, GString *out, GError **error)
{
    static const Dialect duckdb = {print_duckdb_expr,         print_duckdb_condition, print_duckdb_sort_key,
                                   print_duckdb_frame_offset, print_values,           print_generated};
    return print_query(&(Printer){&duckdb, tree, leaves, out, error}, rel_slim(tree, rel));
}
