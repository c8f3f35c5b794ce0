#include "daemon/publisher.h"

#include "daemon/log.h"
#include "daemon/mending.h"
#include "storage/delta_log.h"

struct Publisher {
    Daemon *daemon;
    GQueue waiting; /* names of tables, each once */
    /* The thread has these three while `is_writing`. */
    char *table;
    Db *db;
    GError *failure;
    GMutex lock;
    GCond written;
    bool is_writing;
    bool is_handed_over; /* what comes of `table` is no longer news */
};

Publisher *publisher_new(Daemon *daemon)
{
    Publisher *publisher = g_new0(Publisher, 1);
    publisher->daemon = daemon;
    g_mutex_init(&publisher->lock);
    g_cond_init(&publisher->written);
    return publisher;
}

void publisher_free(Publisher *publisher)
{
    if (!publisher)
        return;
    db_close(publisher->db);
    g_mutex_clear(&publisher->lock);
    g_cond_clear(&publisher->written);
    g_free(publisher);
}

static void write_log(void *context)
{
    Publisher *publisher = context;
    if (!publisher->db)
        publisher->db = db_open(publisher->daemon->options.folder->path, false, &publisher->failure);
    if (publisher->db)
        (void)delta_log_publish(publisher->db, publisher->table, &publisher->failure);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&publisher->lock);
    publisher->is_writing = false;
    g_cond_signal(&publisher->written);
}

static bool is_waiting(const Publisher *publisher, const char *table)
{
    return g_queue_find_custom((GQueue *)&publisher->waiting, table, (GCompareFunc)strcmp) != NULL;
}

static void take_result(void *context);

static void start_next(Publisher *publisher)
{
    while (!publisher->table && !g_queue_is_empty(&publisher->waiting)) {
        g_autofree char *table = g_queue_pop_head(&publisher->waiting);
        if (!g_hash_table_contains(publisher->daemon->unpublished, table))
            continue;
        publisher->table = g_steal_pointer(&table);
        publisher->is_writing = true;
        publisher->is_handed_over = false;
        background_run(publisher->daemon->background, write_log, take_result, publisher);
    }
}

static void take_result(void *context)
{
    Publisher *publisher = context;
    Daemon *daemon = publisher->daemon;
    g_autofree char *table = g_steal_pointer(&publisher->table);
    g_autoptr(GError) failure = g_steal_pointer(&publisher->failure);
    bool is_news = !publisher->is_handed_over && g_hash_table_contains(daemon->unpublished, table);
    if (is_news && failure)
        mending_note_publish(daemon->mending, table, failure);
    else if (failure)
        log_warning("%s", failure->message);
    else if (is_news && !is_waiting(publisher, table))
        g_hash_table_remove(daemon->unpublished, table);
    start_next(publisher);
}

void publisher_add(Publisher *publisher, const char *table)
{
    if (!is_waiting(publisher, table))
        g_queue_push_tail(&publisher->waiting, g_strdup(table));
    start_next(publisher);
}

bool publisher_has(const Publisher *publisher, const char *table)
{
    return g_strcmp0(publisher->table, table) == 0 || is_waiting(publisher, table);
}

void publisher_await(Publisher *publisher)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&publisher->lock);
    while (publisher->is_writing)
        g_cond_wait(&publisher->written, &publisher->lock);
}

void publisher_hand_over(Publisher *publisher, const char *table)
{
    if (g_strcmp0(publisher->table, table) != 0)
        return;
    publisher_await(publisher);
    publisher->is_handed_over = true;
}
