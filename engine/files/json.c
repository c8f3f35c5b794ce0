/* JSON records as rows. */
#include "base/error.h"
#include "engine/files/format.h"
#include "engine/files/json_file.h"
#include "engine/files/json_row.h"

typedef struct {
    Row *row;
    JsonRow *json_row;
    JsonFile *json;
} Decoder;

static void *new_decoder(Arena *arena, Row *row)
{
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){row, json_row_new(arena, row)};
    return decoder;
}

static bool begin(void *state, Arena *arena, const SourceFile *file, Lines *lines, GError **error)
{
    Decoder *decoder = state;
    if (!(decoder->json = json_file_start(arena, decoder->row->source, file, lines, error)))
        return false;
    slot_set_spelling(decoder->row->columns, decoder->json->spelling);
    return true;
}

static bool next(void *state, Record *record, GError **error)
{
    return json_file_next(((Decoder *)state)->json, record, error);
}

static bool store(void *state, const Record *record, idx_t index, bool *is_row, GError **error)
{
    Decoder *decoder = state;
    if (G_LIKELY(json_row_store(decoder->json_row, record->raw, index, error)))
        return true;
    Text strict = json_file_strict(decoder->json, record->raw);
    if (!strict.at)
        return false;
    g_clear_error(error);
    row_discard(decoder->row, index);
    *is_row = text_length(text_trimmed(strict)) > 0;
    return !*is_row || json_row_store(decoder->json_row, strict, index, error);
}

static bool can_split(const FileSource *source, const SourceFile *file)
{
    g_autoptr(Arena) arena = arena_new();
    const JsonFile *json = json_file_open(arena, source, file, NULL);
    return json && !json->is_document;
}

const Format json_format = {true, new_decoder, begin, next, store, can_split};
