#pragma once
#include "base/json.h"

/* Reading what a client sent. Every failure is a WEIR_ERROR_INVALID that names the argument. */

enum { BODY_BYTES_MAX = 4 << 20, WAIT_MS_MAX = 3600 * 1000 };

/* Parses a body that is empty or a JSON object. Null members are dropped, at any depth. */
cJSON *arguments_from_body(const char *body, size_t length, GError **error);
/* Adds those of a query string, which win over the body's. */
bool arguments_add_query(cJSON *arguments, const char *query, GError **error);

typedef enum {
    FIELD_STRING,
    FIELD_BOOLEAN,
    FIELD_INTEGER,
    FIELD_OBJECT,
    FIELD_LIST,
    FIELD_STRING_LIST,
    FIELD_REPEATED, /* a list of strings, or one string, as a query gives it */
    FIELD_STRING_MAP,
    FIELD_UNSUPPORTED, /* refused unless it is false or empty */
} FieldKind;

typedef struct {
    const char *name; /* NULL ends a list of fields */
    FieldKind kind;
    const char *const *choices; /* for a string, the values that it may have; NULL-terminated, or NULL */
} Field;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* NULL if `fields` lacks it. */
const Field *field_find(const Field *fields, const char *name);
/* Refuses a name, itself none of `fields`, that looks like a slip for one of them. */
bool argument_check_spelling(const char *name, const Field *fields, GError **error);
/* Refuses a name that the NULL-terminated `listed` lacks. */
bool argument_check_listed(const char *name, const char *const *listed, GError **error);

/* Checks the members that `fields` lists, turning strings into the booleans, integers and lists that they
 * stand for, and dropping empty unsupported ones. If `closed`, other members count as unsupported. */
bool arguments_check(cJSON *arguments, const Field *fields, bool closed, GError **error);

/* Reads a time such as "60s" or "250ms". `ms` is left alone if the argument is missing. */
bool arguments_duration(const cJSON *arguments, const char *name, int64_t *ms, GError **error);
