#pragma once
#include "base/arena.h"
#include "base/json.h"

/* Spark's data types. A type is immutable, and static or in an arena. Every value may be NULL. */

typedef enum {
    TYPE_NULL,
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_BINARY,
    TYPE_DATE,
    TYPE_TIMESTAMP,
    TYPE_TIMESTAMP_NTZ,
    TYPE_YEAR_MONTH_INTERVAL,
    TYPE_DAY_TIME_INTERVAL,
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
} TypeKind;

enum { MAX_DECIMAL_PRECISION = 38, NEGATED_DIGITS = 34 /* all that Spark keeps of -x */ };

typedef enum { UNIT_YEAR, UNIT_MONTH, UNIT_DAY, UNIT_HOUR, UNIT_MINUTE, UNIT_SECOND } IntervalUnit;

typedef struct Type Type;

typedef struct {
    const char *name;
    const Type *type;
    const char *comment; /* or NULL */
} Field;

struct Type {
    TypeKind kind;
    int precision, scale; /* DECIMAL */
    const Type *key;      /* MAP */
    const Type *element;  /* ARRAY; MAP's values */
    GPtrArray *fields;    /* STRUCT: Field. A table's schema is a STRUCT. */
    /* Intervals: how many of YEAR TO MONTH's or DAY TO SECOND's units are left off at each end. */
    int units_before, units_after;
};

/* A type that has no parameters. */
const Type *type_simple(TypeKind kind);
const Type *type_decimal(Arena *arena, int precision, int scale);
const Type *type_array(Arena *arena, const Type *element);
const Type *type_map(Arena *arena, const Type *key, const Type *value);
const Type *type_struct(Arena *arena, GPtrArray *fields);
/* Both units are of years and months, or neither is. */
const Type *type_interval(Arena *arena, IntervalUnit first, IntervalUnit last);
IntervalUnit interval_first_unit(const Type *type);
IntervalUnit interval_last_unit(const Type *type);
const char *interval_unit_name(IntervalUnit unit);
Field *field_new(Arena *arena, const char *name, const Type *type);

/* Whether two names of columns, fields or tables are the same but for letter case. */
bool name_equal(const char *a, const char *b);

/* Ignores comments, and the letter case of field names. */
bool type_equal(const Type *a, const Type *b);
/* Whether the type, or one nested in it, is of `kind`. */
bool type_contains(const Type *type, TypeKind kind);
bool type_is_integer(const Type *type);
bool type_is_floating(const Type *type);
bool type_is_numeric(const Type *type);
bool type_is_interval(const Type *type);
/* DATE, TIMESTAMP or TIMESTAMP_NTZ. */
bool type_is_datetime(const Type *type);
/* ARRAY, MAP or STRUCT. */
bool type_is_nested(const Type *type);

/* As SQL spells it: "ARRAY<DECIMAL(10,2)>". */
const char *type_name(Arena *arena, const Type *type);

/* Spark's JSON form, which is also Delta's `schemaString`. The caller owns the JSON. */
cJSON *type_to_json(const Type *type);
const Type *type_from_json(Arena *arena, const cJSON *json, GError **error);
