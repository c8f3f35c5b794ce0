#include "sql/inquiry.h"

#include "sql/parser.h"

static Rel *parse_bare_table(Parser *parser)
{
    Rel *table = syntax_rel(parser, REL_TABLE, here(parser), NULL);
    table->name = parse_table_name(parser);
    return table;
}

static void parse_listing(Parser *parser, Inquiry *inquiry)
{
    if (inquiry->kind != INQUIRY_SHOW_CATALOGS && (take(parser, "IN") || take(parser, "FROM"))) {
        inquiry->position = here(parser);
        inquiry->within = parse_table_name(parser);
        if (inquiry->within->len > (inquiry->kind == INQUIRY_SHOW_SCHEMAS ? 1U : 2U))
            refuse_at(parser, inquiry->position, "this name has too many parts");
    }
    if (take(parser, "LIKE") || peek(parser, 0)->kind == TOKEN_STRING)
        inquiry->pattern = parse_string(parser);
}

static void parse_show(Parser *parser, Inquiry *inquiry)
{
    static const struct {
        const char *word;
        InquiryKind kind;
    } listings[] = {
        {"CATALOGS", INQUIRY_SHOW_CATALOGS}, {"SCHEMAS", INQUIRY_SHOW_SCHEMAS},
        {"DATABASES", INQUIRY_SHOW_SCHEMAS}, {"TABLES", INQUIRY_SHOW_TABLES},
        {"VIEWS", INQUIRY_SHOW_VIEWS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        if (take(parser, listings[i].word)) {
            inquiry->kind = listings[i].kind;
            parse_listing(parser, inquiry);
            return;
        }
    }
    if (!take(parser, "COLUMNS IN") && !take(parser, "COLUMNS FROM"))
        refuse_token(parser, "CATALOGS, SCHEMAS, TABLES, VIEWS or COLUMNS IN");
    inquiry->kind = INQUIRY_SHOW_COLUMNS;
    inquiry->query = parse_bare_table(parser);
}

/* A table may itself be called `history`. */
static bool at_modifier(const Parser *parser, const char *words)
{
    TokenKind next = peek(parser, 1)->kind;
    return token_is(peek(parser, 0), words) && (next == TOKEN_WORD || next == TOKEN_QUOTED_NAME);
}

static void parse_describe(Parser *parser, Inquiry *inquiry)
{
    bool is_history = at_modifier(parser, "HISTORY") && take(parser, "HISTORY");
    inquiry->kind = is_history ? INQUIRY_DESCRIBE_HISTORY : INQUIRY_DESCRIBE;
    bool is_table = take(parser, "TABLE") || is_history;
    if (at_modifier(parser, "EXTENDED FORMATTED DETAIL FUNCTION SCHEMA DATABASE CATALOG"))
        refuse_at(parser, here(parser), "DESCRIBE %s is not supported", peek(parser, 0)->text);
    bool is_query =
        !is_table && ((at_modifier(parser, "QUERY") && take(parser, "QUERY")) || at_query(parser, 0));
    inquiry->query = is_query ? parse_query_expression(parser) : parse_bare_table(parser);
}

bool parse_inquiry(Tree *tree, const Source *source, Inquiry *inquiry, GError **error)
{
    Parser parser = parser_start(tree, source);
    *inquiry = (Inquiry){INQUIRY_QUERY, here(&parser)};
    if (take(&parser, "SHOW"))
        parse_show(&parser, inquiry);
    else if (take(&parser, "DESCRIBE") || take(&parser, "DESC"))
        parse_describe(&parser, inquiry);
    else
        inquiry->query = parse_lone_query(&parser);
    take(&parser, ";");
    return parser_finish(&parser, inquiry, error) != NULL;
}
