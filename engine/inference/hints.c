#include "engine/inference/hints.h"

#include "engine/inference/shape.h"
#include "sql/lex.h"
#include "sql/parse.h"

typedef struct {
    GPtrArray *path; /* names */
    const Type *type;
} Hint;

static bool is_symbol(const Token *token, const char *symbol)
{
    return token->kind == TOKEN_SYMBOL && g_str_equal(token->text, symbol);
}

static int count_of(const Token *token, const char *characters)
{
    int count = 0;
    for (const char *c = token->text; token->kind == TOKEN_SYMBOL && *c; c++)
        count += strchr(characters, *c) != NULL;
    return count;
}

/* Leaves `token` at the comma or the end that follows the hint. From its last name on, a hint is a schema. */
static bool read_hint(Tree *tree, const FileSource *source, const Token **token, Hint *hint, GError **error)
{
    const Token *at = *token;
    hint->path = arena_list(tree->arena);
    for (; (at->kind == TOKEN_WORD || at->kind == TOKEN_QUOTED_NAME) && is_symbol(at + 1, "."); at += 2)
        g_ptr_array_add(hint->path, (char *)at->text);
    if (hint->path->len > MAX_SHAPE_DEPTH)
        return fail_at(error, source->hints_position, "a hint may name a field %d deep at most",
                       MAX_SHAPE_DEPTH);
    size_t start = at->start;
    for (int depth = 0; at->kind != TOKEN_END && (depth > 0 || !is_symbol(at, ",")); at++)
        depth += count_of(at, "(<") - count_of(at, ")>");
    *token = at;
    const char *rest = source->hints + start;
    const char *text =
        at->kind == TOKEN_END ? rest : arena_printf(tree->arena, "%.*s", (int)(at->start - start), rest);
    const Type *schema = parse_schema(tree, text, source->hints_position, error);
    if (!schema)
        return false;
    if (list_length(schema->fields) != 1)
        return fail_at(error, source->hints_position,
                       "schemaHints are names with types, as in 'id INT, geo.lat DOUBLE'");
    const Field *field = schema->fields->pdata[0];
    g_ptr_array_add(hint->path, (char *)field->name);
    hint->type = field->type;
    return true;
}

/* `type` is NULL where the files have nothing. */
static const Type *apply(Arena *arena, const Type *type, const Hint *hint, guint depth)
{
    if (depth == hint->path->len)
        return hint->type;
    const char *name = hint->path->pdata[depth];
    if (name_equal(name, "element") && (!type || type->kind != TYPE_STRUCT))
        return type_array(arena, apply(arena, type ? type->element : NULL, hint, depth + 1));
    if (type && type->kind == TYPE_MAP && name_equal(name, "value"))
        return type_map(arena, type->key, apply(arena, type->element, hint, depth + 1));
    if (type && type->kind == TYPE_ARRAY)
        return type_array(arena, apply(arena, type->element, hint, depth));
    GPtrArray *fields = arena_concat(arena, type ? type->fields : NULL, NULL);
    FOR_EACH (Field, field, fields)
        if (name_equal(field->name, name)) {
            fields->pdata[field_index] =
                field_new(arena, field->name, apply(arena, field->type, hint, depth + 1));
            return type_struct(arena, fields);
        }
    g_ptr_array_add(fields, field_new(arena, name, apply(arena, NULL, hint, depth + 1)));
    return type_struct(arena, fields);
}

const Type *hints_apply(Tree *tree, FileSource *source, const Type *columns, GError **error)
{
    g_autoptr(GArray) tokens = lex(tree->arena, source->hints ?: "");
    GPtrArray *hinted = arena_list(tree->arena);
    source->hinted_columns = hinted;
    for (const Token *token = &g_array_index(tokens, Token, 0); token->kind != TOKEN_END;
         token += token->kind != TOKEN_END) {
        Hint hint;
        if (!read_hint(tree, source, &token, &hint, error))
            return NULL;
        g_ptr_array_add(hinted, hint.path->pdata[0]);
        columns = apply(tree->arena, columns, &hint, 0);
    }
    return columns;
}
