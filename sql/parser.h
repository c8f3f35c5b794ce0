#pragma once
#include "sql/build.h"
#include "sql/lex.h"
#include "sql/syntax.h"

/* What the parser's files share. The first error sticks and the input then seems to be at its end, so rules
 * need not check for failure: they return some node, never NULL, and the result is thrown away.
 *
 * A `phrase` is keywords or symbols with one space between them: "GROUP BY", ". *". */

typedef struct {
    Tree *tree;
    Arena *arena;
    const Source *source;
    GArray *tokens;
    guint next;
    GError *error;
    int nesting;
    GPtrArray *tried[2];      /* the phrases that the next token, and the one before it, did not start */
    GPtrArray *ctes;          /* Rel: the ALIAS of each CTE in scope, innermost last */
    GPtrArray *tables;        /* Rel: the tables named so far */
    GPtrArray *named_windows; /* Expr: the current SELECT's calls that end in OVER name */
    const GPtrArray *template_arguments;
    GPtrArray *bindings; /* each :name in the statement so far, or NULL */
    size_t bound_bytes;
} Parser;

Parser parser_start(Tree *tree, const Source *source);
/* Expects the end of the text and releases the parser. Returns `result`, or NULL with the first error. */
void *parser_finish(Parser *parser, void *result, GError **error);

const Token *peek(const Parser *parser, guint ahead);
const Token *advance(Parser *parser);
Position here(const Parser *parser);
/* The text from `start` to the end of the last token taken. */
const char *text_since(const Parser *parser, Position start);

/* Whether the token is one of `words`, which have a space between them. */
bool token_is(const Token *token, const char *words);
bool looking_at(const Parser *parser, const char *phrase);
bool take(Parser *parser, const char *phrase);
void expect(Parser *parser, const char *phrase);

void refuse_at(Parser *parser, Position position, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* "expected `what`, found ...", with the nearest keyword that would have fitted. */
void refuse_token(Parser *parser, const char *what);
/* Refuses by name whichever of the NULL-terminated `phrases` comes next. */
void refuse_unsupported(Parser *parser, const char *const *phrases);

/* Rules that can recur call these in pairs; past the limit, parser_enter fails the parse. */
void parser_enter(Parser *parser);
void parser_leave(Parser *parser);

bool at_name(const Parser *parser);
const char *parse_name(Parser *parser);
/* a.b.c, as strings. */
GPtrArray *parse_dotted_name(Parser *parser);
/* A name of one to three parts. */
GPtrArray *parse_table_name(Parser *parser);
/* (a, b, c), as strings. */
GPtrArray *parse_name_list(Parser *parser);
/* Strings that stand side by side are one. */
const char *parse_string(Parser *parser);

/* :name, as a STRING literal; in a query, as a value of the type that came with it. */
Expr *parse_parameter(Parser *parser);
/* IDENTIFIER('a.' || :b), as the parts of a name. */
GPtrArray *parse_identifier(Parser *parser);
/* At window(. */
Expr *parse_time_window(Parser *parser);
/* `input` under its WATERMARK clause, if one comes next. */
Rel *parse_watermark(Parser *parser, Rel *input);
/* A table or files, with or without STREAM, and with no alias. */
Rel *parse_source(Parser *parser);

const Type *parse_type(Parser *parser);
/* The target of a cast, which may also be a type that no column has. */
const Type *parse_cast_type(Parser *parser);
/* What follows INTERVAL in a literal; NULL if it is not a valid one. */
Expr *parse_interval(Parser *parser);
/* What follows INTERVAL in a type. */
const Type *parse_interval_type(Parser *parser);
/* Whether a number or a string and then a unit come `ahead` tokens on. */
bool at_interval_amount(const Parser *parser, guint ahead);
/* A number or a string, with its sign if it has one. */
const char *parse_signed(Parser *parser);
/* NULL if no literal comes next. */
Expr *parse_literal(Parser *parser);
Expr *parse_expression(Parser *parser);
GPtrArray *parse_expressions(Parser *parser);
/* A name, a literal, a call or something in brackets. */
Expr *parse_primary(Parser *parser);
/* An expression without comparisons and logic. */
Expr *parse_value(Parser *parser);
/* At a name and an opening bracket. */
Expr *parse_call(Parser *parser);
Expr *parse_column_name(Parser *parser);
/* (a, b.c), as NAME nodes. */
GPtrArray *parse_column_names(Parser *parser);
GPtrArray *parse_sort_keys(Parser *parser);
/* (PARTITION BY ... ORDER BY ... frame), into `call`. */
void parse_window(Parser *parser, Expr *call);
Expr *syntax_node(Parser *parser, ExprKind kind, Position position);
/* The arguments end at the first NULL. */
Expr *syntax_call(Parser *parser, Position position, const char *name, ...) G_GNUC_NULL_TERMINATED;

/* Whether a query starts `ahead` tokens on. */
bool at_query(const Parser *parser, guint ahead);
Rel *parse_query_expression(Parser *parser);
/* The same, where other statements might be tried: it refuses those by name. */
Rel *parse_lone_query(Parser *parser);
/* What follows GROUP BY, into `select`. */
void parse_group_by(Parser *parser, Rel *select);
/* A table, a CTE or files, without an alias. */
Rel *parse_table(Parser *parser);
/* What follows FROM. */
Rel *parse_from(Parser *parser);
/* `input` under any PIVOT and UNPIVOT clauses that come next. */
Rel *parse_pivots(Parser *parser, Rel *input);
/* What follows VALUES. */
Rel *parse_values(Parser *parser);
/* `[AS] name`, or NULL. */
const char *parse_alias(Parser *parser);
Rel *syntax_rel(Parser *parser, RelKind kind, Position position, Rel *input);
