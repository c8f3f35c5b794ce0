#include "engine/stored_form.h"

#include "sql/print_duckdb.h"

static void print_stored_type(const Type *type, GString *out)
{
    switch (type->kind) {
    case TYPE_TIMESTAMP:
        g_string_append(out, "TIMESTAMPTZ");
        break;
    case TYPE_ARRAY:
        print_stored_type(type->element, out);
        g_string_append(out, "[]");
        break;
    case TYPE_MAP:
        g_string_append(out, "MAP(");
        print_stored_type(type->key, out);
        g_string_append(out, ", ");
        print_stored_type(type->element, out);
        g_string_append_c(out, ')');
        break;
    case TYPE_STRUCT:
        FOR_EACH (Field, field, type->fields) {
            g_string_append(out, field_index ? ", " : "STRUCT(");
            print_duckdb_name(field->name, out);
            g_string_append_c(out, ' ');
            print_stored_type(field->type, out);
        }
        g_string_append_c(out, ')');
        break;
    default:
        print_duckdb_type(type, out);
    }
}

/* Going through microseconds is eight times faster than DuckDB's cast, which consults the calendar. */
static void print_converted(const Type *type, const char *value, const char *constructor,
                            void (*print_type)(const Type *, GString *), GString *out)
{
    if (type->kind == TYPE_TIMESTAMP) {
        g_string_append_printf(out, "%s(epoch_us(%s))", constructor, value);
    } else if (type_contains(type, TYPE_TIMESTAMP)) {
        g_string_append_printf(out, "CAST(%s AS ", value);
        print_type(type, out);
        g_string_append_c(out, ')');
    } else {
        g_string_append(out, value);
    }
}

void stored_form_print_write(const Type *type, const char *value, GString *out)
{
    print_converted(type, value, "make_timestamptz", print_stored_type, out);
}

void stored_form_print_read(const Type *type, const char *value, GString *out)
{
    print_converted(type, value, "make_timestamp", print_duckdb_type, out);
}

void stored_form_print_ordinal(const Type *type, int64_t ordinal, GString *out)
{
    const char *form = type->kind == TYPE_DATE            ? "make_date(%" G_GINT64_FORMAT ")"
                       : type->kind == TYPE_TIMESTAMP     ? "make_timestamptz(%" G_GINT64_FORMAT ")"
                       : type->kind == TYPE_TIMESTAMP_NTZ ? "make_timestamp(%" G_GINT64_FORMAT ")"
                                                          : "%" G_GINT64_FORMAT;
    g_string_append_printf(out, form, ordinal);
}

int stored_form_digest(Arena *arena, const GPtrArray *columns, guint count)
{
    guint digest = 0;
    for (guint i = 0; i < count; i++)
        digest = digest * 1000003 + g_str_hash(type_name(arena, ((Column *)columns->pdata[i])->type));
    return (int)(digest >> 1);
}
