#pragma once
#include "base/tally.h"
#include "storage/db.h"

/* What state.db says of pipelines, tables and flows, as metrics. */
typedef struct Gauges Gauges;

Gauges *gauges_new(void);
/* Accepts NULL. */
void gauges_free(Gauges *gauges);

/* Inside the caller's transaction. A table's files are added up only if it has a new version. */
void gauges_read(Gauges *gauges, Db *db, int64_t now_ms, Tally *tally);
