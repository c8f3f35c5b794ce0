#include "daemon/continuous.h"

#include "daemon/log.h"
#include "daemon/lookout.h"
#include "daemon/pace.h"
#include "daemon/step.h"
#include "daemon/webhooks.h"
#include "storage/attempts.h"
#include "storage/continuity.h"

enum {
    FIRST_RETRY_MS = 1000,
    LONGEST_RETRY_MS = 5 * 60 * 1000,
    FIRST_RECHECK_MS = 250, /* of files that were not ready */
    LONGEST_RECHECK_MS = 5 * 60 * 1000,
    VOLATILE_MS = 60 * 1000,
    RUNS_PER_TRIM = 100,
};

/* Every reason to run gets the next ticket. A flow lets those upstream go first that hold an earlier one: so
 * it sees all the effects of one arrival at once, and yet a busy source cannot keep it waiting. */
#define NO_TICKET G_MAXINT64

typedef struct {
    Continuous *continuous;
    FlowRun *flow;
    const GPtrArray *siblings; /* FlowRun: all that write its table */
    int64_t wanted, running;   /* tickets */
    int64_t ahead;             /* the earliest ticket that it or a flow upstream is about to serve */
    bool has_succeeded;
    int64_t started_ms, not_before_ms;
    int64_t due_ms; /* when it runs unprompted, or 0 */
    int failures, rechecks;
    Pace pace;
    Lookout *lookout;
    bool is_volatile;
    char *error;
    cJSON *waiting; /* the files that its last run left for later */
} Post;

struct Continuous {
    Update *update;
    GPtrArray *posts;     /* Post, by position */
    GHashTable *readers;  /* a table to its list of Post */
    GHashTable *writers;  /* a table to its list of FlowRun */
    GHashTable *versions; /* a table to the version that its readers have been woken for */
    int64_t last_ticket;
    int64_t recorded_runs;
    Timer *next_advance;
};

static void on_time(void *context)
{
    Continuous *continuous = context;
    Daemon *daemon = continuous->update->daemon;
    step_begin(daemon);
    continuous_advance(continuous);
    (void)step_end(daemon, NULL);
}

static const GPtrArray *add_to_table(const Continuous *continuous, GHashTable *lists, const char *table,
                                     void *item)
{
    if (!g_hash_table_contains(lists, table))
        g_hash_table_insert(lists, (char *)table, arena_list(continuous->update->arena));
    GPtrArray *list = g_hash_table_lookup(lists, table);
    g_ptr_array_add(list, item);
    return list;
}

Continuous *continuous_new(Update *update)
{
    Continuous *continuous = ARENA_NEW(update->arena, Continuous);
    *continuous = (Continuous){.update = update,
                               .posts = arena_list(update->arena),
                               .readers = g_hash_table_new(g_str_hash, g_str_equal),
                               .writers = g_hash_table_new(g_str_hash, g_str_equal),
                               .versions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                               .next_advance = timer_new(update->daemon->loop, on_time, continuous)};
    FOR_EACH (FlowRun, flow, update->flows) {
        Post *post = ARENA_NEW(update->arena, Post);
        *post =
            (Post){continuous, flow, add_to_table(continuous, continuous->writers, flow->node->table, flow),
                   .running = NO_TICKET};
        g_ptr_array_add(continuous->posts, post);
        const cJSON *input;
        cJSON_ArrayForEach (input, json_get(flow->node->json, "inputs"))
            add_to_table(continuous, continuous->readers, input->valuestring, post);
    }
    return continuous;
}

void continuous_free(Continuous *continuous)
{
    if (!continuous)
        return;
    FOR_EACH (Post, post, continuous->posts) {
        lookout_free(post->lookout);
        g_free(post->error);
        cJSON_Delete(post->waiting);
    }
    g_hash_table_unref(continuous->readers);
    g_hash_table_unref(continuous->writers);
    g_hash_table_unref(continuous->versions);
    timer_free(continuous->next_advance);
}

static void want(Post *post)
{
    if (post->wanted == NO_TICKET)
        post->wanted = ++post->continuous->last_ticket;
}

static void start(Post *post)
{
    post->running = post->wanted;
    post->wanted = NO_TICKET;
    post->started_ms = timer_now_ms();
    post->due_ms = 0;
    if (post->flow->state != FLOW_QUEUED)
        post->flow->state = FLOW_RUNNING;
    flows_start(post->flow);
}

/* A table's flows finish a full refresh together: a plain run in between would throw it away. */
static bool awaits_siblings(const Post *post)
{
    const FlowRun *flow = post->flow;
    if (flow->full_refresh || post->wanted == NO_TICKET)
        return false;
    FOR_EACH (FlowRun, sibling, post->siblings)
        if (sibling->full_refresh)
            return true;
    return false;
}

/* Returns when to come back to it, or G_MAXINT64. */
static int64_t advance_post(Post *post, int64_t now_ms)
{
    int64_t upstream = NO_TICKET;
    FOR_EACH (FlowNode, input, post->flow->node->inputs)
        upstream = MIN(upstream, ((Post *)post->continuous->posts->pdata[input->position])->ahead);
    if (post->due_ms && post->due_ms <= now_ms)
        want(post);
    if (awaits_siblings(post)) {
        post->ahead = upstream;
        return G_MAXINT64;
    }
    if (post->running == NO_TICKET && post->wanted < upstream && post->not_before_ms <= now_ms)
        start(post);

    bool rests = post->not_before_ms > now_ms;
    post->ahead = MIN(MIN(upstream, post->running), rests ? NO_TICKET : post->wanted);
    if (!post->has_succeeded)
        post->ahead = 0;
    if (post->wanted != NO_TICKET)
        return rests ? post->not_before_ms : G_MAXINT64;
    return post->due_ms ?: G_MAXINT64;
}

void continuous_advance(Continuous *continuous)
{
    Update *update = continuous->update;
    int64_t now_ms = timer_now_ms(), next_ms = G_MAXINT64;
    bool is_heavy = false;
    FOR_EACH (Post, post, continuous->posts) {
        int64_t return_ms = G_MAXINT64;
        if (post->flow->state == FLOW_EXCLUDED)
            post->ahead = NO_TICKET;
        else
            return_ms = advance_post(post, now_ms);
        next_ms = MIN(next_ms, return_ms);
        is_heavy = is_heavy || (post->flow->job && post->flow->job->work.lane == LANE_HEAVY);
    }
    if (update->uses_heavy_lane && !is_heavy) {
        update->uses_heavy_lane = false;
        update->daemon->heavy_users--;
    }
    if (next_ms == G_MAXINT64)
        timer_cancel(continuous->next_advance);
    else
        timer_set(continuous->next_advance, next_ms - now_ms);
}

static int64_t interval_ms(const Post *post)
{
    return json_int(post->flow->node->json, "trigger_interval_ms");
}

static void plan_unprompted_run(Post *post)
{
    if (post->waiting)
        post->due_ms = timer_now_ms() + pace_back_off(FIRST_RECHECK_MS, post->rechecks++, LONGEST_RECHECK_MS);
    else if (post->is_volatile)
        post->due_ms = post->started_ms + (interval_ms(post) ?: VOLATILE_MS);
}

static void on_sighting(void *context, const Sighting *sighting)
{
    Post *post = context;
    bool was_volatile = post->is_volatile;
    post->is_volatile = sighting->is_volatile;
    if (post->is_volatile && !was_volatile)
        plan_unprompted_run(post);
    /* A writer that closes a file changes nothing that a listing shows. */
    if (!sighting->has_changed && !(post->waiting && sighting->was_prompted))
        return;
    post->rechecks = 0;
    want(post);
    continuous_advance(post->continuous);
}

/* The update's errors are those of the flows that are failing now. */
static void set_error(Post *post, const char *message)
{
    Update *update = post->continuous->update;
    g_free(post->error);
    post->flow->error = post->error = g_strdup(message);
    g_autoptr(cJSON) errors = cJSON_CreateArray();
    FOR_EACH (FlowRun, flow, update->flows) {
        g_autofree char *line = flow->error ? g_strdup_printf("%s: %s", flow->node->name, flow->error) : NULL;
        if (line)
            cJSON_AddItemToArray(errors, cJSON_CreateString(line));
    }
    continuity_set_errors(update->daemon->db, update->id, errors->child ? errors : NULL);
}

static void record_run(Post *post, const JobNews *news)
{
    Update *update = post->continuous->update;
    flows_record(post->flow, news);
    if (post->continuous->recorded_runs++ % RUNS_PER_TRIM == 0)
        continuity_trim(update->daemon->db, update->id);
}

/* The flow keeps its continuation, and so goes on from its last slice. */
static void take_failure(Post *post, const JobNews *news)
{
    FlowRun *flow = post->flow;
    flow->state = FLOW_FAILED;
    if (g_strcmp0(flow->error, news->error->message) != 0)
        log_warning("%s: %s: %s", flow->update->origin.pipeline_name, flow->node->name, news->error->message);
    if (post->failures == 0)
        webhooks_note_flow_failure(flow->update, flow->node->name, news->error->message);
    set_error(post, news->error->message);
    post->not_before_ms = timer_now_ms() + pace_back_off(FIRST_RETRY_MS, post->failures++, LONGEST_RETRY_MS);
    want(post);
    record_run(post, news);
}

static bool note_waiting_files(Post *post, const cJSON *reply)
{
    const cJSON *waiting = json_get(reply, "waiting_files");
    bool is_news = waiting && !cJSON_Compare(waiting, post->waiting, true);
    cJSON_Delete(post->waiting);
    post->waiting = cJSON_Duplicate(waiting, true);
    return is_news;
}

static void take_success(Post *post, int64_t attempt_id, const JobNews *news)
{
    FlowRun *flow = post->flow;
    Update *update = flow->update;
    bool was_in_vain = g_strcmp0(json_string(news->reply, "strategy"), "skip") == 0;
    bool is_news = note_waiting_files(post, news->reply) || !was_in_vain || !post->has_succeeded ||
                   flow->error || flow->lane;
    /* Slices take only what had arrived by the first of them. */
    if (flow->lane)
        want(post);
    flow->state = FLOW_IDLE;
    flow->progress = 1;
    flow->full_refresh = false;
    flow->lane = NULL;
    flow->timed_since_ms = 0;
    g_clear_pointer(&flow->continuation, cJSON_Delete);
    if (flow->error)
        set_error(post, NULL);
    if (was_in_vain && attempt_id)
        attempts_forget(update->daemon->db, attempt_id);
    if (!post->has_succeeded)
        flows_confirm_tables(flow);
    if (is_news)
        record_run(post, news);

    post->has_succeeded = true;
    post->failures = 0;
    if (attempt_id)
        post->not_before_ms = pace_note(&post->pace, was_in_vain);
    if (!was_in_vain)
        post->not_before_ms = post->started_ms + interval_ms(post);
    plan_unprompted_run(post);
    if (!post->lookout && json_bool(flow->node->json, "always_runs"))
        post->lookout =
            lookout_new(update->daemon, update->origin.pipeline_id, flow->node->json, on_sighting, post);
}

void continuous_end_run(FlowRun *flow, const JobNews *news)
{
    Post *post = flow->update->continuous->posts->pdata[flow->node->position];
    int64_t attempt_id = flow->job ? flow->job->attempt_id : 0;
    flow->job = NULL;
    post->running = NO_TICKET;
    if (news->error)
        take_failure(post, news);
    else
        take_success(post, attempt_id, news);
}

static void wake(Post *post)
{
    want(post);
    timer_set(post->continuous->next_advance, 0);
}

static void wake_readers(G_GNUC_UNUSED void *pipeline_id, void *data, void *table)
{
    const Update *update = data;
    Continuous *continuous = update->continuous;
    const GPtrArray *readers = continuous ? g_hash_table_lookup(continuous->readers, table) : NULL;
    if (!readers)
        return;
    /* A job that finds nothing to do commits too. */
    void *mark = GSIZE_TO_POINTER(continuity_table_mark(update->daemon->db, table));
    if (g_hash_table_lookup(continuous->versions, table) == mark)
        return;
    g_hash_table_replace(continuous->versions, g_strdup(table), mark);
    FOR_EACH (Post, post, readers)
        wake(post);
}

void continuous_note_commit(Daemon *daemon, const char *table)
{
    g_hash_table_foreach(daemon->updates, wake_readers, (char *)table);
}

static void wake_writers(G_GNUC_UNUSED void *pipeline_id, void *data, void *table)
{
    const Update *update = data;
    const GPtrArray *writers =
        update->continuous ? g_hash_table_lookup(update->continuous->writers, table) : NULL;
    FOR_EACH (FlowRun, flow, writers)
        wake(update->continuous->posts->pdata[flow->node->position]);
}

void continuous_note_push(Daemon *daemon, const char *table)
{
    g_hash_table_foreach(daemon->updates, wake_writers, (char *)table);
}
