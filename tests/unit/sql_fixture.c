#include "tests/unit/sql_fixture.h"

#include "base/error.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/cast_duckdb.h"
#include "sql/print_duckdb.h"
#include "tests/unit/runner.h"

struct SqlFixture {
    Tree *tree;
    Duck *duck;
    GHashTable *schemas; /* by table name */
};

static bool resolve(void *context, const Rel *leaf, Resolution *resolution, GError **error)
{
    SqlFixture *fixture = context;
    resolution->schema = leaf->name ? g_hash_table_lookup(fixture->schemas, leaf->name->pdata[0]) : NULL;
    return resolution->schema || fail_at(error, leaf->position, "no such table");
}

static bool print_leaf(void *context G_GNUC_UNUSED, const Rel *leaf, GString *out,
                       GError **error G_GNUC_UNUSED)
{
    print_duckdb_name(leaf->name->pdata[0], g_string_append(out, "FROM "));
    return true;
}

static const char *print(SqlFixture *fixture, const char *prefix, const Rel *rel)
{
    g_autoptr(GString) sql = g_string_new(prefix);
    ck_assert(print_duckdb_query(fixture->tree, rel, &(LeafPrinter){print_leaf}, sql, NULL));
    return arena_strdup(fixture->tree->arena, sql->str);
}

SqlFixture *sql_fixture_new(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    Arena *arena = arena_new();
    SqlFixture *fixture = ARENA_NEW(arena, SqlFixture);
    *fixture = (SqlFixture){tree_new(arena), duck_open(&(DuckOptions){.threads = 1}, &error),
                            g_hash_table_new(g_str_hash, g_str_equal)};
    assert_no_error(error);
    ck_assert(g_file_get_contents("tests/spark/tables.sql", &text, NULL, NULL));
    GPtrArray *views =
        parse_statements(fixture->tree, source_new(arena, "tables.sql", 1, text, NULL, NULL), &error);
    FOR_EACH (Statement, view, views) {
        Rel *rel = analyse_query(fixture->tree, view->query, &(Resolver){resolve, fixture}, &error);
        assert_no_error(error);
        char *name = view->name->pdata[0];
        g_hash_table_insert(fixture->schemas, name, (Type *)columns_to_schema(fixture->tree, rel->columns));
        duck_run(fixture->duck, print(fixture, arena_printf(arena, "CREATE TABLE %s AS ", name), rel),
                 &error);
        assert_no_error(error);
    }
    assert_no_error(error);
    return fixture;
}

void sql_fixture_free(SqlFixture *fixture)
{
    duck_close(fixture->duck);
    g_hash_table_unref(fixture->schemas);
    arena_free(fixture->tree->arena);
}

Tree *sql_fixture_tree(SqlFixture *fixture)
{
    return fixture->tree;
}

Rel *sql_analyse(SqlFixture *fixture, const char *query, GError **error)
{
    const Source *source = source_new(fixture->tree->arena, "query.sql", 1, query, NULL, error);
    Rel *parsed = source ? parse_query(fixture->tree, source, error) : NULL;
    return parsed ? analyse_query(fixture->tree, parsed, &(Resolver){resolve, fixture}, error) : NULL;
}

static bool check_types(SqlFixture *fixture, const Rel *rel, GError **error)
{
    Arena *arena = fixture->tree->arena;
    g_autoptr(GString) nulls = g_string_new(NULL);
    FOR_EACH (Column, column, rel->columns)
        g_string_append_printf(nulls, "%sNULL::%s", column_index ? ", " : "DESCRIBE SELECT ",
                               form_type(arena, column->type));
    g_autoptr(DuckRows) wanted = duck_query(fixture->duck, nulls->str, error);
    g_autoptr(DuckRows) given =
        wanted ? duck_query(fixture->duck, print(fixture, "DESCRIBE ", rel), error) : NULL;
    for (int number = 1; given && duck_rows_next(given) && duck_rows_next(wanted); number++) {
        g_autofree char *given_type = duck_rows_text(given, 1), *wanted_type = duck_rows_text(wanted, 1);
        if (!name_equal(given_type, wanted_type))
            return (fail)(error, WEIR_ERROR_INTERNAL, "column %d is %s in DuckDB, not %s", number, given_type,
                          wanted_type);
    }
    return given != NULL;
}

cJSON *sql_rows(SqlFixture *fixture, Rel *rel, GError **error)
{
    Tree *tree = fixture->tree;
    GPtrArray *columns = arena_list(tree->arena), *texts = arena_list(tree->arena);
    FOR_EACH (Column, column, rel->columns) {
        g_ptr_array_add(columns, column_new(tree, column->name, type_simple(TYPE_STRING)));
        g_ptr_array_add(texts, expr_template(tree, "CAST(?1 AS STRING)", expr_column(tree, column), NULL));
    }
    if (!check_types(fixture, rel, error))
        return NULL;
    g_autoptr(DuckRows) result =
        duck_query(fixture->duck, print(fixture, "", rel_project(tree, rel, columns, texts)), error);
    cJSON *rows = result ? arena_own(tree->arena, cJSON_CreateArray(), (GDestroyNotify)cJSON_Delete) : NULL;
    while (result && duck_rows_next(result)) {
        cJSON *row = cJSON_CreateArray();
        cJSON_AddItemToArray(rows, row);
        for (guint i = 0; i < columns->len; i++) {
            g_autofree char *text = duck_rows_text(result, (int)i);
            cJSON_AddItemToArray(row, text ? cJSON_CreateString(text) : cJSON_CreateNull());
        }
    }
    return rows;
}
