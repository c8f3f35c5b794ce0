#pragma once
#include "sql/print_duckdb.h"

/* What the printers' files share. After a failure, printing goes on and the text is of no use. */
typedef struct Printer Printer;

/* The parts of a query that DuckDB and Spark spell differently. */
typedef struct {
    void (*expr)(Printer *printer, const Expr *expr);
    void (*condition)(Printer *printer, const Expr *condition);
    void (*sort_key)(Printer *printer, Expr *key);
    void (*frame_offset)(Printer *printer, const Expr *offset);
    void (*values)(Printer *printer, const Rel *values);
    /* All that follows SELECT. */
    void (*generate)(Printer *printer, const Rel *generate);
} Dialect;

struct Printer {
    const Dialect *dialect;
    Tree *tree;
    const LeafPrinter *leaves;
    GString *out;
    GError **error;
    bool failed;
    int last_alias;
    int open_bindings; /* forms around this place that are printed inside a lambda */
};

bool print_query(Printer *printer, const Rel *rel);
void print_columns(Printer *printer, const GPtrArray *columns);
/* " FROM " and the rest of a query in which `rel`'s columns have their names. */
void print_from_where(Printer *printer, const Rel *rel);
void print_over(Printer *printer, const Expr *call);
void print_subquery(Printer *printer, const Expr *expr);
void print_select(Printer *printer, const Rel *rel);
void print_expr(Printer *printer, const Expr *expr);
void print_exprs(Printer *printer, const GPtrArray *exprs);
/* For WHERE and ON, where NULL is as good as false and DuckDB itself stops at the operand that decides. */
void print_condition(Printer *printer, const Expr *condition);
void print_order(Printer *printer, const GPtrArray *order);

/* Prints a DuckDB form of the function table, with `call`'s arguments. */
void print_form(Printer *printer, const char *form, const Expr *call);
const char *call_form(Tree *tree, const Expr *call);
void print_duckdb_expr(Printer *printer, const Expr *expr);
void print_duckdb_condition(Printer *printer, const Expr *condition);
void print_duckdb_sort_key(Printer *printer, Expr *key);
void print_duckdb_frame_offset(Printer *printer, const Expr *offset);

void print_spark_call(Printer *printer, const Expr *call);

static inline void put(Printer *printer, const char *text)
{
    g_string_append(printer->out, text);
}
