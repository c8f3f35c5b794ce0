#include "daemon/service.h"

#include "daemon/log.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

enum { STATUS_MS = 2000, BEATS_PER_WATCHDOG = 3 };

struct Service {
    Daemon *daemon;
    const char *url;
    Reload reload;
    void *context;
    struct event *hangup;
    Timer *beat;
    int64_t watchdog_ms; /* 0 if there is none */
    char *status;        /* as last sent */
    bool reload_failed;
};

static char *describe(const Service *service)
{
    const Daemon *daemon = service->daemon;
    if (daemon->outage)
        return g_strdup("Degraded: state.db cannot be written");
    return g_strdup_printf("Serving %s; active updates: %u, running jobs: %u%s", service->url,
                           g_hash_table_size(daemon->updates), daemon->running->len,
                           service->reload_failed ? "; the last reload failed" : "");
}

static void report_ready(Service *service)
{
    g_free(service->status);
    service->status = describe(service);
    (void)sd_notifyf(false, "READY=1\nSTATUS=%s", service->status);
}

/* On the event loop, so that the beats end if that hangs. */
static void beat(void *context)
{
    Service *service = context;
    g_autofree char *before = service->status;
    service->status = describe(service);
    if (!g_str_equal(before, service->status))
        (void)sd_notifyf(false, "STATUS=%s", service->status);
    if (service->watchdog_ms)
        (void)sd_notify(false, "WATCHDOG=1");
    timer_set(service->beat,
              service->watchdog_ms ? MIN(service->watchdog_ms / BEATS_PER_WATCHDOG, STATUS_MS) : STATUS_MS);
}

static void on_hangup(G_GNUC_UNUSED int number, G_GNUC_UNUSED short what, void *context)
{
    Service *service = context;
    (void)sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" G_GINT64_FORMAT, g_get_monotonic_time());
    g_autoptr(GError) error = NULL;
    service->reload_failed = !service->reload(service->context, &error);
    if (service->reload_failed)
        log_error("cannot reload: %s", error->message);
    else
        log_info("reloaded");
    report_ready(service);
}

Service *service_start(Daemon *daemon, const char *url, Reload reload, void *context)
{
    uint64_t watchdog_us = 0;
    (void)sd_watchdog_enabled(false, &watchdog_us);
    Service *service = g_new(Service, 1);
    *service = (Service){daemon,
                         url,
                         reload,
                         context,
                         .hangup = evsignal_new(daemon->loop, SIGHUP, on_hangup, service),
                         .beat = timer_new(daemon->loop, beat, service),
                         .watchdog_ms = (int64_t)(watchdog_us / 1000)};
    (void)evsignal_add(service->hangup, NULL);
    report_ready(service);
    if (g_getenv("NOTIFY_SOCKET"))
        timer_set(service->beat, 0);
    return service;
}

void service_stop(Service *service)
{
    if (!service)
        return;
    (void)sd_notify(false, "STOPPING=1\nSTATUS=Stopping");
    event_free(service->hangup);
    timer_free(service->beat);
    g_free(service->status);
    g_free(service);
}
