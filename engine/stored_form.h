#pragma once
#include "sql/tree.h"

/* Weir computes a TIMESTAMP as DuckDB's plain one, which is far faster, but Parquet must mark it as UTC. */

/* Append the SQL expression `value`, converted for writing, and after reading. */
void stored_form_print_write(const Type *type, const char *value, GString *out);
void stored_form_print_read(const Type *type, const char *value, GString *out);

/* Appends the constant that a stored integer, date or timestamp has at `ordinal` (see Range). */
void stored_form_print_ordinal(const Type *type, int64_t ordinal, GString *out);

/* DataFile.types, for a file whose visible columns are the first `count` of `columns`. */
int stored_form_digest(Arena *arena, const GPtrArray *columns, guint count);
