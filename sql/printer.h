#pragma once
#include "sql/print_duckdb.h"

/* What the DuckDB printer's files share. After a leaf fails, printing goes on and the text is of no use. */
typedef struct {
    Tree *tree;
    const LeafPrinter *leaves;
    GString *out;
    GError **error;
    bool failed;
    int last_alias;
} Printer;

void print_select(Printer *printer, const Rel *rel);
void print_expr(Printer *printer, const Expr *expr);
void print_exprs(Printer *printer, const GPtrArray *exprs);
/* For WHERE and ON, where NULL is as good as false and DuckDB itself stops at the operand that decides. */
void print_condition(Printer *printer, const Expr *condition);
void print_order(Printer *printer, const GPtrArray *order);
/* Prints a form of the function table, with `call`'s arguments. */
void print_form(Printer *printer, const char *form, const Expr *call);
const char *call_form(Tree *tree, const Expr *call);

static inline void put(Printer *printer, const char *text)
{
    g_string_append(printer->out, text);
}
