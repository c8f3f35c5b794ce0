#pragma once
#include "pipeline/access.h"
#include "sql/tree.h"

typedef enum { FORMAT_JSON, FORMAT_CSV } FileFormat;

/* An option that is off by default, but must be stated if a file looks as if it needs it. */
typedef enum { CHOICE_UNSTATED, CHOICE_OFF, CHOICE_ON } Choice;

typedef struct {
    Choice header, trim_start;
    bool by_position; /* enforceSchema: the header's names do not count */
    bool multi_line, trim_end;
    const char *separator, *null_value;
    char quote, escape, comment; /* 0: none */
    int64_t skip_rows;
} CsvOptions;

/* A call of read_files, checked. It is the `binding` of an analysed REL_FILES, whose columns are `schema`'s.
 */
typedef struct {
    const char *path; /* absolute; a file, a folder or a glob */
    const Type *schema;
    int64_t max_files_per_slice, max_bytes_per_slice; /* 0: the user set none */
    FileFormat format;
    const GPtrArray *name_patterns; /* pathGlobFilter, as glob_expand gives it; or NULL */
    CsvOptions csv;
} FileSource;

/* Checks a REL_FILES whose arguments are analysed, and reads no file. The result lives in the tree's arena.
 */
FileSource *file_source_new(Tree *tree, const Rel *call, const Access *access, GError **error);
