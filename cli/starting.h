#pragma once
#include "cli/connection.h"
#include "cli/follow.h"

/* The API's UpdateRequest, which the caller owns. */
cJSON *starting_request(bool full_refresh, bool force, bool continuous);
/* Adds one of its selections, unless `names` is NULL. */
void starting_select(cJSON *request, const char *key, char **names);

/* Starts an update of the pipeline of `following` once any that is active has ended, or else joins a
 * continuous one. Says which in `following`, and returns the update's id, for g_free. */
char *starting_in_turn(const Connection *connection, const cJSON *request, Following *following,
                       GError **error);
