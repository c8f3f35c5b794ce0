#include "daemon/pool.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/fs.h"
#include "daemon/log.h"
#include "daemon/priority.h"
#include "daemon/process.h"
#include "daemon/stall.h"
#include "daemon/timer.h"

#include <event2/bufferevent.h>
#include <signal.h>
#include <unistd.h>

enum {
    MEMORY_WATCH_MS = 20,
    STALL_WATCH_MS = 500,
    /* A worker grows with each job, and DuckDB caches even deleted files, so workers are replaced. */
    JOBS_PER_WORKER = 500,
    EXIT_GRACE_MS = 5000,
    READ_BYTES = 1 << 16,
    REST_MS = 10 * 1000,
    LEAN_BYTES = 32 << 20
};

struct Worker {
    Pool *pool;
    Lane lane;
    Process process;           /* pid 0 if it could not be started */
    struct bufferevent *input; /* NULL once it is to take no more requests */
    struct event *readable;
    GString *line; /* what has come since the last newline */
    void *job;
    int jobs_done;
    int64_t peak_memory_bytes; /* in this job */
    Stall *stall;              /* likewise */
    bool gives_way;
    int64_t doomed_ms;
    GError *doom; /* why it is being ended; what it still says is ignored */
};

struct Pool {
    struct event_base *loop;
    PoolOptions options;
    GPtrArray *workers;
    struct event *child_ended;
    Courtesy courtesy;
    Timer *memory_watch;
    Timer *stall_watch;
    Timer *rest; /* runs from the light lane's latest job */
};

static void close_input(Worker *worker)
{
    if (!worker->input)
        return;
    /* The bufferevent would close its pipe only at the loop's next turn, which may never come. */
    (void)bufferevent_setfd(worker->input, -1);
    g_clear_pointer(&worker->input, bufferevent_free);
    (void)close(worker->process.input);
    timer_set_unless_pending(worker->pool->stall_watch, STALL_WATCH_MS);
}

static void worker_free(Worker *worker)
{
    close_input(worker);
    if (worker->process.pid) {
        event_free(worker->readable);
        (void)close(worker->process.output);
        g_autofree char *spill =
            g_strdup_printf("%s/tmp/spill-%d", worker->pool->options.folder, worker->process.pid);
        g_autoptr(GError) error = NULL;
        if (!fs_remove_tree(spill, &error))
            log_warning("%s", error->message);
    }
    g_string_free(worker->line, true);
    stall_free(worker->stall);
    g_clear_error(&worker->doom);
    g_free(worker);
}

static void doom(Worker *worker, WeirError code, const char *why)
{
    if (!worker->doom) {
        fail(&worker->doom, code, "%s", why);
        worker->doomed_ms = timer_now_ms();
    }
    close_input(worker);
    process_kill(&worker->process);
}

void pool_kill(Worker *worker)
{
    doom(worker, WEIR_ERROR_PASSING, "the job was stopped");
}

static void take_message(Worker *worker, const char *line)
{
    g_autoptr(cJSON) message = json_parse(line, NULL);
    const cJSON *progress = json_get(message, "progress");
    if (worker->job && json_string(message, "outcome")) {
        if (++worker->jobs_done == JOBS_PER_WORKER && worker->lane == LANE_LIGHT)
            close_input(worker);
        /* DuckDB keeps its spill file after a write to it fails, and that may be what fills the disk. */
        if (error_code_from_name(json_string(json_get(message, "error"), "code")) == WEIR_ERROR_PASSING)
            close_input(worker);
        worker->pool->options.on_reply(g_steal_pointer(&worker->job), g_steal_pointer(&message));
    } else if (worker->job && cJSON_IsNumber(progress)) {
        worker->pool->options.on_progress(worker->job, CLAMP(progress->valuedouble, 0, 1));
    } else if (!progress) {
        doom(worker, WEIR_ERROR_INTERNAL, "the worker sent something that is not a reply");
    }
}

/* Returns false when there is nothing to read for now. */
static bool read_some(Worker *worker)
{
    char bytes[READ_BYTES];
    ssize_t count = read(worker->process.output, bytes, sizeof bytes);
    if (count == 0) {
        close_input(worker);
        (void)event_del(worker->readable);
    }
    const char *end = bytes + MAX(count, 0);
    for (const char *start = bytes; start < end && !worker->doom;) {
        const char *newline = memchr(start, '\n', end - start);
        g_string_append_len(worker->line, start, (newline ? newline : end) - start);
        if (!newline)
            break;
        g_autofree char *line = g_string_free(worker->line, false);
        worker->line = g_string_new(NULL);
        take_message(worker, line);
        start = newline + 1;
    }
    return count > 0;
}

static void on_readable(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *context)
{
    (void)read_some(context);
}

static GStrv command_line(const PoolOptions *options, Lane lane)
{
    const LaneBudget *budget = &options->budget->lanes[lane];
    g_autofree char *memory = g_strdup_printf("%" G_GINT64_FORMAT, budget->slot_bytes);
    g_autofree char *threads = g_strdup_printf("%d", budget->threads);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/proc/self/exe", "weir", "worker", "--data", options->folder, "--lane",
                            lane_name(lane), "--memory", memory, "--threads", threads, "--log-format",
                            log_format_name(), NULL);
    for (char **path = options->allowed_paths; path && *path; path++)
        g_strv_builder_add_many(builder, "--allow-path", *path, NULL);
    for (char **path = options->secret_paths; path && *path; path++)
        g_strv_builder_add_many(builder, "--secret", *path, NULL);
    return g_strv_builder_end(builder);
}

static Worker *start_worker(Pool *pool, Lane lane)
{
    g_auto(GStrv) arguments = command_line(&pool->options, lane);
    const Launch launch = {arguments, .errors = -1, SIGKILL, .is_background = lane != LANE_LIGHT};
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.pool = pool, .lane = lane, .line = g_string_new(NULL)};
    g_ptr_array_add(pool->workers, worker);
    if (!process_launch(&worker->process, &launch, &worker->doom)) {
        g_prefix_error(&worker->doom, "cannot start a worker: ");
        event_active(pool->child_ended, EV_SIGNAL, 1);
        return worker;
    }
    worker->input = bufferevent_socket_new(pool->loop, worker->process.input, 0);
    worker->readable =
        event_new(pool->loop, worker->process.output, EV_READ | EV_PERSIST, on_readable, worker);
    (void)event_add(worker->readable, NULL);
    return worker;
}

/* Keeps one light worker ready for the next job, while the lane has room for that. */
static void warm_up(Pool *pool)
{
    int room = pool->options.keep_warm ? pool->options.budget->lanes[LANE_LIGHT].slots : 0;
    for (guint i = 0; i < pool->workers->len; i++) {
        const Worker *worker = pool->workers->pdata[i];
        if (worker->lane != LANE_LIGHT || !worker->input)
            continue;
        if (!worker->job)
            return;
        room--;
    }
    if (room > 0)
        start_worker(pool, LANE_LIGHT);
}

static cJSON *reply_for_lost(const Worker *worker, int status)
{
    g_autofree char *end = process_describe_end(status);
    g_autofree char *message =
        worker->doom ? g_strdup(worker->doom->message) : g_strconcat("the worker ", end, NULL);
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "outcome", "failed");
    json_add_int(reply, "peak_memory_bytes", worker->peak_memory_bytes);
    cJSON *error = cJSON_AddObjectToObject(reply, "error");
    json_add_string(error, "code",
                    error_code_name(worker->doom ? error_code(worker->doom) : WEIR_ERROR_PASSING));
    json_add_string(error, "message", message);
    return reply;
}

static void bury(Pool *pool, Worker *worker, int status)
{
    g_ptr_array_remove(pool->workers, worker);
    close_input(worker);
    while (worker->process.pid && read_some(worker))
        continue;
    if (!worker->doom && process_died_for_memory(&worker->process, status)) {
        doom(worker, WEIR_ERROR_OUT_OF_MEMORY, "the kernel killed the worker for lack of memory");
        log_warning("the kernel killed worker %d for lack of memory; lower --memory if this recurs",
                    worker->process.pid);
    }
    /* One that dies by itself, or cannot start, may do so again at once: it is replaced only on demand. */
    bool replace = worker->doom && worker->process.pid;
    void *job = worker->job;
    cJSON *reply = job ? reply_for_lost(worker, status) : NULL;
    if (!worker->doom && status != 0) {
        g_autofree char *end = process_describe_end(status);
        log_warning("worker %d %s", worker->process.pid, end);
    }
    worker_free(worker);
    if (replace)
        warm_up(pool);
    if (job)
        pool->options.on_reply(job, reply);
}

static void reap(G_GNUC_UNUSED int signal_number, G_GNUC_UNUSED short what, void *context)
{
    Pool *pool = context;
    for (guint i = 0; i < pool->workers->len;) {
        Worker *worker = pool->workers->pdata[i++];
        int status = 0;
        if (process_reap(&worker->process, &status)) {
            bury(pool, worker, status);
            i = 0;
        }
    }
}

static void weigh_lanes(Pool *pool)
{
    bool is_busy[LANE_COUNT] = {false};
    FOR_EACH (Worker, worker, pool->workers)
        is_busy[worker->lane] |= worker->job != NULL;
    bool gives_way =
        courtesy_gives_way(&pool->courtesy, is_busy[LANE_LIGHT] && is_busy[LANE_HEAVY], timer_now_ms());
    FOR_EACH (Worker, worker, pool->workers)
        if (worker->lane == LANE_HEAVY && worker->process.alive && worker->gives_way != gives_way)
            priority_give_way(worker->process.pid, worker->gives_way = gives_way);
}

static void watch_memory(void *context)
{
    Pool *pool = context;
    weigh_lanes(pool);
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (!worker->job || worker->doom)
            continue;
        timer_set(pool->memory_watch, MEMORY_WATCH_MS);
        int64_t slot_bytes = pool->options.budget->lanes[worker->lane].slot_bytes;
        int64_t bytes = process_memory_bytes(&worker->process);
        worker->peak_memory_bytes = MAX(worker->peak_memory_bytes, bytes);
        if (bytes > slot_bytes) {
            g_autofree char *why = g_strdup_printf("the job outgrew its %s slot of %d MB",
                                                   lane_name(worker->lane), (int)(slot_bytes / MEBIBYTE));
            doom(worker, WEIR_ERROR_OUT_OF_MEMORY, why);
        }
    }
}

static void end_if_hung(Worker *worker, int64_t now_ms)
{
    if (!worker->pool->options.stall_ms)
        return;
    worker->stall = worker->stall ?: stall_new(worker->process.pid, worker->lane == LANE_SPARK);
    g_autofree char *how = stall_look(worker->stall, now_ms, worker->pool->options.stall_ms);
    if (!how)
        return;
    log_warning("worker %d %s, and is killed", worker->process.pid, how);
    g_autofree char *why =
        g_strdup_printf("the worker %s, which is all that the daemon's --stall-seconds allows", how);
    doom(worker, WEIR_ERROR_PASSING, why);
}

/* Watches the workers that should be working or leaving. */
static void watch_stalls(void *context)
{
    Pool *pool = context;
    int64_t now_ms = timer_now_ms();
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (!worker->process.alive || (!worker->job && (worker->input || worker->doom)))
            continue;
        timer_set(pool->stall_watch, STALL_WATCH_MS);
        if (!worker->doom)
            end_if_hung(worker, now_ms);
        /* Some calls into a file system outlast even SIGKILL, but the process runs no more code after them.
         */
        else if (now_ms - worker->doomed_ms >= EXIT_GRACE_MS)
            pool->options.on_reply(g_steal_pointer(&worker->job), reply_for_lost(worker, SIGKILL));
    }
}

/* A quiet light lane shrinks to one small worker. The first is kept if it can be, for what it has cached. */
static void rest(void *context)
{
    Pool *pool = context;
    bool has_one = false;
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (worker->lane != LANE_LIGHT || !worker->input)
            continue;
        if (worker->job)
            timer_set(pool->rest, REST_MS);
        else if (has_one || process_memory_bytes(&worker->process) > LEAN_BYTES)
            close_input(worker);
        else
            has_one = true;
    }
    warm_up(pool);
}

int64_t pool_memory_bytes(const Pool *pool, Lane lane)
{
    int64_t bytes = 0;
    for (guint i = 0; i < pool->workers->len; i++) {
        const Worker *worker = pool->workers->pdata[i];
        if (worker->lane == lane && worker->process.alive)
            bytes += process_memory_bytes(&worker->process);
    }
    return bytes;
}

Pool *pool_new(struct event_base *loop, const PoolOptions *options)
{
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){.loop = loop,
                   .options = *options,
                   .workers = g_ptr_array_new(),
                   .child_ended = evsignal_new(loop, SIGCHLD, reap, pool),
                   .memory_watch = timer_new(loop, watch_memory, pool),
                   .stall_watch = timer_new(loop, watch_stalls, pool),
                   .rest = timer_new(loop, rest, pool)};
    (void)evsignal_add(pool->child_ended, NULL);
    warm_up(pool);
    return pool;
}

static Worker *idle_worker(Pool *pool, Lane lane)
{
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (worker->lane == lane && worker->input && !worker->job)
            return worker;
    }
    return start_worker(pool, lane);
}

Worker *pool_run(Pool *pool, Lane lane, const cJSON *request, void *job)
{
    Worker *worker = idle_worker(pool, lane);
    worker->job = job;
    worker->peak_memory_bytes = 0;
    g_clear_pointer(&worker->stall, stall_free);
    timer_set_unless_pending(pool->stall_watch, STALL_WATCH_MS);
    if (lane == LANE_LIGHT)
        timer_set(pool->rest, REST_MS);
    if (!worker->input)
        return worker;
    weigh_lanes(pool);
    g_autofree char *text = json_print(request);
    size_t length = strlen(text);
    text[length++] = '\n';
    /* What fits in the pipe goes now, so that the worker need not wait for the loop's next turn. */
    ssize_t written = write(worker->process.input, text, length);
    size_t sent = MAX(written, 0);
    if (sent < length)
        (void)bufferevent_write(worker->input, text + sent, length - sent);
    timer_set_unless_pending(pool->memory_watch, MEMORY_WATCH_MS);
    if (lane == LANE_LIGHT)
        warm_up(pool);
    return worker;
}

void pool_retire(Pool *pool, Lane lane)
{
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (worker->lane == lane && !worker->job)
            close_input(worker);
    }
}

void pool_abandon_jobs(Pool *pool)
{
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        if (!g_steal_pointer(&worker->job))
            continue;
        pool_kill(worker);
        process_await(&worker->process, EXIT_GRACE_MS);
    }
}

void pool_free(Pool *pool)
{
    if (!pool)
        return;
    pool_abandon_jobs(pool);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        pool_retire(pool, lane);
    for (guint i = 0; i < pool->workers->len; i++) {
        Worker *worker = pool->workers->pdata[i];
        process_await(&worker->process, EXIT_GRACE_MS);
        process_kill(&worker->process);
        (void)process_reap(&worker->process, NULL);
        worker_free(worker);
    }
    g_ptr_array_unref(pool->workers);
    event_free(pool->child_ended);
    timer_free(pool->memory_watch);
    timer_free(pool->stall_watch);
    timer_free(pool->rest);
    g_free(pool);
}
