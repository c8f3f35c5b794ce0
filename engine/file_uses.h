#pragma once
#include "sql/tree.h"

/* Sets `uses_rescued` in the FileSource of each REL_FILES of `query`: whether the query's result or its
 * choice of rows depends on that column. Where it does not, what would be rescued must go to the quarantine.
 */
void file_uses_note(Tree *tree, const Rel *query);
