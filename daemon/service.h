#pragma once
#include "daemon/daemon.h"

/* The daemon's dealings with systemd: readiness, status, the watchdog, and reloading on SIGHUP. Only the last
 * does anything where no service manager listens. */
typedef struct Service Service;

/* Takes up what has changed on disk. After a failure the daemon carries on with what it had. */
typedef bool (*Reload)(void *context, GError **error);

/* Reports that the daemon is ready at `url`, which is borrowed. */
Service *service_start(Daemon *daemon, const char *url, Reload reload, void *context);
/* Reports that it is stopping. Accepts NULL. */
void service_stop(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_stop)
