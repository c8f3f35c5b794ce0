#pragma once
#include "sql/tree.h"

/* Failures are WEIR_ERROR_INVALID with a position. What the parser does not know, it refuses. */

typedef enum {
    STATEMENT_STREAMING_TABLE,
    STATEMENT_MATERIALIZED_VIEW,
    STATEMENT_TEMPORARY_VIEW,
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
    const char *name;
    Position position;
    const Type *type; /* NULL in a list of names only */
    bool not_null;
    const char *comment;
} ColumnDefinition;

typedef struct {
    const char *key, *value;
    Position position;
} Property;

/* A column that PARTITIONED BY or CLUSTER BY names. */
typedef struct {
    GPtrArray *path; /* strings: the column, then fields within it */
    Position position;
} LayoutColumn;

typedef enum { REFRESH_AUTO, REFRESH_INCREMENTAL, REFRESH_INCREMENTAL_STRICT, REFRESH_FULL } RefreshPolicy;

typedef struct {
    StatementKind kind;
    Position position; /* of its first word */
    const char *text;  /* after substitution, from its first word: parses to this statement again */
    GPtrArray *name;   /* one to three strings */
    Position name_position;
    GPtrArray *columns;      /* ColumnDefinition */
    GPtrArray *expectations; /* Expectation */
    GPtrArray *properties;   /* Property */
    GPtrArray *layout;       /* LayoutColumn; NULL without such a clause */
    const char *comment;
    RefreshPolicy refresh_policy;
    Rel *query;
    GPtrArray *tables; /* Rel: each REL_TABLE in the query that is not a CTE's name */
} Statement;

/* A pipeline's file, as a list of Statement. */
GPtrArray *parse_statements(Tree *tree, const Source *source, GError **error);

/* One query, with or without a closing semicolon. */
Rel *parse_query(Tree *tree, const Source *source, GError **error);

/* Columns as in "id INT, tags ARRAY<STRING>", as a STRUCT. Errors point at `position`, where the text came
 * from. */
const Type *parse_schema(Tree *tree, const char *text, Position position, GError **error);
