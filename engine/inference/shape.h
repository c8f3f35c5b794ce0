#pragma once
#include "sql/type.h"

/* What has been seen in one place of the records: a column, a field, an array's elements or the record
 * itself. It only ever grows, and the order in which values come makes no difference. */
typedef struct Shape Shape;

typedef enum {
    SEEN_BOOLEAN = 1 << 0,
    SEEN_INTEGER = 1 << 1,
    SEEN_FRACTION = 1 << 2,
    SEEN_SPECIAL = 1 << 3, /* NaN or an infinity */
    SEEN_INEXACT = 1 << 4, /* one of the numbers would lose digits as a DOUBLE */
    SEEN_HUGE = 1 << 5,    /* one of the integers is no BIGINT */
    SEEN_CODE = 1 << 6,    /* digits that a number would not keep, as in 007 */
    SEEN_DATE = 1 << 7,
    SEEN_TIMESTAMP = 1 << 8,
    SEEN_TEXT = 1 << 9,
    SEEN_OBJECT = 1 << 10,
    SEEN_ARRAY = 1 << 11,
    SEEN_PADDED = 1 << 12, /* one of the numbers is a DOUBLE, but with more digits than that prints with */
} Seen;

typedef struct {
    guint seen;
    int whole_digits, scale; /* the most that a number had before and after its point */
} Facts;

struct Shape {
    Facts facts;
    const Type *declared; /* by files that have types of their own */
    const Type *settled;  /* what committed rows were read as; of a nested type only the kind counts */
    Shape *element;
    GPtrArray *fields; /* Shape */
    GHashTable *by_name;
    guint descendants; /* of a record: how many fields it has at all depths */

    /* Of a field. */
    const char *name;
    bool is_folder;
    const char *first_file; /* these two are not stored */
    const char *doubt;      /* the option that would give its values a type */
};

/* Fields beyond these get no column, and deeper values are JSON text. */
enum { MAX_SHAPE_FIELDS = 4000, MAX_STRUCT_FIELDS = 1000, MAX_SHAPE_DEPTH = 32 };

Shape *shape_new(Arena *arena);

/* Whether `facts` adds anything to `known`, and adding it. */
bool facts_are_news(Facts known, Facts facts);
void facts_add(Facts *known, Facts facts);

/* The field of that name in any letter case, or NULL. */
Shape *shape_find(const Shape *shape, const char *name);
/* The same, but added to `shape`, which is in `record`, if it is new. NULL if there is no room for it. */
Shape *shape_field(Arena *arena, Shape *record, Shape *shape, const char *name);
bool shape_has_room(const Shape *record, const Shape *shape);

/* Adds the fields of a STRUCT to the record. */
void shape_declare(Arena *arena, Shape *record, const Type *columns);

/* Adds a copy of all that `other` has seen, in the file `path` unless it says otherwise. Names match as the
 * reader of files matches them. */
void shape_merge(Arena *arena, Shape *record, const Shape *other, const char *path);
