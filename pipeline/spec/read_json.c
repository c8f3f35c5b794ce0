/* cJSON keeps no lines and takes duplicate keys, and libyaml refuses some JSON, such as surrogate pairs. */
#include "pipeline/spec/read.h"

typedef struct {
    const char *at;
    int line;
    size_t bytes;
    Problems *problems;
} Reader;

static void skip_blanks(Reader *reader)
{
    for (; *reader->at && strchr(" \t\r\n", *reader->at); reader->at++)
        reader->line += *reader->at == '\n';
}

static bool take(Reader *reader, char symbol)
{
    skip_blanks(reader);
    bool found = *reader->at == symbol;
    reader->at += found;
    return found;
}

static bool refuse(Reader *reader, const char *expected)
{
    const char *at = reader->at;
    if (!*at)
        return complain_at_line(reader->problems, reader->line, "expected %s, but the file ends", expected);
    const char *advice = strchr("/#", *at) ? "; JSON has no comments, as YAML has"
                         : *at == '\''     ? "; JSON takes only double quotes"
                                           : "";
    return complain_at_line(reader->problems, reader->line, "expected %s, found '%.*s' (U+%04X)%s", expected,
                            (int)(g_utf8_next_char(at) - at), at, g_utf8_get_char(at), advice);
}

/* The code of a \uXXXX, or -1. */
static int take_code(Reader *reader)
{
    if (strncmp(reader->at, "\\u", 2) != 0)
        return -1;
    int code = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(reader->at[i]))
            return -1;
        code = code * 16 + g_ascii_xdigit_value(reader->at[i]);
    }
    reader->at += 6;
    return code;
}

static bool read_escape(Reader *reader, GString *text)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = reader->at[1] ? strchr(letters, reader->at[1]) : NULL;
    int code = letter ? meanings[letter - letters] : take_code(reader);
    reader->at += letter ? 2 : 0;
    if (code >= 0xD800 && code < 0xDC00) {
        int low = take_code(reader);
        code = low >= 0xDC00 && low < 0xE000 ? 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF) : -1;
    }
    if (code <= 0 || !g_unichar_validate(code))
        return complain_at_line(
            reader->problems, reader->line,
            "this escape is unknown, a NUL or half a character; write \\\\ for a backslash");
    g_string_append_unichar(text, code);
    return true;
}

/* After the opening quote. */
static const char *read_text(Reader *reader)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (*reader->at != '"') {
        if ((guchar)*reader->at < ' ') {
            complain_at_line(reader->problems, reader->line,
                             "this quote is not closed; within quotes, write \\n for a line break and \\t "
                             "for a tab");
            return NULL;
        }
        if (*reader->at != '\\')
            g_string_append_c(text, *reader->at++);
        else if (!read_escape(reader, text))
            return NULL;
    }
    reader->at++;
    return arena_strdup(reader->problems->arena, text->str);
}

static size_t number_length(const char *start)
{
    static const char digits[] = "0123456789";
    const char *at = start + (*start == '-');
    if (!g_ascii_isdigit(*at))
        return 0;
    at += *at == '0' ? 1 : strspn(at, digits);
    if (*at == '.' && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, digits);
    const char *exponent = g_ascii_tolower(*at) == 'e' ? at + 1 + (at[1] == '+' || at[1] == '-') : "";
    return (g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, digits) : at) - start;
}

static bool read_word(Reader *reader, Value *value)
{
    static const char *const words[] = {"null", "true", "false"};
    size_t length = number_length(reader->at);
    value->kind = VALUE_NUMBER;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strncmp(reader->at, words[i], strlen(words[i])) == 0) {
            value->kind = i ? VALUE_BOOLEAN : VALUE_NULL;
            length = strlen(words[i]);
        }
    value->text = memcpy(arena_alloc(reader->problems->arena, length + 1), reader->at, length);
    reader->at += length;
    return length || refuse(reader, "a value");
}

static bool read_value(Reader *reader, Value *value, int depth);

static bool read_item(Reader *reader, Value *holder, int depth)
{
    skip_blanks(reader);
    Value *item = value_new(reader->problems->arena, VALUE_NULL, reader->line, NULL);
    const char *key = NULL;
    if (holder->kind == VALUE_MAP) {
        if (!take(reader, '"'))
            return refuse(reader, "a key in double quotes");
        key = read_text(reader);
        if (!key || !(take(reader, ':') || refuse(reader, "':'")))
            return false;
    }
    value_append(holder, key, item);
    return read_value(reader, item, depth + 1);
}

static bool read_items(Reader *reader, Value *holder, ValueKind kind, int depth)
{
    char closer = kind == VALUE_MAP ? '}' : ']';
    holder->kind = kind;
    while (!take(reader, closer)) {
        if (holder->count && !take(reader, ','))
            return refuse(reader, kind == VALUE_MAP ? "',' or '}'" : "',' or ']'");
        int comma_line = reader->line;
        if (take(reader, closer))
            return complain_at_line(reader->problems, comma_line, "JSON takes no comma before '%c'", closer);
        if (!read_item(reader, holder, depth))
            return false;
    }
    if (kind == VALUE_MAP)
        (void)value_check_keys(holder, reader->problems);
    return true;
}

static bool read_value(Reader *reader, Value *value, int depth)
{
    skip_blanks(reader);
    value->text_line = reader->line;
    reader->bytes += sizeof(Value);
    if (depth > MAX_VALUE_DEPTH)
        return complain_at_line(reader->problems, reader->line, "this is nested more than %d levels deep",
                                MAX_VALUE_DEPTH);
    if (reader->bytes > MAX_VALUE_BYTES)
        return complain_at_line(reader->problems, reader->line, "the file holds too many values: split it");
    if (take(reader, '{'))
        return read_items(reader, value, VALUE_MAP, depth);
    if (take(reader, '['))
        return read_items(reader, value, VALUE_LIST, depth);
    if (!take(reader, '"'))
        return read_word(reader, value);
    value->kind = VALUE_TEXT;
    value->text = read_text(reader);
    return value->text != NULL;
}

bool read_json(const char *text, GPtrArray *documents, Problems *problems)
{
    Reader reader = {text, 1, 0, problems};
    skip_blanks(&reader);
    if (!*reader.at)
        return true;
    Value *root = value_new(problems->arena, VALUE_NULL, reader.line, NULL);
    g_ptr_array_add(documents, root);
    if (!read_value(&reader, root, 1))
        return false;
    skip_blanks(&reader);
    return !*reader.at || refuse(&reader, "the end of the file");
}
