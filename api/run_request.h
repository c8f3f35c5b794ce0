#pragma once
#include "api/request.h"

/* Checks the arguments of runs/submit, and returns the record that run_submit takes, for the caller to free.
 */
cJSON *run_request_read(Request *request, GError **error);
