#pragma once
#include "base/json.h"

#define PIPELINES_ROUTE "/api/2.0/pipelines"
#define STATEMENTS_ROUTE "/api/2.0/sql/statements"

/* An HTTP connection to one daemon. */
typedef struct Client Client;

/* Any of these may be NULL. Files are read for each call, so a command outlives a new token or certificate.
 */
typedef struct {
    const char *token;
    const char *token_file; /* wins over `token` */
    const char *ca_file;    /* in place of the system's authorities */
    const char *pin_file;   /* the hash of the daemon's public key, in place of any authority and host name */
} Credentials;

/* Copies its arguments. */
Client *client_new(const char *base_url, const Credentials *credentials);
/* Accepts NULL. */
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* Sends `body`, which may be NULL, to the formatted path; the caller owns the reply. A NUL in a reply's
 * string becomes TEXT_NUL. A refusal has the daemon's message, and is NOT_FOUND for 404, CONFLICT for 409 and
 * otherwise INVALID; a daemon that does not answer is PASSING. */
cJSON *client_call(Client *client, const char *method, const cJSON *body, GError **error, const char *path,
                   ...) G_GNUC_PRINTF(5, 6);
/* The same, for a call whose reply holds nothing of interest. */
bool client_send(Client *client, const char *method, const cJSON *body, GError **error, const char *path);

/* As client_call, but POSTs JSON Lines. `idempotency_key` may be NULL. */
cJSON *client_post_lines(Client *client, const char *path, const char *lines, size_t length,
                         const char *idempotency_key, GError **error);
