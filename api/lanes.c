#include "api/arguments.h"
#include "api/routes.h"
#include "daemon/lane_status.h"

cJSON *get_lanes(Request *request, GError **error)
{
    int64_t last_ms = 0;
    if (!arguments_duration(request->arguments, "last", &last_ms, error))
        return NULL;
    db_begin(request->daemon->db);
    g_autoptr(cJSON) status = lane_status(request->daemon, last_ms);
    return db_end(request->daemon->db, error) ? g_steal_pointer(&status) : NULL;
}
