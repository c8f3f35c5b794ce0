#include "sql/statement_parser.h"

/* A :name in the text. */
typedef struct {
    size_t start, end;
    const char *value;
} Binding;

static const Type *marker_type(Parser *parser, Position position, const char *name, const char *text)
{
    const Source *source = source_new(parser->arena, "", 1, text, NULL, NULL);
    const Type *type = NULL;
    if (source) {
        Parser inner = parser_start(parser->tree, source);
        g_autoptr(GError) error = NULL;
        type = parser_finish(&inner, (Type *)parse_cast_type(&inner), &error);
    }
    if (type && !type_is_nested(type))
        return type;
    refuse_at(parser, position, "the type of :%s must be a simple one, such as INT or DECIMAL(9,2), not '%s'",
              name, text);
    return type_simple(TYPE_STRING);
}

/* The value is never read as SQL. An INT or BIGINT becomes a literal, which LIMIT and VERSION AS OF need. */
static Expr *bind_marker(Parser *parser, Position position, const char *name, const cJSON *marker)
{
    const char *value = json_string(marker, "value"), *written = json_string(marker, "type");
    const Type *type = written ? marker_type(parser, position, name, written) : type_simple(TYPE_STRING);
    if ((parser->bound_bytes += strlen(value ?: "")) > MAX_QUERY_BYTES) {
        refuse_at(parser, position, "the parameters' values add up to more than %d bytes", MAX_QUERY_BYTES);
        value = NULL;
    }
    int64_t most = type->kind == TYPE_INT ? G_MAXINT32 : type->kind == TYPE_BIGINT ? G_MAXINT64 : 0;
    gint64 number = 0;
    bool is_count = most && value && g_ascii_string_to_signed(value, 10, 0, most, &number, NULL);
    Expr *literal =
        is_count ? expr_literal(parser->tree, type, arena_printf(parser->arena, "%" G_GINT64_FORMAT, number))
                 : expr_literal(parser->tree, type_simple(value || written ? TYPE_STRING : TYPE_NULL), value);
    literal->position = position;
    if (is_count || type->kind == TYPE_STRING)
        return literal;
    Expr *cast = syntax_node(parser, EXPR_CAST, position);
    cast->args = arena_list_of(parser->arena, literal, NULL);
    cast->type = type;
    return cast;
}

Expr *parse_parameter(Parser *parser)
{
    Position position = here(parser);
    expect(parser, ":");
    size_t end = peek(parser, 0)->end;
    const char *name = parse_name(parser), *value = source_parameter(position, name);
    if (source_marker(position, name))
        return bind_marker(parser, position, name, source_marker(position, name));
    if (!value || !g_utf8_validate(value, -1, NULL)) {
        refuse_at(parser, position,
                  value ? "the value of :%s is not valid UTF-8" : "the parameter :%s has no value", name);
        value = "";
    }
    if ((parser->bound_bytes += strlen(value)) > MAX_SOURCE_BYTES)
        refuse_at(parser, position, "the parameters' values add up to more than %d bytes", MAX_SOURCE_BYTES);
    Binding *binding = ARENA_NEW(parser->arena, Binding);
    *binding = (Binding){position.offset, end, arena_strdup(parser->arena, value)};
    if (!parser->bindings)
        parser->bindings = arena_list(parser->arena);
    g_ptr_array_add(parser->bindings, binding);
    Expr *literal = expr_literal(parser->tree, type_simple(TYPE_STRING), binding->value);
    literal->position = position;
    return literal;
}

/* On one line, so that what follows keeps its line number. */
static void append_literal(GString *out, const char *value)
{
    g_string_append(out, " '");
    for (const char *c = value; *c; c++) {
        if (strchr("'\\\n", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c == '\n' ? 'n' : *c);
    }
    g_string_append_c(out, '\'');
}

const char *bound_text_since(const Parser *parser, Position start)
{
    const char *written = text_since(parser, start);
    guint count = parser->error ? 0 : list_length(parser->bindings), first = count;
    while (first && ((Binding *)parser->bindings->pdata[first - 1])->start >= start.offset)
        first--;
    if (first == count)
        return written;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t at = start.offset;
    for (guint i = first; i < count; i++) {
        const Binding *binding = parser->bindings->pdata[i];
        g_string_append_len(text, written + (at - start.offset), (gssize)(binding->start - at));
        append_literal(text, binding->value);
        at = binding->end;
    }
    return arena_printf(parser->arena, "%s%s", text->str, written + (at - start.offset));
}

static GPtrArray *split_name(Tree *tree, const char *text)
{
    const Source *source = source_new(tree->arena, "", 1, text, NULL, NULL);
    if (!source)
        return NULL;
    Parser parser = parser_start(tree, source);
    g_autoptr(GError) error = NULL;
    return parser_finish(&parser, parse_dotted_name(&parser), &error);
}

static const char *parse_name_parameter(Parser *parser)
{
    const Expr *value = parse_parameter(parser);
    if (value->kind == EXPR_LITERAL && value->text)
        return value->text;
    refuse_at(parser, value->position, "IDENTIFIER takes a STRING that is not NULL");
    return "";
}

GPtrArray *parse_identifier(Parser *parser)
{
    Position position = here(parser);
    g_autoptr(GString) text = g_string_new(NULL);
    expect(parser, "IDENTIFIER (");
    do
        g_string_append(text, looking_at(parser, ":") ? parse_name_parameter(parser) : parse_string(parser));
    while (take(parser, "||"));
    expect(parser, ")");
    GPtrArray *parts = split_name(parser->tree, text->str);
    if (!parts)
        refuse_at(parser, position, "IDENTIFIER is given '%s', which is no name; put odd parts in backticks",
                  text->str);
    return parts ? parts : arena_list_of(parser->arena, "", NULL);
}
