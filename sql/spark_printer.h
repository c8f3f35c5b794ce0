#pragma once
#include "sql/print_spark.h"
#include "sql/printer.h"

/* What the Spark printer's files share. */

void print_spark_call(Printer *printer, const Expr *call);
/* Fails the printer, unless it has failed already. */
void print_spark_refusal(Printer *printer, const char *what);
