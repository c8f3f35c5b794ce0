#pragma once
#include "base/arena.h"
#include "base/json.h"

/* What a JSON or YAML file holds, with the line that each part was written on. Values live in an arena. */

enum {
    MAX_VALUE_DEPTH = 64,
    /* What a file's values may weigh, with each alias and template written out. */
    MAX_VALUE_BYTES = 128 * 1024 * 1024,
};

typedef enum { VALUE_NULL, VALUE_BOOLEAN, VALUE_NUMBER, VALUE_TEXT, VALUE_LIST, VALUE_MAP } ValueKind;

/* How a text's lines relate to the file's. */
typedef enum { LINES_ONE, LINES_KEPT, LINES_FOLDED } ValueLines;

typedef struct Value Value;
struct Value {
    ValueKind kind;
    ValueLines lines;
    int line;         /* of its key, if it has one */
    int text_line;    /* of a scalar's first character */
    const char *text; /* a scalar as it was written, so 1.10 stays 1.10 */
    const char *key;  /* in a map */
    Value *parent, *first, *last, *next;
    guint index, count; /* its place in its parent; how many it holds */
    bool flawed;        /* there was a complaint about it or about something in it */
};

#define FOR_VALUES(item, holder) for (Value * (item) = value_first(holder); (item); (item) = (item)->next)

Value *value_new(Arena *arena, ValueKind kind, int line, const char *text);
/* A deep copy, in no parent. Texts are shared. */
Value *value_copy(Arena *arena, const Value *value);
/* `key` is NULL for a list. */
void value_append(Value *holder, const char *key, Value *value);
void value_detach(Value *value);

/* These accept NULL, and give NULL or false for what is not there. */
Value *value_first(const Value *holder);
Value *value_get(const Value *map, const char *key);
const char *value_text(const Value *map, const char *key);
bool value_is_true(const Value *value);

bool value_is_scalar(const Value *value);
/* The memory that a copy of it would take, and how many levels it has. */
size_t value_weight(const Value *value);
int value_depth(const Value *value);

/* Its key path, such as datasets[2].columns[0].name. It holds no control character. */
void value_print_path(const Value *value, GString *out);
cJSON *value_to_json(const Value *value);

/* Where complaints about one file's values go. */
typedef struct {
    Arena *arena;
    const char *path;
    const char *copy;    /* which copy of a template this is, such as "for_each[3]"; or NULL */
    GPtrArray *messages; /* in the arena; NULL before the first */
    guint count;         /* with those that were too many to keep */
} Problems;

#define COMMA_ADVICE "; within [ ] and { }, quote text that holds a comma"

/* Adds a message that names its place already. */
void problems_add(Problems *problems, const char *message);

/* These add "PATH:LINE: KEY.PATH: what", or "PATH:LINE: what", and return false. */
bool complain(Problems *problems, Value *value, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool complain_at_line(Problems *problems, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The key path and the template's copy, as complaints show them. */
void problems_print_place(const Problems *problems, const Value *value, GString *out);

/* Complains of each key that `map` has twice. */
bool value_check_keys(Value *map, Problems *problems);
