#include "base/error.h"
#include "sql/parse.h"
#include "sql/parser.h"

static int parse_size(Parser *parser)
{
    guint64 size = 0;
    if (!g_ascii_string_to_unsigned(peek(parser, 0)->text, 10, 0, G_MAXINT, &size, NULL))
        refuse_token(parser, "a whole number");
    advance(parser);
    return (int)size;
}

static const Type *parse_decimal(Parser *parser)
{
    Position position = here(parser);
    if (!take(parser, "("))
        return type_decimal(parser->arena, 10, 0);
    int precision = parse_size(parser);
    int scale = take(parser, ",") ? parse_size(parser) : 0;
    expect(parser, ")");
    if (precision < 1 || precision > MAX_DECIMAL_PRECISION || scale > precision)
        refuse_at(parser, position, "a DECIMAL has 1 to %d digits, and no more than those after the point",
                  MAX_DECIMAL_PRECISION);
    return type_decimal(parser->arena, precision, scale);
}

static const Type *parse_fields(Parser *parser)
{
    GPtrArray *fields = arena_list(parser->arena);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    do {
        Position position = here(parser);
        const char *name = parse_name(parser);
        if (!g_hash_table_add(seen, g_utf8_strdown(name, -1)))
            refuse_at(parser, position, "the name %s is given twice", name);
        take(parser, ":");
        Field *field = field_new(parser->arena, name, parse_type(parser));
        /* Spark's file readers do not enforce it either. */
        take(parser, "NOT NULL");
        field->comment = take(parser, "COMMENT") ? parse_string(parser) : NULL;
        g_ptr_array_add(fields, field);
    } while (take(parser, ","));
    return type_struct(parser->arena, fields);
}

static const Type *parse_nested(Parser *parser)
{
    const Type *type = NULL;
    parser_enter(parser);
    if (take(parser, "ARRAY <")) {
        type = type_array(parser->arena, parse_type(parser));
    } else if (take(parser, "MAP <")) {
        const Type *key = parse_type(parser);
        expect(parser, ",");
        type = type_map(parser->arena, key, parse_type(parser));
    } else {
        expect(parser, "STRUCT <");
        type = parser->error ? type_simple(TYPE_NULL) : parse_fields(parser);
    }
    expect(parser, ">");
    parser_leave(parser);
    return type;
}

const Type *parse_type(Parser *parser)
{
    static const struct {
        const char *name;
        TypeKind kind;
    } names[] = {
        {"BOOLEAN", TYPE_BOOLEAN},
        {"TINYINT", TYPE_TINYINT},
        {"BYTE", TYPE_TINYINT},
        {"SMALLINT", TYPE_SMALLINT},
        {"SHORT", TYPE_SMALLINT},
        {"INT", TYPE_INT},
        {"INTEGER", TYPE_INT},
        {"BIGINT", TYPE_BIGINT},
        {"LONG", TYPE_BIGINT},
        {"FLOAT", TYPE_FLOAT},
        {"REAL", TYPE_FLOAT},
        {"DOUBLE", TYPE_DOUBLE},
        {"STRING", TYPE_STRING},
        {"BINARY", TYPE_BINARY},
        {"DATE", TYPE_DATE},
        {"TIMESTAMP", TYPE_TIMESTAMP},
        {"TIMESTAMP_LTZ", TYPE_TIMESTAMP},
        {"TIMESTAMP_NTZ", TYPE_TIMESTAMP_NTZ},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (take(parser, names[i].name))
            return type_simple(names[i].kind);
    if (take(parser, "DECIMAL") || take(parser, "DEC") || take(parser, "NUMERIC"))
        return parse_decimal(parser);
    if (token_is(peek(parser, 0), "ARRAY MAP STRUCT"))
        return parse_nested(parser);
    if (token_is(peek(parser, 0), "VARCHAR CHAR CHARACTER"))
        refuse_at(parser, here(parser), "the type %s is not supported; use STRING", peek(parser, 0)->text);
    if (token_is(peek(parser, 0), "INTERVAL VARIANT TIME VOID GEOMETRY GEOGRAPHY"))
        refuse_at(parser, here(parser), "the type %s is not supported here", peek(parser, 0)->text);
    refuse_token(parser, "a type");
    return type_simple(TYPE_NULL);
}

const Type *parse_cast_type(Parser *parser)
{
    if (take(parser, "INTERVAL"))
        return parse_interval_type(parser);
    if (!take(parser, "VARCHAR (") && !take(parser, "CHAR ("))
        return parse_type(parser);
    /* A cast ignores the length. */
    parse_size(parser);
    expect(parser, ")");
    return type_simple(TYPE_STRING);
}

const Type *parse_schema(Tree *tree, const char *text, Position position, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const Source *source = source_new(tree->arena, "schema", 1, text, NULL, &cause);
    const Type *schema = NULL;
    if (source) {
        Parser parser = parser_start(tree, source);
        schema = looking_at(&parser, "STRUCT <") ? parse_type(&parser) : parse_fields(&parser);
        schema = parser_finish(&parser, (Type *)schema, &cause);
    }
    if (!schema)
        fail_at(error, position, "%.*s", (int)strcspn(cause->message, "\n"), cause->message);
    return schema;
}
