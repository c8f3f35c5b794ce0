#include "engine/inference/survey_json.h"

#include "engine/files/json_cursor.h"
#include "engine/inference/values.h"

/* A record is first walked only to see whether it is sound and shows anything new, which few do. */
struct JsonSurvey {
    Arena *arena;
    const FileSource *source;
    JsonFile *file;
    Shape *record;
    JsonCursor cursor;
    GString *key;
    bool learns, has_news;
};

static bool walk_value(JsonSurvey *survey, Shape *shape, int depth);

JsonSurvey *json_survey_new(Arena *arena, const FileSource *source, JsonFile *file, Shape *record)
{
    JsonSurvey *survey = ARENA_NEW(arena, JsonSurvey);
    *survey = (JsonSurvey){
        arena, source, file, record, {.unescaped = text_buffer_new(arena)}, text_buffer_new(arena)};
    return survey;
}

static void note(JsonSurvey *survey, Shape *shape, Facts facts)
{
    if (survey->learns)
        facts_add(&shape->facts, facts);
    else
        survey->has_news |= facts_are_news(shape->facts, facts);
}

static bool skip(JsonSurvey *survey)
{
    Text written;
    return json_skip_value(&survey->cursor, &written);
}

/* NULL if the member is to be passed over. Keys mostly come in the order in which they came before. */
static Shape *find_member(JsonSurvey *survey, Shape *shape, Text key, guint position)
{
    Shape *field = position < list_length(shape->fields) ? shape->fields->pdata[position] : NULL;
    if (field && text_is(key, field->name))
        return field;
    if (!text_length(key) || !g_utf8_validate_len(key.at, text_length(key), NULL))
        return NULL;
    g_string_append_len(g_string_truncate(survey->key, 0), key.at, (gssize)text_length(key));
    if (survey->learns)
        return shape_field(survey->arena, survey->record, shape, survey->key->str);
    field = shape_find(shape, survey->key->str);
    survey->has_news |= !field && shape_has_room(survey->record, shape);
    return field;
}

static bool walk_object(JsonSurvey *survey, Shape *shape, int depth)
{
    JsonCursor *cursor = &survey->cursor;
    note(survey, shape, (Facts){SEEN_OBJECT});
    if (json_take(cursor, '}'))
        return true;
    guint position = 0;
    do {
        Text key;
        if (!json_read_key(cursor, &key))
            return false;
        Shape *field = find_member(survey, shape, key, position++);
        if (!(field ? walk_value(survey, field, depth + 1) : skip(survey)))
            return false;
    } while (json_take(cursor, ','));
    return json_close(cursor, '}');
}

static bool walk_array(JsonSurvey *survey, Shape *shape, int depth)
{
    JsonCursor *cursor = &survey->cursor;
    note(survey, shape, (Facts){SEEN_ARRAY});
    if (json_take(cursor, ']'))
        return true;
    shape->element = shape->element ?: shape_new(survey->arena);
    do {
        if (!walk_value(survey, shape->element, depth + 1))
            return false;
    } while (json_take(cursor, ','));
    return json_close(cursor, ']');
}

static Seen seen_in_string(const JsonSurvey *survey, Text text)
{
    if (!survey->source->json.infer_timestamps)
        return SEEN_TEXT;
    return seen_in_moment(json_file_spelling(survey->file), text) == SEEN_TEXT ? SEEN_TEXT : SEEN_TIMESTAMP;
}

static bool walk_value(JsonSurvey *survey, Shape *shape, int depth)
{
    JsonCursor *cursor = &survey->cursor;
    char first = json_peek(cursor);
    Text text;
    if (!survey->source->infer_column_types || depth > MAX_SHAPE_DEPTH) {
        note(survey, shape, (Facts){SEEN_TEXT});
        return skip(survey);
    }
    if (first == '{' || first == '[') {
        cursor->at++;
        return first == '{' ? walk_object(survey, shape, depth) : walk_array(survey, shape, depth);
    }
    if (!(first == '"' ? json_read_string(cursor, &text) : json_read_bare(cursor, &text)))
        return false;
    if (first == '"')
        note(survey, shape, (Facts){seen_in_string(survey, text)});
    else if (first == 't' || first == 'f')
        note(survey, shape, (Facts){SEEN_BOOLEAN});
    else if (!text_is(text, "null"))
        note(survey, shape, facts_of_number(text));
    return true;
}

static bool walk_record(JsonSurvey *survey, Text text, bool learns, GError **error)
{
    JsonCursor *cursor = &survey->cursor;
    *cursor = (JsonCursor){.line = text, .at = text.at, .unescaped = cursor->unescaped, .error = error};
    survey->learns = learns;
    survey->has_news = false;
    if (!json_take(cursor, '{'))
        return json_fail_expecting(cursor, "an object");
    return walk_object(survey, survey->record, 0) && ((!json_peek(cursor) && cursor->at >= text.end) ||
                                                      json_fail_expecting(cursor, "the end of the record"));
}

bool json_survey_add(JsonSurvey *survey, Text raw, GError **error)
{
    if (!walk_record(survey, raw, false, NULL)) {
        Text strict = json_file_strict(survey->file, raw);
        raw = strict.at ? strict : raw;
        if (!walk_record(survey, raw, false, error))
            return false;
    }
    return !survey->has_news || walk_record(survey, raw, true, error);
}

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Shape *const *)a)->name, (*(Shape *const *)b)->name);
}

static void sort_fields(Shape *shape)
{
    if (shape->element)
        sort_fields(shape->element);
    if (shape->fields)
        g_ptr_array_sort(shape->fields, by_name);
    FOR_EACH (Shape, field, shape->fields)
        sort_fields(field);
}

void json_survey_finish(JsonSurvey *survey)
{
    sort_fields(survey->record);
}
