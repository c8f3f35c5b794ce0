#include "sql/parser.h"

/* `a` or `(a, b)`, as NAME nodes. */
static GPtrArray *parse_one_or_more_columns(Parser *parser)
{
    return looking_at(parser, "(") ? parse_column_names(parser)
                                   : arena_list_of(parser->arena, parse_column_name(parser), NULL);
}

static SelectItem *item_new(Parser *parser, Expr *expr, const char *alias)
{
    SelectItem *item = ARENA_NEW(parser->arena, SelectItem);
    *item = (SelectItem){expr, arena_list_of(parser->arena, (char *)alias, NULL)};
    return item;
}

static GPtrArray *parse_aliased(Parser *parser)
{
    GPtrArray *items = arena_list(parser->arena);
    do {
        Expr *expr = parse_expression(parser);
        g_ptr_array_add(items,
                        item_new(parser, expr, looking_at(parser, "FOR") ? NULL : parse_alias(parser)));
    } while (take(parser, ","));
    return items;
}

static void parse_pivot(Parser *parser, Rel *pivot)
{
    pivot->syntax->items = parse_aliased(parser);
    expect(parser, "FOR");
    pivot->keys = parse_one_or_more_columns(parser);
    expect(parser, "IN (");
    pivot->syntax->choices = parse_aliased(parser);
}

static void parse_unpivot(Parser *parser, Rel *unpivot)
{
    GPtrArray *values = looking_at(parser, "(")
                            ? parse_name_list(parser)
                            : arena_list_of(parser->arena, (char *)parse_name(parser), NULL);
    expect(parser, "FOR");
    g_ptr_array_insert(values, 0, (char *)parse_name(parser));
    unpivot->syntax->column_aliases = values;
    expect(parser, "IN (");
    unpivot->syntax->choices = arena_list(parser->arena);
    do {
        Expr *columns = syntax_call(parser, here(parser), "struct", NULL);
        columns->args = parse_one_or_more_columns(parser);
        if (columns->args->len != values->len - 1)
            refuse_at(parser, columns->position, "UNPIVOT needs %u columns here, not %u", values->len - 1,
                      columns->args->len);
        g_ptr_array_add(unpivot->syntax->choices, item_new(parser, columns, parse_alias(parser)));
    } while (take(parser, ","));
}

Rel *parse_pivots(Parser *parser, Rel *input)
{
    for (;;) {
        Position position = here(parser);
        bool is_pivot = take(parser, "PIVOT");
        if (!is_pivot && !take(parser, "UNPIVOT"))
            return input;
        input = syntax_rel(parser, is_pivot ? REL_PIVOT : REL_UNPIVOT, position, input);
        input->all = !is_pivot && !take(parser, "EXCLUDE NULLS") && take(parser, "INCLUDE NULLS");
        expect(parser, "(");
        (is_pivot ? parse_pivot : parse_unpivot)(parser, input);
        expect(parser, ") )");
        const char *alias = parse_alias(parser);
        if (alias) {
            input = syntax_rel(parser, REL_ALIAS, position, input);
            input->syntax->alias = alias;
        }
    }
}
