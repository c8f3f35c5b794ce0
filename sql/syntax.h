#pragma once
#include "base/spelling.h"
#include "sql/tree.h"

/* What only the parser and the analyser know about a tree. */

enum {
    MAX_NESTING = 128,      /* brackets, calls, subqueries and types inside one another */
    MAX_DEPTH = 400,        /* of the tree, where each operator of a chain and each CTE on the way counts */
    MAX_CTES = 1000,        /* in scope at once */
    MAX_COLUMNS = 4000,     /* of a SELECT or a dataset */
    MAX_FIELDS = 10 * 1000, /* of a struct that a query makes, with those nested in it */
    MAX_NODES = 500 * 1000, /* of one query, with its CTEs and aliases written out at each use */
    MAX_RELATIONS = 10 * 1000, /* likewise */
    MAX_LAMBDAS = 4, /* inside one another: DuckDB's time to bind them grows severalfold with each */
    MAX_GROUPING_SETS = 4096,
    MAX_GROUPING_KEYS = 64,
    MAX_GROUPING_MENTIONS = 1000, /* keys as written, with those that repeat */
};

/* A call of window() is a NAME with this qualifier: its SELECT's input gains the column. */
#define TIME_WINDOW_QUALIFIER "window()"
typedef struct {
    Expr *time;
    int64_t length_us, slide_us, offset_us;
} TimeWindow;

struct ExprSyntax {
    GPtrArray
        *name; /* NAME: its parts. STAR: the qualifier. CALL: the name after OVER. LAMBDA: its parameters. */
    GPtrArray *except;         /* STAR: Expr, each a NAME */
    const char *expansion;     /* STAR among a call's arguments: its columns, as a column's name shows them */
    Expr *bound;               /* NAME: the analysed argument that a template's ?n stands for */
    bool is_row;               /* CALL: (a, b), which is a struct */
    bool is_alias;             /* NAME: analysis found it to be an item's */
    bool is_parameter;         /* NAME: analysis found it to be a lambda's */
    const char *picked;        /* CALL of ":": the last field of its path, or NULL */
    bool has_frame;            /* CALL with a window */
    guint qualifier_length;    /* NAME: how many parts analysis took for the table */
    const Function *row;       /* CALL: the one that analysis chose, which decides the name of its column */
    const char *field_name;    /* an argument of struct() with AS */
    GPtrArray *argument_names; /* CALL: the written_name of each, with stars expanded */
    const TimeWindow *time_window;
};

typedef struct {
    Expr *expr;
    GPtrArray *aliases; /* strings; only a generator takes more than one */
} SelectItem;

/* Before analysis:
 * SELECT   reads `input`, if any, and has `condition` (WHERE), `keys` (GROUP BY) and what a SORT has.
 * ALIAS    renames `input` and its columns.
 * CTE      is one use of the definition `input`.
 * GENERATE is a LATERAL VIEW, or without an `input` a generator in FROM.
 * PIVOT    has `items` (its aggregates), `keys` (what follows FOR) and `choices`.
 * UNPIVOT  has `column_aliases` (the name's column, then the values') and `choices`; `all` is INCLUDE NULLS.
 * UNION_ALL without `all` is UNION. */
struct RelSyntax {
    GPtrArray *items; /* SELECT: SelectItem */
    bool distinct, group_by_all;
    GPtrArray *sets; /* SELECT: grouping sets, each a list of some of `keys`; or NULL */
    Expr *having, *qualify;
    const char *alias;         /* ALIAS, GENERATE */
    GPtrArray *column_aliases; /* ALIAS, GENERATE: strings */
    GPtrArray *using;          /* JOIN: Expr, each a NAME */
    bool natural, lateral;     /* JOIN */
    GPtrArray *choices;        /* PIVOT, UNPIVOT: SelectItem, what follows IN */
    GPtrArray *branches;       /* UNION_ALL, INTERSECT, EXCEPT: Rel */
};

/* A template's text, in which ?1 is the first of `arguments`. */
Expr *parse_template(Tree *tree, const char *text, const GPtrArray *arguments, GError **error);
