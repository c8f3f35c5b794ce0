#include "api/event_stream.h"
#include "api/filter.h"
#include "api/paging.h"
#include "api/routes.h"
#include "base/error.h"

enum { PAGE_SIZE_MAX = 1000 };

static bool narrow_time(EventSearch *search, const char *comparison, const char *text, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (!time)
        return fail(error, WEIR_ERROR_INVALID, "'%s' is not a time such as 2025-01-02T03:04:05.678Z.", text);
    int microseconds = g_date_time_get_microsecond(time);
    int64_t floor_ms = g_date_time_to_unix(time) * 1000 + microseconds / 1000;
    int64_t ceiling_ms = floor_ms + (microseconds % 1000 != 0);
    bool inclusive = strchr(comparison, '=') != NULL;
    if (*comparison != '<')
        search->from_ms = MAX(search->from_ms, inclusive ? ceiling_ms : floor_ms + 1);
    if (*comparison != '>')
        search->through_ms = MIN(search->through_ms, inclusive ? floor_ms : ceiling_ms - 1);
    return true;
}

static bool lists(const cJSON *values, const char *wanted)
{
    const cJSON *value;
    cJSON_ArrayForEach (value, values)
        if (g_str_equal(value->valuestring, wanted))
            return true;
    return false;
}

static bool narrow_values(cJSON *allowed, const char *field, const cJSON *values, GError **error)
{
    g_autoptr(cJSON) earlier = cJSON_DetachItemFromObjectCaseSensitive(allowed, field);
    cJSON *both = cJSON_AddArrayToObject(allowed, field);
    const cJSON *value;
    cJSON_ArrayForEach (value, values) {
        const char *text = value->valuestring;
        if (g_str_equal(field, "level") &&
            !g_strv_contains(CHOICES("INFO", "WARN", "ERROR", "METRICS"), text))
            return fail(error, WEIR_ERROR_INVALID, "A level is INFO, WARN, ERROR or METRICS, not '%s'.",
                        text);
        if (!earlier || lists(earlier, text))
            cJSON_AddItemToArray(both, cJSON_CreateString(text));
    }
    return true;
}

static bool narrow(EventSearch *search, cJSON *allowed, const cJSON *term, GError **error)
{
    const char *field = json_string(term, "field"), *comparison = json_string(term, "operator");
    const cJSON *values = json_get(term, "values");
    if (g_str_equal(field, "timestamp") && g_strv_contains(CHOICES("=", "<", "<=", ">", ">="), comparison))
        return narrow_time(search, comparison, values->child->valuestring, error);
    if (g_strv_contains(CHOICES("level", "event_type", "id", "update_id"), field) &&
        g_strv_contains(CHOICES("=", "in"), comparison))
        return narrow_values(allowed, field, values, error);
    return fail(
        error, WEIR_ERROR_INVALID,
        "'filter' does not support '%s %s'. level, event_type, id and update_id take = or IN; timestamp "
        "takes =, <, <=, > or >=.",
        field, comparison);
}

static bool read_search(const cJSON *choice, EventSearch *search, cJSON *allowed, GError **error)
{
    bool descends = true;
    const cJSON *order;
    cJSON_ArrayForEach (order, json_get(choice, "order_by"))
        if (!order_parse(order->valuestring, "timestamp", &descends))
            return fail(error, WEIR_ERROR_INVALID,
                        "'order_by' takes timestamp asc or timestamp desc, not '%s'.", order->valuestring);
    search->oldest_first = !descends;
    g_autoptr(cJSON) terms = filter_parse(json_string(choice, "filter"), error);
    const cJSON *term;
    cJSON_ArrayForEach (term, terms)
        if (!narrow(search, allowed, term, error))
            return false;
    return terms != NULL;
}

typedef struct {
    Db *db;
    const EventSearch *search;
} EventFetch;

static cJSON *fetch_events(void *context, const ListPart *range)
{
    const EventFetch *fetch = context;
    return events_list(fetch->db, fetch->search, range);
}

cJSON *list_events(Request *request, GError **error)
{
    static const Field fields[] = {{"filter", FIELD_STRING}, {"order_by", FIELD_REPEATED}, {0}};
    g_auto(Page) page = {0};
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    g_autoptr(cJSON) allowed = cJSON_CreateObject();
    EventSearch search = {json_string(pipeline, "pipeline_id"), allowed, .through_ms = G_MAXINT64};
    if (!pipeline || !page_begin(&page, request->arguments, fields, PAGE_SIZE_MAX, error) ||
        !read_search(page.choice, &search, allowed, error))
        return NULL;
    Db *db = request->daemon->db;
    db_begin(db);
    g_autoptr(cJSON) reply =
        page_reply(&page, "events", page_fill(&page, fetch_events, &(EventFetch){db, &search}));
    return db_end(db, error) ? g_steal_pointer(&reply) : NULL;
}

/* The header, which a browser sends as it connects again, wins over the argument. */
static bool read_start(const Request *request, int64_t *after, GError **error)
{
    const char *last = request_header(request, "Last-Event-ID");
    if (!*last && json_get(request->arguments, "after"))
        *after = MIN(json_int(request->arguments, "after"), *after);
    guint64 number = 0;
    if (*last && !g_ascii_string_to_unsigned(last, 10, 0, G_MAXINT64, &number, NULL))
        return fail(error, WEIR_ERROR_INVALID, "Last-Event-ID must be the id that the stream gave an event.");
    /* A number from the future was given before state.db was restored. */
    if (*last)
        *after = MIN((int64_t)number, *after);
    return true;
}

cJSON *stream_events(Request *request, GError **error)
{
    static const Field fields[] = {{"filter", FIELD_STRING}, {"after", FIELD_INTEGER}, {0}};
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    g_autoptr(cJSON) allowed = cJSON_CreateObject();
    EventSearch search = {json_string(pipeline, "pipeline_id"), allowed, .through_ms = G_MAXINT64};
    if (!pipeline || !arguments_check(request->arguments, fields, false, error) ||
        !read_search(request->arguments, &search, allowed, error))
        return NULL;
    db_begin(request->daemon->db);
    int64_t after = events_newest(request->daemon->db);
    return db_end(request->daemon->db, error) && read_start(request, &after, error)
               ? event_stream_open(request, &search, after, error)
               : NULL;
}
