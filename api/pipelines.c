#include "storage/pipelines.h"

#include "api/filter.h"
#include "api/paging.h"
#include "api/pipeline_spec.h"
#include "api/routes.h"
#include "base/error.h"
#include "daemon/job.h"
#include "daemon/pipeline.h"
#include "daemon/step.h"
#include "storage/schedules.h"
#include "storage/updates.h"

enum { PAGE_SIZE_MAX = 100 };

cJSON *find_pipeline(Request *request, GError **error)
{
    return find_pipeline_named(request->daemon->db, json_string(request->parameters, "pipeline_id"), error);
}

cJSON *find_pipeline_named(Db *db, const char *wanted, GError **error)
{
    db_begin(db);
    g_autoptr(cJSON) found = pipelines_find(db, wanted);
    if (!db_end(db, error))
        return NULL;
    if (!found->child)
        fail(error, WEIR_ERROR_NOT_FOUND, "The pipeline '%s' was not found.", wanted);
    else if (found->child->next && !g_str_equal(json_string(found->child, "pipeline_id"), wanted))
        fail(error, WEIR_ERROR_INVALID, "Several pipelines are named '%s'. Use the id of the one you mean.",
             wanted);
    else
        return cJSON_DetachItemFromArray(found, 0);
    return NULL;
}

static bool check_name(Request *request, const cJSON *spec, GError **error)
{
    Db *db = request->daemon->db;
    const char *name = json_string(spec, "name");
    if (!name)
        return fail(error, WEIR_ERROR_INVALID, "'name' is required.");
    db_begin(db);
    bool taken = pipelines_name_is_taken(db, name, json_string(spec, "id"));
    return db_end(db, error) && (!taken || json_bool(request->arguments, "allow_duplicate_names") ||
                                 fail(error, WEIR_ERROR_CONFLICT,
                                      "The pipeline name '%s' is already used by another pipeline. Set "
                                      "allow_duplicate_names to use it "
                                      "anyway.",
                                      name));
}

cJSON *create_pipeline(Request *request, GError **error)
{
    g_autoptr(cJSON) spec = pipeline_spec_read(request, error);
    if (!spec)
        return NULL;
    /* A spec that was copied from another pipeline still has that one's id. */
    g_autofree char *id = g_uuid_string_random();
    cJSON_DeleteItemFromObjectCaseSensitive(spec, "id");
    json_add_string(spec, "id", id);
    if (!check_name(request, spec, error))
        return NULL;
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    if (json_bool(request->arguments, "dry_run")) {
        cJSON_DeleteItemFromObjectCaseSensitive(spec, "id");
        json_add_copy(reply, "effective_settings", spec);
        return g_steal_pointer(&reply);
    }
    json_add_string(reply, "pipeline_id", id);
    return pipeline_save(request->daemon, spec, json_get(request->arguments, "run_as"), true, error)
               ? g_steal_pointer(&reply)
               : NULL;
}

static bool check_edit(Request *request, const cJSON *pipeline, const cJSON *spec, GError **error)
{
    const cJSON *arguments = request->arguments;
    int64_t last_modified = json_int(pipeline, "last_modified");
    if (!g_str_equal(json_string(spec, "id"), json_string(pipeline, "pipeline_id")))
        return fail(error, WEIR_ERROR_INVALID, "'id' is not the id of this pipeline.");
    if (json_bool(arguments, "dry_run"))
        return fail(error, WEIR_ERROR_INVALID, "'dry_run' is not supported when editing a pipeline.");
    if (json_get(arguments, "expected_last_modified") &&
        json_int(arguments, "expected_last_modified") != last_modified)
        return fail(error, WEIR_ERROR_CONFLICT,
                    "The pipeline has been edited: last_modified is now %" G_GINT64_FORMAT ".",
                    last_modified);
    return g_str_equal(json_string(spec, "name"), json_string(pipeline, "name")) ||
           check_name(request, spec, error);
}

cJSON *edit_pipeline(Request *request, GError **error)
{
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    g_autoptr(cJSON) spec = pipeline ? pipeline_spec_read(request, error) : NULL;
    if (!spec)
        return NULL;
    if (!json_get(spec, "id"))
        json_add_string(spec, "id", json_string(pipeline, "pipeline_id"));
    if (!json_get(spec, "name"))
        json_add_string(spec, "name", json_string(pipeline, "name"));
    return check_edit(request, pipeline, spec, error) &&
                   pipeline_save(request->daemon, spec, json_get(request->arguments, "run_as"), false, error)
               ? cJSON_CreateObject()
               : NULL;
}

cJSON *delete_pipeline(Request *request, GError **error)
{
    static const Field fields[] = {{"drop_tables", FIELD_BOOLEAN}, {"force", FIELD_BOOLEAN}, {0}};
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    return pipeline && arguments_check(request->arguments, fields, false, error) &&
                   pipeline_delete(request->daemon, pipeline, json_bool(request->arguments, "drop_tables"),
                                   error)
               ? cJSON_CreateObject()
               : NULL;
}

static bool has_ended(const char *state)
{
    return g_strv_contains(CHOICES("COMPLETED", "FAILED", "CANCELED"), state);
}

/* Adds the rest of the API's PipelineInfo. */
static void add_status(Db *db, cJSON *pipeline, bool with_cause)
{
    cJSON *latest = updates_latest(db, json_string(pipeline, "pipeline_id"));
    bool running = latest->child && !has_ended(json_string(latest->child, "state"));
    const cJSON *errors = json_get(latest->child, "errors");
    /* A continuous update that runs well makes up for the one before it. */
    if (!errors && running && !json_bool(latest->child, "runs_continuously"))
        errors = json_get(latest->child->next, "errors");
    json_add_string(pipeline, "state", running ? "RUNNING" : "IDLE");
    json_add_string(pipeline, "health", errors ? "UNHEALTHY" : "HEALTHY");
    json_add_copy(pipeline, "cause", errors && with_cause ? errors->child : NULL);
    int64_t next_ms = schedules_next_ms(db, json_string(pipeline, "pipeline_id"));
    if (next_ms)
        json_add_int(pipeline, "next_update_time", next_ms);
    json_add_string(pipeline, "creator_user_name", g_get_user_name());
    json_add_string(pipeline, "run_as_user_name", g_get_user_name());
    cJSON *update;
    cJSON_ArrayForEach (update, latest) {
        cJSON_DeleteItemFromObjectCaseSensitive(update, "errors");
        cJSON_DeleteItemFromObjectCaseSensitive(update, "runs_continuously");
    }
    cJSON_AddItemToObject(pipeline, "latest_updates", latest);
}

cJSON *get_pipeline(Request *request, GError **error)
{
    Db *db = request->daemon->db;
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline)
        return NULL;
    db_begin(db);
    add_status(db, pipeline, true);
    return db_end(db, error) ? g_steal_pointer(&pipeline) : NULL;
}

static bool read_order(const cJSON *order_by, PipelineSearch *search, GError **error)
{
    bool by_id = false;
    const cJSON *item;
    cJSON_ArrayForEach (item, order_by) {
        if (order_parse(item->valuestring, "id", &search->id_descends))
            by_id = true;
        else if (order_parse(item->valuestring, "name", &search->name_descends))
            search->by_name = search->by_name || !by_id;
        else
            return fail(error, WEIR_ERROR_INVALID, "'order_by' takes id or name, then asc or desc, not '%s'.",
                        item->valuestring);
    }
    return true;
}

static bool read_filter(const cJSON *terms, PipelineSearch *search, GError **error)
{
    if (!terms->child)
        return true;
    const char *field = json_string(terms->child, "field"),
               *comparison = json_string(terms->child, "operator");
    const char *value = json_get(terms->child, "values")->child->valuestring;
    search->name_pattern = g_str_equal(field, "name") && g_str_equal(comparison, "like") ? value : NULL;
    search->source_path = g_str_equal(field, "notebook") && g_str_equal(comparison, "=") ? value : NULL;
    return (!terms->child->next && (search->name_pattern || search->source_path)) ||
           fail(error, WEIR_ERROR_INVALID,
                "'filter' takes one of name LIKE '%%text%%' and notebook='/path'.");
}

cJSON *list_pipelines(Request *request, GError **error)
{
    static const Field fields[] = {{"filter", FIELD_STRING}, {"order_by", FIELD_REPEATED}, {0}};
    g_auto(Page) page = {0};
    if (!page_begin(&page, request->arguments, fields, PAGE_SIZE_MAX, error))
        return NULL;
    PipelineSearch search = {0};
    g_autoptr(cJSON) terms = filter_parse(json_string(page.choice, "filter"), error);
    if (!terms || !read_filter(terms, &search, error) ||
        !read_order(json_get(page.choice, "order_by"), &search, error))
        return NULL;
    Db *db = request->daemon->db;
    db_begin(db);
    g_autoptr(cJSON) reply = page_reply(&page, "statuses", pipelines_list(db, &search, &page.range));
    cJSON *pipeline;
    cJSON_ArrayForEach (pipeline, json_get(reply, "statuses"))
        add_status(db, pipeline, false);
    return db_end(db, error) ? g_steal_pointer(&reply) : NULL;
}

/* A stamp's first line stands for the spec and its files. */
static bool differs_from_last_build(Request *request, const char *stamp)
{
    Db *db = request->daemon->db;
    db_begin(db);
    g_autofree char *last = pipelines_stamp(db, json_string(request->arguments, "id"));
    return db_end(db, NULL) && last && stamp && strncmp(last, stamp, strcspn(last, "\n")) != 0;
}

static cJSON *verdict(Request *request, const JobNews *news)
{
    cJSON *reply = cJSON_CreateObject();
    if (differs_from_last_build(request, json_string(news->reply, "stamp")))
        cJSON_AddTrueToObject(reply, "changed");
    cJSON_AddBoolToObject(reply, "valid", !news->error);
    cJSON_AddItemToObject(reply, "errors", news->error ? job_build_errors(news) : cJSON_CreateArray());
    cJSON_AddRawToObject(reply, "flows", json_string(news->reply, "flows_text") ?: "[]");
    json_add_copy(reply, "build", json_get(news->reply, "build"));
    json_add_copy(reply, "specs", json_get(news->reply, "specs"));
    return reply;
}

static void on_validation_news(void *request, const JobNews *news)
{
    /* A build that was cut short says nothing about the sources. */
    bool has_verdict = !news->error || json_get(news->reply, "errors");
    if (news->kind >= JOB_DONE)
        request_answer(request, has_verdict ? verdict(request, news) : NULL, news->error);
}

cJSON *validate_pipeline(Request *request, GError **error)
{
    cJSON *spec = pipeline_spec_read(request, error);
    if (!spec)
        return NULL;
    cJSON *build = job_build_request(json_string(spec, "id"), spec, NULL);
    cJSON_AddTrueToObject(build, "only_shown");
    cJSON_AddBoolToObject(build, "explain", json_bool(request->arguments, "explain"));
    cJSON_AddBoolToObject(build, "print_specs", json_bool(request->arguments, "print_specs"));
    request_defer(request);
    step_begin(request->daemon);
    job_submit(request->daemon,
               &(Job){{WORK_BUILD},
                      .request = build,
                      .listener = on_validation_news,
                      .owner = request,
                      .max_retries = JOB_RETRIES_WHILE_WAITED_FOR},
               "build");
    /* If the step fails, the job's listener hears of it. */
    (void)step_end(request->daemon, NULL);
    return NULL;
}
