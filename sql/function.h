#pragma once
#include "sql/tree.h"

/* The one function table. Operators, aggregates, window functions and generators are rows of it. */

typedef enum { FUNCTION_SCALAR, FUNCTION_AGGREGATE, FUNCTION_WINDOW, FUNCTION_GENERATOR } FunctionKind;

/* How an aggregate's value over two sets of rows follows from a state kept for each. */
typedef enum {
    MERGE_NONE,  /* it does not: the group is computed again */
    MERGE_COUNT, /* counts add up, and are never NULL */
    MERGE_SUM,
    MERGE_AVG,
    MERGE_SELF, /* f(f(a), f(b)), as for min; rows cannot be taken out */
    MERGE_VAR_SAMP,
    MERGE_VAR_POP,
    MERGE_STDDEV_SAMP,
    MERGE_STDDEV_POP,
} MergeRule;

/* Rows of one name are tried in order, first without implicit casts and then with them.
 *
 * `takes` has a word for each parameter:
 *     int, string, ...   a type; ntz, months and micros are TIMESTAMP_NTZ and the two kinds of interval
 *     text, bytes, day, moment: a STRING, a BINARY, a DATE or a datetime, with no implicit cast
 *     instant            a TIMESTAMP or a TIMESTAMP_NTZ, likewise
 *     days               an interval of whole days
 *     any, ordered       any type; any that can be sorted
 *     integer, numeric, array, map, struct, datetime: any of that class
 *     lambda             a lambda; in a form, one of DuckDB's, to be passed on or given to invoke()
 *     decimal            a DECIMAL, or an integer that stands beside one
 *     T                  the widest type of all such arguments. O is also ordered, N numeric and I an
 * integer. E and C are operands of = and of <. G is O, but no STRING becomes another type. After the word,
 * "!" asks for a literal, "?" makes it optional,
 * "=SQL" gives a default, and "..." repeats it any number of times.
 *
 * `gives` is a type's word, T, `same` (the first argument's), `element` or `key` (of that), any of them
 * with "[]" after it for an array; or NULL if `rule` sets the type.
 *
 * In `duckdb`, $1 to $9 are the arguments, $* is all of them, $T the result's type and $N the time now. An
 * argument that is named twice is computed once. "@" marks the calls that take DISTINCT, FILTER and OVER. A
 * generator gives one list for each column, with ";" between them. The form must be safe as an operand.
 *
 * A TIMESTAMP is an instant, held in UTC. $Z is nothing in UTC, and otherwise a comma and the session's time
 * zone, for a function that may take one last. LOCAL_TIME and INSTANT convert, at no cost in UTC. */
struct Function {
    const char *name; /* lower case; aliases of one function share the first one's name */
    const char *takes, *gives, *duckdb;
    FunctionKind kind;
    MergeRule merge;
    bool is_volatile; /* the same arguments may give another value later: rand(), current_date() */

    const char *also;  /* other names, with spaces between them */
    const char *means; /* in place of `gives` and `duckdb`: the same in Spark SQL, as for expr_template */
    /* Checks and completes a call whose arguments fit `takes`. */
    bool (*rule)(Tree *tree, Expr *call, GError **error);
    /* In place of `duckdb`, where the form depends on the call. */
    const char *(*duckdb_for)(Tree *tree, const Expr *call);
    /* The name of a column that has no alias, if it is not name(arguments). $0 is the name as written,
     * $+ the arguments after the first, $C a CASE of them; $S is DISTINCT if that is there, $O the keys of
     * WITHIN GROUP, and $D the last one's DESC. */
    const char *shown;
    const char *note; /* for the docs, on the first row: where the function is narrower than Spark's */
    /* On a function's first row, a word for each parameter of its lambda: `element` or `key` of the first
     * argument, `other` (the second's element), `start` (the second itself) or `index?`. A second lambda
     * takes the first only. */
    const char *lambda;

    bool is_random;   /* each call gives another value */
    bool may_fail;    /* on some values, so AND and OR must not compute it needlessly */
    bool is_syntax;   /* written as an operator or with keywords */
    bool is_internal; /* only templates can name it */
    bool is_cast;     /* another way to write CAST */
    bool skips_nulls; /* takes IGNORE NULLS */
    bool has_columns; /* generators: the type is a STRUCT of the columns made, not the one column's */
    bool is_outer;    /* generators: as in Rel.outer */
};

/* Forms: what the session's clocks show at an instant, and the instant at which they show a time. */
#define LOCAL_TIME(instant) "$L(" instant "$Z)"
#define INSTANT(local_time) "$U(" local_time "$Z)"

/* from_json reads a STRUCT of up to so many fields, none of them nested, in one pass. */
enum { MAX_DIRECT_JSON_FIELDS = 64 };

/* Ignores letter case. NULL if there is none. */
const Function *function_find(const char *name);
/* Every row that answers to `name`, in order, or NULL. */
const GPtrArray *function_rows(const char *name);

typedef struct {
    const char *title;
    const Function *rows; /* up to one without a name */
} FunctionFamily;

/* Up to one without a title. */
extern const FunctionFamily function_families[];

/* Chooses the row for `call`, whose arguments are analysed, casts them and sets the type. */
bool function_bind(Tree *tree, Expr *call, const GPtrArray *rows, GError **error);
/* The default that `function` has for the argument at `index`, as SQL; or NULL. */
const char *function_default(Arena *arena, const Function *function, guint index);
/* Appends the parameters as users are told them: "(string, int, [int])". */
void function_describe(const Function *row, GString *out);

/* For a function that Spark has and Weir lacks: "; " and what to write instead, or "". NULL for other names.
 */
const char *function_missing_advice(const char *name);

/* The form of CASE, which both engines spell alike. */
const char *case_form(Tree *tree, const Expr *call);
