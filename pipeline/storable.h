#pragma once
#include "sql/source.h"
#include "sql/type.h"

/* Whether a Delta table can have the columns of the STRUCT `schema`. Failures point at `position`. */
bool storable_check(const Type *schema, Position position, GError **error);

/* Only that no two of its columns have one name. */
bool storable_check_names(const Type *schema, Position position, GError **error);
