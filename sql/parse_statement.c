#include "sql/statement_parser.h"

void refuse_with_advice(Parser *parser, const Refusal *refusals)
{
    for (; refusals->phrase; refusals++)
        if (looking_at(parser, refusals->phrase))
            refuse_at(parser, here(parser), "%s is not supported; %s", refusals->phrase, refusals->advice);
}

void parse_clauses(Parser *parser, const Clause *clauses, const Refusal *refusals, void *into)
{
    for (guint32 seen = 0;;) {
        refuse_with_advice(parser, refusals);
        Position position = here(parser);
        const Clause *clause = clauses;
        while (clause->phrase && !take(parser, clause->phrase))
            clause++;
        if (!clause->phrase)
            return;
        guint32 bit = 1U << (clause - clauses);
        if (seen & bit)
            refuse_at(parser, position, "%s is given twice", clause->phrase);
        seen |= bit;
        clause->parse(parser, into);
    }
}

/* Takes the older spellings with LIVE too. */
static StatementKind parse_kind(Parser *parser, bool temporary)
{
    if (take(parser, "MATERIALIZED")) {
        expect(parser, "VIEW");
        return STATEMENT_MATERIALIZED_VIEW;
    }
    Position position = here(parser);
    bool streaming = take(parser, "STREAMING") || take(parser, "INCREMENTAL");
    bool live = take(parser, "LIVE");
    if ((live || temporary || !streaming) && take(parser, "VIEW"))
        return live || temporary ? STATEMENT_TEMPORARY_VIEW : STATEMENT_VIEW;
    if (!streaming && !live && looking_at(parser, "TABLE"))
        refuse_at(parser, position,
                  "CREATE TABLE is not supported; write MATERIALIZED VIEW or STREAMING TABLE");
    if (!streaming && !live)
        refuse_token(parser, "STREAMING TABLE, MATERIALIZED VIEW, VIEW or FLOW");
    expect(parser, "TABLE");
    return streaming ? STATEMENT_STREAMING_TABLE : STATEMENT_MATERIALIZED_VIEW;
}

static bool at_statement_end(const Parser *parser)
{
    return looking_at(parser, ";") || peek(parser, 0)->kind == TOKEN_END;
}

static void parse_statement_name(Parser *parser, Statement *statement)
{
    refuse_with_advice(parser, (const Refusal[]){{"IF NOT EXISTS", "leave it out"}, {0}});
    statement->name_position = here(parser);
    statement->name = parse_table_name(parser);
}

void parse_statement_query(Parser *parser, Statement *statement)
{
    Position start = here(parser);
    statement->query = parse_query_expression(parser);
    statement->query_text = bound_text_since(parser, start);
}

static void parse_dataset(Parser *parser, Statement *statement)
{
    Position position = here(parser);
    bool is_private = take(parser, "PRIVATE");
    bool temporary = take(parser, "TEMPORARY") || take(parser, "TEMP");
    statement->kind = parse_kind(parser, temporary);
    if (is_private && statement->kind == STATEMENT_VIEW)
        refuse_at(parser, position, "a view cannot be PRIVATE; write TEMPORARY VIEW");
    statement->is_private = is_private || temporary || statement->kind == STATEMENT_TEMPORARY_VIEW;
    parse_statement_name(parser, statement);
    if (take(parser, "("))
        parse_dataset_items(parser, statement);
    parse_dataset_clauses(parser, statement);
    bool takes_flows = statement->kind == STATEMENT_STREAMING_TABLE;
    if (take(parser, "FLOW")) {
        parse_flow(parser, statement);
        if (!takes_flows)
            refuse_at(parser, statement->name_position, "only a streaming table can have a FLOW clause");
    } else if (!takes_flows || !at_statement_end(parser)) {
        expect(parser, "AS");
        parse_statement_query(parser, statement);
    }
}

static void parse_named_flow(Parser *parser, Statement *statement)
{
    parse_statement_name(parser, statement);
    if (take(parser, "COMMENT"))
        statement->comment = parse_string(parser);
    expect(parser, "AS");
    parse_flow(parser, statement);
}

static void parse_definition(Parser *parser, Statement *statement)
{
    if (at_change_flow(parser)) {
        parse_flow(parser, statement);
        statement->name = statement->target;
        statement->name_position = statement->target_position;
        return;
    }
    if (token_is(peek(parser, 0), "SELECT WITH"))
        refuse_at(parser, here(parser),
                  "a query by itself defines nothing: remove it, or put CREATE MATERIALIZED VIEW name AS "
                  "before it");
    expect(parser, "CREATE");
    if (take(parser, "OR") && !take(parser, "REFRESH") && !take(parser, "REPLACE"))
        refuse_token(parser, "REFRESH or REPLACE");
    refuse_unsupported(parser, (const char *const[]){"FUNCTION", "TEMPORARY FUNCTION", "SINK", NULL});
    if (take(parser, "FLOW"))
        parse_named_flow(parser, statement);
    else
        parse_dataset(parser, statement);
}

/* What the USE statements so far have chosen. */
typedef struct {
    const char *catalog, *schema;
} Namespace;

static Statement *parse_statement(Parser *parser, const Namespace *current)
{
    Statement *statement = ARENA_NEW(parser->arena, Statement);
    *statement = (Statement){.kind = STATEMENT_FLOW,
                             .position = here(parser),
                             .catalog = current->catalog,
                             .schema = current->schema,
                             .columns = arena_list(parser->arena),
                             .expectations = arena_list(parser->arena),
                             .properties = arena_list(parser->arena),
                             .key_columns = arena_list(parser->arena),
                             .tables = arena_list(parser->arena)};
    parser->tables = statement->tables;
    parse_definition(parser, statement);
    statement->text = bound_text_since(parser, statement->position);
    return statement;
}

static void parse_use(Parser *parser, Namespace *current)
{
    bool is_catalog = take(parser, "CATALOG");
    if (!is_catalog && !take(parser, "SCHEMA"))
        take(parser, "DATABASE");
    Position position = here(parser);
    const GPtrArray *name = peek(parser, 0)->kind == TOKEN_STRING
                                ? arena_list_of(parser->arena, (char *)parse_string(parser), NULL)
                                : parse_table_name(parser);
    if (name->len > (is_catalog ? 1 : 2))
        refuse_at(parser, position, "this name has too many parts");
    if (is_catalog)
        *current = (Namespace){name->pdata[0], "default"};
    else
        *current = (Namespace){name->len > 1 ? name->pdata[0] : current->catalog, name->pdata[name->len - 1]};
}

GPtrArray *parse_statements(Tree *tree, const Source *source, GError **error)
{
    Parser parser = parser_start(tree, source);
    GPtrArray *statements = arena_list(tree->arena);
    Namespace current = {0};
    while (peek(&parser, 0)->kind != TOKEN_END) {
        if (take(&parser, ";"))
            continue;
        parser.bindings = NULL;
        if (take(&parser, "USE"))
            parse_use(&parser, &current);
        else
            g_ptr_array_add(statements, parse_statement(&parser, &current));
        if (!at_statement_end(&parser))
            refuse_token(&parser, "';'");
    }
    return parser_finish(&parser, statements, error);
}
