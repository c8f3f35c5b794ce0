#pragma once
#include "engine/files/json_cursor.h"
#include "engine/functions/scalar.h"

/* JSON in a STRING, read and written as Spark's functions do. */

/* A cursor, good for this row, at the start of the first argument. Strings may be in single quotes, and
 * `for_paths`, as opposed to from_json, hold control characters. Failures leave no error: malformed JSON is
 * NULL to Spark. */
JsonCursor json_argument(Call *call, bool for_paths);

/* Moves to the next item of an array or object whose opening bracket comes next, for `*count` 0, or whose
 * last item has just been read. After the end, returns false and makes `*count` negative if the JSON is
 * malformed. */
static inline bool json_next(JsonCursor *cursor, char closing, int *count)
{
    if (*count < 0)
        return false;
    cursor->at += !*count;
    if (json_take(cursor, closing))
        return false;
    if ((*count)++ && !json_take(cursor, ','))
        *count = -1;
    return *count > 0;
}

typedef struct {
    bool escapes_pairs; /* writes a character beyond U+FFFF as two escapes, as Spark does in places */
    bool allows_nan;    /* reads NaN and the infinities without quotes */
} JsonStyle;

/* Whether it is one of Java's spellings of NaN and the infinities. */
bool json_is_special_number(Text text);

void json_append_string(Text text, JsonStyle style, GString *out);
/* Appends the next value without white space, and with its numbers and strings spelt as Java spells them. */
bool json_copy_value(JsonCursor *cursor, JsonStyle style, GString *out);
/* Checks the next value, and gives it as written. */
bool json_pass_value(JsonCursor *cursor, JsonStyle style, Text *written);
