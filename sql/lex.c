#include "sql/lex.h"

typedef struct {
    const char *at;
    GString *value;
} Lexer;

static TokenKind refuse(Lexer *lexer, const char *why)
{
    g_string_assign(lexer->value, why);
    return TOKEN_ERROR;
}

static TokenKind take(Lexer *lexer, TokenKind kind, size_t length)
{
    g_string_append_len(lexer->value, lexer->at, (gssize)length);
    lexer->at += length;
    return kind;
}

/* Comments nest. NULL if it is not closed. */
static const char *after_block_comment(const char *at)
{
    for (int depth = 0; *at;) {
        int step = at[0] == '/' && at[1] == '*' ? 1 : at[0] == '*' && at[1] == '/' ? -1 : 0;
        at += step ? 2 : 1;
        depth += step;
        if (!depth)
            return at;
    }
    return NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char cell_break[] = "-- COMMAND ----------";

static const char *after_blanks(const char *at)
{
    for (const char *end = NULL;;) {
        if (g_unichar_isspace(g_utf8_get_char(at)))
            at = g_utf8_next_char(at);
        else if (starts_with(at, "--") && !starts_with(at, cell_break))
            at += strcspn(at, "\r\n");
        else if (starts_with(at, "/*") && (end = after_block_comment(at)))
            at = end;
        else
            return at;
    }
}

/* The number that `count` digits spell, or -1. */
static int64_t read_digits(const char *at, int count, int base)
{
    int64_t value = 0;
    for (int i = 0; i < count; i++) {
        int digit = g_ascii_xdigit_value(at[i]);
        if (digit < 0 || digit >= base)
            return -1;
        value = value * base + digit;
    }
    return value;
}

/* The character that a numeric escape stands for, or -1. `*at` is after the backslash. */
static int64_t read_numeric_escape(const char **at)
{
    const char *c = *at;
    int digits = *c == 'u' ? 4 : *c == 'U' ? 8 : 0;
    int64_t code = digits ? read_digits(c + 1, digits, 16) : *c <= '1' ? read_digits(c, 3, 8) : -1;
    if (code < 0)
        return -1;
    *at += digits ? digits + 1 : 3;
    int64_t low = code >> 10 == 0xD800 >> 10 && starts_with(*at, "\\u") ? read_digits(*at + 2, 4, 16) : 0;
    if (low >> 10 != 0xDC00 >> 10)
        return code;
    *at += strlen("\\uDC00");
    return 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
}

static bool read_escape(Lexer *lexer)
{
    static const char letters[] = "0bnrtZ", meanings[] = "\0\b\n\r\t\x1A";
    int64_t code = read_numeric_escape(&lexer->at);
    if (code < 0) {
        const char *letter = strchr(letters, *lexer->at);
        code = letter ? (gunichar)meanings[letter - letters] : g_utf8_get_char(lexer->at);
        lexer->at = g_utf8_next_char(lexer->at);
        /* These keep their backslash, for LIKE. */
        if (code == '%' || code == '_')
            g_string_append_c(lexer->value, '\\');
    }
    if (!code || !g_unichar_validate(code))
        return false;
    g_string_append_unichar(lexer->value, code);
    return true;
}

static TokenKind read_quoted(Lexer *lexer, bool raw)
{
    char quote = *lexer->at++;
    while (*lexer->at) {
        char c = *lexer->at++;
        if (c == quote && (raw || *lexer->at != quote))
            return quote == '`' ? TOKEN_QUOTED_NAME : TOKEN_STRING;
        if (c == '\\' && !raw && quote != '`' && *lexer->at) {
            if (!read_escape(lexer))
                return refuse(lexer, "a string cannot hold an escaped NUL or an invalid character");
            continue;
        }
        g_string_append_c(lexer->value, c);
        lexer->at += c == quote;
    }
    return refuse(lexer, "this quote is never closed");
}

static size_t word_length(const char *at)
{
    const char *end = at;
    while (*end == '_' || g_unichar_isalnum(g_utf8_get_char(end)))
        end = g_utf8_next_char(end);
    return end - at;
}

/* 0 if it is a name that starts with digits. */
static size_t number_length(const char *at)
{
    static const char digits[] = "0123456789";
    const char *end = at + strspn(at, digits);
    if (*end == '.')
        end += 1 + strspn(end + 1, digits);
    if (g_ascii_toupper(*end) == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, digits) : end;
    }
    size_t suffix = word_length(end);
    bool is_suffix = !suffix || (suffix == 1 && strchr("LSYDF", g_ascii_toupper(*end))) ||
                     (suffix == 2 && g_ascii_strncasecmp(end, "BD", 2) == 0);
    return is_suffix ? end + suffix - at : 0;
}

static TokenKind read_token(Lexer *lexer)
{
    static const char *const symbols[] = {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::", "=>", "->"};
    const char *at = lexer->at;
    if (!*at)
        return TOKEN_END;
    if (starts_with(at, cell_break)) {
        lexer->at += strcspn(at, "\r\n");
        g_string_assign(lexer->value, ";");
        return TOKEN_SYMBOL;
    }
    if (starts_with(at, "/*"))
        return refuse(lexer, "this comment is never closed");
    bool raw = g_ascii_toupper(*at) == 'R' && (at[1] == '\'' || at[1] == '"');
    lexer->at += raw;
    if (strchr("'\"`", *lexer->at))
        return read_quoted(lexer, raw);
    if (g_ascii_isdigit(at[*at == '.']) && number_length(at))
        return take(lexer, TOKEN_NUMBER, number_length(at));
    if (word_length(at))
        return take(lexer, TOKEN_WORD, word_length(at));
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++)
        if (starts_with(at, symbols[i]))
            return take(lexer, TOKEN_SYMBOL, strlen(symbols[i]));
    return take(lexer, TOKEN_SYMBOL, g_utf8_next_char(at) - at);
}

GArray *lex(Arena *arena, const char *text)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    g_autoptr(GString) value = g_string_new(NULL);
    Lexer lexer = {text, value};
    for (Token token = {TOKEN_SYMBOL}; token.kind != TOKEN_END;) {
        lexer.at = after_blanks(lexer.at);
        g_string_truncate(value, 0);
        token.start = lexer.at - text;
        token.kind = token.kind == TOKEN_ERROR ? TOKEN_END : read_token(&lexer);
        token.text = arena_strdup(arena, value->str);
        token.end = lexer.at - text;
        g_array_append_val(tokens, token);
    }
    return tokens;
}
