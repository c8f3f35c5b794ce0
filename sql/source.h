#pragma once
#include "base/arena.h"
#include "base/json.h"

/* SQL text, and the way back from a place in it to the line and column that the user wrote. */
typedef struct Source Source;

enum { MAX_SOURCE_BYTES = 4 * 1024 * 1024, MAX_QUERY_BYTES = 16 * 1024 * 1024 };

typedef struct {
    const Source *source; /* NULL in nodes that no user wrote */
    size_t offset;        /* into the text after substitution */
} Position;

/* SET key = value, which holds for the rest of its file. */
typedef struct {
    const char *key, *value;
    Position position;
} SetStatement;

/* Copies `text`, which starts at `first_line` (from 1) of `path`. With `parameters`, an object of strings, it
 * is a pipeline's file: its SET statements are taken out, and each `${key}` outside comments is replaced.
 * Fails on an undefined key, invalid UTF-8 or too much text. */
const Source *source_new(Arena *arena, const char *path, int first_line, const char *text,
                         const cJSON *parameters, GError **error);

/* The same for a statement sent to the SQL endpoint. `markers`, which may be NULL, is {name: {value?,
 * type?}}.
 */
const Source *source_of_query(Arena *arena, const char *text, const cJSON *markers, GError **error);
/* What such a statement was given for :name, or NULL. */
const cJSON *source_marker(Position position, const char *name);

/* The length of the `${key}` that `text` starts with, or 0. */
size_t source_parameter_length(const char *text);

/* The text after substitution. */
const char *source_text(const Source *source);

/* Text that was printed from a data flow spec has origins (sql/origins.h), which then give its positions
 * their lines and key paths. `origins` is borrowed; NULL changes nothing. */
void source_set_origins(const Source *source, const char *origins);
/* Gives :name its values in a text whose ${key} are filled in already. `parameters` is borrowed. */
void source_set_parameters(const Source *source, const cJSON *parameters);
/* The origins for a copy of the text from `start` on, for g_free; NULL if the user wrote it as SQL. */
char *position_origins(Position start);

/* SetStatement, in order. */
const GPtrArray *source_settings(const Source *source);
/* The value that `key` has at a place, or NULL. */
const char *source_parameter(Position position, const char *key);

const char *position_path(Position position);
int position_line(Position position);
/* "PATH:LINE", and then ": KEY.PATH" for a place in a spec. */
const char *position_place(Arena *arena, Position position);

/* Sets a WEIR_ERROR_INVALID and returns false. The message is "PATH:LINE:COLUMN: what", then the line as the
 * user wrote it, then a caret. */
bool fail_at(GError **error, Position position, const char *format, ...) G_GNUC_PRINTF(3, 4);
