#include "pipeline/spec/writer.h"

#include "sql/origins.h"
#include "sql/parser.h"

/* A value's SQL, cut into tokens. */
typedef struct {
    Arena *arena;
    GArray *array;
    const Token *tokens;
    guint count;   /* without the end */
    guint last_as; /* the last AS outside brackets, or 0 */
} Fragment;

static void fragment_clear(Fragment *fragment)
{
    g_array_unref(fragment->array);
    arena_free(fragment->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fragment, fragment_clear)

Writer writer_start(Tree *tree, Problems *problems)
{
    return (Writer){tree, problems, g_string_sized_new(1024), origins_new(), g_string_new(NULL)};
}

void writer_clear(Writer *writer)
{
    g_string_free(writer->text, true);
    g_string_free(writer->origins, true);
    g_string_free(writer->key, true);
}

static void write_lines(Writer *writer, const char *text, size_t length)
{
    g_string_append_len(writer->text, text, (gssize)length);
    for (size_t i = 0; i < length; i++)
        writer->line += text[i] == '\n';
}

/* Each stretch starts a line, which also ends any comment that the one before ends in. */
static void start_stretch(Writer *writer, const Value *value, OriginKind kind)
{
    if (writer->text->len)
        write_lines(writer, "\n", 1);
    problems_print_place(writer->problems, value, g_string_truncate(writer->key, 0));
    origins_add(writer->origins, writer->line,
                (Origin){kind, kind == ORIGIN_PRINTED ? value->line : value->text_line, writer->key->str,
                         (int)writer->key->len});
}

void write_words(Writer *writer, const char *words)
{
    g_string_append(writer->text, words);
}

void write_from(Writer *writer, const Value *origin, const char *words)
{
    start_stretch(writer, origin, ORIGIN_PRINTED);
    write_words(writer, words);
}

void write_quoted(Writer *writer, const char *text, char quote)
{
    g_string_append_c(writer->text, quote);
    for (const char *c = text; *c; c++) {
        if (quote == '`' ? *c == '`' : *c == quote || *c == '\\')
            g_string_append_c(writer->text, quote == '`' ? '`' : '\\');
        g_string_append_c(writer->text, *c);
        writer->line += *c == '\n';
    }
    g_string_append_c(writer->text, quote);
}

void write_string(Writer *writer, const char *words, const Value *value)
{
    if (!value)
        return;
    write_from(writer, value, words);
    write_quoted(writer, value->text, '\'');
}

void write_name(Writer *writer, const char *words, const Value *value)
{
    if (!value)
        return;
    write_from(writer, value, words);
    write_quoted(writer, value->text, '`');
}

void write_dotted_name(Writer *writer, const char *words, const Value *value)
{
    if (!value)
        return;
    write_from(writer, value, words);
    g_autofree char *name = g_strdup(value->text);
    for (char *rest = name; rest;) {
        write_quoted(writer, strsep(&rest, "."), '`');
        write_words(writer, rest ? "." : "");
    }
}

/* The value's SQL from `start` to `end`, alone on its lines, so that an error shows it as it was written. */
static void write_sql(Writer *writer, const Value *value, size_t start, size_t end)
{
    start_stretch(writer, value, value->lines == LINES_KEPT && !start ? ORIGIN_LINES : ORIGIN_QUOTED);
    write_lines(writer, value->text + start, end - start);
}

void write_type(Writer *writer, const char *words, Value *value)
{
    if (!value)
        return;
    g_auto(Writer) alone = writer_start(writer->tree, writer->problems);
    write_sql(&alone, value, 0, strlen(value->text));
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    const Source *source = source_new(arena, writer->problems->path, 1, value->text, NULL, &error);
    if (source) {
        source_set_origins(source, alone.origins->str);
        Parser parser = parser_start(tree_new(arena), source);
        parser_finish(&parser, (void *)parse_type(&parser), &error);
    }
    if (error)
        problems_add(writer->problems, error->message);
    write_words(writer, words);
    write_sql(writer, value, 0, strlen(value->text));
    write_from(writer, value, "");
}

static Fragment fragment_of(const Value *value)
{
    Arena *arena = arena_new();
    GArray *array = lex(arena, value->text);
    return (Fragment){arena, array, &g_array_index(array, Token, 0), array->len - 1};
}

/* YAML joins the lines of most texts, and a comment would then take the rest of the SQL with it. */
static bool has_folded_comment(const Fragment *fragment, const Value *value)
{
    for (guint i = 0; value->lines == LINES_FOLDED && i <= fragment->count; i++) {
        size_t gap = i ? fragment->tokens[i - 1].end : 0;
        if (memmem(value->text + gap, fragment->tokens[i].start - gap, "--", 2))
            return true;
    }
    return false;
}

static bool is_yaml(const Writer *writer)
{
    return g_ascii_strcasecmp(strrchr(writer->problems->path, '.'), ".json") != 0;
}

/* SQL would subtract its parts. */
static bool is_bare_date(const char *text)
{
    return g_ascii_isdigit(*text) && g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", text, 0, 0);
}

static bool check_token(Writer *writer, Value *value, const Token *token, int depth, bool is_query)
{
    if (token->kind == TOKEN_ERROR)
        return complain(writer->problems, value, "%s%s", token->text,
                        is_yaml(writer) && value->lines != LINES_KEPT ? "; YAML ends unquoted text at ' #'"
                                                                      : "");
    if (depth < 0)
        return complain(writer->problems, value, "this closes a bracket that it did not open");
    if (token_is(token, ";") || (!is_query && !depth && token_is(token, ",")))
        return complain(writer->problems, value, "expected one %s, with no '%s' in it",
                        is_query ? "query" : "expression", token->text);
    return true;
}

static bool check_fragment(Writer *writer, Value *value, Fragment *fragment, bool is_query)
{
    if (has_folded_comment(fragment, value))
        return complain(
            writer->problems, value,
            "YAML joins these lines, so the -- comment would hide what follows it: start the text "
            "with |");
    if (is_bare_date(value->text))
        return complain(writer->problems, value, "this is SQL, where a date is written DATE '%s'",
                        value->text);
    while (is_query && fragment->count && token_is(&fragment->tokens[fragment->count - 1], ";"))
        fragment->count--;
    int depth = 0;
    for (guint i = 0; i < fragment->count; i++) {
        const Token *token = &fragment->tokens[i];
        depth += token->kind == TOKEN_SYMBOL ? token_is(token, "(") - token_is(token, ")") : 0;
        if (!check_token(writer, value, token, depth, is_query))
            return false;
        if (!depth && token_is(token, "AS"))
            fragment->last_as = i;
    }
    if (!fragment->count)
        return complain(writer->problems, value, "this holds no SQL");
    bool may_be_cut = is_yaml(writer) && value->next && value->next->line == value->line;
    /* Nothing follows a query, so the parser can say where it lacks a bracket. */
    return !depth || is_query ||
           complain(writer->problems, value, "this leaves a bracket open%s", may_be_cut ? COMMA_ADVICE : "");
}

static void write_bracketed(Writer *writer, const char *words, const Value *value, size_t end)
{
    write_from(writer, value, words);
    write_words(writer, "(");
    write_sql(writer, value, 0, end);
    write_from(writer, value, ")");
}

void write_expression(Writer *writer, const char *words, Value *value)
{
    if (!value)
        return;
    g_auto(Fragment) fragment = fragment_of(value);
    if (check_fragment(writer, value, &fragment, false))
        write_bracketed(writer, words, value, strlen(value->text));
}

static bool is_name(const Token *token)
{
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED_NAME;
}

/* Whether the rest is one list of names in brackets. */
static bool is_name_list(const Token *token)
{
    if (!token_is(token, "("))
        return false;
    for (token++; is_name(token) || token_is(token, ", ."); token++)
        continue;
    return token_is(token, ")") && token[1].kind == TOKEN_END;
}

static bool is_star(const Token *token)
{
    while (is_name(token) && token_is(token + 1, "."))
        token += 2;
    return token_is(token, "*") &&
           (token[1].kind == TOKEN_END || (token_is(token + 1, "EXCEPT") && is_name_list(token + 2)));
}

void write_select_item(Writer *writer, const char *words, Value *value)
{
    g_auto(Fragment) fragment = fragment_of(value);
    if (!check_fragment(writer, value, &fragment, false))
        return;
    if (token_is(fragment.tokens, "DISTINCT")) {
        complain(writer->problems, value, "select takes no DISTINCT: use group_by, or write a query");
        return;
    }
    const Token *as = &fragment.tokens[fragment.last_as];
    bool has_alias =
        fragment.last_as && ((is_name(as + 1) && as[2].kind == TOKEN_END) || is_name_list(as + 1));
    size_t length = strlen(value->text);
    if (is_star(fragment.tokens)) {
        write_from(writer, value, words);
        write_sql(writer, value, 0, length);
        return;
    }
    write_bracketed(writer, words, value, has_alias ? as->start : length);
    if (has_alias)
        write_sql(writer, value, as->start, length);
}

void write_query(Writer *writer, const char *words, Value *value)
{
    g_auto(Fragment) fragment = fragment_of(value);
    if (!check_fragment(writer, value, &fragment, true))
        return;
    write_from(writer, value, words);
    write_sql(writer, value, 0, fragment.tokens[fragment.count - 1].end);
}
