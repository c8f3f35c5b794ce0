#pragma once
#include "pipeline/spec/value.h"

/* The JSON Schemas under schemas/, which are compiled into the program. */
typedef enum { SCHEMA_DATAFLOW, SCHEMA_VERSION_MAPPING, SCHEMA_GLOBAL, SCHEMA_COUNT } SchemaKind;

const char *schema_text(SchemaKind kind);
/* "dataflow.schema.json" and so on. */
const char *schema_file_name(SchemaKind kind);

/* The result lives in `arena`, and any thread may check against it. */
const cJSON *schema_load(Arena *arena, SchemaKind kind);

/* Complains of all that in `value` breaks `schema`. */
bool schema_check(const cJSON *schema, Value *value, Problems *problems);
