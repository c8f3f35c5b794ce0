#include "api/event_stream.h"

#include "base/arena.h"
#include "base/error.h"
#include "storage/pipelines.h"

#include <microhttpd.h>

enum { STREAMS_MAX = 200, BATCH_EVENTS = 100, BLOCK_BYTES = 16 << 10, HEARTBEAT_MS = 15000 };

struct EventStreams {
    Daemon *daemon;
    Timer *next_run;
    GPtrArray *open;
    bool are_ending;
};

typedef struct {
    EventStreams *all;
    const Request *request;
    EventSearch search; /* owns its members */
    int64_t after;
    GString *text;
    size_t sent_bytes;
    Timer *heartbeat;
    bool is_suspended;
} Stream;

static void wake(Stream *stream)
{
    if (!stream->is_suspended)
        return;
    stream->is_suspended = false;
    MHD_resume_connection(request_connection(stream->request));
    timer_set(stream->all->next_run, 0);
}

static void wake_all(void *streams)
{
    FOR_EACH (Stream, stream, ((EventStreams *)streams)->open)
        wake(stream);
}

/* A suspended connection shows that its client has gone only when it is written to. */
static void beat(void *context)
{
    Stream *stream = context;
    if (stream->is_suspended)
        g_string_append(stream->text, ":\n\n");
    wake(stream);
    timer_set(stream->heartbeat, HEARTBEAT_MS);
}

static void add_event(Stream *stream, cJSON *event)
{
    stream->after = json_int(json_get(event, "key"), "id");
    cJSON_DeleteItemFromObjectCaseSensitive(event, "key");
    g_autofree char *printed = json_print(event), *line = g_utf8_make_valid(printed, -1);
    g_string_append_printf(stream->text, "id: %" G_GINT64_FORMAT "\ndata: %s\n\n", stream->after, line);
}

/* Returns false if the stream is over. */
static bool refill(Stream *stream)
{
    Db *db = stream->all->daemon->db;
    g_string_truncate(stream->text, stream->sent_bytes = 0);
    if (stream->all->are_ending || !request_token_holds(stream->request))
        return false;
    db_begin(db);
    g_autoptr(cJSON) events = events_after(db, &stream->search, stream->after, BATCH_EVENTS);
    g_autoptr(cJSON) pipelines = pipelines_find(db, stream->search.pipeline_id);
    int64_t newest = events_newest(db);
    if (!db_end(db, NULL) || !pipelines->child)
        return false;
    cJSON *event;
    cJSON_ArrayForEach (event, events)
        add_event(stream, event);
    /* What the filter has passed over need not be looked at again. */
    if (cJSON_GetArraySize(events) < BATCH_EVENTS)
        stream->after = newest;
    return true;
}

static ssize_t read_stream(void *context, G_GNUC_UNUSED uint64_t position, char *out, size_t room)
{
    Stream *stream = context;
    if (stream->sent_bytes == stream->text->len && !refill(stream))
        return MHD_CONTENT_READER_END_OF_STREAM;
    size_t count = MIN(room, stream->text->len - stream->sent_bytes);
    memcpy(out, stream->text->str + stream->sent_bytes, count);
    stream->sent_bytes += count;
    stream->is_suspended = count == 0;
    if (stream->is_suspended)
        MHD_suspend_connection(request_connection(stream->request));
    return (ssize_t)count;
}

static void stream_free(void *context)
{
    Stream *stream = context;
    g_ptr_array_remove_fast(stream->all->open, stream);
    timer_free(stream->heartbeat);
    g_string_free(stream->text, true);
    g_free((char *)stream->search.pipeline_id);
    cJSON_Delete((cJSON *)stream->search.allowed);
    g_free(stream);
}

cJSON *event_stream_open(Request *request, const EventSearch *search, int64_t after, GError **error)
{
    EventStreams *all = request->streams;
    if (all->open->len >= STREAMS_MAX) {
        fail(error, WEIR_ERROR_OUT_OF_MEMORY, "%d streams of events are open already.", STREAMS_MAX);
        return NULL;
    }
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){.all = all,
                       .request = request,
                       .search = *search,
                       .after = after,
                       .text = g_string_new(NULL),
                       .heartbeat = timer_new(all->daemon->loop, beat, stream)};
    stream->search.pipeline_id = g_strdup(search->pipeline_id);
    stream->search.allowed = cJSON_Duplicate(search->allowed, true);
    /* With this, a client that is cut off before the first event misses none either. */
    g_string_printf(stream->text, "retry: 1000\nid: %" G_GINT64_FORMAT "\n\n", after);
    timer_set(stream->heartbeat, HEARTBEAT_MS);
    g_ptr_array_add(all->open, stream);
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream, stream, stream_free);
    (void)MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    (void)MHD_add_response_header(response, "X-Accel-Buffering", "no");
    return request_send_response(request, MHD_HTTP_OK, "text/event-stream", response);
}

EventStreams *event_streams_new(Daemon *daemon, Timer *next_run)
{
    EventStreams *streams = g_memdup2(&(EventStreams){daemon, next_run, g_ptr_array_new()}, sizeof *streams);
    daemon->after_events = timer_new(daemon->loop, wake_all, streams);
    return streams;
}

void event_streams_end(EventStreams *streams)
{
    if (!streams)
        return;
    streams->are_ending = true;
    wake_all(streams);
}

void event_streams_free(EventStreams *streams)
{
    if (!streams)
        return;
    g_clear_pointer(&streams->daemon->after_events, timer_free);
    g_ptr_array_unref(streams->open);
    g_free(streams);
}
