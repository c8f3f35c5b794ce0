#pragma once
#include "engine/inference/shape.h"
#include "pipeline/file_source.h"

/* From what has been seen to the types that it is read as. */

/* The record's columns, folders last; possibly none. A settled type gives way only to a wider one, and only
 * as the source's `evolution` allows: a value that fits neither is rescued. */
const Type *shape_columns(Arena *arena, const Shape *record, const FileSource *source);

/* A record as a checkpoint keeps it, with `type`, which shape_columns gave, settled. The caller owns it.
 */
cJSON *shape_to_json(const Shape *shape, const Type *type);
Shape *shape_from_json(Arena *arena, const cJSON *json);
