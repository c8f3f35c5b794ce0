#include "cli/settings.h"

#include <stddef.h>

enum { WORKERS_MAX = 1024 };

#define AT(member) offsetof(Settings, member)

const Setting settings_table[] = {
    {"config", SETTING_PATH, AT(config), "FILE", "A file of further options, one 'name = value' a line"},
    {"data", SETTING_PATH, AT(data), "DIR", "The data folder, made if missing (required)"},
    {"listen", SETTING_TEXT, AT(listen), "HOST:PORT", "Where the API listens; port 0 picks one",
     "127.0.0.1:8470"},
    {"tls-cert", SETTING_PATH, AT(tls_cert), "FILE", "Serve HTTPS with this PEM certificate chain"},
    {"tls-key", SETTING_PATH, AT(tls_key), "FILE", "The certificate's key"},
    {"behind-proxy", SETTING_SWITCH, AT(is_behind_proxy), NULL,
     "Listen beyond loopback without TLS, because a proxy provides it"},
    {"log-format", SETTING_TEXT, AT(log_format), "FORMAT",
     "text, journal or json; by default journal under systemd, and otherwise text"},
    {"allow-path", SETTING_PATHS, AT(daemon.allowed_paths), "DIR",
     "A folder beside DIR/files that pipelines may read"},
    {"memory", SETTING_SIZE, AT(memory_bytes), "SIZE",
     "For all processes together, such as 2G; by default 60% of the limit"},
    {"snapshot-workers", SETTING_COUNT, AT(workers[LANE_HEAVY]), "N", "Heavy jobs at once", "1", WORKERS_MAX},
    {"incremental-workers", SETTING_COUNT, AT(workers[LANE_LIGHT]), "N",
     "Light jobs at once, by default one a core and at least two", .most = WORKERS_MAX},
    {"allow-webhook", SETTING_TEXTS, AT(daemon.allowed_webhooks), "URL",
     "A URL at or below which webhooks may be called"},
    {"query-seconds", SETTING_COUNT, AT(daemon.query_seconds), "N", "How long a query may run", "300",
     G_MAXINT32},
    {"query-disk", SETTING_SIZE, AT(daemon.query_disk_bytes), "SIZE",
     "Disk for what a query spills, and again for all kept results", "4G"},
    {"stall-seconds", SETTING_COUNT, AT(daemon.stall_seconds), "N",
     "How long a worker may hang before it is killed", "120", G_MAXINT32},
    {"spark-home", SETTING_PATH, AT(daemon.spark.home), "DIR",
     "The Spark that runs heavy jobs for pipelines that ask for it"},
    {"spark-master", SETTING_TEXT, AT(daemon.spark.master), "URL", "Its cluster, as spark-submit's --master"},
    {"spark-conf", SETTING_TEXTS, AT(daemon.spark.settings), "KEY=VALUE", "As spark-submit's --conf"},
    {0},
};
