#include "sql/source.h"

#include "base/error.h"
#include "sql/origins.h"

/* A long line is shown only around the caret. */
enum { SHOWN_CHARACTERS_EACH_SIDE = 120 };

/* One `${key}`: where it was written, and where its value went. */
typedef struct {
    size_t written_start, written_end, start, end;
} Substitution;

struct Source {
    const char *path;
    int first_line;
    const char *written, *text;
    GPtrArray *substitutions; /* Substitution, in order */
    GPtrArray *line_breaks;   /* each one's place in `written` */
    const char *origins;
};

size_t source_parameter_length(const char *text)
{
    if (text[0] != '$' || text[1] != '{')
        return 0;
    size_t end = 2;
    while (g_ascii_isalnum(text[end]) || (text[end] && strchr("_-.", text[end])))
        end++;
    return end > 2 && text[end] == '}' ? end + 1 : 0;
}

static bool substitute(Arena *arena, Source *source, const cJSON *parameters, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0; source->written[at];) {
        size_t length = source_parameter_length(source->written + at);
        if (!length) {
            g_string_append_c(text, source->written[at++]);
            continue;
        }
        Position position = {source, text->len};
        g_autofree char *key = g_strndup(source->written + at + 2, length - 3);
        const char *value = json_string(parameters, key);
        if (!value)
            return fail_at(error, position, "${%s} is not set in the pipeline's configuration", key);
        if (!g_utf8_validate(value, -1, NULL))
            return fail_at(error, position, "the value of ${%s} is not valid UTF-8", key);
        if (text->len + strlen(value) > MAX_SOURCE_BYTES)
            return fail_at(error, position, "the text is longer than %d bytes with its parameters filled in",
                           MAX_SOURCE_BYTES);
        g_string_append(text, value);
        Substitution *substitution = ARENA_NEW(arena, Substitution);
        *substitution = (Substitution){at, at + length, position.offset, text->len};
        g_ptr_array_add(source->substitutions, substitution);
        at += length;
    }
    source->text = arena_strdup(arena, text->str);
    return true;
}

const Source *source_new(Arena *arena, const char *path, int first_line, const char *text,
                         const cJSON *parameters, GError **error)
{
    if (strlen(text) > MAX_SOURCE_BYTES) {
        fail(error, WEIR_ERROR_INVALID, "%s: the text is longer than %d bytes", path, MAX_SOURCE_BYTES);
        return NULL;
    }
    if (g_str_has_prefix(text, "\xEF\xBB\xBF"))
        text += strlen("\xEF\xBB\xBF");
    Source *source = ARENA_NEW(arena, Source);
    const char *written = arena_own(arena, g_utf8_make_valid(text, -1), g_free);
    *source = (Source){arena_strdup(arena, path), first_line,       written, written,
                       arena_list(arena),         arena_list(arena)};
    for (const char *c = written; (c = strchr(c, '\n')); c++)
        g_ptr_array_add(source->line_breaks, (char *)c);
    const char *invalid = NULL;
    if (!g_utf8_validate(text, -1, &invalid)) {
        fail_at(error, (Position){source, invalid - text}, "the text is not valid UTF-8");
        return NULL;
    }
    return !parameters || substitute(arena, source, parameters, error) ? source : NULL;
}

const char *source_text(const Source *source)
{
    return source->text;
}

void source_set_origins(const Source *source, const char *origins)
{
    ((Source *)source)->origins = origins;
}

char *position_origins(Position start)
{
    return start.source && start.source->origins ? origins_from(start.source->origins, start.offset) : NULL;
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

int position_line(Position position)
{
    if (!position.source)
        return 0;
    if (position.source->origins)
        return origins_find(position.source->origins, position.source->text, position.offset).line;
    return position.source->first_line +
           (int)count_before(position.source->line_breaks, line_break_precedes, written_place(position));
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
        Origin origin = origins_find(position.source->origins, position.source->text, position.offset);
        if (origin.kind != ORIGIN_PRINTED)
            append_excerpt(message, line, place);
        return fail(error, WEIR_ERROR_INVALID, "%s:%d: %.*s: %s", position.source->path, origin.line,
                    origin.key_length, origin.key, message->str);
    }
    append_excerpt(message, line, place);
    return fail(error, WEIR_ERROR_INVALID, "%s:%d:%ld: %s", position.source->path, position_line(position),
                g_utf8_pointer_to_offset(line, place) + 1, message->str);
}
