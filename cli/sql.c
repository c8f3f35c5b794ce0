#include "base/error.h"
#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/rows.h"
#include "cli/target.h"

#include <errno.h>
#include <stdio.h>

static bool check_interrupt(GError **error)
{
    return !interrupt_requested() || fail(error, WEIR_ERROR_PASSING, "interrupted");
}

/* Returns the statement once it has succeeded. */
static cJSON *await_statement(Client *client, const char *route, GError **error)
{
    while (check_interrupt(error)) {
        g_autoptr(cJSON) statement = client_call(client, "GET", NULL, error, "%s?wait=200ms", route);
        if (!statement)
            return NULL;
        const cJSON *status = json_get(statement, "status");
        const char *state = json_string(status, "state");
        if (g_str_equal(state, "SUCCEEDED"))
            return g_steal_pointer(&statement);
        if (!g_str_equal(state, "PENDING") && !g_str_equal(state, "RUNNING")) {
            fail(error, WEIR_ERROR_INVALID, "%s",
                 json_string(json_get(status, "error"), "message") ?: "the statement was canceled");
            return NULL;
        }
    }
    return NULL;
}

static bool print_result(Client *client, const cJSON *statement, RowFormat format, GError **error)
{
    const cJSON *schema = json_get(json_get(statement, "manifest"), "schema");
    g_autoptr(RowWriter) writer = row_writer_new(format, json_get(schema, "columns"));
    g_autoptr(cJSON) fetched = NULL;
    const cJSON *chunk = json_get(statement, "result");
    for (;;) {
        row_writer_add(writer, json_get(chunk, "data_array"));
        g_autofree char *next = g_strdup(json_string(chunk, "next_chunk_internal_link"));
        if (!next)
            row_writer_finish(writer);
        /* A reader such as head may stop listening once it has enough. */
        if (fflush(stdout) != 0 || ferror(stdout))
            return errno == EPIPE || fail_errno(error, "cannot write the result");
        if (!next)
            return true;
        cJSON_Delete(fetched);
        chunk = fetched = client_call(client, "GET", NULL, error, "%s", next);
        if (!chunk || !check_interrupt(error))
            return false;
    }
}

static bool execute(Client *client, const char *text, const char *zone, RowFormat format, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_string(request, "statement", text);
    if (zone)
        json_add_string(request, "time_zone", zone);
    json_add_string(request, "warehouse_id", "weir");
    json_add_string(request, "wait_timeout", "0s");
    json_add_string(request, "disposition", "PAGED");
    g_autoptr(cJSON) accepted = client_call(client, "POST", request, error, STATEMENTS_ROUTE);
    if (!accepted)
        return false;
    g_autofree char *route = g_strconcat(STATEMENTS_ROUTE "/", json_string(accepted, "statement_id"), NULL);
    g_autoptr(cJSON) statement = await_statement(client, route, error);
    bool printed = statement && print_result(client, statement, format, error);
    /* Stops the query if it still runs, and frees its result. */
    (void)client_send(client, "DELETE", NULL, NULL, route);
    return printed;
}

static bool parse_format(const char *name, RowFormat *format)
{
    static const char *const names[] = {[ROWS_TABLE] = "table", [ROWS_CSV] = "csv", [ROWS_JSON] = "json"};
    for (*format = 0; *format < G_N_ELEMENTS(names); (*format)++)
        if (g_str_equal(name, names[*format]))
            return true;
    return false;
}

int command_sql(int argc, char **argv)
{
    g_autofree char *text = NULL, *format_name = NULL, *zone = NULL;
    g_auto(Target) target = {0};
    const GOptionEntry options[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, "table (the default), csv or json", "FORMAT"},
        {"time-zone", 0, 0, G_OPTION_ARG_STRING, &zone, "Such as Europe/Paris; the default is UTC", "ZONE"},
        TARGET_OPTIONS(target),
        {0},
    };
    const Usage usage = {"QUERY", "Run one Spark SQL query over the tables of a data folder.",
                         "weir sql --data data --format csv 'SELECT * FROM vendor_stats LIMIT 5'", options};
    if (!options_parse(&usage, argc, argv, &text))
        return EXIT_MISUSE;
    RowFormat format = ROWS_TABLE;
    if (format_name && !parse_format(format_name, &format))
        return report_misuse("--format takes table, csv or json, not '%s'", format_name);

    interrupt_catch();
    g_autoptr(GError) error = NULL;
    g_autoptr(Connection) connection = connection_to(&target, &error);
    return connection && execute(connection->client, text, zone, format, &error) ? EXIT_SUCCESS
                                                                                 : report_failure(error);
}
