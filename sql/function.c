#include "sql/functions/families.h"

#include <pthread.h>

const FunctionFamily function_families[] = {
    {"Comparisons and conditions", condition_functions},
    {"Arithmetic", arithmetic_functions},
    {"Mathematics", math_functions},
    {"Strings", string_functions},
    {"Hashes and encodings", encoding_functions},
    {"Formatting numbers", format_functions},
    {"JSON, CSV and URLs", document_functions},
    {"Dates and times", datetime_functions},
    {"Time zones", zone_functions},
    {"Conversions", conversion_functions},
    {"Arrays", array_functions},
    {"Maps, structs and elements", collection_functions},
    {"With a lambda", lambda_functions},
    {"Aggregates", aggregate_functions},
    {"Grouping sets", grouping_functions},
    {"Window functions", window_functions},
    {"Generators", generator_functions},
    {"Written with keywords", keyword_functions},
    {NULL},
};

static GHashTable *rows_by_name;

static void add_row(GHashTable *index, const char *name, const Function *row)
{
    GPtrArray *rows = g_hash_table_lookup(index, name);
    if (!rows) {
        rows = g_ptr_array_new();
        g_hash_table_insert(index, g_strdup(name), rows);
    }
    g_ptr_array_add(rows, (Function *)row);
}

/* The other names are written once, on a function's first row. */
static void make_index(void)
{
    GHashTable *index = rows_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++) {
            add_row(index, row->name, row);
            const Function *first = g_ptr_array_index((GPtrArray *)g_hash_table_lookup(index, row->name), 0);
            g_auto(GStrv) names = g_strsplit(first->also ? first->also : "", " ", 0);
            for (char **name = names; *name; name++)
                add_row(index, *name, row);
        }
}

const GPtrArray *function_rows(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_index);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(rows_by_name, lower);
}

const Function *function_find(const char *name)
{
    const GPtrArray *rows = function_rows(name);
    return rows ? rows->pdata[0] : NULL;
}
