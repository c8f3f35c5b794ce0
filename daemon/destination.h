#pragma once
#include <curl/curl.h>
#include <glib.h>
#include <stdbool.h>

/* Where webhooks may go. URLs are compared as libcurl, which then requests them, reads them. Failures are
 * WEIR_ERROR_INVALID. */

/* Checks the operator's list, which may be NULL. */
bool destinations_check(char **allowed, GError **error);

/* Whether `url` has the scheme, host and port of one of `allowed`, and a path that is its path or below it.
 */
bool destination_check(char **allowed, const char *url, GError **error);

/* "scheme://host:port", for messages: the rest of a URL is often a secret. For g_free. */
char *destination_origin(const char *url);
