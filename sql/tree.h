#pragma once
#include "sql/source.h"
#include "sql/type.h"

/* The one tree. The parser builds it with names; the analyser returns it as typed relational algebra, which
 * the planner rewrites and the printers print. Analysed nodes are immutable and may be shared.
 *
 * After analysis an expression refers to a column by identity, never by name. One column may appear in
 * several places of a tree, but never twice in one node's output, nor on both sides of a join. */

/* Owns the nodes and hands out column ids. Use from one thread. */
typedef struct {
    Arena *arena;
    const char *time_zone;      /* the session's; NULL is UTC. See sql/session.h. */
    const char *time_zone_name; /* as it was set, even if it names UTC; or NULL */
    int64_t now_us;             /* what current_timestamp() and its kin give */
    int last_column_id;
} Tree;

/* Lives in `arena`. */
Tree *tree_new(Arena *arena);

typedef struct {
    int id;
    const char *name;
    const Type *type;
} Column;

typedef struct Expr Expr;
typedef struct Rel Rel;
typedef struct Function Function;
typedef struct ExprSyntax ExprSyntax;
typedef struct RelSyntax RelSyntax;

typedef struct {
    Expr *expr;
    bool descending, nulls_first;
} SortKey;

typedef enum {
    BOUND_UNBOUNDED_PRECEDING,
    BOUND_PRECEDING,
    BOUND_CURRENT_ROW,
    BOUND_FOLLOWING,
    BOUND_UNBOUNDED_FOLLOWING,
} BoundKind;

typedef struct {
    BoundKind kind;
    Expr *offset; /* PRECEDING, FOLLOWING */
} FrameBound;

typedef struct {
    GPtrArray *partition; /* Expr */
    GPtrArray *order;     /* SortKey */
    bool by_rows;         /* ROWS, not RANGE. The analyser fills in the default frame. */
    FrameBound start, end;
} Window;

typedef enum {
    EXPR_LITERAL,   /* text; NULL for the null value */
    EXPR_COLUMN,    /* column */
    EXPR_CALL,      /* function(args). Operators are functions too: "and", "=", "<=>". */
    EXPR_CAST,      /* args[0] to type */
    EXPR_SUBQUERY,  /* query's one value */
    EXPR_EXISTS,    /* query has a row */
    EXPR_IN_QUERY,  /* args are a row of query */
    EXPR_LAMBDA,    /* parameters -> args[0], whose type it has; only as an argument of a call */
    EXPR_PARAMETER, /* column, which is a parameter of a lambda around it */
    /* Before analysis only: */
    EXPR_NAME,
    EXPR_STAR,
} ExprKind;

struct Expr {
    ExprKind kind;
    Position position;
    const Type *type;
    /* LITERAL: the value as a cast to STRING in UTC spells it; an interval is a number of months or
     * microseconds, and BINARY is hexadecimal. CALL: the name as written. */
    const char *text;
    Column *column;
    const Function *function;
    GPtrArray *args; /* Expr */
    bool distinct;   /* aggregates */
    Expr *filter;    /* aggregates: FILTER (WHERE ...) */
    Window *window;  /* OVER (...) */
    Rel *query;
    GPtrArray *parameters; /* LAMBDA: Column */
    bool ignore_nulls;     /* IGNORE NULLS */
    bool is_try;           /* CAST: NULL where it would fail */
    ExprSyntax *syntax;    /* before analysis */
};

/* `name => value` in a table function's call. */
typedef struct {
    const char *name; /* NULL if given by position */
    Position position;
    Expr *value;
} Argument;

/* On the REL_PROJECT that WATERMARK or window() makes. */
typedef struct {
    Expr *time;
    int64_t delay_us; /* WATERMARK */
    Column *window;   /* window(): the column that it adds */
    Rel *unwindowed;  /* window(): the rows that it was given, those with no time among them */
} EventTime;

typedef enum { JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL, JOIN_SEMI, JOIN_ANTI } JoinKind;

typedef enum {
    REL_TABLE,     /* name, stream, version_as_of, timestamp_as_of; binding */
    REL_FILES,     /* read_files(arguments), stream; binding */
    REL_VALUES,    /* rows; possibly none */
    REL_PROJECT,   /* columns[i] = exprs[i]; a column that only passes through may keep its identity */
    REL_FILTER,    /* input's rows that meet condition */
    REL_JOIN,      /* input's columns, then right's (not for SEMI and ANTI); condition may be NULL */
    REL_AGGREGATE, /* columns = keys, then exprs, which are bare aggregate calls; DISTINCT has only keys */
    REL_WINDOW,    /* input's columns, then exprs, which are bare window calls with one PARTITION BY */
    REL_GENERATE,  /* input's columns, then those that the generator exprs[0] makes from each row */
    REL_UNION_ALL, /* input's and right's rows; columns match by position and are of equal types */
    REL_INTERSECT, /* likewise; all */
    REL_EXCEPT,    /* likewise; all */
    REL_SORT,      /* order; then limit and offset, if set. order may be empty. */
    /* Before analysis only: */
    REL_SELECT,
    REL_CTE,
    REL_ALIAS,
    REL_PIVOT,
    REL_UNPIVOT,
    REL_WATERMARK,
} RelKind;

struct Rel {
    RelKind kind;
    Position position;
    GPtrArray *columns; /* Column: the output, after analysis */
    Rel *input, *right;
    GPtrArray *exprs; /* Expr */
    GPtrArray *keys;  /* Expr */
    Expr *condition;
    JoinKind join;
    bool all;
    GPtrArray *rows;  /* GPtrArray of Expr */
    GPtrArray *order; /* SortKey */
    Expr *limit, *offset;

    GPtrArray *name;      /* one to three strings, as written */
    GPtrArray *arguments; /* Argument; for a table, the options after WITH */
    bool stream;
    Expr *version_as_of, *timestamp_as_of; /* literals */
    void *binding;                         /* what the resolver or the planner says a leaf is */

    bool outer;        /* GENERATE: a row that makes none is kept, with NULLs */
    RelSyntax *syntax; /* before analysis */
    const EventTime *event_time;
};
