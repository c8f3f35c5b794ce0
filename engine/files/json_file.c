#include "engine/files/json_file.h"

/* What the next character of JSON is part of. */
typedef enum {
    IN_SYNTAX,
    IN_STRING,
    IN_ESCAPE,
    AFTER_SLASH,
    IN_LINE_COMMENT,
    IN_COMMENT,
    AFTER_STAR
} Context;

/* Follows JSON just far enough to tell where its values end. */
typedef struct {
    const JsonOptions *options;
    Context context;
    char quote;
    int64_t depth;
} Follower;

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline Context after_syntax(Follower *follower, char c)
{
    follower->depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (c == '"' || (c == '\'' && follower->options->allow_single_quotes)) {
        follower->quote = c;
        return IN_STRING;
    }
    return c == '/' && follower->options->allow_comments ? AFTER_SLASH : IN_SYNTAX;
}

static inline Context after(Follower *follower, char c)
{
    switch (follower->context) {
    case IN_STRING:
        /* No string holds a line break, so a quote too few spoils no later line. */
        return c == follower->quote || c == '\n' ? IN_SYNTAX : c == '\\' ? IN_ESCAPE : IN_STRING;
    case IN_ESCAPE:
        return IN_STRING;
    case AFTER_SLASH:
        return c == '/' ? IN_LINE_COMMENT : c == '*' ? IN_COMMENT : after_syntax(follower, c);
    case IN_LINE_COMMENT:
        return c == '\n' ? IN_SYNTAX : IN_LINE_COMMENT;
    case IN_COMMENT:
    case AFTER_STAR:
        return c == '/' && follower->context == AFTER_STAR ? IN_SYNTAX : c == '*' ? AFTER_STAR : IN_COMMENT;
    default:
        return after_syntax(follower, c);
    }
}

static inline void follow(Follower *follower, char c)
{
    follower->context = after(follower, c);
}

bool json_is_unfinished(const JsonOptions *options, Text text)
{
    Follower follower = {options};
    text = text_trimmed(text);
    if (!text_length(text) || (*text.at != '{' && *text.at != '['))
        return false;
    for (const char *at = text.at; at < text.end; at++)
        follow(&follower, *at);
    return follower.depth > 0;
}

/* An array of objects, or an object whose first line is carried on by the next. */
static bool starts_document(const JsonOptions *options, Text start, Choice multi_line)
{
    while (text_length(start) && is_space(*start.at))
        start.at++;
    if (text_take(&start, '[')) {
        start = text_trimmed(start);
        return !text_length(start) || *start.at == '{' || *start.at == ']' || *start.at == '/';
    }
    const char *end = start.at + strcspn(start.at, "\r\n"), *next = end + strspn(end, "\r\n");
    if (multi_line == CHOICE_OFF || end >= start.end || !json_is_unfinished(options, (Text){start.at, end}))
        return false;
    const char *word = next + strspn(next, " \t");
    return text_is(text_trimmed((Text){start.at, end}), "{")
               ? *next != '{'
               : *word && strchr(word > next ? "\"'},{/" : "\"},", *word);
}

/* Notes each string as a possible date. Keys are noted too, and hardly ever are dates. */
static void survey(void *data)
{
    JsonFile *json = data;
    if (json->is_surveyed)
        return;
    json->is_surveyed = true;
    g_autoptr(Arena) arena = arena_new();
    Lines *lines = lines_open(arena, json->source, json->file, NULL);
    Text start;
    if (!lines || !lines_peek(lines, SURVEY_BYTES, &start, NULL))
        return;
    Follower follower = {&json->source->json};
    for (const char *at = start.at, *opened = at; at < start.end; at++) {
        Context before = follower.context;
        follow(&follower, *at);
        if (before == IN_SYNTAX)
            opened = at + 1;
        else if (before == IN_STRING && follower.context == IN_SYNTAX)
            spelling_note(json->spelling, (Text){opened, at});
    }
}

JsonFile *json_file_start(Arena *arena, const FileSource *source, const SourceFile *file, Lines *lines,
                          GError **error)
{
    Text start;
    if (!lines_peek(lines, 1, &start, error))
        return NULL;
    JsonFile *json = ARENA_NEW(arena, JsonFile);
    *json = (JsonFile){source, file, lines, .strict = text_buffer_new(arena),
                       .spelling = spelling_new(arena, source)};
    json->is_document =
        source->multi_line == CHOICE_ON ||
        (!file->start && !file->is_pushed && starts_document(&source->json, start, source->multi_line));
    json->spelling->survey = survey;
    json->spelling->file = json;
    return json;
}

JsonFile *json_file_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error)
{
    Lines *lines = lines_open(arena, source, file, error);
    JsonFile *json = lines ? json_file_start(arena, source, file, lines, error) : NULL;
    return json && lines_narrow(lines, file->start, INT64_MAX, error) ? json : NULL;
}

/* Moves past white space, comments, and the brackets and commas of an array of records. */
static bool pass_gap(JsonFile *json, GError **error)
{
    Follower follower = {&json->source->json};
    for (;;) {
        Text unread;
        if (!lines_peek(json->lines, 2, &unread, error))
            return false;
        const char *at = unread.at;
        for (; at < unread.end; at++) {
            bool is_syntax = follower.context == IN_SYNTAX;
            if (is_syntax && *at == (json->in_array ? ']' : '['))
                json->in_array = !json->in_array;
            else if (is_syntax && !is_space(*at) && *at != ',' &&
                     !(*at == '/' && follower.options->allow_comments))
                break;
            follow(&follower, *at);
        }
        lines_take(json->lines, at - unread.at);
        if (at < unread.end || !text_length(unread))
            return true;
    }
}

/* Takes one value, or whatever stands in its place. */
static bool take_value(JsonFile *json, Text *value, GError **error)
{
    Follower follower = {&json->source->json};
    Text unread = {0};
    size_t length = 0;
    for (bool is_done = false; !is_done;) {
        if (!lines_peek(json->lines, length + 1, &unread, error))
            return false;
        is_done = text_length(unread) == length;
        json->is_cut_off = is_done && (follower.depth > 0 || json->in_array);
        while (!is_done && length < text_length(unread)) {
            char c = unread.at[length];
            bool is_outside = follower.depth <= 0 && follower.context == IN_SYNTAX;
            if ((is_done = length && is_outside && (c == ',' || c == ']' || c == '\n' || c == '{')))
                break;
            follow(&follower, c);
            length++;
            is_done = follower.depth <= 0 && follower.context == IN_SYNTAX && (c == '}' || c == ']');
        }
    }
    *value = length ? lines_take(json->lines, length) : (Text){0};
    return true;
}

static bool next_in_document(JsonFile *json, Record *record, GError **error)
{
    if (json->is_cut_off)
        return true;
    if (!pass_gap(json, error))
        return false;
    record->place = lines_place(json->lines);
    if (!take_value(json, &record->raw, error))
        return false;
    if (json->is_cut_off && !record->raw.at) {
        record->raw = text_of("");
        record->flaw = "the file ends before its array is closed, so records may be missing";
    }
    return true;
}

bool json_file_next(JsonFile *json, Record *record, GError **error)
{
    *record = (Record){0};
    if (json->is_document)
        return next_in_document(json, record, error);
    while (!lines_are_done(json->lines)) {
        record->place = lines_place(json->lines);
        if (!lines_next(json->lines, &record->raw, error))
            return false;
        if (!record->raw.at || *record->raw.at == '{' || text_length(text_trim(record->raw)))
            return true;
    }
    record->raw = (Text){0};
    return true;
}

/* Appends one character of a string that was written between `quote`s. */
static void append_quoted(GString *out, Context context, char quote, char c)
{
    if (context == IN_ESCAPE && c == '\'')
        g_string_truncate(out, out->len - 1);
    else if (context == IN_STRING && c == '"' && quote == '\'')
        g_string_append_c(out, '\\');
    g_string_append_c(out, context == IN_STRING && c == quote ? '"' : c);
}

Text json_file_strict(JsonFile *json, Text raw)
{
    Follower follower = {&json->source->json};
    GString *out = g_string_truncate(json->strict, 0);
    for (const char *at = raw.at; at < raw.end; at++) {
        Context before = follower.context;
        follow(&follower, *at);
        if (before == IN_STRING || before == IN_ESCAPE)
            append_quoted(out, before, follower.quote, *at);
        else if (before == AFTER_SLASH &&
                 (follower.context == IN_COMMENT || follower.context == IN_LINE_COMMENT))
            out->str[out->len - 1] = ' ';
        else if (before == IN_SYNTAX || before == AFTER_SLASH)
            g_string_append_c(out, follower.context == IN_STRING ? '"' : *at);
    }
    bool is_same = out->len == text_length(raw) && memcmp(out->str, raw.at, out->len) == 0;
    return is_same || follower.context == IN_COMMENT || follower.context == AFTER_STAR ? (Text){0}
                                                                                       : text_in(out);
}

Spelling *json_file_spelling(JsonFile *json)
{
    return json->spelling;
}
