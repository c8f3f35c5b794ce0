#pragma once
#include "engine/files/records.h"
#include "engine/files/slot.h"

/* The row that a record is becoming. It lives in its arena. Use from one thread. */
typedef struct {
    const FileSource *source;
    Slot *columns; /* the schema's */
    /* What fitted no column, as JSON members with a comma after each. NULL if no column would keep it. */
    GString *rescued;
    /* Of the file at hand: for each column, the folder that stands in where a record lacks it, or NULL. */
    const FolderValue **folders;

    /* The rest is private. */
    const SourceFile *file;
    Spelling *folder_spelling;
    Slot *rescued_column, *metadata;
} Row;

Row *row_new(Arena *arena, const FileSource *source);

/* The chunk has the columns of file_source_columns. */
void row_begin_chunk(Row *row, duckdb_data_chunk chunk);
void row_end_chunk(Row *row);
/* `arena` lasts while the file is read. */
void row_begin_file(Row *row, Arena *arena, const SourceFile *file);

/* For a column that the record lacks. */
bool row_set_missing(Row *row, guint column, idx_t index, GError **error);
/* Rescues a text, or else fails as slot_refuse does. */
bool row_set_misfit(Row *row, Slot *column, idx_t index, Text value, GError **error);
void row_rescue_text(Row *row, const char *name, Text value);

/* Writes the rescued column, and returns whether it has a value. */
bool row_finish(Row *row, idx_t index);
/* Forgets what was written at `index`. */
void row_discard(Row *row, idx_t index);
/* Writes _metadata for rows of the file at hand. */
void row_set_metadata(Row *row, idx_t first, idx_t end);
