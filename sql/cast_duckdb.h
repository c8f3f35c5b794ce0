#pragma once
#include "sql/type.h"

/* Forms, as in the function table, that depend on a value's type. $1 is the value. */

/* Spark's cast, or NULL if there is none. */
const char *cast_duckdb(Arena *arena, const Type *from, const Type *to, bool is_try);
/* To `type` from any that sql/widen.h widens to it. Fields match by name. */
const char *retype_duckdb(Arena *arena, const Type *type);
/* The value as Spark writes it in JSON. */
const char *json_duckdb(Arena *arena, const Type *type);
/* Something that DuckDB sorts as Spark sorts the value: they differ on NULLs inside arrays and structs. */
const char *sort_key_duckdb(Arena *arena, const Type *type);

/* `form` with `value`, another form, in the place of $1. */
const char *form_apply(Arena *arena, const char *form, const char *value);
/* The length of the quoted text or the one character that `form` starts with. */
size_t form_piece_length(const char *form);
const char *form_type(Arena *arena, const Type *type);
const char *form_string(Arena *arena, const char *text);
const char *form_name(Arena *arena, const char *name);
