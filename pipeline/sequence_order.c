#include "pipeline/sequence_order.h"

#include "sql/analyse.h"
#include "sql/build.h"

/* An ISO 8601 time as a count of seconds, which has 12 digits in the years 0 to 9999,
 * followed by all the digits of its fraction. NULL for other text. A time without an offset is taken as UTC,
 * where the clocks skip none. */
static Expr *sortable_time(Tree *tree, Expr *value)
{
    /* A cast takes no decimal comma, and no offset straight after the minutes. */
    Expr *whole = expr_template(tree,
                                "CASE WHEN length(?1) = 10 THEN concat(?1, 'T00:00:00') WHEN substr(?1, 17, "
                                "1) = ':' THEN replace(?1, ',', '.') "
                                "ELSE concat(left(?1, 16), ':00', substr(?1, 17)) END",
                                value, NULL);
    Expr *instant = expr_template(tree,
                                  "coalesce(try_cast(concat(?1, if(endswith(?2, 'Z'), '', 'Z')) AS "
                                  "TIMESTAMP), try_cast(?1 AS TIMESTAMP))",
                                  whole, value, NULL);
    return expr_template(tree,
                         "if(?1 LIKE '____-__-__%', concat(CAST(200000000000 + unix_seconds(?2) AS STRING), "
                         "regexp_extract(?1, '[.,]([0-9]*[1-9])', 1)), NULL)",
                         value, instant, NULL);
}

/* A leading number gets its length in front. Letters count as its digits, so that codes of one width, such as
 * hexadecimal ones, keep their order. */
static Expr *sortable_number(Tree *tree, Expr *value)
{
    return expr_template(tree,
                         "if(?1 RLIKE '^[0-9]', concat(lpad(CAST(length(regexp_extract(?1, "
                         "'^0*([0-9A-Za-z]*)', 1)) AS STRING), 10, '0'), ltrim('0', ?1)), ?1)",
                         value, NULL);
}

Expr *sequence_order(Tree *tree, Expr *value)
{
    if (value->type->kind == TYPE_STRING)
        return expr_template(tree, "coalesce(?1, ?2)", sortable_time(tree, value),
                             sortable_number(tree, value), NULL);
    if (value->type->kind != TYPE_STRUCT)
        return value;
    GPtrArray *fields = arena_list(tree->arena);
    bool has_text = false;
    FOR_EACH (Field, field, value->type->fields) {
        Expr *part = expr_template(tree, "?1[?2]", value, expr_string(tree, field->name), NULL);
        Expr *sorted = sequence_order(tree, part);
        has_text |= sorted != part;
        g_ptr_array_add(fields, sorted);
    }
    return has_text ? expr_template(tree, "if(?1 IS NULL, NULL, ?2)", value,
                                    expr_struct(tree, value->type, fields), NULL)
                    : value;
}
