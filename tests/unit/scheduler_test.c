#include "daemon/flow_graph.h"
#include "daemon/priority.h"
#include "daemon/scheduler.h"
#include "tests/unit/runner.h"

/* A job is its interned name. The clock moves only when a test moves it. */
static Scheduler *scheduler;
static int64_t now_ms;
static int64_t wake_at_ms;

static void set_up(void)
{
    scheduler = scheduler_new(2, 1);
    now_ms = 1000;
}

static void tear_down(void)
{
    scheduler_free(scheduler);
}

static void submit(const char *name, Work work)
{
    scheduler_tell(scheduler, &(SchedulerEvent){JOB_SUBMITTED, (void *)g_intern_string(name), work}, now_ms);
}

static void leave(const char *name)
{
    scheduler_tell(scheduler, &(SchedulerEvent){JOB_LEFT, (void *)g_intern_string(name)}, now_ms);
}

static void expect_write(const char *table, bool expected)
{
    scheduler_tell(scheduler,
                   &(SchedulerEvent){expected ? WRITE_EXPECTED : WRITE_SETTLED, .work.table = table}, now_ms);
}

/* The jobs that start, light ones first. */
static const char *step(void)
{
    SchedulerActions actions = scheduler_step(scheduler, now_ms);
    wake_at_ms = actions.wake_at_ms;
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH (const char, name, actions.start)
        g_string_append_printf(names, "%s%s", name_index ? " " : "", name);
    return g_intern_string(names->str);
}

static const char *after(const char *name)
{
    leave(name);
    return step();
}

#define HEAVY(...) ((Work){WORK_FLOW, LANE_HEAVY, __VA_ARGS__})
#define LIGHT(...) ((Work){WORK_FLOW, LANE_LIGHT, __VA_ARGS__})
#define UPKEEP(lane, name) ((Work){WORK_UPKEEP, lane, .table = (name)})

START_TEST(heavy_jobs_run_alone_and_light_ones_do_not_wait_for_them)
{
    submit("a1", HEAVY("a"));
    submit("b1", HEAVY("b"));
    ck_assert_str_eq(step(), "a1");
    submit("c1", LIGHT("c"));
    submit("c2", LIGHT("c"));
    submit("c3", LIGHT("c"));
    ck_assert_str_eq(step(), "c1 c2");
    ck_assert_str_eq(after("c1"), "c3");
    ck_assert_str_eq(after("a1"), "b1");
}
END_TEST

START_TEST(pipelines_take_turns_slice_by_slice)
{
    submit("a1", HEAVY("a"));
    submit("a-other", HEAVY("a", .branch_order = 1));
    ck_assert_str_eq(step(), "a1");
    submit("b1", HEAVY("b"));
    leave("a1");
    submit("a2", HEAVY("a", .continues = true));
    ck_assert_str_eq(step(), "b1");
    leave("b1");
    submit("b2", HEAVY("b", .continues = true));
    ck_assert_str_eq(step(), "a2");
    ck_assert_str_eq(after("a2"), "b2");
    ck_assert_str_eq(after("b2"), "a-other");
}
END_TEST

START_TEST(a_flow_that_has_begun_finishes_its_slices_first)
{
    submit("earlier", HEAVY("a", .branch_order = 1));
    submit("begun", HEAVY("a", .branch_order = 5, .continues = true));
    ck_assert_str_eq(step(), "begun");
}
END_TEST

START_TEST(a_promoted_job_goes_next_but_cannot_starve_a_snapshot)
{
    submit("a1", HEAVY("a"));
    submit("a2", HEAVY("a"));
    ck_assert_str_eq(step(), "a1");
    submit("p1", HEAVY("p", .promoted = true));
    submit("p2", HEAVY("p", .promoted = true));
    ck_assert_str_eq(after("a1"), "p1");
    now_ms += SCHEDULER_PATIENCE_MS;
    ck_assert_str_eq(after("p1"), "a2");
    ck_assert_str_eq(after("a2"), "p2");
}
END_TEST

START_TEST(light_pipelines_take_turns_longest_chain_first)
{
    submit("a-leaf", LIGHT("a"));
    submit("a-long", LIGHT("a", .chain_ms = 4));
    submit("a-short", LIGHT("a", .chain_ms = 1));
    submit("b", LIGHT("b"));
    ck_assert_str_eq(step(), "a-long b");
    ck_assert_str_eq(after("b"), "a-short");
}
END_TEST

START_TEST(heavy_workers_give_way_to_short_work_always_and_to_endless_work_half_the_time)
{
    enum { TICK_MS = 20, TICKS = 10000 };
    Courtesy courtesy = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        bool runs = tick % 25 < 10;
        ck_assert_int_eq(courtesy_gives_way(&courtesy, runs, now_ms += TICK_MS), runs);
    }
    int given = 0;
    for (int tick = 0, stretch = 0; tick < TICKS; tick++) {
        stretch = courtesy_gives_way(&courtesy, true, now_ms += TICK_MS) ? stretch + 1 : 0;
        given += stretch > 0;
        ck_assert_int_le(stretch, COURTESY_MOST_MS / TICK_MS);
    }
    ck_assert_double_eq_tol((double)given / TICKS, 0.5, 0.02);
}
END_TEST

START_TEST(queries_leave_a_slot_free)
{
    submit("q1", (Work){WORK_QUERY});
    submit("q2", (Work){WORK_QUERY});
    ck_assert_str_eq(step(), "q1");
    submit("flow", LIGHT("a"));
    ck_assert_str_eq(step(), "flow");
    ck_assert_str_eq(after("flow"), "");
    ck_assert_str_eq(after("q1"), "q2");
}
END_TEST

START_TEST(a_busy_table_holds_back_only_its_own_jobs)
{
    submit("compact", UPKEEP(LANE_HEAVY, "t"));
    ck_assert_str_eq(step(), "compact");
    submit("write-t", LIGHT("a", "t", .chain_ms = 9));
    submit("write-u", LIGHT("a", "u"));
    ck_assert_str_eq(step(), "write-u");
    ck_assert_str_eq(after("compact"), "write-t");
}
END_TEST

START_TEST(upkeep_waits_for_updates_and_for_an_idle_lane)
{
    expect_write("t", true);
    submit("upkeep", UPKEEP(LANE_LIGHT, "t"));
    ck_assert_str_eq(step(), "");
    submit("flow", LIGHT("a", "u"));
    expect_write("t", false);
    ck_assert_str_eq(step(), "flow");
    ck_assert_str_eq(after("flow"), "upkeep");
}
END_TEST

START_TEST(upkeep_that_has_aged_gets_a_turn)
{
    expect_write("t", true);
    Work promoted_upkeep = UPKEEP(LANE_HEAVY, "t");
    promoted_upkeep.promoted = true;
    submit("upkeep", promoted_upkeep);
    submit("a1", HEAVY("a"));
    submit("a2", HEAVY("a"));
    submit("a3", HEAVY("a"));
    ck_assert_str_eq(step(), "a1");
    ck_assert_str_eq(after("a1"), "a2");
    ck_assert_int_eq(wake_at_ms, now_ms + SCHEDULER_PATIENCE_MS);
    now_ms = wake_at_ms;
    ck_assert_str_eq(step(), "");
    ck_assert_str_eq(after("a2"), "upkeep");
}
END_TEST

START_TEST(a_retry_waits_for_its_time_and_a_withdrawn_job_never_starts)
{
    submit("retry", LIGHT("a", .not_before_ms = now_ms + 500));
    submit("withdrawn", LIGHT("a", .not_before_ms = now_ms + 100));
    ck_assert_str_eq(after("withdrawn"), "");
    ck_assert_int_eq(wake_at_ms, now_ms + 500);
    now_ms += 499;
    ck_assert_str_eq(step(), "");
    now_ms++;
    ck_assert_str_eq(step(), "retry");
    ck_assert_int_eq(wake_at_ms, 0);
}
END_TEST

/* "a b:a c:a,b" has b read a, and c read both. */
static GPtrArray *graph_of(Arena *arena, const char *text)
{
    cJSON *graph = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    cJSON *flows = cJSON_AddArrayToObject(graph, "flows");
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) names = g_strsplit_set(*word, ":,", -1);
        cJSON *flow = json_append_object(flows);
        json_add_string(flow, "name", names[0]);
        json_add_string(flow, "table", names[0]);
        cJSON_AddItemToObject(
            flow, "inputs", cJSON_CreateStringArray((const char **)names + 1, (int)g_strv_length(names) - 1));
    }
    return flow_graph_new(arena, graph, NULL);
}

static void submit_node(const FlowNode *node)
{
    scheduler_tell(scheduler,
                   &(SchedulerEvent){JOB_SUBMITTED, (void *)node,
                                     HEAVY("p", node->table, node->chain_ms, node->branch_order)},
                   now_ms);
}

/* The order in which a first load builds the flows. */
static char *snapshot_order(const char *text)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *nodes = graph_of(arena, text);
    g_autofree guint *finished_inputs = g_new0(guint, nodes->len);
    FOR_EACH (FlowNode, node, nodes)
        if (node->inputs->len == 0)
            submit_node(node);
    GString *order = g_string_new(NULL);
    for (GPtrArray *started; (started = scheduler_step(scheduler, now_ms).start)->len > 0;) {
        ck_assert_uint_eq(started->len, 1);
        FlowNode *node = started->pdata[0];
        g_string_append_printf(order, "%s%s", order->len ? " " : "", node->name);
        scheduler_tell(scheduler, &(SchedulerEvent){JOB_LEFT, node}, now_ms);
        FOR_EACH (FlowNode, dependant, node->dependants)
            if (++finished_inputs[dependant->position] == dependant->inputs->len)
                submit_node(dependant);
    }
    return g_string_free(order, false);
}

static const struct {
    const char *graph, *order;
} branches[] = {
    {"e u:e v:e u1:u v1:v u2:u v2:v", "e u u1 u2 v v1 v2"},
    {"e vendors users u:e v:e u1:u,users v1:v,vendors", "e u users u1 v vendors v1"},
    {"e u:e v:e u1:u v1:v both:u1,v1 u2:u", "e u u1 u2 v v1 both"},
    {"a b:elsewhere a1:a,a b1:b", "a a1 b b1"},
};

START_TEST(one_branch_finishes_before_the_next_starts)
{
    g_autofree char *order = snapshot_order(branches[_i].graph);
    ck_assert_str_eq(order, branches[_i].order);
}
END_TEST

START_TEST(chains_count_the_longest_way_down)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *nodes = graph_of(arena, "a b:a c:b d:a,c e:a");
    static const int lengths[] = {3, 2, 1, 0, 0};
    FOR_EACH (FlowNode, node, nodes)
        ck_assert_int_eq(node->chain_ms, lengths[node_index] + 1);
}
END_TEST

START_TEST(every_flow_of_a_large_graph_runs_once)
{
    enum { FLOWS = 5000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    g_autoptr(GString) text = g_string_new("0");
    for (int i = 1; i < FLOWS; i++)
        g_string_append_printf(text, " %d:%d,%d", i, _i ? g_rand_int_range(random, 0, i) : i - 1,
                               g_rand_int_range(random, 0, i));
    g_autofree char *order = snapshot_order(text->str);
    g_auto(GStrv) names = g_strsplit(order, " ", -1);
    ck_assert_uint_eq(g_strv_length(names), FLOWS);
}
END_TEST

typedef struct {
    Work work;
    enum { ABSENT, WAITING, STARTED } state;
} Model;

static void check_limits(const Model *jobs, int count)
{
    int running[LANE_COUNT] = {0}, light_queries = 0;
    g_autoptr(GHashTable) busy = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Model *job = jobs; job < jobs + count; job++) {
        if (job->state != STARTED)
            continue;
        running[job->work.lane]++;
        light_queries += job->work.kind == WORK_QUERY && job->work.lane == LANE_LIGHT;
        ck_assert_int_ge(now_ms, job->work.not_before_ms);
        ck_assert(!job->work.table || g_hash_table_add(busy, (char *)job->work.table));
    }
    ck_assert(running[LANE_HEAVY] <= 1 && running[LANE_LIGHT] <= 2 && light_queries <= 1);
    /* No slot idles while a flow could use it. */
    for (const Model *job = jobs; job < jobs + count; job++)
        if (job->state == WAITING && job->work.kind == WORK_FLOW && job->work.not_before_ms <= now_ms &&
            !g_hash_table_contains(busy, job->work.table))
            ck_assert_int_eq(running[job->work.lane], job->work.lane == LANE_HEAVY ? 1 : 2);
}

static Work random_work(GRand *random)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    WorkKind kind = g_rand_int_range(random, WORK_BUILD, WORK_UPKEEP + 1);
    Lane lane = g_rand_boolean(random);
    return (Work){kind,
                  lane,
                  kind <= WORK_FLOW ? names[g_rand_int_range(random, 0, 3)] : NULL,
                  kind == WORK_FLOW || kind == WORK_UPKEEP ? names[g_rand_int_range(random, 0, 4)] : NULL,
                  g_rand_int_range(random, 0, 3),
                  g_rand_int_range(random, 0, 3),
                  .promoted = lane == LANE_HEAVY && g_rand_boolean(random),
                  .not_before_ms = now_ms + g_rand_int_range(random, -9000, 3000)};
}

START_TEST(limits_hold_whatever_happens)
{
    enum { JOBS = 12, EVENTS = 2000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    Model jobs[JOBS] = {0};
    for (int i = 0; i < EVENTS; i++) {
        now_ms += g_rand_int_range(random, 0, 8000);
        Model *job = &jobs[g_rand_int_range(random, 0, JOBS)];
        *job = job->state == ABSENT ? (Model){random_work(random), WAITING} : (Model){0};
        scheduler_tell(scheduler,
                       &(SchedulerEvent){job->state == WAITING ? JOB_SUBMITTED : JOB_LEFT, job, job->work},
                       now_ms);
        GPtrArray *started = scheduler_step(scheduler, now_ms).start;
        FOR_EACH (Model, starter, started) {
            ck_assert_int_eq(starter->state, WAITING);
            starter->state = STARTED;
        }
        check_limits(jobs, JOBS);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("scheduler", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, heavy_jobs_run_alone_and_light_ones_do_not_wait_for_them);
    tcase_add_test(tests, pipelines_take_turns_slice_by_slice);
    tcase_add_test(tests, a_flow_that_has_begun_finishes_its_slices_first);
    tcase_add_test(tests, a_promoted_job_goes_next_but_cannot_starve_a_snapshot);
    tcase_add_test(tests, light_pipelines_take_turns_longest_chain_first);
    tcase_add_test(tests, heavy_workers_give_way_to_short_work_always_and_to_endless_work_half_the_time);
    tcase_add_test(tests, queries_leave_a_slot_free);
    tcase_add_test(tests, a_busy_table_holds_back_only_its_own_jobs);
    tcase_add_test(tests, upkeep_waits_for_updates_and_for_an_idle_lane);
    tcase_add_test(tests, upkeep_that_has_aged_gets_a_turn);
    tcase_add_test(tests, a_retry_waits_for_its_time_and_a_withdrawn_job_never_starts);
    tcase_add_loop_test(tests, one_branch_finishes_before_the_next_starts, 0, G_N_ELEMENTS(branches));
    tcase_add_test(tests, chains_count_the_longest_way_down);
    tcase_add_loop_test(tests, every_flow_of_a_large_graph_runs_once, 0, 2);
    tcase_add_loop_test(tests, limits_hold_whatever_happens, 0, 10);
    return suite;
}
