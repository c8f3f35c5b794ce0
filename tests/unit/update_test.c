/* The daemon, its state.db and its processes are real. The workers are this program, and follow a script,
 * because a real one cannot be made to fail on cue. */
#include "base/arena.h"
#include "base/error.h"
#include "base/fs.h"
#include "daemon/chores.h"
#include "daemon/log.h"
#include "daemon/pipeline.h"
#include "daemon/update.h"
#include "storage/commit.h"
#include "storage/pipelines.h"
#include "storage/updates.h"
#include "tests/unit/runner.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* The spec's "script" is such as "a=more,done b:a=DATA": b reads a, and each flow has an action for each try.
 * An action is an outcome, an error's code, or one of crash, hang, swell, commit and stale. Past the last,
 * tries are done. A flow with no inputs always runs. */
static cJSON *scripted_graph(const char *script)
{
    cJSON *graph = cJSON_CreateObject();
    cJSON *flows = cJSON_AddArrayToObject(graph, "flows");
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
        g_auto(GStrv) names = g_strsplit_set(sides[0], ":,", -1);
        cJSON *flow = json_append_object(flows);
        cJSON *inputs = cJSON_AddArrayToObject(flow, "inputs");
        for (char **name = names; *name; name++) {
            g_autofree char *table = g_strconcat("main.default.", *name, NULL);
            if (name == names) {
                json_add_string(flow, "table", table);
                json_add_string(flow, "key", table);
            } else {
                cJSON_AddItemToArray(inputs, cJSON_CreateString(table));
            }
        }
        json_add_string(flow, "name", names[0]);
        json_add_string(flow, "type", "STREAMING_TABLE");
        cJSON_AddBoolToObject(flow, "always_runs", !names[1]);
        json_add_string(flow, "fingerprint", "same");
        json_add_string(flow, "definition", sides[1] ?: "");
    }
    return graph;
}

/* Counts the flow's tries in a file, which outlives the worker. */
static char *next_action(const char *folder, const cJSON *flow)
{
    g_autofree char *path = g_strconcat(folder, "/tries-", json_string(flow, "name"), NULL);
    FILE *tries = fopen(path, "ae");
    (void)fputc('.', tries);
    guint count = ftell(tries);
    (void)fclose(tries);
    g_auto(GStrv) actions = g_strsplit(json_string(flow, "definition"), ",", -1);
    return g_strdup(count <= g_strv_length(actions) ? actions[count - 1] : "done");
}

/* Builds the table, with no rows. A stale commit rests on a revision that the table never had. */
static cJSON *empty_commit(const char *folder, const cJSON *flow, bool stale)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Db) db = db_open(folder, false, NULL);
    db_begin(db);
    Table *table = table_load(scratch, db, json_string(flow, "table"));
    db_rollback(db);
    table->revision += stale;
    g_autoptr(cJSON) metadata = json_parse("{\"schema\":{\"type\":\"struct\",\"fields\":[]},"
                                           "\"properties\":{\"delta.checkpointInterval\":\"1\"}}",
                                           NULL);
    return commit_describe(&(TableChange){table, COMMIT_REPLACE, .restarts = true, .swaps = true,
                                          .metadata = metadata, .checkpoint = checkpoint_new(scratch, flow)});
}

static void act(const char *folder, const cJSON *request, cJSON *reply)
{
    enum { SWELL_BYTES = 200 << 20 };
    g_autofree char *action = next_action(folder, json_get(request, "flow"));
    if (g_str_equal(action, "crash"))
        (void)raise(SIGKILL);
    if (g_str_equal(action, "swell"))
        explicit_bzero(g_malloc(SWELL_BYTES), SWELL_BYTES);
    if (g_str_equal(action, "swell") || g_str_equal(action, "hang"))
        (void)pause();
    bool fails = g_ascii_isupper(*action);
    bool commits = g_str_equal(action, "commit") || g_str_equal(action, "stale");
    if (commits)
        cJSON_AddItemToObject(reply, "commit",
                              empty_commit(folder, json_get(request, "flow"), g_str_equal(action, "stale")));
    json_add_string(reply, "outcome", fails ? "failed" : commits ? "done" : action);
    cJSON *error = fails ? cJSON_AddObjectToObject(reply, "error") : NULL;
    json_add_string(error, "code", fails ? action : NULL);
    json_add_string(error, "message", fails ? action : NULL);
    g_autofree char *reason =
        g_strdup_printf("%s slice=%d split=%d full=%d", action, (int)json_int(request, "continuation"),
                        (int)json_int(request, "split"), json_bool(request, "full_refresh"));
    json_add_string(reply, "reason", reason);
    json_add_int(reply, "continuation", json_int(request, "continuation") + 1);
    json_add_int(reply, "rows_out", 10);
}

/* Does no upkeep, but tells whether the log of table a had its third version. */
static void look_at_log(const char *folder, cJSON *reply)
{
    g_autofree char *entry = g_strdup_printf("%s/tables/main/default/a/_delta_log/%020d.json", folder, 2);
    json_add_string(reply, "outcome", "done");
    json_add_string(reply, "strategy", "skip");
    json_add_string(reply, "reason", g_file_test(entry, G_FILE_TEST_EXISTS) ? "published" : "behind");
}

/* glibc passes constructors the program's arguments. */
__attribute__((constructor)) static void be_a_worker(int argc, char **argv)
{
    if (argc < 4 || !g_str_equal(argv[1], "worker"))
        return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        g_autoptr(cJSON) request = json_parse(line, NULL);
        g_autoptr(cJSON) reply = cJSON_CreateObject();
        const char *script = json_string(json_get(request, "spec"), "script");
        if (script) {
            json_add_string(reply, "outcome", "done");
            cJSON_AddItemToObject(reply, "graph", scripted_graph(script));
        } else if (json_get(request, "table")) {
            look_at_log(argv[3], reply);
        } else {
            act(argv[3], request, reply);
        }
        g_autofree char *text = json_print(reply);
        (void)puts(text);
        (void)fflush(stdout);
    }
    _exit(EXIT_SUCCESS);
}

static Arena *arena;
static Folder *folder;
static Daemon *weir;
static cJSON *pipeline;
static const char *update_id;

static cJSON *keep(cJSON *json)
{
    return arena_own(arena, json, (GDestroyNotify)cJSON_Delete);
}

static void start_daemon(void)
{
    const Budget budget = {.lanes = {{2, (int64_t)160 * MEBIBYTE, 1}, {1, (int64_t)160 * MEBIBYTE, 1}}};
    g_autoptr(GError) error = NULL;
    weir = daemon_new(&(DaemonOptions){folder, .budget = budget}, &error);
    assert_no_error(error);
}

static void set_up(void)
{
    log_only_warnings();
    arena = arena_new();
    g_autofree char *path = g_dir_make_tmp("weir-update-XXXXXX", NULL);
    folder = folder_open(path, NULL);
    start_daemon();
}

static void tear_down(void)
{
    daemon_free(weir);
    ck_assert(fs_remove_tree(folder->path, NULL));
    folder_close(folder);
    arena_free(arena);
}

static void start_again(const char *request)
{
    g_autoptr(GError) error = NULL;
    update_id =
        arena_own(arena, update_start(weir, pipeline, keep(json_parse(request, NULL)), NULL, &error), g_free);
    assert_no_error(error);
}

static void start(const char *script, const char *request)
{
    const cJSON *spec = keep(
        json_parse(arena_printf(arena, "{\"id\":\"p\",\"name\":\"p\",\"script\":\"%s\"}", script), NULL));
    ck_assert(pipeline_save(weir, spec, NULL, true, NULL));
    db_begin(weir->db);
    pipeline = keep(pipelines_find(weir->db, "p"))->child;
    ck_assert(db_end(weir->db, NULL));
    start_again(request);
}

static const cJSON *update_now(void)
{
    db_begin(weir->db);
    cJSON *update = keep(updates_find(weir->db, "p", update_id));
    update_describe(weir, update);
    ck_assert(db_end(weir->db, NULL));
    return update;
}

static const char *final_state(void)
{
    while (g_hash_table_size(weir->updates) > 0 || weir->outage)
        (void)event_base_loop(weir->loop, EVLOOP_ONCE);
    return json_string(update_now(), "state");
}

static void run_until_try(const char *flow, size_t count)
{
    const char *path = arena_printf(arena, "%s/tries-%s", folder->path, flow);
    for (size_t length = 0; length < count;) {
        (void)event_base_loop(weir->loop, EVLOOP_ONCE);
        g_autofree char *tries = NULL;
        (void)g_file_get_contents(path, &tries, &length, NULL);
    }
}

/* One member of each of the update's flows or jobs. */
static const char *column(const char *list, const char *member)
{
    const char *text = NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(update_now(), list))
        text = arena_printf(arena, "%s%s%s", text ?: "", text ? " " : "", json_string(item, member) ?: "-");
    return text ?: "";
}

static const cJSON *job_at(int index)
{
    return cJSON_GetArrayItem(json_get(update_now(), "jobs"), index);
}

START_TEST(a_failure_skips_dependants_and_spares_other_branches)
{
    start("e u:e=DATA v:e u1:u v1:v both:u1,v1", "{}");
    ck_assert_str_eq(final_state(), "FAILED");
    ck_assert_str_eq(column("flows", "state"), "COMPLETED FAILED COMPLETED SKIPPED COMPLETED SKIPPED");
    ck_assert_str_eq(column("jobs", "flow"), "e u v v1");
    ck_assert_str_eq(json_get(update_now(), "errors")->child->valuestring, "u: DATA");
}
END_TEST

START_TEST(passing_faults_are_retried_and_a_slice_resets_the_count)
{
    start("a=PASSING,more,crash,PASSING", "{\"parameters\":{\"" RETRIES_KEY "\":\"1\"}}");
    ck_assert_str_eq(final_state(), "FAILED");
    ck_assert_str_eq(column("jobs", "state"), "FAILED COMPLETED FAILED FAILED");
    assert_contains(json_string(job_at(2), "error"), "signal 9");
    ck_assert_int_ge(json_int(job_at(1), "start_time") - json_int(job_at(0), "end_time"), 490);
}
END_TEST

START_TEST(a_heavy_job_that_outgrows_its_slot_is_split)
{
    start("a=swell,OUT_OF_MEMORY,more,done", "{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    assert_contains(json_string(job_at(0), "error"), "outgrew its heavy slot of 160 MB");
    assert_contains(json_string(job_at(2), "reason"), "slice=0 split=2");
    assert_contains(json_string(job_at(3), "reason"), "slice=1 split=0");
}
END_TEST

START_TEST(light_jobs_move_to_the_heavy_lane_and_current_flows_need_no_worker)
{
    start("a=commit,promote,more,done,OUT_OF_MEMORY b:a=commit,DATA", "{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    start_again("{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    ck_assert_str_eq(column("jobs", "lane"), "heavy heavy light");
    ck_assert_str_eq(column("jobs", "strategy"), "- - skip");
    ck_assert_str_eq(json_string(job_at(0), "reason"),
                     "promote slice=0 split=0 full=0; more slice=0 split=0 full=0");
    start_again("{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    ck_assert_str_eq(column("jobs", "lane"), "light heavy light");
    ck_assert_str_eq(column("jobs", "state"), "FAILED COMPLETED COMPLETED");
}
END_TEST

START_TEST(a_stale_commit_is_planned_again_and_the_good_one_published)
{
    start("a=stale,commit", "{\"parameters\":{\"" RETRIES_KEY "\":\"0\"}}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    ck_assert_str_eq(column("jobs", "state"), "FAILED COMPLETED");
    const char *entry =
        arena_printf(arena, "%s/tables/main/default/a/_delta_log/%020d.json", folder->path, 0);
    ck_assert(g_file_test(entry, G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(upkeep_that_waited_for_a_commit_finds_it_published)
{
    start("a=commit,commit,PASSING,commit", "{}");
    for (int i = 0; i < 2; i++) {
        ck_assert_str_eq(final_state(), "COMPLETED");
        start_again("{}");
    }
    ck_assert_str_eq(final_state(), "COMPLETED");
    while (!chores_are_done(weir->chores))
        (void)event_base_loop(weir->loop, EVLOOP_ONCE);
    db_begin(weir->db);
    ck_assert_int_eq(
        db_int(weir->db, "SELECT reason = 'published' FROM attempts WHERE update_id IS NULL AND start_ms >="
                         " (SELECT max(end_ms) FROM attempts WHERE flow = 'a') ORDER BY id"),
        1);
    ck_assert(db_end(weir->db, NULL));
}
END_TEST

START_TEST(splitting_ends)
{
    g_autoptr(GString) script = g_string_new("a=OUT_OF_MEMORY");
    for (int i = 0; i < 20; i++)
        g_string_append(script, ",OUT_OF_MEMORY");
    start(script->str, "{}");
    ck_assert_str_eq(final_state(), "FAILED");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(update_now(), "jobs")), 1 + 8);
}
END_TEST

START_TEST(stop_ends_the_update_and_frees_the_lane)
{
    start("a b:a=hang c:b", "{}");
    run_until_try("b", 1);
    g_autoptr(GError) refusal = NULL;
    ck_assert_ptr_null(update_start(weir, pipeline, keep(cJSON_CreateObject()), NULL, &refusal));
    ck_assert_int_eq(error_code(refusal), WEIR_ERROR_CONFLICT);
    ck_assert(pipeline_stop(weir, pipeline, NULL));
    ck_assert_str_eq(json_string(update_now(), "state"), "CANCELED");
    ck_assert_str_eq(column("flows", "state"), "COMPLETED STOPPED STOPPED");
    ck_assert_str_eq(column("jobs", "state"), "COMPLETED CANCELED");
    start_again("{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
}
END_TEST

START_TEST(a_restart_resumes_from_the_last_slice)
{
    start("x=DATA a b:a=more,hang c:b", "{\"full_refresh\":true}");
    run_until_try("b", 2);
    daemon_free(weir);
    start_daemon();
    ck_assert_str_eq(final_state(), "FAILED");
    ck_assert_str_eq(column("jobs", "flow"), "x a b b b c");
    ck_assert_str_eq(column("jobs", "state"), "FAILED COMPLETED COMPLETED CANCELED COMPLETED COMPLETED");
    assert_contains(json_string(job_at(4), "reason"), "slice=1 split=0 full=1");
    ck_assert_int_eq(json_int(cJSON_GetArrayItem(json_get(update_now(), "flows"), 2), "rows_out"), 20);
}
END_TEST

START_TEST(an_update_outlives_a_disk_that_is_full_for_a_while)
{
    start("a=more,PASSING b:a", "{}");
    run_until_try("a", 2);
    /* check reports through a file too, so nothing is asserted meanwhile. */
    struct rlimit limit;
    (void)getrlimit(RLIMIT_FSIZE, &limit);
    (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, limit.rlim_max});
    while (!weir->outage)
        (void)event_base_loop(weir->loop, EVLOOP_ONCE);
    (void)setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert_uint_eq(g_hash_table_size(weir->updates), 0);
    ck_assert_str_eq(final_state(), "COMPLETED");
    assert_contains(json_string(cJSON_GetArrayItem(json_get(update_now(), "jobs"), 0), "reason"),
                    "more slice=0");
    ck_assert_int_eq(json_int(json_get(update_now(), "flows")->child, "rows_out"), 20);
}
END_TEST

START_TEST(selections_take_any_spelling_and_refuse_unknown_names)
{
    start("a b:a c:b d", "{\"refresh_selection\":[\"A\"],\"full_refresh_selection\":[\"Main.`default`.c\"]}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    ck_assert_str_eq(column("flows", "state"), "COMPLETED EXCLUDED COMPLETED EXCLUDED");
    assert_contains(json_string(job_at(0), "reason"), "full=0");
    assert_contains(json_string(job_at(1), "reason"), "full=1");
    start_again("{\"refresh_selection\":[\"a\",\"other.a\"]}");
    ck_assert_str_eq(final_state(), "FAILED");
    ck_assert_str_eq(column("jobs", "flow"), "");
    assert_contains(json_get(update_now(), "errors")->child->valuestring, "'other.a'");
}
END_TEST

START_TEST(old_updates_are_forgotten_with_their_events)
{
    start("a", "{}");
    ck_assert_str_eq(final_state(), "COMPLETED");
    db_begin(weir->db);
    for (int i = 0; i < UPDATES_KEPT; i++) {
        ck_assert_ptr_nonnull(keep(updates_find(weir->db, "p", update_id)));
        int64_t later_ms = weir->now_ms + 1000 + i;
        const cJSON *added = keep(updates_add(weir->db, json_get(pipeline, "spec"),
                                              keep(cJSON_CreateObject()), "RUNNING", later_ms));
        updates_end(weir->db, json_int(json_get(added, "key"), "id"), "COMPLETED", NULL, later_ms);
    }
    ck_assert_int_eq(db_int(weir->db, "SELECT count(*) FROM updates"), UPDATES_KEPT);
    ck_assert_int_eq(db_int(weir->db, "SELECT count(*) FROM (SELECT 1 FROM events UNION ALL"
                                      " SELECT 1 FROM attempts UNION ALL SELECT 1 FROM update_flows)"),
                     0);
    ck_assert(db_end(weir->db, NULL));
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("update", &tests);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_failure_skips_dependants_and_spares_other_branches);
    tcase_add_test(tests, passing_faults_are_retried_and_a_slice_resets_the_count);
    tcase_add_test(tests, a_heavy_job_that_outgrows_its_slot_is_split);
    tcase_add_test(tests, light_jobs_move_to_the_heavy_lane_and_current_flows_need_no_worker);
    tcase_add_test(tests, a_stale_commit_is_planned_again_and_the_good_one_published);
    tcase_add_test(tests, upkeep_that_waited_for_a_commit_finds_it_published);
    tcase_add_test(tests, splitting_ends);
    tcase_add_test(tests, stop_ends_the_update_and_frees_the_lane);
    tcase_add_test(tests, a_restart_resumes_from_the_last_slice);
    tcase_add_test(tests, an_update_outlives_a_disk_that_is_full_for_a_while);
    tcase_add_test(tests, selections_take_any_spelling_and_refuse_unknown_names);
    tcase_add_test(tests, old_updates_are_forgotten_with_their_events);
    return suite;
}
