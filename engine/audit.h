#pragma once
#include "base/json.h"

/* Verifies the data folder at the absolute path `folder`, which a daemon may be using, and changes nothing.
 * Returns {files, bytes, faults, notes}, for the caller to free. The last two list {path, problem, remedy};
 * a note is no damage. Unless it `is_thorough`, Parquet files are judged by their size and footer.
 * Fails only if the check itself could not be made. */
cJSON *audit_folder(const char *folder, bool is_thorough, GError **error);
