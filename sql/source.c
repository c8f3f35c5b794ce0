#include "sql/source.h"

#include "base/error.h"
#include "sql/origins.h"
#include "sql/script.h"

/* A long line is shown only around the caret. */
enum { SHOWN_CHARACTERS_EACH_SIDE = 120 };
enum { MAX_SETTINGS = 1000 };

/* One `${key}` or SET: where it was written, and where its value went. */
typedef struct {
    size_t written_start, written_end, start, end;
} Substitution;

struct Source {
    const char *path;
    int first_line;
    const char *written, *text;
    GPtrArray *substitutions; /* Substitution, in order */
    GPtrArray *line_breaks;   /* each one's place in `written` */
    GPtrArray *settings;      /* SetStatement, in order */
    const cJSON *parameters;
    const char *origins;
};

size_t source_parameter_length(const char *text)
{
    size_t length = text[0] == '$' && text[1] == '{' ? script_key_length(text + 2) : 0;
    return length && text[length + 2] == '}' ? length + 3 : 0;
}

/* Where the filling in of parameters has come to. */
typedef struct {
    Arena *arena;
    Source *source;
    size_t at; /* in the written text */
    GString *text;
    size_t value_bytes; /* of the SET statements so far */
    GError **error;
} Filling;

static Position filling_position(const Filling *filling)
{
    return (Position){filling->source, filling->text->len};
}

static void replace_written(Filling *filling, size_t length, const char *value)
{
    size_t start = filling->text->len;
    g_string_append(filling->text, value);
    Substitution *substitution = ARENA_NEW(filling->arena, Substitution);
    *substitution = (Substitution){filling->at, filling->at + length, start, filling->text->len};
    g_ptr_array_add(filling->source->substitutions, substitution);
    filling->at += length;
}

/* The value of the `${key}` that `written` starts with, which is to follow `bytes_before`. */
static const char *value_of(const Filling *filling, const char *written, size_t bytes_before)
{
    Position position = filling_position(filling);
    g_autofree char *key = g_strndup(written + 2, source_parameter_length(written) - 3);
    const char *value = source_parameter(position, key);
    if (!value)
        fail_at(filling->error, position, "${%s} is not set in the pipeline's configuration", key);
    else if (!g_utf8_validate(value, -1, NULL))
        fail_at(filling->error, position, "the value of ${%s} is not valid UTF-8", key);
    else if (bytes_before + strlen(value) > MAX_SOURCE_BYTES)
        fail_at(filling->error, position, "the text is longer than %d bytes with its parameters filled in",
                MAX_SOURCE_BYTES);
    else
        return value;
    return NULL;
}

static bool fill_sql(Filling *filling, size_t length)
{
    const char *written = filling->source->written;
    for (size_t end = filling->at + length; filling->at < end;) {
        size_t parameter = source_parameter_length(written + filling->at);
        const char *value = parameter ? value_of(filling, written + filling->at, filling->text->len) : "";
        if (!value)
            return false;
        if (parameter)
            replace_written(filling, parameter, value);
        else
            g_string_append_c(filling->text, written[filling->at++]);
    }
    return true;
}

/* The statement leaves only a semicolon in the text. */
static bool take_assignment(Filling *filling, const Assignment *assignment)
{
    const char *written = filling->source->written + filling->at;
    Position position = filling_position(filling);
    if (!assignment->end)
        return fail_at(filling->error, position,
                       "expected SET key = value; with the ';' on the value's line");
    if (filling->source->settings->len == MAX_SETTINGS)
        return fail_at(filling->error, position, "a file may have at most %d SET statements", MAX_SETTINGS);
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t at = assignment->value; at < assignment->value_end;) {
        size_t parameter = source_parameter_length(written + at);
        const char *part =
            parameter ? value_of(filling, written + at, filling->value_bytes + value->len) : written + at;
        if (!part)
            return false;
        g_string_append_len(value, part, parameter ? -1 : 1);
        at += MAX(parameter, 1);
    }
    filling->value_bytes += value->len;
    SetStatement *setting = ARENA_NEW(filling->arena, SetStatement);
    *setting =
        (SetStatement){arena_printf(filling->arena, "%.*s", (int)(assignment->key_end - assignment->key),
                                    written + assignment->key),
                       arena_strdup(filling->arena, value->str), position};
    g_ptr_array_add(filling->source->settings, setting);
    replace_written(filling, assignment->end, ";");
    return true;
}

static bool fill_piece(Filling *filling, bool *in_statement)
{
    const char *written = filling->source->written + filling->at;
    Assignment assignment;
    if (!*in_statement && script_assignment(written, &assignment))
        return take_assignment(filling, &assignment);
    PieceKind kind = PIECE_BLANK;
    size_t length = script_piece(written, &kind);
    *in_statement = kind == PIECE_SQL || (*in_statement && kind == PIECE_BLANK);
    if (kind == PIECE_SQL)
        return fill_sql(filling, length);
    g_string_append_len(filling->text, written, (gssize)length);
    filling->at += length;
    return true;
}

static bool substitute(Arena *arena, Source *source, GError **error)
{
    const char *magic = script_magic_definition(source->written);
    if (magic)
        return fail_at(
            error, (Position){source, magic - source->written},
            "a cell with a magic command is not run, so it cannot define a dataset; write it as a SQL cell");
    g_autoptr(GString) text = g_string_new(NULL);
    Filling filling = {arena, source, .text = text, .error = error};
    for (bool in_statement = false; source->written[filling.at];)
        if (!fill_piece(&filling, &in_statement))
            return false;
    source->text = arena_strdup(arena, text->str);
    return true;
}

static Source *copy_text(Arena *arena, const char *path, int first_line, const char *text, size_t most_bytes,
                         const cJSON *parameters, GError **error)
{
    if (strlen(text) > most_bytes) {
        fail(error, WEIR_ERROR_INVALID, "%s: the text is longer than %zu bytes", path, most_bytes);
        return NULL;
    }
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += strlen("\xEF\xBB\xBF");
    Source *source = ARENA_NEW(arena, Source);
    const char *written = arena_own(arena, g_utf8_make_valid(text, -1), g_free);
    *source = (Source){arena_strdup(arena, path), first_line,        written,          written,
                       arena_list(arena),         arena_list(arena), arena_list(arena)};
    source->parameters = arena_own(arena, cJSON_Duplicate(parameters, true), (GDestroyNotify)cJSON_Delete);
    for (const char *c = written; (c = strchr(c, '\n')); c++)
        g_ptr_array_add(source->line_breaks, (char *)c);
    const char *invalid = NULL;
    if (!g_utf8_validate(text, -1, &invalid)) {
        fail_at(error, (Position){source, invalid - text}, "the text is not valid UTF-8");
        return NULL;
    }
    return source;
}

const Source *source_new(Arena *arena, const char *path, int first_line, const char *text,
                         const cJSON *parameters, GError **error)
{
    Source *source = copy_text(arena, path, first_line, text, MAX_SOURCE_BYTES, parameters, error);
    return source && (!parameters || substitute(arena, source, error)) ? source : NULL;
}

const Source *source_of_query(Arena *arena, const char *text, const cJSON *markers, GError **error)
{
    return copy_text(arena, "query", 1, text, MAX_QUERY_BYTES, markers, error);
}

const cJSON *source_marker(Position position, const char *name)
{
    const cJSON *marker = json_get(position.source->parameters, name);
    return cJSON_IsObject(marker) ? marker : NULL;
}

const char *source_text(const Source *source)
{
    return source->text;
}

void source_set_origins(const Source *source, const char *origins)
{
    ((Source *)source)->origins = origins;
}

void source_set_parameters(const Source *source, const cJSON *parameters)
{
    ((Source *)source)->parameters = parameters;
}

const GPtrArray *source_settings(const Source *source)
{
    return source->settings;
}

const char *source_parameter(Position position, const char *key)
{
    const GPtrArray *settings = position.source->settings;
    for (guint i = settings->len; i-- > 0;) {
        const SetStatement *setting = settings->pdata[i];
        if (setting->position.offset < position.offset && g_str_equal(setting->key, key))
            return setting->value;
    }
    return json_string(position.source->parameters, key);
}

/* How many items at the start of `list` precede `place`. */
static guint count_before(const GPtrArray *list, bool (*precedes)(const void *item, const void *place),
                          const void *place)
{
    guint low = 0;
    for (guint high = list->len; low < high;) {
        guint middle = (low + high) / 2;
        if (precedes(list->pdata[middle], place))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool substitution_precedes(const void *substitution, const void *offset)
{
    return ((const Substitution *)substitution)->start <= *(const size_t *)offset;
}

static bool line_break_precedes(const void *line_break, const void *place)
{
    return line_break < place;
}

/* A place inside a parameter's value maps to its `${`. */
static const char *written_place(Position position)
{
    const Source *source = position.source;
    guint count = count_before(source->substitutions, substitution_precedes, &position.offset);
    if (!count)
        return source->written + position.offset;
    const Substitution *last = source->substitutions->pdata[count - 1];
    return source->written + (position.offset < last->end
                                  ? last->written_start
                                  : last->written_end + (position.offset - last->end));
}

const char *position_path(Position position)
{
    return position.source ? position.source->path : NULL;
}

/* From 0. */
static int line_index(Position position)
{
    return (int)count_before(position.source->line_breaks, line_break_precedes, written_place(position));
}

int position_line(Position position)
{
    const Source *source = position.source;
    if (!source)
        return 0;
    return source->origins ? origins_find(source->origins, line_index(position)).line
                           : source->first_line + line_index(position);
}

const char *position_place(Arena *arena, Position position)
{
    const char *origins = position.source ? position.source->origins : NULL;
    Origin origin = origins ? origins_find(origins, line_index(position)) : (Origin){.key = ""};
    return arena_printf(arena, "%s:%d%s%.*s", position_path(position), position_line(position),
                        origins ? ": " : "", origin.key_length, origin.key);
}

char *position_origins(Position start)
{
    return start.source && start.source->origins ? origins_from(start.source->origins, line_index(start))
                                                 : NULL;
}

static void append_excerpt(GString *out, const char *line, const char *place)
{
    const char *start = place, *end = place;
    for (int i = 0; i < SHOWN_CHARACTERS_EACH_SIDE; i++) {
        if (start > line)
            start = g_utf8_prev_char(start);
        if (*end && *end != '\n' && *end != '\r')
            end = g_utf8_next_char(end);
    }
    g_string_append_printf(out, "\n%.*s\n", (int)(end - start), start);
    for (const char *c = start; c < place; c = g_utf8_next_char(c))
        g_string_append(out, *c == '\t' ? "\t" : g_unichar_iswide(g_utf8_get_char(c)) ? "  " : " ");
    g_string_append_c(out, '^');
}

bool fail_at(GError **error, Position position, const char *format, ...)
{
    if (!error)
        return false;
    g_autoptr(GString) message = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);
    if (!position.source)
        return fail(error, WEIR_ERROR_INVALID, "%s", message->str);

    const char *place = written_place(position), *line = place;
    while (line > position.source->written && line[-1] != '\n')
        line--;
    if (position.source->origins) {
        Origin origin = origins_find(position.source->origins, line_index(position));
        if (origin.kind != ORIGIN_PRINTED)
            append_excerpt(message, line, place);
        return fail(error, WEIR_ERROR_INVALID, "%s:%d: %.*s: %s", position.source->path, origin.line,
                    origin.key_length, origin.key, message->str);
    }
    append_excerpt(message, line, place);
    return fail(error, WEIR_ERROR_INVALID, "%s:%d:%ld: %s", position.source->path, position_line(position),
                g_utf8_pointer_to_offset(line, place) + 1, message->str);
}
