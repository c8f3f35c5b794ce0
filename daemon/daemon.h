#pragma once
#include "daemon/folder.h"
#include "daemon/pool.h"
#include "daemon/scheduler.h"
#include "daemon/spark_application.h"
#include "daemon/timer.h"
#include "daemon/watcher.h"
#include "storage/events.h"

typedef struct {
    const Folder *folder; /* borrowed, as are the next two */
    char **allowed_paths;
    char **secret_paths;     /* files that no job may read, even under an allowed path */
    char **allowed_webhooks; /* borrowed; may be NULL */
    int64_t query_seconds;   /* this and the next are 0 for no limit */
    int64_t query_disk_bytes;
    int64_t stall_seconds;
    Budget budget;
    SparkOptions spark; /* borrowed */
    /* It serves commands that found no daemon: it starts nothing unasked, and leaves after the last of them.
     */
    bool is_private;
} DaemonOptions;

/* All that the parts of the daemon share. Everything runs on the event loop's thread. */
typedef struct Daemon {
    DaemonOptions options;
    struct event_base *loop;
    Db *db;
    Scheduler *scheduler;
    Pool *pool;
    struct SparkLane *spark;

    int64_t now_ms;   /* when the current step began */
    int64_t event_ms; /* the time that its events get */
    int64_t last_event_ms;
    int64_t clock_lead_ms; /* of the time of day over the steady clock, as state.db has it */
    GQueue sequels;        /* what follows it once it is committed */
    Timer *next_step;

    GHashTable *jobs;   /* the set of every Job */
    GPtrArray *running; /* those that hold a slot */
    int heavy_users;    /* jobs and updates for which heavy workers should stay */

    GHashTable *updates;      /* a pipeline's id to its active Update, unless that lies dormant in state.db */
    GHashTable *asked_for;    /* ids of the pipelines whose updates a private daemon may resume */
    GHashTable *light_job_ms; /* table to how long its last light job took, up to a minute */
    GHashTable *unpublished;  /* names of tables whose Delta log may lack a commit */
    GHashTable *statements;   /* by id */
    GHashTable *push_lines;   /* by the folder of their inbox */
    GHashTable
        *push_targets; /* "pipeline-id name" to the table that takes pushes, until a pipeline changes */
    struct Chores *chores;
    struct Publisher *publisher;
    struct Mending *mending;
    struct Duty *runs;
    struct Duty *schedules;
    struct Webhooks *webhooks;
    struct Metrics *metrics;
    Timer *after_events; /* if there is one, it is set whenever an event is added */
    Background *background;
    Watcher *watcher;  /* NULL until a continuous update needs it */
    Timer *next_retry; /* of a continuous pipeline whose update failed */

    GError *outage; /* why a step failed, until its work has been taken up again */
    int64_t outage_at_ms;
    int outages; /* in quick succession */
    Timer *recovery;

    struct event *signals[2];
    Timer *client_watch;

    /* Told the id of each update or statement that ends. It must not call back before the loop's next turn.
     */
    void (*on_end)(void *listener, const char *id);
    void *listener;
} Daemon;

/* Opens state.db, finishes what a crash left undone, and resumes updates. */
Daemon *daemon_new(const DaemonOptions *options, GError **error);
/* Serves until SIGTERM or SIGINT, or until a private daemon's work is over. */
void daemon_run(Daemon *daemon);
/* Then kills the running jobs, and leaves their updates for the next start to resume. */
void daemon_stop(Daemon *daemon);
/* Accepts NULL. */
void daemon_free(Daemon *daemon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Daemon, daemon_free)

void daemon_announce_end(Daemon *daemon, const char *id);
/* Kills all jobs and forgets all that state.db does not hold. The daemon soon resumes from there. */
void daemon_start_over(Daemon *daemon, const GError *why);
