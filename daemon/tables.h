#pragma once
#include "daemon/daemon.h"

/* Keeps the tables' folders in step with state.db. Call outside a step, unless it says otherwise. */

/* At start-up: publishes what a crash left unpublished, and empties the trash. A table whose log is ahead of
 * state.db is only reported. WEIR_ERROR_DAMAGED if the folder of all tables is gone. */
bool tables_recover(Daemon *daemon, GError **error);

/* Within a step that has committed to the table. */
void tables_publish_afterwards(Daemon *daemon, const char *table, bool in_background);
/* Within a step: what the table's log lacks is published straight after it. Accepts NULL. */
void tables_hasten_publishing(Daemon *daemon, const char *table);
/* Does nothing if the table's log is known to be complete. */
bool tables_publish(Daemon *daemon, const char *table, GError **error);

/* Within a step: the catalog has forgotten the tables in this JSON array of names. */
void tables_note_dropped(Daemon *daemon, const cJSON *names);

/* These two report their own failures, and suit step_then. */
/* Removes the files of every dead attempt. */
void tables_sweep(Daemon *daemon, void *unused);
void tables_empty_trash(Daemon *daemon, void *unused);

/* Removes the files of dead attempts without writing to state.db, for which they may have left no room. */
void tables_free_space(Daemon *daemon);
