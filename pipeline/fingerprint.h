#pragma once
#include "pipeline/lookup.h"

/* A digest of all that decides the rows that `feed`, if any, gives `table`, which `lookup` has analysed.
 * White space, SQL comments, COMMENT and TBLPROPERTIES do not count. It lives in the tree's arena. */
const char *fingerprint_of(const Lookup *lookup, const Dataset *table, const Feed *feed);

/* Adds `text` so that it cannot run into the next. */
void fingerprint_add(GChecksum *digest, const char *text);
