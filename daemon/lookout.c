#include "daemon/lookout.h"

#include "daemon/job.h"
#include "daemon/pace.h"
#include "daemon/step.h"

enum {
    POLL_MS = 5000,
    POLL_REST = 200, /* times as long as a listing took */
};

struct Lookout {
    Daemon *daemon;
    const char *pipeline_id;
    const cJSON *flow;
    void (*on_sighting)(void *context, const Sighting *sighting);
    void *context;
    Watch *watch;
    Timer *next_look;
    Job *job;
    char *signature;
    bool is_prompted, job_was_prompted;
    Pace pace;
    int64_t not_before_ms;
};

static void look_soon(Lookout *lookout)
{
    timer_set(lookout->next_look, lookout->not_before_ms - timer_now_ms());
}

static void on_change(void *context)
{
    Lookout *lookout = context;
    if (!lookout->is_prompted && !lookout->job)
        look_soon(lookout);
    lookout->is_prompted = true;
}

static void take_look(Lookout *lookout, const cJSON *reply)
{
    const char *signature = json_string(reply, "signature");
    const Sighting sighting = {!signature || g_strcmp0(signature, lookout->signature) != 0,
                               lookout->job_was_prompted, json_bool(reply, "volatile")};
    g_free(lookout->signature);
    lookout->signature = g_strdup(signature);
    lookout->not_before_ms = pace_note(&lookout->pace, !signature || !sighting.has_changed);
    if (signature)
        watch_set_folders(lookout->watch, json_get(reply, "folders"));
    if (lookout->is_prompted)
        look_soon(lookout);
    else if (!signature || cJSON_GetArraySize(json_get(reply, "folders")) > 0)
        timer_set(lookout->next_look, MAX(POLL_MS, POLL_REST * json_int(reply, "listing_ms")));
    lookout->on_sighting(lookout->context, &sighting);
}

static void on_news(void *owner, const JobNews *news)
{
    Lookout *lookout = owner;
    if (news->kind >= JOB_DONE)
        lookout->job = NULL;
    if (news->kind == JOB_DONE || news->kind == JOB_FAILED)
        take_look(lookout, news->error ? NULL : news->reply);
}

static void look(void *context)
{
    Lookout *lookout = context;
    Daemon *daemon = lookout->daemon;
    lookout->job_was_prompted = lookout->is_prompted;
    lookout->is_prompted = false;
    cJSON *request = cJSON_CreateObject();
    json_add_string(request, "kind", "look");
    json_add_copy(request, "flow", lookout->flow);
    const Job job = {.work = {WORK_BUILD, .pipeline = lookout->pipeline_id},
                     .request = request,
                     .listener = on_news,
                     .owner = lookout};
    step_begin(daemon);
    lookout->job = job_submit(daemon, &job, "look");
    (void)step_end(daemon, NULL);
}

Lookout *lookout_new(Daemon *daemon, const char *pipeline_id, const cJSON *flow,
                     void (*on_sighting)(void *context, const Sighting *sighting), void *context)
{
    if (!daemon->watcher)
        daemon->watcher = watcher_new(daemon->loop, daemon->background);
    Lookout *lookout = g_new(Lookout, 1);
    *lookout = (Lookout){daemon,
                         pipeline_id,
                         flow,
                         on_sighting,
                         context,
                         watch_new(daemon->watcher, on_change, lookout),
                         timer_new(daemon->loop, look, lookout)};
    look_soon(lookout);
    return lookout;
}

void lookout_free(Lookout *lookout)
{
    if (!lookout)
        return;
    job_cancel(lookout->job, "the update has ended");
    watch_free(lookout->watch);
    timer_free(lookout->next_look);
    g_free(lookout->signature);
    g_free(lookout);
}
