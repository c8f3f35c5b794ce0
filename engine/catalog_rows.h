#pragma once
#include "engine/job.h"
#include "pipeline/lookup.h"
#include "sql/inquiry.h"

/* The analysed query that answers an inquiry. SHOW and DESCRIBE have Spark's columns. */
Rel *catalog_rows_for(Job *job, Lookup *lookup, const Defaults *defaults, const Inquiry *inquiry,
                      GError **error);
