#pragma once
#include "sql/print_duckdb.h"

/* Analysed trees as Spark SQL, for a session in ANSI mode and in the tree's time zone. A column is called
 * c<id>. Only functions of the function table are ever named, so a query cannot reach a class or a program.
 */

/* Appends a SELECT of `rel`'s columns, in order. Fails if `leaves` does, and with WEIR_ERROR_INVALID for
 * what has no Spark form. */
bool print_spark_query(Tree *tree, const Rel *rel, const LeafPrinter *leaves, GString *out, GError **error);
/* Whether the call itself has a Spark form. */
bool print_spark_knows(const Expr *call);
/* With `for_files`, VOID is spelt INT, since Parquet cannot hold it. */
void print_spark_type(const Type *type, bool for_files, GString *out);

/* The only ways for a user's text to reach Spark. */
void print_spark_string(const char *text, GString *out);
void print_spark_name(const char *name, GString *out);
