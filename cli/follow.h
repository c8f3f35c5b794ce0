#pragma once
#include "cli/client.h"

typedef struct {
    Client *client;
    const char *pipeline_id;
    bool is_ours;   /* an interrupt stops the update; otherwise it only ends the watching, as a failure */
    bool is_silent; /* nothing is printed */
} Following;

/* Shows an update until it ends, and then its expectations' counts, its errors and its outcome.
 * *completed says whether it ended well. Returns false only when the end was not seen. */
bool follow_update(const Following *following, const char *update_id, bool *completed, GError **error);
