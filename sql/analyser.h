#pragma once
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/coerce.h"
#include "sql/function.h"
#include "sql/syntax.h"

/* What the analyser's files share. A function that returns NULL or false has set the analyser's error. */

typedef struct {
    Tree *tree;
    Arena *arena;
    const Resolver *resolver;
    GError **error;
    bool in_template;
    int depth, nodes, relations;
    int random_calls;       /* so far */
    GPtrArray *random_ctes; /* Rel: the definitions used so far that hold a random call */
} Analyser;

/* A column under a name by which a query can reach it. */
typedef struct {
    const char *name;
    const GPtrArray *qualifier; /* strings, or NULL */
    Column *column;
    bool only_qualified; /* one side's copy of a USING column */
    bool is_hidden;      /* from `*` */
} Visible;

typedef struct Scope {
    GPtrArray *visible; /* Visible */
    const struct Scope *outer;
} Scope;

/* A column of a SELECT list. */
typedef struct {
    const char *name;
    Expr *expr;
} Output;

/* Where an expression stands. */
typedef struct {
    const Scope *scope;
    const char *clause; /* for messages */
    bool aggregates, windows, subqueries, generator;
    const GPtrArray *outputs; /* Output: names that count after the scope's own */
    bool outputs_first;       /* or before them, but for the columns in `keys` */
    const GPtrArray *keys;
    bool window_outputs;         /* outputs that are window calls count even without `windows` */
    const GPtrArray *parameters; /* Column: those of the lambdas around it, innermost first */
} Place;

typedef struct {
    GPtrArray *keys; /* Expr, each once */
    GPtrArray *ids;  /* Expr: for each set a literal, with a bit for each key that it leaves out */
    Column *id;      /* of a group's set */
} GroupingSets;

/* Counts a node against the limits; on success the caller lowers `depth` again. */
bool analyser_enter(Analyser *analyser, Position position);
/* Sets the error and returns NULL. */
void *refuse(Analyser *analyser, Position position, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A TIMESTAMP literal keeps its text as written until this reads it in the session's time zone. */
Expr *analyse_literal(Tree *tree, const Expr *literal);
Expr *analyse_expr(Analyser *analyser, const Place *place, const Expr *expr);
GPtrArray *analyse_exprs(Analyser *analyser, const Place *place, const GPtrArray *exprs);
Expr *analyse_condition(Analyser *analyser, const Place *place, const Expr *condition);
Expr *analyse_call(Analyser *analyser, const Place *place, const Expr *syntax);
/* An argument of `call`. `before` has an Output for each earlier one. */
Expr *analyse_lambda(Analyser *analyser, const Place *place, const Expr *call, const Expr *lambda,
                     const GPtrArray *before);
/* A call of `name` on analysed arguments. */
Expr *bind_call(Analyser *analyser, Position position, const char *name, GPtrArray *args);
Expr *analyse_template(Tree *tree, const char *text, const GPtrArray *arguments);
bool check_ordered(Analyser *analyser, const Type *type, Position position, const char *clause);

Expr *analyse_name(Analyser *analyser, const Place *place, const Expr *name);
/* Appends an Output for each column that `star` stands for. */
bool expand_star(Analyser *analyser, const Place *place, const Expr *star, GPtrArray *outputs);
/* The only visible column that `name`, a NAME of one part, can mean. */
Visible *find_visible(Analyser *analyser, const GPtrArray *visible, const Expr *name);
GPtrArray *make_visible(Analyser *analyser, const GPtrArray *columns, const GPtrArray *qualifier);
Output *output_new(Analyser *analyser, const char *name, Expr *expr);
/* The name that Spark gives to a column that is `expr`, which analysis has been over. */
const char *column_name(Tree *tree, const Expr *expr);
/* Likewise for the field of a struct at `index`. */
const char *field_name(Tree *tree, const Expr *value, guint index);

/* `scope` comes with its `outer`, and gets the result's columns. */
Rel *analyse_rel(Analyser *analyser, const Rel *rel, Scope *scope);
Rel *analyse_select(Analyser *analyser, const Rel *syntax, const Scope *outer);
Rel *analyse_pivot(Analyser *analyser, const Rel *syntax, const Scope *outer);
Rel *analyse_unpivot(Analyser *analyser, const Rel *syntax, const Scope *outer);
Rel *analyse_join(Analyser *analyser, const Rel *syntax, Scope *scope);
Rel *analyse_watermark(Analyser *analyser, const Rel *syntax, Scope *scope);
/* `input`, which may be NULL, with the column that the SELECT's calls of window() stand for, if it has any.
 */
Rel *analyse_time_windows(Analyser *analyser, const Rel *select, Scope *scope, Rel *input);
/* The columns that an analysed generator call makes, under `aliases` if there are any. */
GPtrArray *generator_columns(Analyser *analyser, const Expr *generator, const GPtrArray *aliases);
/* One row, for a SELECT that reads nothing. */
Rel *rel_one_row(Tree *tree);
/* `rel` with each column cast to the one of `types` in its place. */
Rel *rel_cast(Tree *tree, Rel *rel, const GPtrArray *types);
Rel *rel_distinct(Tree *tree, Rel *rel);

/* `mentions` has each of `select`'s keys, analysed. */
GroupingSets *analyse_sets(Analyser *analyser, const Rel *select, const GPtrArray *mentions);
/* What a call of grouping or grouping_id stands for above the aggregate. `sets` may be NULL. */
Expr *sets_grouping_call(Analyser *analyser, const GroupingSets *sets, const Expr *call);
/* `plain` groups by all of the sets' keys. The result has its columns, and more. */
Rel *sets_aggregate(Analyser *analyser, const GroupingSets *sets, const Rel *plain);

/* These put the node that computes the calls on `input`, and make each Expr* that `slots` point to read the
 * results. */
Rel *extract_aggregates(Analyser *analyser, Rel *input, const GPtrArray *keys, const GroupingSets *sets,
                        const GPtrArray *slots);
Rel *extract_windows(Analyser *analyser, Rel *input, const GPtrArray *slots);
bool has_aggregate(Expr *expr);
bool has_window(Expr *expr);
bool has_column(Expr *expr);
/* The last name in `value`, which is not analysed, if it is a column, a field or a map's literal key; or
 * NULL. */
const char *written_name(const Expr *value);
