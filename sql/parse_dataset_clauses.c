#include "sql/statement_parser.h"

static const char *parse_property_text(Parser *parser)
{
    if (peek(parser, 0)->kind == TOKEN_STRING || peek(parser, 0)->kind == TOKEN_NUMBER)
        return advance(parser)->text;
    if (token_is(peek(parser, 0), "TRUE FALSE"))
        return token_is(advance(parser), "TRUE") ? "true" : "false";
    GPtrArray *parts = parse_dotted_name(parser);
    g_ptr_array_add(parts, NULL);
    return arena_own(parser->arena, g_strjoinv(".", (char **)parts->pdata), g_free);
}

static void parse_properties(Parser *parser, void *into)
{
    Statement *statement = into;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    expect(parser, "(");
    do {
        Property *property = ARENA_NEW(parser->arena, Property);
        property->position = here(parser);
        property->key = parse_property_text(parser);
        if (!g_hash_table_add(seen, (char *)property->key))
            refuse_at(parser, property->position, "the property %s is given twice", property->key);
        take(parser, "=");
        property->value = parse_property_text(parser);
        g_ptr_array_add(statement->properties, property);
    } while (take(parser, ","));
    expect(parser, ")");
}

static void parse_comment(Parser *parser, void *statement)
{
    ((Statement *)statement)->comment = parse_string(parser);
}

static void parse_refresh_policy(Parser *parser, void *into)
{
    Statement *statement = into;
    if (statement->kind != STATEMENT_MATERIALIZED_VIEW)
        refuse_at(parser, here(parser), "only a materialized view has a REFRESH POLICY");
    if (take(parser, "INCREMENTAL"))
        statement->refresh_policy = take(parser, "STRICT") ? REFRESH_INCREMENTAL_STRICT : REFRESH_INCREMENTAL;
    else if (take(parser, "FULL"))
        statement->refresh_policy = REFRESH_FULL;
    else if (!take(parser, "AUTO"))
        refuse_token(parser, "AUTO, INCREMENTAL, INCREMENTAL STRICT or FULL");
}

static void check_is_stored(Parser *parser, const Statement *statement)
{
    if (statement->kind == STATEMENT_TEMPORARY_VIEW || statement->kind == STATEMENT_VIEW)
        refuse_at(parser, here(parser), "a view is not stored, so it has no format or layout");
}

static void parse_format(Parser *parser, void *statement)
{
    check_is_stored(parser, statement);
    if (!take(parser, "DELTA"))
        refuse_token(parser, "DELTA, the only format of tables");
}

static void begin_layout(Parser *parser, Statement *statement)
{
    check_is_stored(parser, statement);
    if (statement->layout)
        refuse_at(parser, here(parser), "give either PARTITIONED BY or CLUSTER BY, not both");
    statement->layout = arena_list(parser->arena);
}

void parse_layout_columns(Parser *parser, GPtrArray *columns)
{
    expect(parser, "(");
    do {
        LayoutColumn *column = ARENA_NEW(parser->arena, LayoutColumn);
        column->position = here(parser);
        column->path = parse_dotted_name(parser);
        g_ptr_array_add(columns, column);
        take(parser, "TIMESERIES");
    } while (take(parser, ","));
    expect(parser, ")");
}

static void parse_partitioning(Parser *parser, void *into)
{
    Statement *statement = into;
    begin_layout(parser, statement);
    parse_layout_columns(parser, statement->layout);
}

static void parse_clustering(Parser *parser, void *statement)
{
    if (take(parser, "AUTO") || take(parser, "NONE"))
        begin_layout(parser, statement);
    else
        parse_partitioning(parser, statement);
}

void parse_dataset_clauses(Parser *parser, Statement *statement)
{
    static const Clause clauses[] = {
        {"COMMENT", parse_comment},
        {"TBLPROPERTIES", parse_properties},
        {"REFRESH POLICY", parse_refresh_policy},
        {"USING", parse_format},
        {"PARTITIONED BY", parse_partitioning},
        {"CLUSTER BY", parse_clustering},
        {0},
    };
    static const Refusal refusals[] = {
        {"LOCATION", "leave it out: tables are stored in the data folder"},
        {"SCHEDULE", "leave it out, and start updates with `weir run` or the API"},
        {"TRIGGER", "leave it out, and start updates with `weir run` or the API"},
        {"WITH ROW FILTER", "all who can read a table see all of its rows"},
        {"ROW FILTER", "all who can read a table see all of its rows"},
        {"DEFAULT COLLATION", "strings compare by their bytes"},
        {0},
    };
    parse_clauses(parser, clauses, refusals, statement);
}
