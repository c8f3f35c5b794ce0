#include "sql/statement_parser.h"

static const Refusal replacements[] = {
    {"REPLACE WHERE", "use a materialized view, which changes only the rows that differ"},
    {"REPLACE USING", "use AUTO CDC"},
    {0},
};

static ColumnName *parse_plain_column(Parser *parser)
{
    ColumnName *column = ARENA_NEW(parser->arena, ColumnName);
    column->position = here(parser);
    column->name = parse_name(parser);
    if (looking_at(parser, "."))
        refuse_at(parser, column->position, "name a whole column of the source, with no table or field");
    return column;
}

/* With or without brackets. */
static GPtrArray *parse_plain_columns(Parser *parser)
{
    GPtrArray *columns = arena_list(parser->arena);
    bool bracketed = take(parser, "(");
    do
        g_ptr_array_add(columns, parse_plain_column(parser));
    while (columns->len < MAX_COLUMNS && take(parser, ","));
    if (bracketed)
        expect(parser, ")");
    return columns;
}

static ColumnSelection parse_selection(Parser *parser)
{
    if (!take(parser, "*"))
        return (ColumnSelection){true, parse_plain_columns(parser)};
    return (ColumnSelection){false, take(parser, "EXCEPT") ? parse_plain_columns(parser) : NULL};
}

static void parse_ignored_nulls(Parser *parser, void *into)
{
    ChangeSpec *spec = into;
    spec->ignores_nulls = true;
    if (take(parser, "ON"))
        spec->ignore_nulls_on = parse_selection(parser);
}

static void parse_delete(Parser *parser, void *spec)
{
    ((ChangeSpec *)spec)->delete_when = parse_expression(parser);
}

static void parse_truncate(Parser *parser, void *spec)
{
    ((ChangeSpec *)spec)->truncate_when = parse_expression(parser);
}

static void parse_sequence(Parser *parser, void *spec)
{
    ((ChangeSpec *)spec)->sequence = parse_expression(parser);
    if (looking_at(parser, ","))
        refuse_at(parser, here(parser), "to sequence by several columns, write STRUCT(a, b)");
}

static void parse_columns_to_update(Parser *parser, void *spec)
{
    ((ChangeSpec *)spec)->columns_to_update = parse_plain_column(parser);
}

static void parse_kept_columns(Parser *parser, void *spec)
{
    ((ChangeSpec *)spec)->columns = parse_selection(parser);
}

static void parse_storage(Parser *parser, void *spec)
{
    refuse_with_advice(parser, (const Refusal[]){{"BITEMPORAL", "use SCD TYPE 2"}, {0}});
    expect(parser, "SCD TYPE");
    const Token *type = peek(parser, 0);
    if (type->kind != TOKEN_NUMBER || !(g_str_equal(type->text, "1") || g_str_equal(type->text, "2")))
        refuse_token(parser, "1 or 2");
    ((ChangeSpec *)spec)->keeps_history = *advance(parser)->text == '2';
}

static void parse_tracking(Parser *parser, void *into)
{
    ChangeSpec *spec = into;
    spec->track_position = here(parser);
    expect(parser, "ON");
    spec->tracked = parse_selection(parser);
}

static Rel *select_all(Parser *parser, Rel *source)
{
    SelectItem *item = ARENA_NEW(parser->arena, SelectItem);
    *item = (SelectItem){syntax_node(parser, EXPR_STAR, source->position), arena_list(parser->arena)};
    Rel *select = syntax_rel(parser, REL_SELECT, source->position, source);
    select->syntax->items = arena_list_of(parser->arena, item, NULL);
    return select;
}

static void parse_change_spec(Parser *parser, Statement *statement, Position position)
{
    static const Clause clauses[] = {
        {"IGNORE NULL UPDATES", parse_ignored_nulls},
        {"APPLY AS DELETE WHEN", parse_delete},
        {"APPLY AS TRUNCATE WHEN", parse_truncate},
        {"SEQUENCE BY", parse_sequence},
        {"COLUMNS TO UPDATE", parse_columns_to_update},
        {"COLUMNS", parse_kept_columns},
        {"STORED AS", parse_storage},
        {"TRACK HISTORY", parse_tracking},
        {0},
    };
    static const Refusal refusals[] = {
        {"SYSTEM SEQUENCE BY", "it belongs to BITEMPORAL tables; use SCD TYPE 2"},
        {"WHERE", "filter the source in a temporary view"},
        {0},
    };
    Position start = here(parser);
    expect(parser, "FROM");
    if (looking_at(parser, "(") || (looking_at(parser, "STREAM (") && at_query(parser, 2)))
        refuse_at(parser, here(parser),
                  "the source of changes cannot be a subquery; make it a temporary view");
    statement->query = select_all(parser, parse_source(parser));
    ChangeSpec *spec = ARENA_NEW(parser->arena, ChangeSpec);
    spec->position = position;
    expect(parser, "KEYS");
    spec->keys = parse_plain_columns(parser);
    parse_clauses(parser, clauses, refusals, spec);
    if (!spec->sequence)
        refuse_token(parser, "SEQUENCE BY");
    statement->changes = spec;
    statement->query_text = bound_text_since(parser, start);
}

static void parse_target(Parser *parser, Statement *statement)
{
    statement->once = take(parser, "ONCE");
    if (statement->kind != STATEMENT_FLOW)
        return;
    expect(parser, "INTO");
    if (!statement->once && !token_is(peek(parser, 1), "BY FROM ."))
        statement->once = take(parser, "ONCE");
    statement->target_position = here(parser);
    statement->target = parse_table_name(parser);
}

bool at_change_flow(const Parser *parser)
{
    return looking_at(parser, "AUTO CDC") || looking_at(parser, "APPLY CHANGES");
}

void parse_flow(Parser *parser, Statement *statement)
{
    Position position = here(parser);
    if (take(parser, "AUTO CDC") || take(parser, "APPLY CHANGES")) {
        if (looking_at(parser, "FROM SNAPSHOT") && !token_is(peek(parser, 2), "KEYS ."))
            refuse_at(parser, position, "AUTO CDC FROM SNAPSHOT is not supported");
        parse_target(parser, statement);
        parse_change_spec(parser, statement, position);
        return;
    }
    refuse_with_advice(parser, replacements);
    if (!take(parser, "INSERT"))
        refuse_token(parser, "INSERT or AUTO CDC");
    parse_target(parser, statement);
    refuse_with_advice(parser, replacements);
    expect(parser, "BY NAME");
    refuse_with_advice(parser, replacements);
    parse_statement_query(parser, statement);
}
