#pragma once
#include <duckdb.h>
#include <glib.h>
#include <stdbool.h>

/* Adds the functions that the DuckDB printer calls where DuckDB's own differ from Spark's. */
bool functions_register(duckdb_connection connection, GError **error);
