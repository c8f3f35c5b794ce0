#pragma once
#include "daemon/daemon.h"

/* Finds the tables whose upkeep is due and has it done. Unless the daemon is private, it looks at all tables
 * at start-up and every hour. */
typedef struct Chores Chores;

Chores *chores_new(Daemon *daemon);
/* Call when the daemon has no jobs. */
void chores_free(Chores *chores);

/* Looks at the table shortly. */
void chores_consider(Chores *chores, const char *table);
/* The table is being dropped. Call within a step. */
void chores_cancel(Chores *chores, const char *table);

bool chores_are_done(const Chores *chores);
