#pragma once
#include "engine/job.h"

/* Publishes a Delta checkpoint of the table's newest version. */
bool log_checkpoint_write(Job *job, const Table *table, Seal *seal, GError **error);
