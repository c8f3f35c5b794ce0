#pragma once
#include "sql/change_spec.h"

/* Failures are WEIR_ERROR_INVALID with a position. What the parser does not know, it refuses. */

typedef enum {
    STATEMENT_STREAMING_TABLE,
    STATEMENT_MATERIALIZED_VIEW,
    STATEMENT_TEMPORARY_VIEW,
    STATEMENT_VIEW,
    STATEMENT_FLOW,
} StatementKind;

typedef enum { VIOLATION_COUNT, VIOLATION_DROP_ROW, VIOLATION_FAIL_UPDATE } ViolationAction;

typedef struct {
    const char *name;
    Position position;
    Expr *condition;
    const char *condition_text;
    ViolationAction action;
} Expectation;

typedef struct {
    bool by_default; /* the query may give the values instead */
    int64_t start, step;
} Identity;

typedef struct {
    const char *name;
    Position position;
    const Type *type; /* NULL in a list of names only */
    bool not_null;
    const char *comment;
    /* At most one of these three is set. */
    Expr *default_value, *generated;
    const Identity *identity;
    const char *value_text; /* the clause that sets it */
} ColumnDefinition;

typedef struct {
    const char *key, *value;
    Position position;
} Property;

/* A column that PARTITIONED BY, CLUSTER BY or a key names. */
typedef struct {
    GPtrArray *path; /* strings: the column, then fields within it */
    Position position;
} LayoutColumn;

typedef enum { REFRESH_AUTO, REFRESH_INCREMENTAL, REFRESH_INCREMENTAL_STRICT, REFRESH_FULL } RefreshPolicy;

typedef struct {
    StatementKind kind;
    Position position; /* of its first word */
    const char *text;  /* after substitution, from its first word: parses to this statement again */
    const char *catalog, *schema; /* as the USE statements before it left them; NULL is the pipeline's */
    const GPtrArray *settings;    /* SetStatement, of the spec that it comes from; NULL in SQL */
    GPtrArray *name;              /* one to three strings; a flow that has none takes its target's */
    Position name_position;
    bool is_private;
    GPtrArray *columns;      /* ColumnDefinition */
    GPtrArray *expectations; /* Expectation */
    GPtrArray *properties;   /* Property */
    GPtrArray *layout;       /* LayoutColumn; NULL without such a clause */
    GPtrArray *key_columns;  /* LayoutColumn: those in primary and foreign keys */
    const char *comment;
    RefreshPolicy refresh_policy;

    GPtrArray *target; /* FLOW: the table's name */
    Position target_position;
    Rel *query;             /* NULL for a streaming table that has only its CREATE FLOW statements */
    const char *query_text; /* with the clauses of `changes` */
    bool once;
    const ChangeSpec *changes; /* AUTO CDC; the query is then SELECT * FROM its source */
    GPtrArray *tables;         /* Rel: each REL_TABLE in the query that is not a CTE's name */
} Statement;

/* A pipeline's file, as a list of Statement. */
GPtrArray *parse_statements(Tree *tree, const Source *source, GError **error);

/* One query, with or without a closing semicolon. */
Rel *parse_query(Tree *tree, const Source *source, GError **error);

/* Columns as in "id INT, tags ARRAY<STRING>", as a STRUCT. Errors point at `position`, where the text came
 * from. */
const Type *parse_schema(Tree *tree, const char *text, Position position, GError **error);
