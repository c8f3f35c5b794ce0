#pragma once
#include "pipeline/file_source.h"

/* schemaHints, as in 'id INT, geo.lat DOUBLE, tags.element STRING'. */

/* `columns`, a STRUCT that may have no fields, with the source's hints applied. What a hint names and no file
 * has is added. Sets `hinted_columns`. Failures are WEIR_ERROR_INVALID at the option. */
const Type *hints_apply(Tree *tree, FileSource *source, const Type *columns, GError **error);
