#include "sql/print_duckdb.h"

static void print_quoted(const char *text, char quote, GString *out)
{
    g_string_append_c(out, quote);
    for (const char *c = text; *c; c++) {
        if (*c == quote)
            g_string_append_c(out, quote);
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, quote);
}

void print_duckdb_string(const char *text, GString *out)
{
    print_quoted(text, '\'', out);
}

void print_duckdb_name(const char *name, GString *out)
{
    print_quoted(name, '"', out);
}
