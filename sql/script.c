#include "sql/script.h"

#include "sql/source.h"

static const char cell_break[] = "-- COMMAND ----------", magic[] = "-- MAGIC";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t script_key_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_-.", text[length])))
        length++;
    return length;
}

/* These two run to the end of a text that does not close them. */
static size_t comment_length(const char *text)
{
    const char *at = text + 2;
    for (int depth = 1; depth && *at;) {
        int step = starts_with(at, "/*") - starts_with(at, "*/");
        at += step ? 2 : 1;
        depth += step;
    }
    return at - text;
}

static size_t quoted_length(const char *text, bool has_escapes)
{
    size_t at = 1;
    while (text[at] && text[at] != *text)
        at += has_escapes && text[at] == '\\' && text[at + 1] ? 2 : 1;
    return at + (text[at] != 0);
}

size_t script_piece(const char *text, PieceKind *kind)
{
    *kind = *text == ';' || starts_with(text, cell_break) ? PIECE_BREAK : PIECE_BLANK;
    if (starts_with(text, "--"))
        return strcspn(text, "\r\n");
    if (starts_with(text, "/*"))
        return comment_length(text);
    size_t character = g_utf8_next_char(text) - text;
    if (*text == ';' || g_unichar_isspace(g_utf8_get_char(text)))
        return character;
    *kind = PIECE_SQL;
    if (g_ascii_toupper(*text) == 'R' && (text[1] == '\'' || text[1] == '"'))
        return 1 + quoted_length(text + 1, false);
    if (strchr("'\"`", *text))
        return quoted_length(text, *text != '`');
    size_t word = 0;
    while (g_ascii_isalnum(text[word]) || text[word] == '_')
        word++;
    return MAX(MAX(word, character), source_parameter_length(text));
}

static size_t after_spaces(const char *text, size_t at)
{
    return at + strspn(text + at, " \t\r\n");
}

/* A value ends with its line, so that a forgotten semicolon cannot swallow the next statement. Quotes count
 * only in a value that starts with one: elsewhere a quote may be an apostrophe. */
static size_t value_length(const char *value)
{
    bool has_quotes = *value && strchr("'\"`", *value);
    size_t length = 0;
    while (!strchr(";\r\n", value[length]))
        length += has_quotes && strchr("'\"`", value[length])
                      ? quoted_length(value + length, value[length] != '`')
                      : 1;
    while (length && g_ascii_isspace(value[length - 1]))
        length--;
    return length;
}

bool script_assignment(const char *text, Assignment *assignment)
{
    if (g_ascii_strncasecmp(text, "SET", 3) != 0 || !g_ascii_isspace(text[3]))
        return false;
    size_t start = after_spaces(text, 3);
    bool is_quoted = text[start] == '`';
    size_t key = start + is_quoted, key_end = key + script_key_length(text + key);
    size_t equals = after_spaces(text, key_end + (is_quoted && text[key_end] == '`'));
    *assignment = (Assignment){0};
    if (key_end == key || text[equals] != '=')
        return true;
    size_t value = equals + 1 + strspn(text + equals + 1, " \t");
    size_t value_end = value + value_length(text + value), next = after_spaces(text, value_end);
    if (!text[next] || text[next] == ';' || starts_with(text + next, cell_break))
        *assignment = (Assignment){key, key_end, value, value_end, value_end};
    return true;
}

static bool defines_dataset(const char *code)
{
    static const char *const openings[] = {"import dlt",
                                           "from dlt ",
                                           "@dlt.",
                                           "@dp.",
                                           "from pyspark import pipelines",
                                           "import pyspark.pipelines",
                                           "create or refresh ",
                                           "create streaming ",
                                           "create materialized ",
                                           "create live ",
                                           "create flow ",
                                           "apply changes "};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (g_ascii_strncasecmp(code, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

const char *script_magic_definition(const char *text)
{
    bool has_language = false, is_prose = false;
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != 0) {
        if (starts_with(line, cell_break))
            has_language = false;
        if (!starts_with(line, magic))
            continue;
        const char *code = line + strlen(magic) + strspn(line + strlen(magic), " \t");
        if (!has_language && *code == '%') {
            has_language = true;
            is_prose = starts_with(code, "%md");
            code += strcspn(code, " \r\n");
            code += strspn(code, " ");
        }
        if (has_language && !is_prose && defines_dataset(code))
            return line;
    }
    return NULL;
}
