#pragma once
#include "api/request.h"

/* Checks a request that holds a spec, and returns the spec without the request's own arguments. It need not
 * have a name. */
cJSON *pipeline_spec_read(const Request *request, GError **error);

/* Checks the keys that the daemon itself reads in a configuration, which may be NULL. */
bool pipeline_spec_check_configuration(const cJSON *configuration, GError **error);

/* Blanks the webhooks of every spec in a reply: such a URL is often itself the secret that lets one post
 * there. */
void pipeline_spec_hide_webhooks(cJSON *reply);
