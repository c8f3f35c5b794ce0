#pragma once
#include "pipeline/access.h"
#include "sql/tree.h"

/* FORMAT_UNSTATED leaves it to each file's name and first bytes. */
typedef enum { FORMAT_UNSTATED, FORMAT_JSON, FORMAT_CSV, FORMAT_PARQUET, FORMAT_TEXT } FileFormat;

/* An option that, unless it is stated, each file settles by how it looks. */
typedef enum { CHOICE_UNSTATED, CHOICE_OFF, CHOICE_ON } Choice;

typedef enum { MODE_PERMISSIVE, MODE_DROP_MALFORMED, MODE_FAIL_FAST } ParseMode;

typedef enum {
    EVOLUTION_ADD_COLUMNS,
    EVOLUTION_ADD_AND_WIDEN,
    EVOLUTION_RESCUE,
    EVOLUTION_FAIL,
    EVOLUTION_NONE,
} Evolution;

typedef struct {
    Choice header, trim_start;
    bool by_position; /* enforceSchema: the header's names do not count */
    bool trim_end;
    bool keep_summary_rows; /* totals and units are records */
    const char *separator;  /* NULL: detected */
    const char *null_value;
    char quote, escape, comment; /* 0: none */
    bool is_escape_stated;
    char decimal_mark; /* 0: detected */
    int64_t skip_rows;
} CsvOptions;

typedef struct {
    bool infer_timestamps, primitives_as_strings;
    bool allow_comments, allow_single_quotes;
} JsonOptions;

/* In place of a path: no files but those of pushed rows. */
#define PUSHED_PATH "pushed:"

/* A call of read_files or cloud_files, checked. It is the `binding` of an analysed REL_FILES. */
typedef struct {
    const char *path; /* absolute; a file, a folder or a glob */
    /* The columns that records and folders fill. If `is_inferred`, it is NULL until inference sets it. */
    const Type *schema;
    int64_t max_files_per_slice, max_bytes_per_slice; /* 0: the user set none */
    FileFormat format;
    const GPtrArray *name_patterns; /* pathGlobFilter, as glob_expand gives it; or NULL */

    bool is_inferred, infer_column_types;
    const char *hints; /* schemaHints as written, or NULL */
    Position hints_position;
    const GPtrArray *hinted_columns; /* names; inference sets it */
    Evolution evolution;
    const char *rescued_column;         /* or NULL */
    const GPtrArray *partition_columns; /* names; NULL takes every key=value folder */

    bool include_existing_files, allow_overwrites, ignore_missing_files, ignore_corrupt_files;
    bool has_modified_after, has_modified_before;
    int64_t modified_after_us, modified_before_us; /* both exclusive */

    ParseMode mode;
    Choice multi_line;
    bool whole_text;
    const char *encoding;                       /* iconv's name; NULL is UTF-8 */
    const char *date_format, *timestamp_format; /* or NULL */
    const char *time_zone;                      /* of times that name none; NULL is UTC */
    CsvOptions csv;
    JsonOptions json;

    /* Whether anything in the query depends on the rescued column. */
    bool uses_rescued;

    /* The files that hold the rows pushed to the flow's table, which it reads too; or NULL. Of the last, only
     * `pushed_bytes` count. */
    const GPtrArray *pushed;
    int64_t pushed_bytes;
} FileSource;

/* Checks a REL_FILES whose arguments are analysed, and reads no file. The result lives in the tree's arena.
 */
FileSource *file_source_new(Tree *tree, const Rel *call, const Access *access, GError **error);

/* The columns of the REL_FILES, once `schema` is set: those, then the rescued column if there is one, then
 * _metadata unless the schema has that name. */
const Type *file_source_columns(Arena *arena, const FileSource *source);

/* Whether the last of those columns is the file's metadata. */
bool file_source_has_metadata(const FileSource *source);
