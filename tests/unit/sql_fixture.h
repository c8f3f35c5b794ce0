#pragma once
#include "engine/duck.h"
#include "sql/parse.h"

/* Queries over the views in tests/spark/tables.sql, run on DuckDB. */
typedef struct SqlFixture SqlFixture;

SqlFixture *sql_fixture_new(void);
void sql_fixture_free(SqlFixture *fixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlFixture, sql_fixture_free)

Tree *sql_fixture_tree(SqlFixture *fixture);
Rel *sql_analyse(SqlFixture *fixture, const char *query, GError **error);
/* An array of rows, each an array of the values cast to STRING, which the fixture owns. Also fails, as
 * WEIR_ERROR_INTERNAL, if a column does not have the DuckDB type that it should. */
cJSON *sql_rows(SqlFixture *fixture, Rel *rel, GError **error);
