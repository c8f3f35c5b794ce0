#include "sql/parser.h"

Parser parser_start(Tree *tree, const Source *source)
{
    return (Parser){tree,
                    tree->arena,
                    source,
                    lex(tree->arena, source_text(source)),
                    .tried = {g_ptr_array_new(), g_ptr_array_new()},
                    .ctes = arena_list(tree->arena),
                    .tables = arena_list(tree->arena)};
}

void *parser_finish(Parser *parser, void *result, GError **error)
{
    if (peek(parser, 0)->kind != TOKEN_END)
        refuse_token(parser, "the end of the text");
    g_array_unref(parser->tokens);
    g_ptr_array_unref(parser->tried[0]);
    g_ptr_array_unref(parser->tried[1]);
    if (!parser->error)
        return result;
    g_propagate_error(error, parser->error);
    return NULL;
}

const Token *peek(const Parser *parser, guint ahead)
{
    guint last = parser->tokens->len - 1;
    return &g_array_index(parser->tokens, Token, parser->error ? last : MIN(parser->next + ahead, last));
}

const Token *advance(Parser *parser)
{
    const Token *token = peek(parser, 0);
    if (token->kind == TOKEN_END)
        return token;
    parser->next++;
    GPtrArray *oldest = parser->tried[1];
    parser->tried[1] = parser->tried[0];
    parser->tried[0] = oldest;
    g_ptr_array_set_size(oldest, 0);
    return token;
}

static const Token *previous(const Parser *parser)
{
    return &g_array_index(parser->tokens, Token, MAX(parser->next, 1) - 1);
}

Position here(const Parser *parser)
{
    const Token *token = peek(parser, 0);
    return (Position){parser->source, token->kind == TOKEN_END ? previous(parser)->end : token->start};
}

const char *text_since(const Parser *parser, Position start)
{
    size_t length = MAX(previous(parser)->end, start.offset) - start.offset;
    return arena_own(parser->arena, g_strndup(source_text(parser->source) + start.offset, length), g_free);
}

static bool is_first_word(const Token *token, const char *words)
{
    if ((token->kind != TOKEN_WORD && token->kind != TOKEN_SYMBOL) || g_ascii_toupper(*token->text) != *words)
        return false;
    size_t length = strcspn(words, " ");
    return g_ascii_strncasecmp(token->text, words, length) == 0 && !token->text[length];
}

static const char *after_first_word(const char *words)
{
    const char *space = strchr(words, ' ');
    return space ? space + 1 : NULL;
}

bool token_is(const Token *token, const char *words)
{
    while (words && !is_first_word(token, words))
        words = after_first_word(words);
    return words != NULL;
}

bool looking_at(const Parser *parser, const char *phrase)
{
    for (guint ahead = 0; phrase && is_first_word(peek(parser, ahead), phrase); ahead++)
        phrase = after_first_word(phrase);
    return !phrase;
}

bool take(Parser *parser, const char *phrase)
{
    if (!looking_at(parser, phrase)) {
        if (!parser->error)
            g_ptr_array_add(parser->tried[0], (char *)phrase);
        return false;
    }
    for (; phrase; phrase = after_first_word(phrase))
        advance(parser);
    return true;
}

void expect(Parser *parser, const char *phrase)
{
    for (const char *rest = phrase; rest; rest = after_first_word(rest)) {
        if (!is_first_word(peek(parser, 0), rest)) {
            g_ptr_array_add(parser->tried[0], (char *)rest);
            refuse_token(parser, g_ascii_isalpha(*rest) ? rest : arena_printf(parser->arena, "'%s'", rest));
            return;
        }
        advance(parser);
    }
}

void refuse_at(Parser *parser, Position position, const char *format, ...)
{
    if (parser->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(&parser->error, position, "%s", what);
}

static const char *nearest_keyword(const Parser *parser, const Token *token, const GPtrArray *phrases)
{
    GPtrArray *words = arena_list(parser->arena);
    FOR_EACH (const char, phrase, phrases)
        if (g_ascii_isalpha(*phrase))
            g_ptr_array_add(words, arena_printf(parser->arena, "%.*s", (int)strcspn(phrase, " "), phrase));
    return token->kind == TOKEN_WORD && strlen(token->text) > 2 ? nearest_spelling(token->text, words) : NULL;
}

void refuse_token(Parser *parser, const char *what)
{
    const Token *token = peek(parser, 0);
    if (parser->error || token->kind == TOKEN_ERROR) {
        refuse_at(parser, here(parser), "%s", token->text);
        return;
    }
    const char *found = token->kind == TOKEN_END      ? "the end of the text"
                        : token->kind == TOKEN_STRING ? "a string"
                                                      : arena_printf(parser->arena, "'%s'", token->text);
    const char *keyword = nearest_keyword(parser, token, parser->tried[0]);
    /* A misspelt keyword passes for an alias, and the trouble shows one token later. */
    const char *earlier = nearest_keyword(parser, previous(parser), parser->tried[1]);
    const char *hint = keyword   ? arena_printf(parser->arena, "; did you mean %s?", keyword)
                       : earlier ? arena_printf(parser->arena, "; did you mean %s for '%s'?", earlier,
                                                previous(parser)->text)
                                 : "";
    refuse_at(parser, here(parser), "expected %s, found %s%s", what, found, hint);
}

void refuse_unsupported(Parser *parser, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (looking_at(parser, *phrases))
            refuse_at(parser, here(parser), "%.*s is not supported",
                      (int)strlen(*phrases) - (g_str_has_suffix(*phrases, " (") ? 2 : 0), *phrases);
}

void parser_enter(Parser *parser)
{
    if (++parser->nesting > MAX_NESTING)
        refuse_at(parser, here(parser), "this is nested more than %d levels deep", MAX_NESTING);
}

void parser_leave(Parser *parser)
{
    parser->nesting--;
}

bool at_name(const Parser *parser)
{
    return peek(parser, 0)->kind == TOKEN_WORD || peek(parser, 0)->kind == TOKEN_QUOTED_NAME;
}

const char *parse_name(Parser *parser)
{
    if (!at_name(parser))
        refuse_token(parser, "a name");
    else if (!*peek(parser, 0)->text)
        refuse_at(parser, here(parser), "a name cannot be empty");
    return advance(parser)->text;
}

GPtrArray *parse_dotted_name(Parser *parser)
{
    GPtrArray *parts = arena_list(parser->arena);
    do
        g_ptr_array_add(parts, (char *)parse_name(parser));
    while (!looking_at(parser, ". *") && take(parser, "."));
    return parts;
}

GPtrArray *parse_table_name(Parser *parser)
{
    Position position = here(parser);
    bool is_computed = looking_at(parser, "IDENTIFIER (") &&
                       (peek(parser, 2)->kind == TOKEN_STRING || token_is(peek(parser, 2), ":"));
    GPtrArray *parts = is_computed ? parse_identifier(parser) : parse_dotted_name(parser);
    if (parts->len > 3)
        refuse_at(parser, position, "a table's name has at most three parts: catalog.schema.table");
    return parts;
}

GPtrArray *parse_name_list(Parser *parser)
{
    GPtrArray *names = arena_list(parser->arena);
    expect(parser, "(");
    do
        g_ptr_array_add(names, (char *)parse_name(parser));
    while (take(parser, ","));
    expect(parser, ")");
    return names;
}

const char *parse_string(Parser *parser)
{
    if (peek(parser, 0)->kind != TOKEN_STRING)
        refuse_token(parser, "a string");
    g_autoptr(GString) text = g_string_new(NULL);
    while (peek(parser, 0)->kind == TOKEN_STRING)
        g_string_append(text, advance(parser)->text);
    return arena_strdup(parser->arena, text->str);
}

Expr *syntax_node(Parser *parser, ExprKind kind, Position position)
{
    return expr_new(parser->tree, (Expr){kind, position, .syntax = ARENA_NEW(parser->arena, ExprSyntax)});
}

Expr *syntax_call(Parser *parser, Position position, const char *name, ...)
{
    Expr *call = syntax_node(parser, EXPR_CALL, position);
    call->text = name;
    call->args = arena_list(parser->arena);
    va_list arguments;
    va_start(arguments, name);
    for (Expr *argument; (argument = va_arg(arguments, Expr *));)
        g_ptr_array_add(call->args, argument);
    va_end(arguments);
    return call;
}

Rel *syntax_rel(Parser *parser, RelKind kind, Position position, Rel *input)
{
    RelSyntax *syntax = ARENA_NEW(parser->arena, RelSyntax);
    return rel_copy(parser->tree, &(Rel){kind, position, .input = input, .syntax = syntax});
}
