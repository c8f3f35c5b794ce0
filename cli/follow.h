#pragma once
#include "cli/client.h"

/* Shows an update until it ends, and then its expectations' counts, its errors and its outcome. If the update
 * is `ours`, an interrupt stops it; otherwise an interrupt only ends the watching, as a failure.
 * *completed says whether it ended well. Returns false only when the end was not seen. */
bool follow_update(Client *client, const char *pipeline_id, const char *update_id, bool ours, bool *completed,
                   GError **error);
