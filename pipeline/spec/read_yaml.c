/* Plain scalars follow YAML 1.2, so `no`, `on` and dates are text. */
#include "pipeline/spec/read.h"

#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
    const char *text;
    Problems *problems;
    GHashTable *anchors; /* name to Value, once that is complete */
    size_t bytes;
} Reader;

static int current_line(const Reader *reader)
{
    return (int)reader->event.start_mark.line + 1;
}

static bool refuse_syntax(const Reader *reader)
{
    static const char *const advice[][2] = {
        {"mapping values are not allowed", "; check the indentation, and quote text that holds ': '"},
        {"found character that cannot start",
         "; indent with spaces, and quote text that starts with ` @ or %"},
        {"did not find expected alphabetic", "; quote text that starts with * or &"},
        {"did not find expected ','", "; within [ ] and { }, quote text that holds ${...}"},
        {"did not find expected key", "; check the indentation, and quote the whole of a text or none of it"},
        {"found unknown escape", "; within double quotes, write \\\\ for a backslash"},
    };
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ?: "out of memory", *hint = "";
    for (size_t i = 0; i < G_N_ELEMENTS(advice); i++)
        if (g_str_has_prefix(problem, advice[i][0]))
            hint = advice[i][1];
    int line = parser->error == YAML_READER_ERROR
                   ? read_line_of(reader->text, reader->text + parser->problem_offset)
                   : (int)parser->problem_mark.line + 1;
    if (!parser->context)
        return complain_at_line(reader->problems, line, "not valid YAML: %s%s", problem, hint);
    return complain_at_line(reader->problems, line, "not valid YAML: %s %s from line %d%s", problem,
                            parser->context, (int)parser->context_mark.line + 1, hint);
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || refuse_syntax(reader);
}

static bool admit(Reader *reader, size_t bytes, int depth)
{
    reader->bytes += bytes;
    if (depth > MAX_VALUE_DEPTH)
        return complain_at_line(reader->problems, current_line(reader),
                                "this is nested more than %d levels deep", MAX_VALUE_DEPTH);
    return reader->bytes <= MAX_VALUE_BYTES ||
           complain_at_line(reader->problems, current_line(reader),
                            "with its aliases written out, the file takes more than %d MiB: split it",
                            MAX_VALUE_BYTES >> 20);
}

static ValueKind plain_kind(const char *text)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const booleans[] = {"true", "True", "TRUE", "false", "False", "FALSE", NULL};
    if (g_strv_contains(nulls, text))
        return VALUE_NULL;
    if (g_strv_contains(booleans, text))
        return VALUE_BOOLEAN;
    char *end = NULL;
    if (!text[strspn(text, "0123456789+-.eE")])
        (void)g_ascii_strtod(text, &end);
    return end && !*end ? VALUE_NUMBER : VALUE_TEXT;
}

static bool check_tag(Reader *reader, const yaml_char_t *tag, const char *plain)
{
    return !tag || g_str_equal(tag, plain) ||
           complain_at_line(reader->problems, current_line(reader),
                            "the tag %s is not supported; quote text that starts with !", tag);
}

static Value *read_scalar(Reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    yaml_scalar_style_t style = event->data.scalar.style;
    if (!check_tag(reader, event->data.scalar.tag, YAML_STR_TAG) ||
        !admit(reader, event->data.scalar.length, 0))
        return NULL;
    if (strlen(text) != event->data.scalar.length) {
        complain_at_line(reader->problems, current_line(reader), "text cannot hold a NUL");
        return NULL;
    }
    Arena *arena = reader->problems->arena;
    bool is_plain = style == YAML_PLAIN_SCALAR_STYLE && !event->data.scalar.tag;
    Value *value = value_new(arena, is_plain ? plain_kind(text) : VALUE_TEXT, current_line(reader),
                             arena_strdup(arena, text));
    value->text_line += style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    value->lines = style == YAML_LITERAL_SCALAR_STYLE              ? LINES_KEPT
                   : event->end_mark.line > event->start_mark.line ? LINES_FOLDED
                                                                   : LINES_ONE;
    return value;
}

static Value *read_alias(Reader *reader, int depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Value *anchored = g_hash_table_lookup(reader->anchors, name);
    if (!anchored) {
        complain_at_line(reader->problems, current_line(reader),
                         "*%s names no anchor that is complete above it", name);
        return NULL;
    }
    return admit(reader, value_weight(anchored), depth - 1 + value_depth(anchored))
               ? value_copy(reader->problems->arena, anchored)
               : NULL;
}

/* A map's own keys win over merged ones, and those of an earlier map over a later one's. */
static bool merge(Reader *reader, Value *map, Value *merged)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    value_detach(merged);
    FOR_VALUES (member, map)
        g_hash_table_add(present, (char *)member->key);
    for (Value *donor = merged->kind == VALUE_LIST ? merged->first : merged; donor; donor = donor->next) {
        if (donor->kind != VALUE_MAP)
            return complain_at_line(reader->problems, merged->line, "<< takes a map or a list of maps");
        FOR_VALUES (member, donor) {
            if (!g_hash_table_add(present, (char *)member->key))
                continue;
            if (!admit(reader, value_weight(member), 0))
                return false;
            value_append(map, member->key, value_copy(reader->problems->arena, member));
        }
    }
    return true;
}

static Value *read_value(Reader *reader, Value *holder, const Value *key, int depth);

static bool read_member(Reader *reader, Value *map, int depth)
{
    const Value *key = read_value(reader, NULL, NULL, depth + 1);
    if (key && !value_is_scalar(key))
        return complain_at_line(reader->problems, key->line,
                                "a key must be text; quote a value that starts with { or [");
    return key && advance(reader) && read_value(reader, map, key, depth + 1);
}

static bool read_items(Reader *reader, Value *holder, int depth)
{
    bool is_map = holder->kind == VALUE_MAP;
    if (!check_tag(reader,
                   is_map ? reader->event.data.mapping_start.tag : reader->event.data.sequence_start.tag,
                   is_map ? YAML_MAP_TAG : YAML_SEQ_TAG))
        return false;
    for (;;) {
        if (!advance(reader))
            return false;
        if (reader->event.type == (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            break;
        if (!(is_map ? read_member(reader, holder, depth)
                     : read_value(reader, holder, NULL, depth + 1) != NULL))
            return false;
    }
    /* Reading goes on after a duplicate, to find the others. */
    Value *merged = is_map && value_check_keys(holder, reader->problems) ? value_get(holder, "<<") : NULL;
    return !merged || merge(reader, holder, merged);
}

static const char *current_anchor(const Reader *reader)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT  ? event->data.mapping_start.anchor
                                : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                           : NULL;
    return arena_strdup(reader->problems->arena, (const char *)anchor);
}

/* Reads the value that the current event starts, and puts it in `holder`, if there is one. */
static Value *read_value(Reader *reader, Value *holder, const Value *key, int depth)
{
    if (!admit(reader, sizeof(Value), depth))
        return NULL;
    yaml_event_type_t type = reader->event.type;
    const char *anchor = current_anchor(reader);
    ValueKind kind = type == YAML_MAPPING_START_EVENT ? VALUE_MAP : VALUE_LIST;
    Value *value = type == YAML_SCALAR_EVENT  ? read_scalar(reader)
                   : type == YAML_ALIAS_EVENT ? read_alias(reader, depth)
                                              : value_new(reader->problems->arena, kind, 0, NULL);
    if (!value)
        return NULL;
    value->line = key ? key->line : current_line(reader);
    if (holder)
        value_append(holder, key ? key->text : NULL, value);
    if (type != YAML_SCALAR_EVENT && type != YAML_ALIAS_EVENT && !read_items(reader, value, depth))
        return NULL;
    if (anchor)
        g_hash_table_insert(reader->anchors, (char *)anchor, value);
    return value;
}

static bool read_stream(Reader *reader, GPtrArray *documents)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        Value *root = advance(reader) ? read_value(reader, NULL, NULL, 1) : NULL;
        if (!root)
            return false;
        if (root->kind != VALUE_NULL || *root->text)
            g_ptr_array_add(documents, root);
    }
    return false;
}

bool read_yaml(const char *text, GPtrArray *documents, Problems *problems)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.text = text, .problems = problems, .anchors = anchors};
    if (!yaml_parser_initialize(&reader.parser))
        return refuse_syntax(&reader);
    yaml_parser_set_input_string(&reader.parser, (const guchar *)text, strlen(text));
    bool read = read_stream(&reader, documents);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return read;
}
