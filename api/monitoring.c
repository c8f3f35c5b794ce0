#include "api/routes.h"
#include "daemon/metrics.h"

#include <microhttpd.h>

extern const char embedded_openapi_yaml[];

cJSON *get_metrics(Request *request, GError **error)
{
    g_autofree char *text = metrics_print(request->daemon, error);
    return text ? request_send_text(request, "text/plain; version=0.0.4; charset=utf-8", text) : NULL;
}

/* The daemon listens only once it has recovered, so all that is left to ask is whether it can commit. */
cJSON *get_readiness(Request *request, G_GNUC_UNUSED GError **error)
{
    bool is_ready = !request->daemon->outage;
    const char *text = is_ready ? "ready\n" : "state.db cannot be written\n";
    return request_send_response(
        request, is_ready ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE, "text/plain; charset=utf-8",
        MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_PERSISTENT));
}

cJSON *get_openapi(Request *request, G_GNUC_UNUSED GError **error)
{
    return request_send_static(request, "application/yaml", embedded_openapi_yaml);
}
