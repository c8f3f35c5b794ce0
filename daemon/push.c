#include "daemon/push.h"

#include "base/error.h"
#include "daemon/continuous.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "storage/idempotency.h"
#include "storage/inbox.h"

typedef struct {
    Daemon *daemon;
    char *pipeline_id, *table, *scope;
    const GString *body;
    IdempotencyKey key;
    GBytes *rows; /* the body, less a byte order mark */
    int64_t lines;
    cJSON *reply;
    GError *error;
    PushListener listener;
    void *owner;
} Push;

/* The pushes to one inbox. It exists while one of them is being written. */
typedef struct {
    Daemon *daemon;
    char *folder;
    GQueue waiting;
    GPtrArray *writing;
    InboxEnd end;
    GError *error;
} Line;

static void answer(Push *push, const GError *error)
{
    error = error ?: push->error;
    if (error)
        g_clear_pointer(&push->reply, cJSON_Delete);
    push->listener(push->owner, push->reply, error);
    g_clear_error(&push->error);
    g_bytes_unref(push->rows);
    g_free(push->pipeline_id);
    g_free(push->table);
    g_free(push->scope);
    g_free(push);
}

/* A bad line among good ones is left to the quarantine. A body of another kind is the sender's slip. */
static bool count_lines(const char *at, const char *end, int64_t *lines, GError **error)
{
    const char *wanted = "Send JSON Lines: one object a line, in UTF-8, uncompressed";
    if (memchr(at, '\0', end - at))
        return fail(error, WEIR_ERROR_INVALID, "The body holds a NUL byte. %s.", wanted);
    bool has_object = false;
    for (const char *next; at < end; at = next + 1) {
        const char *last = next = memchr(at, '\n', end - at) ?: end;
        while (at < last && g_ascii_isspace(*at))
            at++;
        while (at < last && g_ascii_isspace(last[-1]))
            last--;
        if (at == last)
            continue;
        if (++*lines == 1 && (*at == '[' || (*at == '{' && last == at + 1)))
            return fail(error, WEIR_ERROR_INVALID, "The body is %s. %s, as `jq -c '%s'` prints them.",
                        *at == '[' ? "a JSON array" : "JSON spread over lines", wanted,
                        *at == '[' ? ".[]" : ".");
        has_object = has_object || (*at == '{' && last[-1] == '}');
    }
    return has_object || *lines == 0 ||
           fail(error, WEIR_ERROR_INVALID, "No line of the body is a JSON object. %s.", wanted);
}

static void examine(void *task)
{
    static const char mark[] = "\xEF\xBB\xBF";
    Push *push = task;
    const char *start = push->body->str, *end = start + push->body->len;
    idempotency_digest(&push->key, start, end - start);
    start += strncmp(start, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    push->rows = g_bytes_new_static(start, end - start);
    (void)count_lines(start, end, &push->lines, &push->error);
}

static cJSON *describe(const Push *push)
{
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "table", push->table);
    json_add_int(reply, "lines", push->lines);
    return reply;
}

static void write_rows(void *task)
{
    Line *line = task;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    FOR_EACH (Push, push, line->writing)
        g_ptr_array_add(pieces, push->rows);
    (void)inbox_append(line->folder, pieces, &line->end, &line->error);
}

static void commit(Line *line)
{
    Daemon *daemon = line->daemon;
    const Push *first = line->writing->pdata[0];
    step_begin(daemon);
    bool exists = inbox_set_end(daemon->db, first->pipeline_id, first->table, line->end);
    if (exists) {
        FOR_EACH (Push, push, line->writing)
            idempotency_save(daemon->db, &push->key, push->reply = describe(push));
        continuous_note_push(daemon, first->table);
    } else {
        inbox_discard_all(daemon->db, first->pipeline_id);
        step_then(daemon, tables_empty_trash, NULL, NULL);
    }
    if (step_end(daemon, &line->error) && !exists)
        fail(&line->error, WEIR_ERROR_NOT_FOUND, "The pipeline has been deleted.");
}

static void advance(Line *line);

static void on_written(void *task)
{
    Line *line = task;
    if (!line->error)
        commit(line);
    FOR_EACH (Push, push, line->writing)
        answer(push, line->error);
    g_ptr_array_set_size(line->writing, 0);
    g_clear_error(&line->error);
    advance(line);
}

static bool repeats_key(const Line *line, const Push *push)
{
    FOR_EACH (Push, other, line->writing)
        if (push->key.key && g_strcmp0(other->key.key, push->key.key) == 0)
            return true;
    return false;
}

/* Answers a push whose key is known, and otherwise adds it to those that are written next. */
static void admit(Line *line, Push *push)
{
    Db *db = line->daemon->db;
    db_begin(db);
    /* The rows of a push whose commit is in doubt must not be written over. */
    db_probe(db);
    InboxEnd end = inbox_end(db, push->pipeline_id, push->table);
    bool is_fit = idempotency_find(db, &push->key, &push->reply, &push->error);
    if (!db_end(db, is_fit ? &push->error : NULL) || !is_fit || push->reply) {
        answer(push, NULL);
        return;
    }
    line->end = end;
    g_ptr_array_add(line->writing, push);
}

static void advance(Line *line)
{
    /* A repeat of a push that is not durable yet gets its answer after that one. */
    while (line->waiting.head && !repeats_key(line, line->waiting.head->data))
        admit(line, g_queue_pop_head(&line->waiting));
    if (line->writing->len > 0) {
        background_run(line->daemon->background, write_rows, on_written, line);
        return;
    }
    g_hash_table_remove(line->daemon->push_lines, line->folder);
    g_ptr_array_unref(line->writing);
    g_free(line->folder);
    g_free(line);
}

static void on_examined(void *task)
{
    Push *push = task;
    Daemon *daemon = push->daemon;
    if (push->error) {
        answer(push, NULL);
        return;
    }
    g_autofree char *folder = inbox_folder(daemon->db, push->pipeline_id, push->table);
    Line *line = g_hash_table_lookup(daemon->push_lines, folder);
    if (!line) {
        line =
            g_memdup2(&(Line){daemon, g_steal_pointer(&folder), .writing = g_ptr_array_new()}, sizeof *line);
        g_hash_table_insert(daemon->push_lines, line->folder, line);
    }
    g_queue_push_tail(&line->waiting, push);
    if (line->writing->len == 0)
        advance(line);
}

void push_start(Daemon *daemon, const char *pipeline_id, const char *table, const GString *body,
                const char *key, PushListener listener, void *owner)
{
    Push *push = g_new(Push, 1);
    *push = (Push){daemon, g_strdup(pipeline_id), g_strdup(table), g_strconcat("ingest ", table, NULL),
                   body,   .listener = listener,  .owner = owner};
    push->key = (IdempotencyKey){push->pipeline_id, push->scope, key};
    background_run(daemon->background, examine, on_examined, push);
}
