#pragma once
#include "engine/job.h"

/* What to read in place of a table's `leaf` that has a KeyLookup (plan/lookup.h): the rows that indexes hold,
 * and a scan of the files that have none yet, for which they are ordered. The tree has no KeyLookup. */
Rel *search_rows(Job *job, const Rel *leaf, GError **error);
