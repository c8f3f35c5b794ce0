#pragma once
#include "engine/files/csv_record.h"
#include "engine/files/spelling.h"

/* The records of one file, from its `start` to its `end`, in any encoding and compression and before any
 * column has a type. The source's schema may be NULL. Everything lives in the arena that opened it, which
 * also closes the file. Use from one thread. A failure is the whole file's, and does not name it. */

/* A file without one good record among so many is taken to be misunderstood, not damaged. */
enum { FEWEST_TO_JUDGE = 3, ENOUGH_TO_JUDGE = 1000 };

/* The source's format, or else the one that the file's name or first bytes tell. */
bool file_format_find(const FileSource *source, const SourceFile *file, FileFormat *format, GError **error);

typedef struct CsvFile CsvFile;

CsvFile *csv_file_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error);
/* The names of the fields: trimmed, made distinct, and _c0, _c1... where the header has none. */
const GPtrArray *csv_file_names(const CsvFile *csv);
/* Whether there is a header, and it is empty for that field. */
bool csv_file_lacks_name(const CsvFile *csv, guint field);
/* Passes over empty rows. A record without a flaw has a field for each name, and holds no totals or units. */
bool csv_file_next(CsvFile *csv, Record *record, GError **error);
/* A field of the record at hand; `at` is NULL for NULL. */
Text csv_file_value(const CsvFile *csv, guint field);
/* How the file writes that field's numbers and dates. */
Spelling *csv_file_spelling(CsvFile *csv, guint field);

typedef struct JsonFile JsonFile;

/* JSON Lines, an array of objects, or objects that spread over lines. */
JsonFile *json_file_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error);
/* Does not check the record's syntax. Its text is followed by a NUL, as a JsonCursor needs. */
bool json_file_next(JsonFile *json, Record *record, GError **error);
/* For a record that is no strict JSON: the same without the comments and single quotes that the options
 * allow, valid until the next record. `at` is NULL if it has none. */
Text json_file_strict(JsonFile *json, Text raw);
Spelling *json_file_spelling(JsonFile *json);

/* The columns of a Parquet file, with the nearest of Spark's types. */
const Type *parquet_file_schema(Arena *arena, const SourceFile *file, GError **error);

/* A folder key=value beneath the source's path that partitionColumns does not leave out. */
typedef struct {
    const char *name, *value; /* the value may be NULL */
} FolderValue;

/* FolderValue, from the outermost. */
GPtrArray *folder_values(Arena *arena, const FileSource *source, const char *path);
/* The innermost that has `name`, or NULL. */
const FolderValue *folder_value_find(const GPtrArray *values, const char *name);
