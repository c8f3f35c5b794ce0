#include "cli/call.h"
#include "cli/commands.h"
#include "cli/follow_events.h"
#include "cli/interrupt.h"
#include "cli/report.h"
#include "cli/terminal.h"

enum { USUAL_COUNT = 50, MOST_COUNTED = 1000, POLL_US = 250 * 1000 };

typedef struct {
    bool json;
    int64_t last_number; /* of the last event printed */
    char *last_time;
} Printer;

static void print_event(void *context, const cJSON *event)
{
    Printer *printer = context;
    int64_t number = json_int(json_get(event, "sequence"), "control_plane_seq_no");
    if (number <= printer->last_number)
        return;
    printer->last_number = number;
    g_free(printer->last_time);
    printer->last_time = g_strdup(json_string(event, "timestamp"));
    if (printer->json) {
        print_json_line(event);
        return;
    }
    /* Further lines are indented, so that none passes for an event. */
    g_autoptr(GString) message = g_string_new(json_string(event, "message"));
    g_string_replace(message, "\n", "\n    ", 0);
    terminal_print(stdout, "%s  %-5s  %-20s  %s\n", printer->last_time, json_string(event, "level"),
                   json_string(event, "event_type"), message->str);
}

static bool print_latest(const Call *call, const char *filter, int count, Printer *printer, GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(filter, NULL, false);
    g_autoptr(cJSON) page = client_call(call->client, "GET", NULL, error,
                                        "%s/events?max_results=%d&filter=%s", call->route, count, escaped);
    const cJSON *events = json_get(page, "events");
    for (int i = cJSON_GetArraySize(events); i-- > 0;)
        print_event(printer, cJSON_GetArrayItem(events, i));
    return page != NULL;
}

static bool print_newer(const Call *call, const char *filter, Printer *printer, GError **error)
{
    g_autofree char *narrowed = g_strdup_printf("%s AND timestamp >= '%s'", filter, printer->last_time);
    return follow_events_each(call->client, call->route + strlen(PIPELINES_ROUTE "/"), narrowed, print_event,
                              printer, error);
}

/* A `count` of 0 prints all. */
static bool print_events(const Call *call, const char *filter, int count, bool follows, GError **error)
{
    Printer printer = {call->json, .last_time = time_text(0)};
    bool is_answered = count ? print_latest(call, filter, count, &printer, error)
                             : print_newer(call, filter, &printer, error);
    while (is_answered && follows && !interrupt_requested() && !ferror(stdout)) {
        g_usleep(POLL_US);
        is_answered = print_newer(call, filter, &printer, error);
    }
    g_free(printer.last_time);
    return is_answered;
}

static bool add_choices(GString *filter, const char *option, const char *field, char **values, GError **error)
{
    for (char **value = values; value && *value; value++) {
        if (!g_regex_match_simple("^[\\w-]+\\z", *value, G_REGEX_RAW, 0)) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s does not take '%s'", option,
                        *value);
            return false;
        }
    }
    g_autofree char *list = values ? g_strjoinv("', '", values) : NULL;
    if (list)
        g_string_append_printf(filter, " AND %s IN ('%s')", field, list);
    return true;
}

static bool add_time(GString *filter, const char *option, const char *comparison, const char *text,
                     GError **error)
{
    int64_t time_ms = 0;
    if (!text || !time_parse(option, text, &time_ms, error))
        return !text;
    g_autofree char *time = time_text(time_ms);
    g_string_append_printf(filter, " AND timestamp %s '%s'", comparison, time);
    return true;
}

/* NULL for a level that there is not. */
static const char *levels_from(const char *level)
{
    return !level || g_ascii_strcasecmp(level, "info") == 0 ? "level IN ('INFO', 'WARN', 'ERROR')"
           : g_ascii_strcasecmp(level, "warn") == 0         ? "level IN ('WARN', 'ERROR')"
           : g_ascii_strcasecmp(level, "error") == 0        ? "level = 'ERROR'"
                                                            : NULL;
}

int command_events(int argc, char **argv)
{
    g_auto(Call) call = {0};
    g_autofree char *level = NULL, *since = NULL, *until = NULL;
    g_auto(GStrv) types = NULL, updates = NULL;
    gboolean follows = false, all = false;
    int count = G_MININT;
    const GOptionEntry options[] = {
        {"follow", 'f', 0, G_OPTION_ARG_NONE, &follows, "Go on printing new events, until Ctrl-C", NULL},
        {"level", 0, 0, G_OPTION_ARG_STRING, &level, "Only from this level up: info, warn or error", "LEVEL"},
        {"type", 0, 0, G_OPTION_ARG_STRING_ARRAY, &types,
         "Only of this type, such as flow_progress; may be repeated", "TYPE"},
        {"update", 0, 0, G_OPTION_ARG_STRING_ARRAY, &updates, "Only of this update; may be repeated", "ID"},
        {"since", 0, 0, G_OPTION_ARG_STRING, &since,
         "Only from this time on, such as 2025-01-02T03:04:05Z or 2h", "TIME"},
        {"until", 0, 0, G_OPTION_ARG_STRING, &until, "Only up to this time", "TIME"},
        {"last", 'n', 0, G_OPTION_ARG_INT, &count,
         "Only the latest N; 50, unless --since, --update or --all is given", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "All that match", NULL},
        CALL_OPTIONS(call),
        {0},
    };
    const Usage usage = {"PIPELINE",
                         "Print a pipeline's events, oldest first. With --json, each is one line.",
                         "weir events shop --data data --level warn --since 2h --follow", options};
    if (!call_parse(&call, &usage, argc, argv, 1, 1))
        return EXIT_MISUSE;
    if (!levels_from(level))
        return report_misuse("--level takes info, warn or error, not '%s'", level);
    if (count != G_MININT && (count < 1 || count > MOST_COUNTED || all))
        return report_misuse("--last takes a number from 1 to %d; for more, give --all alone", MOST_COUNTED);
    if (count == G_MININT)
        count = all || since || updates ? 0 : USUAL_COUNT;
    g_autoptr(GString) filter = g_string_new(levels_from(level));
    g_autoptr(GError) error = NULL;
    return add_choices(filter, "--type", "event_type", types, &error) &&
                   add_choices(filter, "--update", "update_id", updates, &error) &&
                   add_time(filter, "--since", ">=", since, &error) &&
                   add_time(filter, "--until", "<=", until, &error) && call_connect(&call, &error) &&
                   print_events(&call, filter->str, count, follows, &error)
               ? EXIT_SUCCESS
               : report_failure(error);
}
