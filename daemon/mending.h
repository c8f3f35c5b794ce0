#pragma once
#include "daemon/daemon.h"

/* Goes back, ever later, to the work after a commit that the disk refused: publishing versions, and removing
 * the files of dead jobs and dropped tables. */
typedef struct Mending Mending;

Mending *mending_new(Daemon *daemon);
void mending_free(Mending *mending);

/* These two log the failure. */
void mending_note_removal(Mending *mending, const GError *error);
/* Also tells the table's event log, now and when the Delta log has caught up. */
void mending_note_publish(Mending *mending, const char *table, const GError *error);
