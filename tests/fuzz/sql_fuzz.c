/* A libFuzzer target for all that reads SQL text: the parsers, and behind them the analyser and the printer.
 * scripts/fuzz builds and runs it. */
#include "base/error.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/parse.h"
#include "sql/print_duckdb.h"
#include "sql/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The schemas of tests/spark/tables.sql, which the seeds read, by name. */
static GHashTable *schemas;
static cJSON *parameters;
static Arena *lasting;

static bool resolve(void *context G_GNUC_UNUSED, const Rel *leaf, Resolution *resolution,
                    GError **error G_GNUC_UNUSED)
{
    const Type *named = leaf->name ? g_hash_table_lookup(schemas, leaf->name->pdata[0]) : NULL;
    resolution->schema = named ? named : g_hash_table_lookup(schemas, "sales");
    return true;
}

static bool print_leaf(void *context G_GNUC_UNUSED, const Rel *leaf G_GNUC_UNUSED, GString *out,
                       GError **error G_GNUC_UNUSED)
{
    g_string_append(out, "FROM leaf");
    return true;
}

static void start(void)
{
    /* GLib only warns of a misuse, such as a NULL where it needs a string. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = NULL;
    if (!g_file_get_contents("tests/spark/tables.sql", &text, NULL, NULL))
        g_error("run this from the project's folder");
    lasting = arena_new();
    schemas = g_hash_table_new(g_str_hash, g_str_equal);
    parameters = cJSON_Parse("{\"key\": \"value\", \"lines\": \"1,\\n'é'\", \"empty\": \"\"}");
    Tree *tree = tree_new(lasting);
    GPtrArray *views = parse_statements(tree, source_new(lasting, "tables.sql", 1, text, NULL, NULL), NULL);
    FOR_EACH (Statement, view, views) {
        const Rel *rel = analyse_query(tree, view->query, &(Resolver){resolve}, NULL);
        g_hash_table_insert(schemas, view->name->pdata[0], (Type *)columns_to_schema(tree, rel->columns));
    }
}

/* Each step gives a result or a user's error, and never both. */
static bool check(const void *result, GError **error)
{
    g_assert(result ? !*error : *error && error_code(*error) == WEIR_ERROR_INVALID);
    g_clear_error(error);
    return result != NULL;
}

static const Rel *try_query(Tree *tree, const Rel *query)
{
    GError *error = NULL;
    const Rel *rel = analyse_query(tree, query, &(Resolver){resolve}, &error);
    g_autoptr(GString) sql = g_string_new(NULL);
    if (check(rel, &error))
        print_duckdb_query(tree, rel, &(LeafPrinter){print_leaf}, sql, NULL);
    return rel;
}

static void try_statement(Tree *tree, const Statement *statement)
{
    GError *error = NULL;
    const Rel *rel = statement->query ? try_query(tree, statement->query) : NULL;
    FOR_EACH (Expectation, expectation, statement->expectations)
        if (rel)
            check(analyse_row_condition(tree, expectation->condition, rel->columns, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!schemas)
        start();
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *text = g_strndup((const char *)data, size);
    GError *error = NULL;
    Tree *tree = tree_new(arena);
    session_set_time_zone(tree, size % 2 ? "Europe/Paris" : NULL);
    const Source *source = source_new(arena, "fuzz.sql", 1, text, parameters, &error);
    if (!check(source, &error))
        return 0;
    check(parse_schema(tree, text, (Position){source}, &error), &error);
    const Rel *query = parse_query(tree, source, &error);
    if (check(query, &error))
        try_query(tree, query);
    GPtrArray *statements = parse_statements(tree, source, &error);
    check(statements, &error);
    FOR_EACH (Statement, statement, statements)
        try_statement(tree, statement);
    return 0;
}
